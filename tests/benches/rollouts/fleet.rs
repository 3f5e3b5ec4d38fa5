//! What reports cost while a rollout is under way, and what it costs to wait.
//!
//! The same number of members report at the same rate in a fleet of any size, so a cost that grows
//! with the fleet shows as a difference between sizes.

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use strew_test_support::hub::{Hub, policy};
use strew_test_support::rollouts::*;
use strew_test_support::*;

const CANARIES: usize = 300;
const BETWEEN_REPORTS: Duration = Duration::from_millis(50);
const WAIT: Duration = Duration::from_secs(15);
/// Long enough for gathered writes to be made.
const REST: Duration = Duration::from_secs(6);

pub fn of_policy(clusters: usize) {
    let plane = ControlPlane::bare(Crds::Upstream);
    let hub = Hub::on(&plane);
    let (home, spokes) = (&hub.home, Spokes::new(&hub.home, CANARIES, clusters));
    home.apply(&[policy("p", "old")]);
    let controller = hub.start(&[]);
    becomes(|| spokes.census(), format!("{clusters} old"));
    let strategy = format!("{{{}, minSuccessTime: 0s, approve: [prod]}}", Spokes::WAVES);
    home.apply(&[staged(policy("p", "new"), &strategy)]);
    becomes(|| spokes.census(), format!("{CANARIES} new, {} old", clusters - CANARIES));

    let (replicas, fleet) = (spokes.replicas(), format!("a Policy on {clusters}"));
    measure(&controller, &fleet, "the canaries report", || {
        one_by_one(&replicas[..CANARIES], |replica| Spokes::report(home, replica, "Compliant"));
    });
    play_until(home, "Policy", "p", || (), "wave prod waits for");
    measure(&controller, &fleet, "waiting for approval", || sleep(WAIT));
    // The API server goes too, so nothing need be deleted.
    std::mem::forget(spokes);
}

pub fn of_set(clusters: usize) {
    let plane = ControlPlane::bare(Crds::Upstream);
    let namespace = Namespace::on(&plane);
    namespace.install_argo_cd_settings();
    let name =
        |number| format!("{}-{number:04}", if number < CANARIES { "canary" } else { "prod" });
    let names = Vec::from_iter((0..clusters).map(name));
    let elements = Vec::from_iter(names.iter().map(String::as_str));
    namespace.apply(&[staged_set(&elements, "{minSuccessTime: 0s, approve: [2]}")]);
    let controller =
        namespace.start(&["--enable-progressive-syncs", "--concurrent-application-updates=10"]);
    let (argo, list) = (PlayedArgoCd::new(&namespace, "a"), || namespace.list("Application"));
    becomes(|| list().len(), clusters);
    argo.play();
    becomes(|| list().iter().filter(|it| it["operation"].is_object()).count(), CANARIES);

    let fleet = format!("a set of {clusters}");
    let canaries = || Vec::from_iter(list().into_iter().take(CANARIES));
    let syncing = canaries();
    measure(&controller, &fleet, "the canaries report", || {
        one_by_one(&syncing, |application| argo.reconcile(application));
    });
    play_until(&namespace, "ApplicationSet", "s", || (), "wave 2 waits for");
    measure(&controller, &fleet, "they report that nothing has changed", || {
        one_by_one(&syncing, |application| {
            let patch = json!({"status": {"reconciledAt": strew_engine::now()}});
            namespace.patch("Application", &name_of(application), &patch.to_string());
        });
    });
    measure(&controller, &fleet, "waiting for approval", || sleep(WAIT));
}

fn one_by_one(members: &[Value], report: impl Fn(&Value)) {
    let started = Instant::now();
    for (number, member) in (0..).zip(members) {
        sleep((started + BETWEEN_REPORTS * number).saturating_duration_since(Instant::now()));
        report(member);
    }
}

fn measure(controller: &Controller, fleet: &str, what: &str, work: impl Fn()) {
    let counts = || {
        [
            ("strew_module_calls_total", ""),
            ("controller_runtime_reconcile_total", r#"controller="replicated-policy""#),
            ("controller_runtime_reconcile_total", ""),
            ("strew_writes_total", ""),
        ]
        .map(|(name, labels)| controller.metric(name, labels))
    };
    sleep(REST);
    let (before, cpu) = (counts(), controller.cpu_seconds());
    work();
    sleep(REST);
    let (cpu, after) = (controller.cpu_seconds() - cpu, counts());
    let [calls, replicas, reconciles, writes] = std::array::from_fn(|at| after[at] - before[at]);
    println!(
        "{fleet}, {what}: {cpu:.2} CPU s, {calls} module calls, {reconciles} reconciles ({replicas} of replicas), {writes} writes"
    );
}
