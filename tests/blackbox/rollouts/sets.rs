use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use super::*;

const ON: &[&str] = &["--enable-progressive-syncs"];

#[track_caller]
fn reach(argo: &PlayedArgoCd, text: &str) -> Value {
    play_until(argo.namespace, "ApplicationSet", "s", || argo.play(), text)
}

/// The commits that each Application has been synced to, in turn.
fn histories(namespace: &Namespace) -> Vec<String> {
    let history = |application: &Value| {
        let entries = application["status"]["history"].as_array().into_iter().flatten();
        Vec::from_iter(entries.map(|entry| entry["revision"].as_str().unwrap())).join(" ")
    };
    namespace.list("Application").iter().map(history).collect()
}

#[test]
fn a_set_is_rolled_out_and_back_as_it_was_with_the_real_application_controller() {
    let namespace = Namespace::default();
    let _controller = namespace.start(ON);
    let told = story::tell(&namespace, &PlayedArgoCd::new(&namespace, ""), "{}");
    let recorded = yaml(&std::fs::read_to_string(project(story::RECORDED)).unwrap());
    assert_eq!(differences(&recorded, &told), [""; 0]);
}

#[test]
fn a_bad_commit_reaches_only_the_canaries_of_a_hundred_applications_and_is_rolled_back() {
    let namespace = Namespace::default();
    let names = (0..100)
        .map(|number| format!("{}-{number:02}", if number < 3 { "canary" } else { "prod" }));
    let names = Vec::from_iter(names);
    let elements = Vec::from_iter(names.iter().map(String::as_str));
    namespace.apply(&[staged_set(&elements, "{minSuccessTime: 1s, onFailure: rollback}")]);
    let (_controller, argo) = (namespace.start(ON), PlayedArgoCd::new(&namespace, "good"));
    reach(&argo, "reached every wave");

    argo.push("bad");
    let cause = "s-canary-00 is Degraded";
    reach(&argo, cause);
    let expected = [vec!["good bad good"; 3], vec!["good"; 97]].concat();
    becomes(|| (argo.play(), histories(&namespace)).1, expected);
    event_says(&namespace, "RolledBack", cause);
    let status = namespace.get("ApplicationSet", "s")["status"].take();
    let condition = status["conditions"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["type"] == "RolledOut")
        .unwrap();
    assert_eq!(
        [&condition["status"], &condition["reason"], &status["health"]["status"]],
        ["False", "RolledBack", "Degraded"]
    );
    let report = yaml(&namespace.strew(&["status", "-o", "json"], &[]).exits(0).stdout);
    assert_eq!(report["parents"][0]["rollout"]["waves"][1]["waiting"], 97);
}

#[test]
fn a_sync_is_pinned_to_the_commit_that_the_first_application_has_seen() {
    let namespace = Namespace::default();
    namespace.apply(&[staged_set(&["canary", "prod"], "minSuccessTime: 0s")]);
    let (_controller, argo) = (namespace.start(ON), PlayedArgoCd::new(&namespace, "a"));
    reach(&argo, "reached every wave");

    namespace.patch("Application", "s-prod", "status: {sync: {status: OutOfSync, revision: b}}");
    becomes(
        || namespace.get("Application", "s-canary")["operation"]["sync"]["revision"].take(),
        "b",
    );
    assert_eq!(namespace.get("Application", "s-prod")["operation"], Value::Null);
}

#[test]
fn an_application_that_joins_begins_no_revision() {
    let namespace = Namespace::default();
    namespace.apply(&[staged_set(&["canary", "prod"], "minSuccessTime: 0s")]);
    let (_controller, argo) = (namespace.start(ON), PlayedArgoCd::new(&namespace, "a"));
    let revision = reach(&argo, "reached every wave")["revision"].take();
    namespace.apply(&[staged_set(&["canary", "prod", "prod-new"], "approve: [2]")]);
    becomes(|| (argo.play(), histories(&namespace)).1, ["a"; 3]);
    assert_eq!(reach(&argo, "reached every wave")["revision"], revision);
}

#[test]
fn a_failed_sync_halts_until_it_is_retried() {
    let namespace = Namespace::default();
    namespace.apply(&[staged_set(&["canary", "prod"], "minSuccessTime: 0s")]);
    let (_controller, argo) = (namespace.start(ON), PlayedArgoCd::new(&namespace, "broken"));
    let mut watch = strew();
    watch.args(["status", "--watch"]).env("KUBECONFIG", namespace.admin_kubeconfig());
    let mut watch = watch.stdout(Stdio::piped()).spawn().unwrap();
    reach(&argo, "halted: in wave 1, 1 of 1 failed, and 0 may: s-canary failed to sync");
    let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("Halted")));
    watch.kill().unwrap();
    watch.wait().unwrap();

    namespace.strew(&["rollout", "status", "--watch", "appset/s"], &[]).exits(1).prints("Halted");
    namespace.strew(&["rollout", "approve", "appset/s"], &[]).exits(2).says("no wave of");
    namespace.strew(&["rollout", "retry", "appset/s"], &[]).exits(0);
    becomes(|| namespace.get("Application", "s-canary")["operation"].is_object(), true);
    assert_eq!(namespace.get("Application", "s-prod")["operation"], Value::Null);
}

#[test]
fn a_retry_token_that_was_pasted_with_spaces_retries_the_failed_syncs_too() {
    let namespace = Namespace::default();
    namespace.apply(&[staged_set(&["canary"], "minSuccessTime: 0s")]);
    let (controller, argo) = (namespace.start(ON), PlayedArgoCd::new(&namespace, "broken"));
    reach(&argo, "s-canary failed to sync");
    drop(controller);
    namespace.strew(&["rollout", "retry", "appset/s"], &[]).exits(0);
    let key = "strew.dev/retry-rollout";
    let token = namespace.get("ApplicationSet", "s")["metadata"]["annotations"][key].take();
    let padded =
        json!({"metadata": {"annotations": {key: format!(" {}\n", token.as_str().unwrap())}}});
    namespace.patch("ApplicationSet", "s", &padded.to_string());
    let _controller = namespace.start(ON);
    becomes(|| namespace.get("Application", "s-canary")["operation"].is_object(), true);
}

#[test]
fn a_set_whose_strategy_cannot_be_followed_writes_nothing() {
    let namespace = Namespace::default();
    namespace.apply(&[staged_set(&["canary"], "")]);
    let _controller = namespace.start(&[]);
    namespace.await_verdict("s", "ApplicationSetRolloutError", "needs --enable-progressive-syncs");
    assert_eq!(namespace.applications(), [""; 0]);
}

#[test]
fn a_freeze_holds_every_write_of_the_sets_that_it_matches() {
    let namespace = Namespace::default();
    namespace.apply(&[list_set("s", &["a"]), list_set("t", &["a"])]);
    let controller = namespace.start(&[]);
    becomes(|| namespace.applications(), ["s-a", "t-a"]);
    namespace.apply(&[closed_gate("year-end", "match: {parents: [s]}")]);
    status_says(&namespace, "its writes are held: gate year-end is closed");
    namespace.apply(&[list_set("s", &["b"]), list_set("t", &["b"])]);
    becomes(|| namespace.applications(), ["s-a", "t-b"]);
    namespace.refresh("s");
    assert_eq!(namespace.applications(), ["s-a", "t-b"]);
    assert_eq!(controller.metric("strew_frozen", ""), 1.0);

    // An edit that breaks a gate does not open it.
    namespace
        .apply(&[gate("year-end", "{builtin: window, match: {parents: [s]}, config: {untl: x}}")]);
    status_says(&namespace, "it cannot be asked");
    namespace.delete("ConfigMap", "year-end");
    becomes(|| namespace.applications(), ["s-b", "t-b"]);
    let states =
        || yaml(&namespace.strew(&["status", "-o=json"], &[]).stdout)["parents"][0]["state"].take();
    becomes(states, json!("OK"));
}
