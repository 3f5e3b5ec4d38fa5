//! How the commands that predict reach each API's rendering.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use strew_engine::{Engine, Forecast, Object, Rendering};
use strew_policy::Clusters;

use super::{Api, applicationset, pipeline, policy};

/// Expands one parent. Sources that were read after the instant are shared with other parents.
pub type Renderer = Box<dyn Fn(Arc<Object>, Instant) -> Rendering + Sync>;

/// Expands one parent on both sides of a change, or on the one that has it.
pub type PairRenderer =
    Box<dyn Fn([Option<&Arc<Object>>; 2], Instant) -> [Option<Rendering>; 2] + Sync>;

/// What the parents of one render share.
pub struct RenderContext {
    pub engine: Arc<Engine>,
    /// Argo CD's namespace.
    pub namespace: String,
    pub forecasts: Arc<[Forecast]>,
    pub clusters: Clusters,
}

#[derive(Args, Default)]
pub struct ClusterOptions {
    /// Render Policies for this cluster, whatever their decisions say
    #[arg(long = "cluster", value_name = "NAME", help_heading = "Policies")]
    clusters: Vec<String>,
}

impl From<ClusterOptions> for Clusters {
    fn from(ClusterOptions { clusters }: ClusterOptions) -> Self {
        if clusters.is_empty() { Self::Placed } else { Self::Given(clusters) }
    }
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
    /// Whether a comparison renders both sides of a parent at once, to share the work. It can for
    /// one whose children lead to nothing more.
    pub fn is_paired(parent: &Object) -> bool {
        policy::Policies.kinds().is_parent(&parent.kind)
    }

    pub fn pair_renderer(&self, contexts: [&RenderContext; 2]) -> PairRenderer {
        self.policy.pair_renderer(contexts)
    }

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
