//! How the commands that predict reach each API's rendering.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use strew_engine::{Engine, Object, Rendering};

use super::{Api, applicationset, pipeline, policy};

/// Expands one parent. Sources that were read after the instant are shared with other parents.
pub type Renderer = Box<dyn Fn(Arc<Object>, Instant) -> Rendering + Sync>;

/// What the parents of one render share.
pub struct RenderContext {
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

type Preparation = Box<dyn FnOnce(&RenderContext) -> Result<Renderer>>;

impl RenderOptions {
    /// An API comes before those whose parents it makes. None reads anything until it is needed.
    pub fn in_chain_order(self) -> [(&'static dyn Api, Preparation); 3] {
        [
            (&pipeline::Pipelines, Box::new(|context| self.pipeline.renderer(context))),
            (
                &applicationset::ApplicationSets,
                Box::new(|context| self.applicationset.renderer(context)),
            ),
            (&policy::Policies, Box::new(|context| self.policy.renderer(context))),
        ]
    }
}
