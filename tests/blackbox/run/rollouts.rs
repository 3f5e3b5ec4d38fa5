//! The tests play the part of Argo CD's application controller.

use serde_json::{Value, json};
use strew_test_support::*;

use super::{moved, settled};

const ON: &[&str] = &["--enable-progressive-syncs"];

/// `dev`, then `prod`. An element's name starts with its environment.
fn rolling(elements: &[&str], prod: &str) -> Value {
    let step =
        |env| json!({"matchExpressions": [{"key": "env", "operator": "In", "values": [env]}]});
    let spec = json!({
        "strategy": {"type": "RollingSync", "rollingSync": {"steps": [step("dev"), with(step("prod"), prod)]}},
        "template": {
            "metadata": {"labels": {"env": r#"{{first (splitList "-" .id)}}"#}},
            "spec": {"syncPolicy": {"automated": {"prune": true}}},
        },
    });
    with(list_set("s", elements), &json!({"spec": spec}).to_string())
}

fn report(namespace: &Namespace, id: &str, revision: &str, is_synced: bool) {
    let name = format!("s-{id}");
    let Value::Object(mut spec) = namespace.get("Application", &name)["spec"].take() else {
        panic!("{name}")
    };
    spec.retain(|field, _| field == "source" || field == "destination");
    let later = "2100-01-01T00:00:00Z";
    let status = json!({
        "health": {"status": "Healthy"},
        "reconciledAt": later,
        "sync": {"status": if is_synced { "Synced" } else { "OutOfSync" }, "revision": revision, "comparedTo": spec},
        "operationState": is_synced.then(|| json!({"operation": {}, "phase": "Succeeded", "startedAt": later})),
    });
    namespace.patch(
        "Application",
        &name,
        &json!({"operation": null, "status": status}).to_string(),
    );
}

/// Waits for these phases, and for syncs to be asked of exactly those that are pending.
#[track_caller]
fn reaches<const N: usize>(namespace: &Namespace, phases: [&str; N]) {
    let statuses = || {
        let statuses = namespace.get("ApplicationSet", "s")["status"]["applicationStatus"].take();
        statuses
            .as_array()
            .into_iter()
            .flatten()
            .map(|each| each["status"].clone())
            .collect::<Vec<_>>()
    };
    becomes(statuses, phases);
    namespace.refresh("s");
    assert_eq!(statuses(), phases);
    let syncs = || {
        namespace
            .list("Application")
            .iter()
            .map(|each| each["operation"].is_object())
            .collect::<Vec<_>>()
    };
    becomes(syncs, phases.map(|phase| phase == "Pending"));
}

fn rolled_out(set: Value) -> (Namespace<'static>, Controller) {
    let (namespace, controller) = settled(&[set], ON);
    reaches(&namespace, ["Pending", "Waiting"]);
    report(&namespace, "dev", "A", true);
    report(&namespace, "prod", "A", true);
    reaches(&namespace, ["Healthy", "Healthy"]);
    (namespace, controller)
}

#[test]
fn steps_open_in_turn_and_keep_to_their_limit() {
    let (namespace, _controller) =
        settled(&[rolling(&["dev", "prod-1", "prod-2"], "maxUpdate: 10%")], ON);
    reaches(&namespace, ["Pending", "Waiting", "Waiting"]);
    let dev = namespace.get("Application", "s-dev");
    assert_eq!(dev["spec"]["syncPolicy"]["automated"], json!({"enabled": false, "prune": true}));
    assert_eq!(
        [&dev["operation"]["sync"], &dev["operation"]["retry"]],
        [&json!({"prune": true}), &json!({"limit": 5})]
    );

    report(&namespace, "dev", "A", true);
    reaches(&namespace, ["Healthy", "Pending", "Waiting"]);
    assert_eq!(namespace.get("ApplicationSet", "s")["status"]["health"]["status"], "Progressing");
    report(&namespace, "prod-1", "A", true);
    reaches(&namespace, ["Healthy", "Healthy", "Pending"]);
    report(&namespace, "prod-2", "A", true);
    becomes(
        || namespace.get("ApplicationSet", "s")["status"]["health"]["status"].take(),
        "Healthy",
    );
}

#[test]
fn a_later_step_waits_until_the_earlier_is_healthy_at_its_revision() {
    let (namespace, _controller) = rolled_out(rolling(&["dev", "prod"], "{}"));
    report(&namespace, "prod", "B", false);
    reaches(&namespace, ["Healthy", "Waiting"]);
    report(&namespace, "dev", "B", false);
    reaches(&namespace, ["Pending", "Waiting"]);
    report(&namespace, "dev", "B", true);
    reaches(&namespace, ["Healthy", "Pending"]);
}

#[test]
fn a_changed_spec_is_not_taken_for_synced() {
    let set = rolling(&["dev", "prod"], "{}");
    let (namespace, _controller) = rolled_out(set.clone());
    for name in ["s-dev", "s-prod"] {
        namespace.patch("Application", name, "status: {operationState: null}");
    }
    namespace.apply(&[moved(set)]);
    reaches(&namespace, ["Pending", "Waiting"]);
}

#[test]
fn reverse_deletion_starts_with_the_last_step() {
    let set = with(rolling(&["dev", "prod"], "{}"), "spec: {strategy: {deletionOrder: reverse}}");
    let (namespace, controller) = rolled_out(set);
    namespace.delete("ApplicationSet", "s");
    becomes(|| namespace.applications(), ["s-dev"]);
    controller.await_idle(1);
    assert_eq!(namespace.applications(), ["s-dev"]);
    namespace.patch("Application", "s-prod", "metadata: {finalizers: null}");
    becomes(|| namespace.applications().len(), 0);
    assert!(namespace.get("ApplicationSet", "s").is_object());
    namespace.patch("Application", "s-dev", "metadata: {finalizers: null}");
    becomes(|| namespace.get("ApplicationSet", "s"), Value::Null);
}

#[test]
fn without_the_flag_a_strategy_has_no_effect() {
    let (namespace, controller) = rolled_out(rolling(&["dev", "prod"], "{}"));
    drop(controller);
    let _controller = namespace.start(&[]);
    becomes(
        || namespace.get("ApplicationSet", "s")["status"]["applicationStatus"].take(),
        Value::Null,
    );
    becomes(
        || namespace.get("Application", "s-prod")["spec"]["syncPolicy"].take(),
        json!({"automated": {"prune": true}}),
    );
}
