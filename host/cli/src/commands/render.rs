use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use strew_engine::Purpose;

use crate::apis::{Clusters, RenderContext};
use crate::output::{self, Format};
use crate::predict::{Sources, children_of, report_problems};

#[derive(Args)]
pub struct Render {
    /// How objects are printed
    #[arg(short, long, default_value = "yaml")]
    output: Format,

    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    clusters: Clusters,
}

impl Render {
    pub fn run(self) -> Result<ExitCode> {
        let Some((input, context)) = self.sources.open(Purpose::Make, None)? else {
            return Ok(ExitCode::from(2));
        };
        let renderings = self
            .sources
            .predict(&RenderContext { clusters: self.clusters.clusters, ..context }, &input)?;
        let failed = report_problems(&renderings, &input);
        let (children, contested) = children_of(&renderings, &input);
        output::print(|out| self.output.write(&children, out))?;
        // The process is about to end, and freeing a fleet takes a while.
        std::mem::forget((children, renderings));
        Ok(ExitCode::from(if input.broken_parents.is_empty() {
            u8::from(failed || contested)
        } else {
            2
        }))
    }
}
