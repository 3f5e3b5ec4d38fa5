//! What reports cost while a Policy's rollout is under way, and what it costs to wait.

use std::thread::sleep;
use std::time::{Duration, Instant};

use strew_test_support::hub::{Hub, policy};
use strew_test_support::rollouts::*;
use strew_test_support::*;

const REPORTS: usize = 500;
const WAIT: Duration = Duration::from_secs(30);

pub fn run(clusters: usize) {
    let plane = ControlPlane::bare(Crds::Upstream);
    let hub = Hub::on(&plane);
    let (home, canaries) = (&hub.home, REPORTS.min(clusters / 2));
    let spokes = Spokes::new(home, canaries, clusters);
    home.apply(&[policy("p", "old")]);
    let controller = hub.start(&[]);
    becomes(|| spokes.census(), format!("{clusters} old"));
    let strategy = format!("{{{}, minSuccessTime: 0s, approve: [prod]}}", Spokes::WAVES);
    home.apply(&[staged(policy("p", "new"), &strategy)]);
    becomes(|| spokes.census(), format!("{canaries} new, {} old", clusters - canaries));
    let replicas = spokes.replicas();

    let measure = |what: String, work: &dyn Fn()| {
        let counts = || {
            let replica_reconciles =
                ("controller_runtime_reconcile_total", r#"controller="replicated-policy""#);
            let looks = ("controller_runtime_reconcile_total", r#"controller="policy-rollout""#);
            [
                ("strew_module_calls_total", ""),
                replica_reconciles,
                looks,
                ("strew_writes_total", ""),
            ]
            .map(|(name, labels)| controller.metric(name, labels))
        };
        sleep(Duration::from_secs(10));
        let (before, cpu, started) = (counts(), controller.cpu_seconds(), Instant::now());
        work();
        let (after, cpu) = (counts(), controller.cpu_seconds() - cpu);
        let [calls, reconciles, looks, writes] = std::array::from_fn(|at| after[at] - before[at]);
        println!(
            "{what}: {:.1?}, {cpu:.2} CPU s, {calls} module calls, {reconciles} reconciles of replicas, {looks} of the rollout, {writes} writes",
            started.elapsed()
        );
    };
    measure(format!("{canaries} of {clusters} clusters report"), &|| {
        replicas[..canaries].iter().for_each(|replica| Spokes::report(home, replica, "Compliant"));
        play_until(home, "Policy", "p", || (), "wave prod waits for");
    });
    measure("waiting for approval".into(), &|| sleep(WAIT));
}
