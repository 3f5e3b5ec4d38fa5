//! Ten templated Policies on a large fleet.

use serde_json::json;
use strew_test_support::hub::*;
use strew_test_support::*;

use crate::meter::{ADDED, CONCURRENT_WRITES, Changes, Meter, await_rest, in_parallel};
use crate::report::Report;
use crate::{Contender, RAISED_RATE, Tuning, floor};

const CLUSTERS: usize = 3500;
const POLICIES: usize = 10;
const FAN_OUT: &str = "Fan-out of Policies";
const EVERYWHERE: &str = "/apis/policy.open-cluster-management.io/v1/policies";

pub fn floor(shrink: usize, report: &mut Report) {
    let plane = ControlPlane::bare(Crds::Upstream);
    let (home, clusters) = hub(&plane, CLUSTERS / shrink);
    let cost = floor::create(&home, EVERYWHERE, [POLICIES, clusters.len()], |root, cluster| {
        let (name, cluster) = (format!("{}.p{root}", home.name), &clusters[cluster]);
        let mut replica = policy(&name, &format!("{}-s", cluster.name));
        replica["metadata"]["labels"] = json!({
            format!("{GROUP}/root-policy"): name,
            format!("{GROUP}/cluster-name"): cluster.name,
            format!("{GROUP}/cluster-namespace"): cluster.name,
        });
        replica["metadata"]["annotations"] =
            json!({"argocd.argoproj.io/compare-options": "IgnoreExtraneous"});
        (cluster.path("Policy"), replica)
    });
    report.add(FAN_OUT, floor::NAME, cost);
}

pub fn fan_out(contender: &Contender, shrink: usize, report: &mut Report) {
    let plane = ControlPlane::bare(Crds::Upstream);
    let (home, clusters) = hub(&plane, CLUSTERS / shrink);
    let mut command = contender.command("governance-policy-propagator", &plane);
    command.args(["--leader-elect=false", "--enable-webhooks=false"]);
    command.args(["--health-probe-bind-address=0", "--metrics-bind-address=0"]);
    command.env("WATCH_NAMESPACE", "").env("KUBECONFIG", home.powerful_kubeconfig("controller"));
    if contender.tuning == Tuning::Raised {
        command
            .envs(["CONTROLLER_CONFIG_QPS", "CONTROLLER_CONFIG_BURST"].map(|it| (it, RAISED_RATE)));
        command.arg(format!("--replicated-policy-max-concurrency={CONCURRENT_WRITES}"));
    }

    let (mut changes, meter) = (Changes::of(&plane, EVERYWHERE), Meter::start(&plane, None));
    let controller = Controller::start(&mut command, plane.scratch());
    let end = changes.await_count(clusters.len() * POLICIES, ADDED);
    drop(changes);
    await_rest(&controller);
    report.add(FAN_OUT, &contender.name(), meter.stop(end, Some(&controller), 0));
    for cluster in clusters.iter().step_by(50) {
        let values: Vec<_> = cluster.list("Policy").iter().map(value_of).collect();
        assert_eq!(values, vec![json!(format!("{}-s", cluster.name)); POLICIES]);
    }
}

/// The namespace of the roots, and those of the clusters.
fn hub(plane: &ControlPlane, count: usize) -> (Namespace<'_>, Vec<Namespace<'_>>) {
    let home = Namespace::create(plane, "roots".into());
    let names: Vec<_> = (0..count).map(|number| format!("c{number:04}")).collect();
    in_parallel(count, |number| {
        Namespace::create(plane, names[number].clone());
        home.apply(&[managed_cluster(&names[number], "dev")]);
    });
    decide(&home, "all", &names.iter().map(String::as_str).collect::<Vec<_>>());
    home.apply(&[config_map("sizes", json!({"dev": "s"}))]);
    let template = r#"{{hub .ManagedClusterName hub}}-{{hub fromConfigMap "" "sizes" .ManagedClusterLabels.env hub}}"#;
    for root in (0..POLICIES).map(|number| format!("p{number}")) {
        let binding = with(binding(&root, "Policy", &root), "placementRef: {name: all}");
        home.apply(&[policy(&root, template), binding]);
    }
    (home, names.into_iter().map(|name| Namespace { name, plane }).collect())
}
