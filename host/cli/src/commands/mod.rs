mod crds;
mod render;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Commands {
    /// Print what the controllers would create; needs no cluster
    ///
    /// Exits 0, or 1 if a parent failed, or 2 on input that cannot be used.
    Render(Box<render::Render>),
    /// Run the controller, for one API or for all that the cluster has
    Run(crate::apis::Run),
    /// Print CRDs, for a cluster that does not have upstream's
    Crds(crds::Crds),
}

impl Commands {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Render(command) => command.run(),
            Self::Run(command) => command.run(),
            Self::Crds(command) => command.run(),
        }
    }
}
