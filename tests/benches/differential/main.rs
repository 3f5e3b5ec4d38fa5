//! Runs every recorded case through Argo CD's own controller and through strew, on one real API
//! server, and compares Applications and status. See docs/explanation/testing.md.

mod ignoring;
mod lifecycle;
mod peers;
mod takeover;

use std::fmt::Display;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use serde_json::Value;
use strew_test_support::cases::Suite;
use strew_test_support::*;

use self::peers::Peers;

#[derive(Parser)]
struct Arguments {
    /// argocd-applicationset-controller
    #[arg(long, requires_all = ["repo_server", "role"])]
    peer: Option<PathBuf>,
    /// argocd-repo-server, which needs redis-server on the PATH
    #[arg(long)]
    repo_server: Option<PathBuf>,
    /// The manifest of the controller's Role, from Argo CD's installation
    #[arg(long)]
    role: Option<PathBuf>,
    /// Write the peer's results to tests/cases/recorded
    #[arg(long, conflicts_with = "only")]
    record: bool,
    /// Run the cases whose names contain this
    #[arg(long)]
    only: Option<String>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Default)]
struct Tally {
    sets: usize,
    comparisons: usize,
    differences: usize,
    reworded: usize,
}

impl Tally {
    fn compare(&mut self, what: impl Display, expected: &Value, found: &Value) {
        self.comparisons += 1;
        if expected != found {
            self.differences += 1;
            println!("{what} differs\n  Argo CD: {expected}\n  strew:   {found}");
        }
    }
}

fn main() -> ExitCode {
    let Arguments {
        peer: Some(peer),
        repo_server: Some(repo_server),
        role: Some(role),
        record,
        only,
        ..
    } = Arguments::parse()
    else {
        println!("differential: nothing is compared without --peer");
        return ExitCode::SUCCESS;
    };
    let plane = ControlPlane::start(Crds::Upstream);
    let peers = Peers::start(&plane, peer, &repo_server, &role);
    let mut tally = Tally::default();
    for mut suite in [Suite::own(), Suite::real_world(), Suite::examples()] {
        suite.sets.retain(|case, _| case.contains(only.as_deref().unwrap_or_default()));
        let results = lifecycle::compare(&peers, &suite, &mut tally);
        if record {
            suite.record(&results);
        }
        takeover::compare(&peers, &suite, &mut tally);
    }
    if "ignore rules".contains(only.as_deref().unwrap_or_default()) {
        ignoring::compare(&peers, record, &mut tally);
    }
    let Tally { sets, comparisons, differences, reworded } = tally;
    println!(
        "{sets} sets, {comparisons} comparisons, {differences} differences, {reworded} errors in other words"
    );
    ExitCode::from(u8::from(differences > 0))
}
