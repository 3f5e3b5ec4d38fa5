//! Transforms, the brake, pausing and the shadow, on a hub.

use std::sync::{Arc, Mutex};

use serde_json::json;
use strew_test_support::axum::http::StatusCode;
use strew_test_support::hub::*;
use strew_test_support::*;

use super::{delivered, status};

fn notice(hub: &Hub) -> String {
    let details = status(hub, "Policy", "p")["details"].take();
    details[0]["history"][0]["message"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn a_denied_replica_stays_as_it_is_and_the_root_says_why() {
    let hub = Hub::default();
    let rule = format!(
        "parameters.cluster != '{}' || object.spec.remediationAction == 'inform'",
        hub.clusters[0].name
    );
    hub.home.apply(&[
        cel_rule("r", &rule, ""),
        merge_patch("p", "{metadata: {labels: {seen: by-me}}}", ""),
    ]);
    hub.place(&policy("p", ""));
    let _controller = hub.start(&[]);
    becomes(|| hub.replica(0, "p")["metadata"]["labels"]["seen"].take(), "by-me");

    hub.home.patch("Policy", "p", "spec: {remediationAction: enforce}");
    becomes(
        || notice(&hub),
        format!("transform r denied Policy {}: rule r: no", hub.replica_name("p")),
    );
    let actions =
        || [0, 1].map(|cluster| hub.replica(cluster, "p")["spec"]["remediationAction"].take());
    becomes(actions, ["inform", "enforce"]);
    hub.home.delete("ConfigMap", "r");
    becomes(actions, ["enforce", "enforce"]);
    becomes(|| notice(&hub), "");
}

#[test]
fn a_policy_that_opts_in_keeps_its_replicas_until_they_are_released() {
    let hub = Hub::default();
    hub.place(&annotated(policy("p", ""), "strew.dev/deletion-brake", "1,50%"));
    let controller = hub.start(&[]);
    becomes(|| delivered(&hub, "p"), [true, true]);
    hub.decide("p", &[]);
    becomes(|| notice(&hub).contains("holding 2 Policy objects"), true);

    drop(controller);
    let controller = hub.start(&[]);
    becomes(|| controller.metric("strew_deletions_held", ""), 2.0);
    controller.await_idle(3);
    assert_eq!(delivered(&hub, "p"), [true, true]);
    let token = notice(&hub).rsplit_once('=').unwrap().1.to_owned();
    hub.home.patch(
        "Policy",
        "p",
        &format!("metadata: {{annotations: {{strew.dev/release-deletions: {token}}}}}"),
    );
    becomes(|| (delivered(&hub, "p"), notice(&hub)), ([false, false], String::new()));
}

#[test]
fn a_paused_policy_keeps_its_replicas_as_they_are() {
    let hub = Hub::default();
    hub.place(&policy("p", "one"));
    let controller = hub.start(&[]);
    becomes(|| delivered(&hub, "p"), [true, true]);
    hub.home.apply(&[annotated(policy("p", "two"), "strew.dev/paused", "true")]);
    hub.place(&policy("later", ""));
    becomes(|| delivered(&hub, "later"), [true, true]);
    controller.await_idle(6);
    assert_eq!(value_of(&hub.replica(0, "p")), "one");
    hub.home.apply(&[policy("p", "two")]);
    becomes(|| value_of(&hub.replica(0, "p")), "two");
}

#[test]
fn a_shadow_reports_a_missing_replica_until_the_running_controller_makes_it() {
    let hub = Hub::default();
    hub.place(&policy("p", "{{hub .ManagedClusterName hub}}"));
    let mut command = hub.propagator();
    command.env("KUBECONFIG", hub.home.install_shadow("policy"));
    let shadow = hub.home.launch(command.args(["--shadow", "--shadow-grace=0s"]));
    becomes(|| shadow.metric("strew_shadow_differences", r#"verb="create""#), 2.0);
    assert_eq!(delivered(&hub, "p"), [false, false]);
    let _controller = hub.start(&[]);
    becomes(|| shadow.metric("strew_shadow_differences", ""), 0.0);
}

/// Gives the JSON of whatever text it is set to, and fails while that is empty.
fn changing_server(first: &str) -> (Server, Arc<Mutex<String>>) {
    let text = Arc::new(Mutex::new(first.to_owned()));
    let served = text.clone();
    let routes = axum::Router::new().fallback(move || async move {
        let text = served.lock().unwrap().clone();
        let status = if text.is_empty() { StatusCode::CONFLICT } else { StatusCode::OK };
        (status, json!(text).to_string())
    });
    (Server::http(routes), text)
}

#[test]
fn a_url_that_a_transform_reads_is_polled() {
    let (hub, (server, text)) = (Hub::default(), changing_server("one"));
    let action =
        json!({"fetch": ["/spec/policy-templates/0/objectDefinition/spec/value", server.url]});
    let manifest = json!({"config": {"do": action}, "grants": {"http": [server.url]}});
    hub.home.apply(&[module_of("transform", "j", Some(module("judge")), &manifest.to_string())]);
    hub.place(&policy("p", ""));
    let _controller = hub.start(&["--http-poll-interval=200ms"]);
    becomes(|| value_of(&hub.replica(0, "p")), "one");
    *text.lock().unwrap() = "two".into();
    becomes(|| value_of(&hub.replica(0, "p")), "two");
}

#[test]
fn a_function_that_is_unavailable_leaves_replicas_alone_and_is_tried_again() {
    let (hub, (server, text)) = (Hub::default(), changing_server("up"));
    let manifest = json!({"grants": {"http": [server.url]}}).to_string();
    hub.home.apply(&[module_of("functions", "f", Some(module("fetch")), &manifest)]);
    let root =
        |revision| policy("p", &format!("{revision} {{{{hub fetch `{}` hub}}}}", server.url));
    hub.place(&root("one"));
    let controller = hub.start(&[]);
    becomes(|| [0, 1].map(|cluster| value_of(&hub.replica(cluster, "p"))), ["one up", "one up"]);

    text.lock().unwrap().clear();
    hub.home.apply(&[root("two")]);
    controller.await_log("the server is down");
    controller.await_idle(1);
    assert_eq!(value_of(&hub.replica(0, "p")), "one up");
    *text.lock().unwrap() = "up".into();
    becomes(|| value_of(&hub.replica(0, "p")), "two up");
}
