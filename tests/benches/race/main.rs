//! Runs the same scenarios for strew, for the Go controllers and for a bare client, each on an API
//! server of its own. See docs/explanation/performance.md.

mod chart;
mod floor;
mod meter;
mod policies;
mod report;
mod sets;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use strew_test_support::{Controller, project, strew, succeed};

use self::report::Report;

/// Writes a second, which no API server here comes near.
const RAISED_RATE: &str = "10000";

#[derive(Parser)]
struct Arguments {
    /// argocd-applicationset-controller
    #[arg(long)]
    argo_cd: Option<PathBuf>,
    /// governance-policy-propagator
    #[arg(long)]
    propagator: Option<PathBuf>,
    #[arg(long, value_delimiter = ',', default_value = "fan-out,relabel,giant,policies")]
    scenarios: Vec<Scenario>,
    #[arg(long, value_delimiter = ',', default_value = "raised,default")]
    tunings: Vec<Tuning>,
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// Makes each fleet this many times smaller
    #[arg(long, default_value_t = 1)]
    shrink: usize,
    /// Where to draw the raised pairs, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Scenario {
    /// Creates 10,000 Applications, restarts over them, and churns their statuses
    FanOut,
    /// Relabels one cluster under 1,000 sets
    Relabel,
    /// Edits a small set while one of 10,000 Applications is being made
    Giant,
    /// Creates 35,000 replicas of Policies
    Policies,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Tuning {
    Default,
    Raised,
}

/// A controller and its settings.
struct Contender {
    /// None is strew.
    peer: Option<PathBuf>,
    tuning: Tuning,
}

impl Contender {
    fn name(&self) -> String {
        let program = if self.peer.is_some() { "Go" } else { "strew" };
        format!("{program}, {}", format!("{:?}", self.tuning).to_lowercase())
    }

    /// How often strew has called the modules whose names start so.
    fn module_calls(&self, controller: &Controller, name: &str) -> Option<usize> {
        let count = || controller.metric("strew_module_calls_total", &format!("module=\"{name}"));
        self.peer.is_none().then(|| count() as usize)
    }

    /// For either program, with nothing in its environment that the other lacks.
    fn command(&self, upstream_name: &str) -> std::process::Command {
        use std::os::unix::process::CommandExt;
        let mut command = match &self.peer {
            Some(path) => std::process::Command::new(path),
            None => strew(),
        };
        if self.peer.is_some() {
            command.env_clear();
        }
        command.arg0(upstream_name).stdout(std::process::Stdio::null());
        command
    }
}

/// Fills the cache of compiled modules, so that the first run is like the others.
fn compile_modules() {
    let examples = ["examples/fleet", "examples/policies"].map(project);
    succeed(strew().arg("render").args(examples));
}

fn main() {
    let Arguments { argo_cd, propagator, scenarios, tunings, runs, shrink, chart, .. } =
        Arguments::parse();
    compile_modules();
    let mut report = Report::default();
    // Turn about, so that a slow spell of the machine falls on all alike.
    for scenario in (0..runs).flat_map(|_| &scenarios) {
        let peer = if matches!(scenario, Scenario::Policies) { &propagator } else { &argo_cd };
        match scenario {
            Scenario::FanOut => sets::floor(shrink, &mut report),
            Scenario::Policies => policies::floor(shrink, &mut report),
            Scenario::Relabel | Scenario::Giant => {}
        }
        for &tuning in &tunings {
            for peer in [None].into_iter().chain(peer.clone().map(Some)) {
                let run = match scenario {
                    Scenario::FanOut => sets::fan_out,
                    Scenario::Relabel => sets::relabel,
                    Scenario::Giant => sets::giant,
                    Scenario::Policies => policies::fan_out,
                };
                run(&Contender { peer, tuning }, shrink, &mut report);
            }
        }
    }
    report.print();
    if let Some(path) = chart {
        std::fs::write(path, chart::svg(&report).unwrap()).unwrap();
    }
}
