//! Compares strew's predictions with the decisions of Open Cluster Management's scheduler, and times
//! a diff of a large hub. See docs/explanation/testing.md and docs/explanation/performance.md.

mod hub;
#[path = "../measure.rs"]
mod measure;
mod peer;

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Parser;
use strew_test_support::placements::{self, Case};

use self::peer::Peer;

#[derive(Parser)]
struct Arguments {
    /// Open Cluster Management's program `placement`. With it, nothing is timed
    #[arg(long, requires = "crds")]
    peer: Option<PathBuf>,
    /// A folder with its CRDs of the group cluster.open-cluster-management.io
    #[arg(long, requires = "peer")]
    crds: Option<PathBuf>,
    /// How many fleets are compared
    #[arg(long, default_value_t = 300)]
    seeds: u64,
    /// Write the peer's decisions to tests/cases/recorded
    #[arg(long, requires = "peer")]
    record: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let Arguments { peer, crds, seeds, record, .. } = Arguments::parse();
    let Some((program, crds)) = peer.zip(crds) else { return hub::run() };
    let plane = peer::control_plane(&crds);
    let peer = Peer::start(&program, &plane);
    let results: BTreeMap<_, _> =
        (0..seeds).map(|seed| (seed, peer.ask(&Case::of(seed)))).collect();
    if record {
        placements::record(&results);
    }
    let differs = |(seed, decided): &(&u64, &Vec<String>)| {
        let predicted = Case::of(**seed).predict();
        if predicted != **decided {
            println!("seed {seed}: the scheduler has {decided:?}, and strew {predicted:?}");
        }
        predicted != **decided
    };
    let differing = results.iter().filter(differs).count();
    println!("{} of {seeds} fleets get the same decisions", results.len() - differing);
    assert_eq!(differing, 0);
}
