//! The scenarios of ApplicationSets. Their generators need no repo-server.

use std::thread::sleep;
use std::time::{Duration, Instant};

use reqwest::Method;
use serde_json::{Value, json};
use strew_test_support::*;

use crate::meter::{CONCURRENT_WRITES, Changes, Meter, await_rest, in_parallel, post_event};
use crate::report::Report;
use crate::{Contender, RAISED_RATE, Tuning};

const CLUSTERS: usize = 100;
const FAN_OUT: &str = "Fan-out of Applications";
const ADDED: &str = "\"ADDED\"";

/// The burst of events that client-go allows one object.
const EVENTS_OF_A_SET: usize = 25;

const CHURN_RATE: u32 = 200;
const CHURN_SECONDS: u32 = 15;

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
    let (mut changes, meter) = (Changes::of(&plane, &path), Meter::start(&plane, None));
    let end = std::thread::scope(|scope| {
        let watch = scope.spawn(|| changes.await_count(sets * CLUSTERS, ADDED));
        in_parallel(sets * CLUSTERS, |number| {
            let (set, cluster) = (number / CLUSTERS, number % CLUSTERS);
            let mut application = expected(set, cluster, "v1");
            application["metadata"]["ownerReferences"] = json!([owners[set]]);
            plane.expect(Method::POST, &path, &application);
            if cluster < EVENTS_OF_A_SET {
                post_event(&namespace, &format!("s{set}"));
            }
        });
        watch.join().unwrap()
    });
    report.add(FAN_OUT, "a bare client", meter.stop(end, None, 0));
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
    let end = await_turns(&controller, sets);
    report.add("Restart over them", &name, meter.stop(end, Some(&controller), 0));

    let (meter, count) = (Meter::start(&plane, Some(&controller)), CHURN_RATE * CHURN_SECONDS);
    in_parallel(count as usize, |number| {
        let due = meter.started + Duration::from_secs(1) * number as u32 / CHURN_RATE;
        sleep(due.saturating_duration_since(Instant::now()));
        // One in ten changes what its set's status shows.
        let health = if number % 10 == 0 { "{status: Healthy}" } else { "null" };
        let time = format!("2026-01-01T00:{:02}:{:02}Z", number / 60, number % 60);
        let status = format!("status: {{reconciledAt: '{time}', health: {health}}}");
        let (set, cluster) = (number / 10 % sets, (number * 7 + number / 1000) % CLUSTERS);
        namespace.patch("Application", &format!("s{set}-c{cluster}"), &status);
    });
    let end = await_rest(&controller);
    report.add(
        "Churn of their statuses",
        &name,
        meter.stop(end, Some(&controller), count as usize),
    );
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

    let (meter, cluster) = (Meter::start(&plane, Some(&controller)), CLUSTERS / 2);
    namespace.patch("Secret", &format!("c{cluster}"), "metadata: {labels: {version: v2}}");
    let end = changes.await_count(sets / CLUSTERS, "\"version\":\"v2\"");
    await_rest(&controller);
    report.add("One cluster relabelled", &contender.name(), meter.stop(end, Some(&controller), 1));
    check(&namespace, cluster, cluster, "v2");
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
    let mut command = contender.command("argocd-applicationset-controller");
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

/// Gives the moment at which it came to rest, having looked at each set.
fn await_turns(controller: &Controller, sets: usize) -> Instant {
    let mut end = await_rest(controller);
    while controller.metric("controller_runtime_reconcile_total", "") < sets as f64 {
        end = await_rest(controller);
    }
    end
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
