//! Compares strew's manifests with Argo CD's, and how fast each makes them. See docs/explanation/testing.md and
//! docs/explanation/performance.md.

mod fleet;
#[path = "../measure.rs"]
mod measure;
mod peer;

use std::path::PathBuf;

use clap::Parser;
use strew_test_support::sources::{self, Suite};

use self::peer::Peer;

#[derive(Parser)]
struct Arguments {
    /// A program that asks for manifests with the code of Argo CD's application controller
    #[arg(long, requires = "repo_server")]
    peer: Option<PathBuf>,
    /// argocd-repo-server, which needs redis-server on the PATH
    #[arg(long, requires = "peer")]
    repo_server: Option<PathBuf>,
    /// Measure nothing, and write the peer's results for the cases to tests/cases/recorded
    #[arg(long, requires = "peer")]
    record: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let Arguments { peer, repo_server, record, .. } = Arguments::parse();
    let peer =
        peer.zip(repo_server).map(|(program, repo_server)| Peer::start(program, &repo_server));
    match peer {
        Some(peer) if record => {
            let suite = Suite::default();
            Suite::record(&suite.results(|objects| peer.ask(objects).0));
            Suite::assert_as_recorded(&suite.results(sources::render));
        }
        peer => fleet::run(peer.as_ref()),
    }
}
