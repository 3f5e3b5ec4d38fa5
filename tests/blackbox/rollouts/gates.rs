use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use strew_test_support::axum::Router;
use strew_test_support::axum::routing::get;

use super::*;

#[test]
fn prometheus_passes_a_wave_or_has_it_rolled_back_and_no_data_does_neither() {
    let (hub, prometheus) = (Hub::default(), Prometheus::default());
    let spokes = Spokes::new(&hub.home, 1, 2);
    let query = r#"max(error_rate{cluster=~"${clusters}"})"#;
    let config = json!({"address": prometheus.url, "query": query, "condition": "result[0] < 0.1", "interval": "1s"});
    hub.home.apply(&[gate(
        "errors",
        &format!("{{builtin: prometheus, when: during, config: {config}}}"),
    )]);
    let rates = |rates: [f64; 2]| {
        let series = spokes
            .clusters
            .iter()
            .zip(rates)
            .map(|(it, rate)| format!("error_rate{{cluster=\"{}\"}} {rate}", it.name));
        prometheus.publish(&Vec::from_iter(series).join("\n"));
    };
    let (_controller, gated) = (settled(&hub), "gates: [errors], onFailure: rollback");

    revise(&hub, "new", gated);
    reach(&hub, "wave canary waits: gate errors is closed: the query gives no result");
    rates([0.01, 0.02]);
    reach(&hub, "reached every wave");

    revise(&hub, "slow", &format!("minSuccessTime: 1h, {gated}"));
    reach(&hub, "wave canary is healthy, and soaks");
    rates([0.5, 0.9]);
    reach(
        &hub,
        "rolled back: in wave canary, gate errors failed: result[0] < 0.1 is false of [0.5]",
    );
    becomes(|| spokes.census(), "2 new");
}

#[test]
fn a_wave_starts_only_when_each_of_its_gates_is_there_and_open() {
    let (hub, is_open) = (Hub::default(), Arc::new(AtomicBool::new(false)));
    let spokes = Spokes::new(&hub.home, 1, 2);
    let state = is_open.clone();
    let server = Server::http(Router::new().route(
        "/{wave}",
        get(async move || json!({"go": state.load(Ordering::Relaxed)}).to_string()),
    ));
    let _controller = settled(&hub);
    revise(&hub, "new", "gates: [change], progressDeadline: 1h, onFailure: rollback");
    reach(&hub, "gate change is closed: it cannot be asked");
    let config = json!({"url": format!("{}/${{wave}}", server.url), "condition": "body.go", "interval": "1s"});
    hub.home.apply(&[gate("change", &format!("{{builtin: http, config: {config}}}"))]);
    reach(&hub, "body.go");
    assert_eq!(spokes.census(), "2 good");
    is_open.store(true, Ordering::Relaxed);
    reach(&hub, "reached every wave");
}

#[test]
fn a_freeze_holds_the_replicas_of_a_policy_that_is_not_staged() {
    let hub = Hub::default();
    let mut spokes = Spokes::new(&hub.home, 1, 2);
    hub.home.apply(&[policy("p", "old")]);
    let controller = hub.start(&[]);
    becomes(|| spokes.census(), "2 old");
    hub.home.apply(&[closed_gate("year-end", "match: {kinds: [Policy]}")]);
    status_says(&hub.home, "Frozen");
    hub.home.apply(&[policy("p", "new")]);
    spokes.join(1);
    drop(controller);
    let controller = hub.start(&[]);
    controller.await_log("its writes are held");
    controller.await_idle(5);
    assert_eq!(spokes.census(), "2 old");
    hub.home.strew(&["extras"], &[]).exits(1).prints("its held changes would be written at once");

    hub.home.apply(&[gate("year-end", "{builtin: window, match: {}, config: {from: '2020-01-01T00:00:00Z', until: '2020-01-02T00:00:00Z'}}")]);
    becomes(|| spokes.census(), "3 new");
}
