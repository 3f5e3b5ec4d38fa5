//! The long trials: many runs among faults, changes of leader, a soak, and upstream's manifests.

mod faults;
mod handover;
mod image;
mod soak;
mod stock;

use std::path::PathBuf;

use clap::{Parser, Subcommand};

#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    trial: Option<Trial>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true, global = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Trial {
    /// For each API, a run that is killed at each write, and then runs with random faults
    Faults {
        #[arg(default_values = faults::APIS, value_parser = faults::APIS)]
        apis: Vec<String>,
        /// Of each API
        #[arg(long, default_value_t = 250)]
        runs: u64,
    },
    /// Time changes of leader, and change a running controller's token
    Handover,
    /// Churn, and watch the memory, the file handles and the cache
    Soak {
        #[arg(long, default_value_t = 20)]
        minutes: u64,
    },
    /// Start strew as an upstream installation would, once its overlay is applied
    Stock {
        api: String,
        /// Upstream's, rendered for the namespace `stock`
        manifests: PathBuf,
        /// An image in buildah's store, which is run in place of the binary
        #[arg(long)]
        image: Option<String>,
    },
}

fn main() {
    match Arguments::parse().trial.unwrap_or(Trial::Handover) {
        Trial::Faults { apis, runs } => faults::run(&apis, runs),
        Trial::Handover => handover::run(),
        Trial::Soak { minutes } => soak::run(minutes),
        Trial::Stock { api, manifests, image } => stock::run(&api, &manifests, image.as_deref()),
    }
}
