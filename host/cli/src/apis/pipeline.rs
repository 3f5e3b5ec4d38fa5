//! The pipeline API. See applicationset.rs for how each item is meant.

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;

use super::{Api, Renderer, Stage};

pub static API: Api =
    Api { name: "pipeline", parents: &[], reads: &[], crds: Vec::new, summary: |_| None };

#[derive(Args)]
#[group(id = "pipeline rendering")]
pub struct RenderOptions {}

impl RenderOptions {
    pub fn renderer(self, _: &Stage) -> Result<Renderer> {
        bail!("the pipeline API is not built yet")
    }
}

#[derive(Args)]
pub struct Run {}

impl Run {
    pub async fn run(self) -> Result<ExitCode> {
        bail!("the pipeline API is not built yet")
    }
}
