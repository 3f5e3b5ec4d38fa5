//! The scenarios of ApplicationSets. Their generators need no repo-server.

use std::net::TcpStream;
use std::thread::sleep;
use std::time::{Duration, Instant};

use reqwest::Method;
use serde_json::{Value, json};
use strew_test_support::*;

use crate::meter::{ADDED, CONCURRENT_WRITES, Changes, Cost, Meter, await_rest, in_parallel};
use crate::report::Report;
use crate::{Contender, RAISED_RATE, Tuning, floor};

const CLUSTERS: usize = 100;
const FAN_OUT: &str = "Fan-out of Applications";
const CHURN: &str = "Status churn";

const CHURN_RATE: u32 = 200;
/// With 100 sets, this lasts for ten seconds.
const CHURNED_OF_A_SET: usize = 20;

pub fn floor(shrink: usize, report: &mut Report) {
    let (plane, sets) = (ControlPlane::bare(Crds::Upstream), 100 / shrink);
    let namespace = argo_cd(&plane);
    let owner = |number| {
        let stored = namespace.try_apply(&fleet_set(number, json!({}))).unwrap();
        json!({
            "apiVersion": stored["apiVersion"], "kind": stored["kind"], "controller": true,
            "name": name_of(&stored), "uid": stored["metadata"]["uid"], "blockOwnerDeletion": true,
        })
    };
    let owners: Vec<_> = (0..sets).map(owner).collect();
    let path = namespace.path("Application");
    let cost = floor::create(&namespace, &path, [sets, CLUSTERS], |set, cluster| {
        let mut application = expected(set, cluster, "v1");
        application["metadata"]["ownerReferences"] = json!([owners[set]]);
        (path.clone(), application)
    });
    report.add(FAN_OUT, floor::NAME, cost);
    let updates = || update_statuses(&namespace, sets, |_| "Healthy");
    report.add(
        CHURN,
        floor::NAME,
        floor::follow(&namespace, &path, sets * CHURNED_OF_A_SET, updates),
    );
}

pub fn fan_out(contender: &Contender, shrink: usize, report: &mut Report) {
    let (plane, sets) = (ControlPlane::bare(Crds::Upstream), 100 / shrink);
    let (namespace, name) = (argo_cd(&plane), contender.name());
    in_parallel(sets, |number| namespace.apply(&[fleet_set(number, json!({}))]));

    let mut changes = Changes::of(&plane, &namespace.path("Application"));
    let meter = Meter::start(&plane, None);
    let controller = start(contender, &namespace);
    let end = changes.await_count(sets * CLUSTERS, ADDED);
    drop(changes);
    await_rest(&controller);
    report.add(FAN_OUT, &name, meter.stop(end, Some(&controller), 0));
    (0..sets).for_each(|set| check(&namespace, set, set, "v1"));
    drop(controller);

    let meter = Meter::start(&plane, None);
    let controller = start(contender, &namespace);
    let end = await_reconciles(&controller, sets, meter.started);
    await_rest(&controller);
    report.add("Restart over them", &name, meter.stop(end, Some(&controller), 0));

    let calls = contender.module_calls(&controller, "");
    let steady = |_| "Healthy";
    // Argo CD's first report on an Application, so that the next is no news.
    in_parallel(sets * CHURNED_OF_A_SET, |number| {
        report_status(&namespace, sets, number, "Healthy")
    });
    await_rest(&controller);
    report.add(CHURN, &name, churn(&namespace, &controller, sets, steady));
    let shifting = |number| if number / sets % 10 == number % 10 { "Degraded" } else { "Healthy" };
    report.add(
        "Churn, a tenth changing health",
        &name,
        churn(&namespace, &controller, sets, shifting),
    );
    assert_eq!(contender.module_calls(&controller, ""), calls);
}

pub fn shard(contender: &Contender, shrink: usize, report: &mut Report) {
    let (plane, sets) = (ControlPlane::bare(Crds::Upstream), 1000 / shrink);
    let (namespace, name) = (argo_cd(&plane), contender.name());
    let own =
        |number| with(fleet_set(number, json!({})), "metadata: {labels: {strew.dev/shard: a}}");
    in_parallel(sets, |number| namespace.apply(&[own(number)]));
    let start = || {
        (
            Meter::start(&plane, None),
            start_with(contender, &namespace, &["--shard=a", "--enable-leader-election"]),
        )
    };

    let mut changes = Changes::of(&plane, &namespace.path("Application"));
    let (meter, controller) = start();
    let end = changes.await_count(sets * CLUSTERS, ADDED);
    drop(changes);
    await_rest(&controller);
    report.add("Fan-out of a shard", &name, meter.stop(end, Some(&controller), 0));
    (0..sets).for_each(|set| check(&namespace, set, set % CLUSTERS, "v1"));
    controller.terminate();

    let (meter, controller) = start();
    let end = await_reconciles(&controller, sets, meter.started);
    await_rest(&controller);
    report.add("Restart of the shard", &name, meter.stop(end, Some(&controller), 0));
}

fn churn(
    namespace: &Namespace,
    controller: &Controller,
    sets: usize,
    health: impl Fn(usize) -> &'static str + Sync,
) -> Cost {
    let meter = Meter::start(namespace.plane, Some(controller));
    update_statuses(namespace, sets, health);
    let end = Instant::now();
    await_rest(controller);
    meter.stop(end, Some(controller), sets * CHURNED_OF_A_SET)
}

fn update_statuses(
    namespace: &Namespace,
    sets: usize,
    health: impl Fn(usize) -> &'static str + Sync,
) {
    let started = Instant::now();
    in_parallel(sets * CHURNED_OF_A_SET, |number| {
        let due = started + Duration::from_secs(1) * number as u32 / CHURN_RATE;
        sleep(due.saturating_duration_since(Instant::now()));
        report_status(namespace, sets, number, health(number));
    });
}

/// Writes what Argo CD's application controller would, for a small workload that it has compared.
fn report_status(namespace: &Namespace, sets: usize, number: usize, health: &str) {
    let (set, cluster) = (number % sets, number / sets);
    let (application, revision) = (expected(set, cluster, "v1"), "0123456789".repeat(4));
    let spec = &application["spec"];
    let resources = ["ConfigMap", "ServiceAccount", "Service", "Deployment", "Ingress"].map(|kind| {
        json!({"version": "v1", "kind": kind, "namespace": format!("s{set}"), "name": "app", "status": "Synced"})
    });
    let compared = json!({"source": spec["source"], "destination": spec["destination"]});
    let status = json!({"status": {
        "reconciledAt": strew_engine::now(),
        "health": {"status": health},
        "sync": {"status": "Synced", "revision": revision, "comparedTo": compared},
        "resources": resources,
        "sourceType": "Helm",
        "summary": {"images": ["registry.example.com/app:v1"]},
    }});
    let path = format!("{}/{}", namespace.path("Application"), name_of(&application));
    namespace.plane.expect(Method::PATCH, &path, &status);
}

pub fn relabel(contender: &Contender, shrink: usize, report: &mut Report) {
    let (plane, sets) = (ControlPlane::bare(Crds::Upstream), 1000 / shrink);
    let namespace = argo_cd(&plane);
    in_parallel(sets, |number| {
        let selector = json!({"matchLabels": {"group": format!("g{}", number % CLUSTERS)}});
        namespace.apply(&[fleet_set(number, selector)]);
    });
    let mut changes = Changes::of(&plane, &namespace.path("Application"));
    let controller = start(contender, &namespace);
    changes.await_count(sets, ADDED);
    await_rest(&controller);

    let renderings = || contender.module_calls(&controller, "template");
    let before = renderings();
    let (meter, cluster) = (Meter::start(&plane, Some(&controller)), CLUSTERS / 2);
    namespace.patch("Secret", &format!("c{cluster}"), "metadata: {labels: {version: v2}}");
    let end = changes.await_count(sets / CLUSTERS, "\"version\":\"v2\"");
    await_rest(&controller);
    report.add("One cluster relabelled", &contender.name(), meter.stop(end, Some(&controller), 1));
    check(&namespace, cluster, cluster, "v2");
    assert_eq!(renderings(), before.map(|before| before + sets / CLUSTERS));
}

/// Its time is that of the slowest edit of the small set.
pub fn giant(contender: &Contender, shrink: usize, report: &mut Report) {
    const EDITS: usize = 20;
    let plane = ControlPlane::bare(Crds::Upstream);
    let namespace = argo_cd(&plane);
    let controller = start(contender, &namespace);
    namespace.apply(&[list_set("small", &["first"])]);
    becomes(|| namespace.applications(), ["small-first"]);
    await_rest(&controller);

    let elements: Vec<_> = (0..100 / shrink).map(|id| json!({"id": id.to_string()})).collect();
    let generators = json!([{"clusters": {}}, {"list": {"elements": elements}}]);
    let matrix = json!({"matrix": {"generators": generators}}).to_string();
    let meter = Meter::start(&plane, Some(&controller));
    let mut changes = Changes::of(&plane, &namespace.path("Application"));
    namespace.apply(&[set("giant", &matrix, "{{.id}}-{{.name}}")]);
    let edit = |number: usize| {
        sleep(Duration::from_millis(250));
        let started = Instant::now();
        namespace.apply(&[list_set("small", &[&number.to_string()])]);
        changes.await_count(1, &format!("\"small-{number}\"")) - started
    };
    let end = meter.started + (0..EDITS).map(edit).max().unwrap();
    let cost = meter.stop(end, Some(&controller), EDITS + 1);
    report.add("A small set beside a giant", &contender.name(), cost);
}

/// What Argo CD installs, and the clusters.
fn argo_cd(plane: &ControlPlane) -> Namespace<'_> {
    let namespace = Namespace::on(plane);
    namespace.install_argo_cd_settings();
    in_parallel(CLUSTERS, |number| {
        let labels = format!("metadata: {{labels: {{group: g{number}, version: v1}}}}");
        namespace.apply(&[with(cluster(&format!("c{number}"), "prod"), &labels)]);
    });
    namespace
}

fn start(contender: &Contender, namespace: &Namespace) -> Controller {
    start_with(contender, namespace, &[])
}

fn start_with(contender: &Contender, namespace: &Namespace, flags: &[&str]) -> Controller {
    let mut command = contender.command("argocd-applicationset-controller", namespace.plane);
    command.args(flags);
    command.args([
        "--probe-addr=0",
        "--webhook-addr=127.0.0.1:0",
        "--argocd-repo-server=127.0.0.1:1",
    ]);
    let metrics = format!("127.0.0.1:{}", free_port());
    command.arg(format!("--metrics-addr={metrics}"));
    // Not the administrator's, which the API server never makes wait.
    command.env("KUBECONFIG", namespace.powerful_kubeconfig("controller"));
    if contender.tuning == Tuning::Raised {
        command.env("ARGOCD_K8S_CLIENT_QPS", RAISED_RATE);
        command.arg("--concurrent-reconciliations=10");
        command.arg(format!("--concurrent-application-updates={}", CONCURRENT_WRITES / 10));
    }
    Controller::start(&mut command, namespace.plane.scratch()).with_metrics_at(metrics)
}

/// Gives the moment at which it had reconciled each set.
fn await_reconciles(controller: &Controller, sets: usize, started: Instant) -> Instant {
    let is_done = || {
        TcpStream::connect(controller.address("metrics")).is_ok()
            && controller.metric("controller_runtime_reconcile_total", "") >= sets as f64
    };
    while !is_done() {
        // Each scrape costs it CPU, so they grow rarer.
        sleep(Duration::from_millis(50).max(started.elapsed() / 20));
    }
    Instant::now()
}

fn fleet_set(number: usize, mut selector: Value) -> Value {
    selector["matchLabels"]["env"] = json!("prod");
    let generator = json!({"clusters": {"selector": selector}}).to_string();
    let mut set = set(&format!("s{number}"), &generator, "");
    let (name, version) = ("{{.name}}", "{{.metadata.labels.version}}");
    set["spec"]["template"] = template(number, name, "{{.server}}", version);
    set
}

fn template(set: usize, cluster: &str, server: &str, version: &str) -> Value {
    json!({
        "metadata": {"name": format!("s{set}-{cluster}"), "labels": {"cluster": cluster, "version": version}},
        "spec": {
            "project": "default",
            "source": {
                "repoURL": "https://git.example.com/apps.git",
                "path": format!("apps/s{set}"),
                "targetRevision": version,
                "helm": {"valueFiles": ["values.yaml", format!("clusters/{cluster}.yaml")]},
            },
            "destination": {"server": server, "namespace": format!("s{set}")},
            "syncPolicy": {"automated": {"prune": true}},
        },
    })
}

fn expected(set: usize, cluster: usize, version: &str) -> Value {
    let name = format!("c{cluster}");
    let mut application = template(set, &name, &format!("https://{name}.test"), version);
    application["apiVersion"] = json!("argoproj.io/v1alpha1");
    application["kind"] = json!("Application");
    application["metadata"]["finalizers"] = json!(["resources-finalizer.argocd.argoproj.io"]);
    application
}

fn check(namespace: &Namespace, set: usize, cluster: usize, version: &str) {
    let wanted = expected(set, cluster, version);
    assert_eq!(namespace.get("Application", &name_of(&wanted))["spec"], wanted["spec"]);
}
