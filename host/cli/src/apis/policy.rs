//! The policy API. See applicationset.rs for how each item is meant.
//! Whoever builds this API may also edit serve/, input/, logging.rs and commands/render.rs. Remove this line.

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;

use super::{Api, Renderer, Stage};

pub static API: Api =
    Api { name: "policy", parents: &[], reads: &[], crds: Vec::new, summary: |_| None };

#[derive(Args)]
#[group(id = "policy rendering")]
pub struct RenderOptions {}

impl RenderOptions {
    pub fn renderer(self, _: &Stage) -> Result<Renderer> {
        bail!("the policy API is not built yet")
    }
}

#[derive(Args)]
pub struct Run {}

impl Run {
    pub async fn run(self) -> Result<ExitCode> {
        bail!("the policy API is not built yet")
    }
}
