//! One file for each API: its flags, and how it is rendered and run.

mod applicationset;
mod pipeline;
mod policy;
mod promotion;
mod together;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use clap::{Args, Subcommand};
use serde_json::Value;
use strew_engine::{Engine, Kind, Object, Rendering, Source};

use crate::logging::traces;

pub static APIS: [&Api; 4] = [&applicationset::API, &policy::API, &pipeline::API, &promotion::API];

/// What the commands need to know of an API.
pub struct Api {
    pub name: &'static str,
    /// A cluster that has this kind has the API.
    pub sign: Kind,
    /// The kinds that `render` expands.
    pub parents: &'static [Kind],
    /// The other kinds without which its results would be wrong, so that a broken one is an error.
    pub reads: &'static [&'static str],
    pub crds: fn() -> Vec<Value>,
    /// For a table: the destination and the source of an object, if it is one of this API's children.
    pub summary: fn(&Object) -> Option<[String; 2]>,
    /// The cluster that one of this API's children is for.
    pub cluster_of: fn(&Object) -> Option<String>,
    /// Whether deleting one of them deletes what it deployed.
    pub takes_workloads: fn(&Object) -> bool,
    /// The kinds in which people can ask for what only strew does.
    pub steered: &'static [Kind],
    /// Whether the status of one of those says that the brake is on.
    pub holds_deletions: fn(&Object) -> bool,
    /// What a snapshot holds, given Argo CD's namespace.
    pub fleet: fn(&str) -> Vec<Source>,
}

/// Expands one parent. Sources that were read after the instant are shared with other parents.
pub type Renderer = Box<dyn Fn(Arc<Object>, Instant) -> Rendering + Sync>;

/// What a render takes place on.
pub struct Stage {
    pub engine: Arc<Engine>,
    /// Argo CD's namespace.
    pub namespace: String,
    /// See [`Clusters`].
    pub clusters: Vec<String>,
}

#[derive(Args)]
pub struct Clusters {
    /// Render Policies for this cluster, whatever their decisions say
    #[arg(long = "cluster", value_name = "NAME", help_heading = "Policies")]
    pub clusters: Vec<String>,
}

/// The flags of `render` that belong to one API.
#[derive(Args, Clone)]
#[group(id = "api rendering")]
pub struct RenderOptions {
    #[command(flatten)]
    applicationset: applicationset::RenderOptions,
    #[command(flatten)]
    policy: policy::RenderOptions,
    #[command(flatten)]
    pipeline: pipeline::RenderOptions,
}

type Preparation = Box<dyn FnOnce(&Stage) -> Result<Renderer>>;

impl RenderOptions {
    /// An API comes before those whose parents it makes. None reads anything until it is needed.
    pub fn in_chain_order(self) -> [(&'static Api, Preparation); 3] {
        [
            (&pipeline::API, Box::new(|stage| self.pipeline.renderer(stage))),
            (&applicationset::API, Box::new(|stage| self.applicationset.renderer(stage))),
            (&policy::API, Box::new(|stage| self.policy.renderer(stage))),
        ]
    }
}

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Run {
    #[command(subcommand)]
    alone: Option<Alone>,
    #[command(flatten)]
    together: Box<together::Together>,
}

#[derive(Subcommand)]
enum Alone {
    /// In place of Argo CD's ApplicationSet controller
    Applicationset(Box<applicationset::Run>),
    /// In place of Open Cluster Management's policy propagator
    Policy(Box<policy::Run>),
    /// In place of KubeRocketCI's CD pipeline operator
    Pipeline(Box<pipeline::Run>),
    /// In place of Kargo's controller
    #[command(alias = "controller")]
    Promotion(Box<promotion::Run>),
}

impl Run {
    pub fn run(self) -> Result<ExitCode> {
        traces::connect().context("cannot send traces")?;
        // It only carries requests. A second thread spends a fifth more CPU on waking the first.
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let outcome = runtime.block_on(async {
            match self.alone {
                Some(Alone::Applicationset(command)) => command.run().await,
                Some(Alone::Policy(command)) => command.run().await,
                Some(Alone::Pipeline(command)) => command.run().await,
                Some(Alone::Promotion(command)) => command.run().await,
                None => self.together.run().await,
            }
        });
        // Workers may still be waiting on it, with nothing left that they may write.
        std::mem::forget(runtime);
        traces::flush();
        outcome
    }
}

impl Api {
    pub fn expands(&self, kind: &Kind) -> bool {
        self.parents.iter().any(|parent| parent.is(kind))
    }
}

/// Takes an API's name.
pub fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(APIS.map(|api| api.name))
}

/// The parent kind of this name. `Policy` is many projects' word, so the group has to be checked too.
pub fn parent_kind(name: &str) -> Option<&'static Kind> {
    APIS.iter().flat_map(|api| api.parents).find(|kind| kind.name == name)
}
