//! Rolls a set out with Argo CD's real application controller, or measures what large rollouts cost.
//! See docs/explanation/testing.md and docs/explanation/performance.md.

mod fleet;
mod peer;

use std::fs;
use std::path::PathBuf;

use clap::Parser;
use strew_test_support::rollouts::story;
use strew_test_support::*;

#[derive(Parser)]
struct Arguments {
    /// Argo CD's application controller. With it, nothing is timed
    #[arg(long, requires = "repo_server")]
    peer: Option<PathBuf>,
    /// Argo CD's repo-server
    #[arg(long, requires = "peer")]
    repo_server: Option<PathBuf>,
    /// Write what happens with the peer to tests/cases/recorded
    #[arg(long, requires = "peer")]
    record: bool,
    /// The sizes of the fleets that are measured
    #[arg(long, value_delimiter = ',', default_value = "350,3500")]
    clusters: Vec<usize>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let Arguments { peer, repo_server, record, clusters, .. } = Arguments::parse();
    let Some((controller, repo_server)) = peer.zip(repo_server) else {
        clusters.iter().copied().for_each(fleet::of_policy);
        return clusters.into_iter().for_each(fleet::of_set);
    };
    let (told, file) = (peer::tell_story(&controller, &repo_server), project(story::RECORDED));
    if record {
        let notice = "# A set's rollouts with Argo CD's application controller. Written by the rollouts benchmark.\n";
        fs::write(&file, notice.to_owned() + &go_yaml::to_string(&told)).unwrap();
    }
    assert_eq!(differences(&yaml(&fs::read_to_string(file).unwrap()), &told), [""; 0]);
    println!("{} acts are as recorded", told.as_array().unwrap().len());
}
