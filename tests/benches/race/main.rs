//! Runs the same scenarios for strew, for the Go controllers and for a bare client, each on an API
//! server of its own. See docs/explanation/performance.md.

mod chart;
mod floor;
mod meter;
mod pipelines;
mod policies;
mod promotions;
mod report;
mod sets;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use strew_test_support::{ControlPlane, Controller, strew};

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
    /// Kargo's controlplane
    #[arg(long)]
    kargo: Option<PathBuf>,
    /// The CD pipeline operator's manager
    #[arg(long)]
    pipeline_operator: Option<PathBuf>,
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "fan-out,relabel,giant,policies,promotions,pipelines"
    )]
    scenarios: Vec<Scenario>,
    #[arg(long, value_delimiter = ',', default_value = "raised")]
    tunings: Vec<Tuning>,
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// Makes each fleet this many times smaller
    #[arg(long, default_value_t = 1)]
    shrink: usize,
    /// Leave out the bare client, which shows how fast the API server can be, and what requests cost
    #[arg(long)]
    no_floor: bool,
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
    /// Discovers commits for 500 Warehouses, and carries out 200 Promotions
    Promotions,
    /// Sets up 200 Stages of CDPipelines
    Pipelines,
    /// Creates 100,000 Applications in one shard of strew's, and restarts over them
    Shard,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Tuning {
    Default,
    Raised,
}

/// One scenario for one contender, with the number by which its fleet is divided.
type Run = fn(&Contender, usize, &mut Report);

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

    /// For either program, with nothing in its environment that the other lacks. As in a new pod,
    /// strew's cache is empty.
    fn command(&self, upstream_name: &str, plane: &ControlPlane) -> std::process::Command {
        use std::os::unix::process::CommandExt;
        let mut command = match &self.peer {
            Some(path) => std::process::Command::new(path),
            None => strew(),
        };
        match self.peer {
            Some(_) => command.env_clear(),
            None => command.env("STREW_CACHE_DIR", plane.scratch().with_extension("cache")),
        };
        command.arg0(upstream_name).stdout(std::process::Stdio::null());
        command
    }
}

fn main() {
    let arguments = Arguments::parse();
    let Arguments { scenarios, tunings, runs, shrink, chart, .. } = &arguments;
    let (runs, shrink) = (*runs, *shrink);
    let mut report = Report::default();
    // Turn about, so that a slow spell of the machine falls on all alike.
    for scenario in (0..runs).flat_map(|_| scenarios) {
        let (peer, run): (_, Run) = match scenario {
            Scenario::FanOut => (&arguments.argo_cd, sets::fan_out),
            Scenario::Relabel => (&arguments.argo_cd, sets::relabel),
            Scenario::Giant => (&arguments.argo_cd, sets::giant),
            Scenario::Policies => (&arguments.propagator, policies::fan_out),
            Scenario::Promotions => (&arguments.kargo, promotions::run),
            Scenario::Pipelines => (&arguments.pipeline_operator, pipelines::run),
            Scenario::Shard => (&None, sets::shard),
        };
        match scenario {
            Scenario::FanOut if !arguments.no_floor => sets::floor(shrink, &mut report),
            Scenario::Policies if !arguments.no_floor => policies::floor(shrink, &mut report),
            Scenario::Pipelines if !arguments.no_floor => pipelines::floor(shrink, &mut report),
            _ => {}
        }
        for &tuning in tunings {
            for peer in [None].into_iter().chain(peer.clone().map(Some)) {
                run(&Contender { peer, tuning }, shrink, &mut report);
            }
        }
    }
    report.print();
    if let Some(path) = chart {
        std::fs::write(path, chart::svg(&report).unwrap()).unwrap();
    }
}
