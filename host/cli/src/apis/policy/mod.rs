mod run;

use anyhow::Result;
use clap::Args;
use strew_policy::{Options, POLICY, Preview};

pub use self::run::Run;
use super::{Api, Renderer, Stage};

pub static API: Api = Api {
    name: "policy",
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
};

#[derive(Args)]
#[group(id = "policy rendering")]
pub struct RenderOptions {
    /// Render Policies for this cluster, whatever their decisions say
    #[arg(long = "cluster", value_name = "NAME", help_heading = "Policies")]
    clusters: Vec<String>,

    #[command(flatten)]
    options: Options,
}

impl RenderOptions {
    pub fn renderer(self, stage: &Stage) -> Result<Renderer> {
        let preview = Preview::new(stage.engine.clone(), self.options, self.clusters);
        Ok(Box::new(move |policy, since| preview.render(policy, since)))
    }
}
