mod crds;
mod diff;
mod explain;
mod extras;
mod freight;
mod module;
mod record;
mod render;
mod rollout;
mod session;
mod snapshot;
mod status;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use clap_complete::Shell;

use crate::{arguments, logging, output};

#[derive(Subcommand)]
pub enum Commands {
    /// Print what the controllers would create; needs no cluster
    ///
    /// Exits 0, or 1 if a parent failed, or 2 on input that cannot be used.
    Render(Box<render::Render>),
    /// Show what a change would create, change and delete, down to the manifests
    ///
    /// Exits 0 if nothing on any cluster would change, 1 if something would or might, and 2 on a
    /// new failure or too many deletions.
    Diff(Box<diff::Diff>),
    /// Say why an object exists, or does not, and where a field came from
    ///
    /// Exits 0, or 1 if there is no such object or field, or 2 on input that cannot be used.
    Explain(Box<explain::Explain>),
    /// Print a cluster's fleet, without credentials, for use with no cluster
    Snapshot(Box<snapshot::Snapshot>),
    /// Print one parent's evaluation, with all that it read and no secrets
    Record(Box<record::Record>),
    /// Run a recorded evaluation again, with no cluster or network
    ///
    /// Exits 0 if it gives what was recorded, 1 if not, and 2 on input that cannot be used.
    Replay(Box<record::Replay>),
    /// Run the controller, for one API or for all that the cluster has
    Run(crate::apis::Run),
    /// List the objects that rely on strew, before going back to a Go controller
    ///
    /// Exits 0 if there are none, 1 if there are some, and 2 on an error.
    Extras(Box<extras::Extras>),
    /// Show errors, holds, pauses and waves, and which Freight is in which Stage
    ///
    /// Exits 0, or 1 if an object is malformed, or 2 on an error.
    Status(Box<status::Status>),
    /// Show, approve, retry or roll back a staged rollout
    #[command(subcommand)]
    Rollout(Box<rollout::Rollout>),
    /// Promote Freight to a Stage
    Promote(Box<freight::Promote>),
    /// Let a Stage take Freight that has not been verified upstream
    Approve(Box<freight::Approve>),
    /// Stop a Promotion, or a Stage's verification
    Abort(Box<freight::Abort>),
    /// Have a Warehouse polled, or another of Kargo's objects looked at, now
    Refresh(Box<freight::Refresh>),
    /// Verify a Stage's current Freight again
    Verify(Box<freight::Verify>),
    /// Make Freight of artifacts that a Warehouse has discovered
    Assemble(Box<freight::Assemble>),
    /// Show a Stage's Promotions, and how they were verified
    History(Box<freight::History>),
    /// Write, try and ship a module
    #[command(subcommand)]
    Module(module::Module),
    /// Print CRDs, for a cluster that does not have upstream's
    Crds(crds::Crds),
    /// Print a shell's completions
    Completions { shell: Shell },
}

impl Commands {
    pub fn run(self) -> Result<ExitCode> {
        if !matches!(self, Self::Run(_)) {
            logging::remarks::install();
        }
        match self {
            Self::Render(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Snapshot(command) => command.run(),
            Self::Record(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Run(command) => command.run(),
            Self::Extras(command) => command.run(),
            Self::Status(command) => command.run(),
            Self::Rollout(command) => command.run(),
            Self::Promote(command) => command.run(),
            Self::Approve(command) => command.run(),
            Self::Abort(command) => command.run(),
            Self::Refresh(command) => command.run(),
            Self::Verify(command) => command.run(),
            Self::Assemble(command) => command.run(),
            Self::History(command) => command.run(),
            Self::Module(command) => command.run(),
            Self::Crds(command) => command.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut arguments::command(), "strew", &mut script);
                output::print(|out| out.write_all(&script)).map(|()| ExitCode::SUCCESS)
            }
        }
    }
}
