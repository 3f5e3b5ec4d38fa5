//! The four APIs. Each has a file here with its upstream's flags and its [`Api`], which is all that
//! the commands know of it.

mod applicationset;
mod kinds;
mod pipeline;
mod policy;
mod promotion;
mod render;
mod run;
mod together;

use std::collections::HashSet;
use std::sync::Arc;
use std::{fmt, io};

use anyhow::Result;
use axum::Router;
use clap::builder::PossibleValuesParser;
use serde::Serialize;
use serde_json::Value;
use strew_engine::{Engine, Forecast, Object, Source};
use strew_sandbox::Error;

pub use self::kinds::{
    Kinds, all_kinds, is_cluster_scoped, matchable_kinds, parent_kind, parent_kinds,
};
pub use self::render::{ClusterOptions, RenderContext, RenderOptions};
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

    fn kinds(&self) -> &'static Kinds;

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

    /// What a snapshot holds, given Argo CD's namespace.
    fn fleet(&self, _namespace: &str) -> Vec<Source> {
        Vec::new()
    }

    /// What a snapshot holds too, if it may list all of it.
    fn optional_fleet(&self) -> Vec<Source> {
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

    /// The parents that `strew status` lists, in one namespace or in all.
    fn reported(&self, _namespace: Option<&str>) -> Vec<Source> {
        Vec::new()
    }

    /// What a parent's status says keeps it back. It is asked only about the API's own kinds.
    fn parent_status(&self, _parent: &Object) -> Result<ParentStatus, Error> {
        Ok(ParentStatus::default())
    }

    /// Whether its children know what they had before, so that a rollback needs no good revision.
    fn children_keep_history(&self) -> bool {
        false
    }

    /// Gives a child what the controller adds as it writes it, such as an owner reference.
    fn adopt(&self, _child: &mut Object, _parent: &Object) {}

    /// The kind that a document which names none seems meant to have.
    fn guess_kind(&self, _document: &Value) -> Option<&'static str> {
        None
    }

    /// If a document is the settings of a Kustomize plugin that makes its objects: the files and
    /// folders that the plugin reads.
    fn generator_inputs(&self, _document: &Value) -> Option<Vec<String>> {
        None
    }

    /// The CRDs by which its objects in files are read, unless a cluster or the files have their own.
    fn schemas(&self) -> Vec<Value> {
        Vec::new()
    }

    /// Predicts what other controllers would decide, and puts that in the engine's store.
    /// `earlier` has the forecasts before a change.
    fn forecast(&self, _engine: &Arc<Engine>, _earlier: &[Forecast]) -> Vec<Forecast> {
        Vec::new()
    }

    /// What a cluster would delete because one of its objects changes, in a sentence each.
    fn prunes(&self, _before: &Object, _after: &Object) -> Vec<String> {
        Vec::new()
    }

    /// The namespace of an object in a file that names none, if it is not `default`.
    fn default_namespace(&self, _object: &Object) -> Option<&'static str> {
        None
    }

    /// The namespace that its controller runs in, if the objects in some files show that.
    fn infer_namespace<'a>(&self, _objects: &'a [Object]) -> Option<&'a str> {
        None
    }

    /// Adds to a snapshot's copy of an object what a render needs, and removes credentials.
    fn export(&self, _live: &Object, _exported: &mut Object) {}

    /// The annotations that only this API has, each with what upstream would do in spite of it.
    fn annotations(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// The custom modules that a spec calls for, such as `step notify`. `config_maps` names the
    /// ConfigMaps of the controller's namespace that are not modules.
    fn custom_modules(&self, _spec: &Value, _config_maps: &HashSet<&str>) -> Vec<String> {
        Vec::new()
    }
}

/// What a controller has reported of one parent.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ParentStatus {
    pub error: Option<String>,
    pub held_deletions: Option<String>,
    pub freeze: Option<String>,
    /// Whether it has reported nothing at all.
    #[serde(skip)]
    pub is_unseen: bool,
}

impl ParentStatus {
    /// That of a parent whose status has no complaint, if it has a status.
    fn of(parent: &Object) -> Self {
        Self { is_unseen: parent.raw("status").is_none(), ..Self::default() }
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

    /// The routes of the webhooks that have a server of their own.
    fn receivers(self: Arc<Self>) -> Option<Router> {
        None
    }

    /// Makes its last writes, as the process shuts down. It may block.
    fn stop(&self) {}

    /// Writes the series that are worked out at each scrape.
    fn write_metrics(&self, _text: &mut String) -> fmt::Result {
        Ok(())
    }
}

/// Takes an API's name.
pub fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(APIS.map(Api::name))
}
