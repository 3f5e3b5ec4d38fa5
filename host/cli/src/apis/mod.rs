//! The four APIs. Each has a file here with its upstream's flags and its [`Api`], which is all that
//! the commands know of it.

mod applicationset;
mod pipeline;
mod policy;
mod promotion;
mod render;
mod run;
mod together;

use std::sync::Arc;
use std::{fmt, io};

use anyhow::Result;
use axum::Router;
use clap::builder::PossibleValuesParser;
use serde_json::Value;
use strew_engine::{Kind, Object, Source};

pub use self::render::{Clusters, RenderOptions, Stage};
use self::run::Configured;
pub use self::run::Run;
use crate::serve::Process;

pub static APIS: [&dyn Api; 4] = [
    &applicationset::ApplicationSets,
    &policy::Policies,
    &pipeline::Pipelines,
    &promotion::Promotions,
];

/// One of the controllers that strew replaces: its kinds, and how it is run.
///
/// A method that is asked about an object is asked of every API, and answers only for its own kinds.
pub trait Api: Sync {
    /// What the flags of `strew run` say about it.
    type Settings
    where
        Self: Sized;

    /// Its name on the command line.
    fn name(&self) -> &'static str;

    /// The kind whose CRD shows that a cluster has this API.
    fn main_kind(&self) -> Kind;

    /// strew's own CRDs for it.
    fn crds(&self) -> Vec<Value>;

    /// Starts to watch, but not to write.
    async fn manager(settings: Self::Settings, process: &Process) -> Result<Arc<dyn Manager>>
    where
        Self: Sized;

    /// What it will watch that another API's may too, with another transform.
    fn shareable_sources(_: &Self::Settings, _: &Process) -> Vec<Source>
    where
        Self: Sized,
    {
        Vec::new()
    }

    /// Pairs it with its settings, so that it can be run beside other APIs.
    fn with(self, settings: Self::Settings) -> Box<dyn Configured>
    where
        Self: Sized + 'static,
    {
        Box::new((self, settings))
    }

    /// The kinds that `render` expands.
    fn parents(&self) -> &'static [Kind] {
        &[]
    }

    /// The other kinds without which its results would be wrong, so that a broken one is an error.
    fn inputs(&self) -> &'static [&'static str] {
        &[]
    }

    /// The kinds in which people can ask for what only strew does.
    fn extended_kinds(&self) -> &'static [Kind];

    /// What a snapshot holds, given Argo CD's namespace.
    fn fleet(&self, _namespace: &str) -> Vec<Source> {
        Vec::new()
    }

    /// A child's destination and source, in a few words each, for a table.
    fn summary(&self, _child: &Object) -> Option<[String; 2]> {
        None
    }

    /// The cluster that a child is for.
    fn cluster_of(&self, _child: &Object) -> Option<String> {
        None
    }

    /// Whether deleting a child deletes what it deployed.
    fn takes_workloads(&self, _child: &Object) -> bool {
        false
    }

    /// Whether a parent's status says that the brake is holding deletions.
    fn holds_deletions(&self, _parent: &Object) -> bool {
        false
    }

    /// Whether `render` expands this kind.
    fn expands(&self, kind: &Kind) -> bool {
        self.parents().iter().any(|parent| parent.is(kind))
    }
}

/// An API's informers, controllers and webhooks in a running process, as in controller-runtime.
pub trait Manager: Send + Sync {
    /// Whether the informers that it cannot work without are synced.
    fn is_synced(&self) -> bool;

    /// Starts to reconcile. It is called once this process may write.
    fn start(self: Arc<Self>) -> io::Result<()>;

    /// The routes of its webhooks, which are upstream's.
    fn webhooks(self: Arc<Self>) -> io::Result<Router>;

    /// Writes the series that are worked out at each scrape.
    fn write_metrics(&self, _text: &mut String) -> fmt::Result {
        Ok(())
    }
}

/// Takes an API's name.
pub fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(APIS.map(Api::name))
}

/// The parent kind of this name. `Policy` is many projects' word, so the group has to be checked too.
pub fn parent_kind(name: &str) -> Option<&'static Kind> {
    APIS.iter().flat_map(|api| api.parents()).find(|kind| kind.name == name)
}
