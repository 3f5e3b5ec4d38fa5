mod run;

use anyhow::Result;
use clap::Args;
use strew_policy::{Options, POLICY, Preview};

pub use self::run::Run;
use super::{Api, Renderer, Stage};

pub static API: Api = Api {
    name: "policy",
    sign: POLICY,
    parents: &[POLICY],
    reads: &[
        "PlacementBinding",
        "PolicySet",
        "Placement",
        "PlacementDecision",
        "PlacementRule",
        "ManagedCluster",
    ],
    crds: strew_policy::crds,
    summary: strew_policy::summary,
    cluster_of: strew_policy::cluster_of,
    takes_workloads: strew_policy::takes_workloads,
    steered: &[POLICY],
    holds_deletions: strew_policy::holds_deletions,
    fleet: |_| strew_policy::fleet(),
};

#[derive(Args, Clone)]
#[group(id = "policy rendering")]
pub struct RenderOptions {
    #[command(flatten)]
    options: Options,
}

impl RenderOptions {
    pub fn renderer(self, stage: &Stage) -> Result<Renderer> {
        let preview = Preview::new(stage.engine.clone(), self.options, stage.clusters.clone());
        Ok(Box::new(move |policy, since| preview.render(policy, since)))
    }
}
