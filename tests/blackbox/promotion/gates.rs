//! Gates on Stages, and what follows when they fail.

use strew_test_support::faults::{Fault, Mischief, Supervised};
use strew_test_support::kargo::deliveries;
use strew_test_support::rollouts::{closed_gate, gate};

use super::*;

fn gated(stage: Value, gates: &str) -> Value {
    annotated(annotated(stage, "strew.dev/gates", gates), "strew.dev/verify-for", "1s")
}

#[test]
fn a_pushed_image_that_prometheus_fails_is_rolled_back_once_whenever_strew_is_killed() {
    let (plane, world, prometheus) =
        (ControlPlane::start(Crds::Own), World::default(), Prometheus::default());
    let project = Project::on(&plane, &world, "shop");
    let namespace = &project.namespace;
    let config = json!({"address": prometheus.url, "query": r#"errors{stage="${name}"}"#, "condition": "result[0] < 1.0", "interval": "1s"});
    let policies = "promotionPolicies: [{stageSelector: {name: 'glob:*'}, autoPromotionEnabled: true, autoRollback: {}}]";
    let receivers = "webhookReceivers: [{name: q, quay: {secretRef: {name: hooks}}}]";
    project.apply(&[
        deliveries::secret("s"),
        gate("errors", &format!("{{builtin: prometheus, when: during, config: {config}}}")),
        closed_gate("year-end", "match: {kinds: [Stage], parents: [prod]}"),
        object("ProjectConfig", "shop", &format!("spec: {{{policies}, {receivers}}}")),
        gated(stage("dev", DIRECT, NOTHING), "errors"),
        stage("prod", "{stages: [dev]}", NOTHING),
    ]);
    prometheus.publish(r#"errors{stage="dev"} 0"#);
    let controller = project.launch(&mut project.receiving_controller());
    let stable = project.supply();
    project.await_verified("dev", &stable);

    // With no measurement, the new image's verification waits.
    prometheus.publish("");
    prometheus.await_no_result("errors");
    world.registry.push_image("app", "9.0.0", "2024-06-01T00:00:00Z");
    let push =
        json!({"body": {"docker_url": world.fill("$REGISTRY/app"), "updated_tags": ["9.0.0"]}});
    let path = project.await_text("ProjectConfig", "shop", "/status/webhookReceivers/0/path");
    becomes(|| deliveries::send(&controller.address("receivers"), &path, &push), 200);
    project.await_words(
        STAGE,
        "dev",
        "/status/freightHistory/0/verificationHistory/0/message",
        "the query gives no result",
    );
    let bad = project.history("dev", "app").remove(0);
    project.unregister_webhooks();
    drop(controller);

    prometheus.publish(r#"errors{stage="dev"} 7"#);
    let mut strew = Supervised::new(namespace, project.controller());
    strew.proxy.misbehave(Mischief::KillAtEveryWrite);
    let verdicts = || {
        let history = namespace.get(STAGE, "dev")["status"]["freightHistory"].take();
        Vec::from_iter(
            history
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["verificationHistory"][0]["phase"].clone()),
        )
    };
    eventually(|| {
        strew.controller();
        let verdicts = verdicts();
        let is_back = verdicts.len() == 3 && verdicts[0] == "Failed";
        if is_back { Ok(()) } else { Err(verdicts) }
    });
    assert!(strew.proxy.faults()[&Fault::Kill] > 5);
    strew.proxy.misbehave(Mischief::None);
    becomes(|| strew.controller().is_idle(), true);
    assert_eq!(project.history("dev", "app"), [&*stable, &bad, &stable]);

    let promotions = namespace.list("Promotion");
    let facts = promotions.iter().map(|it| {
        json!([
            it["spec"]["stage"],
            it["metadata"]["annotations"]["kargo.akuity.io/rollback"],
            it["status"]["phase"]
        ])
    });
    let expected = json!([
        ["dev", null, "Succeeded"],
        ["dev", null, "Succeeded"],
        ["dev", "true", "Succeeded"],
        ["prod", null, "Pending"]
    ]);
    assert_eq!(facts.collect::<Value>(), expected);
    let frozen = "its writes are held: gate year-end is closed";
    assert_says(promotions[3]["status"]["message"].as_str().unwrap(), frozen);
    namespace
        .strew(&["status"], &[])
        .exits(0)
        .prints(frozen)
        .prints("Hold Warehouse/app")
        .prints("auto-promotion is held");
    namespace
        .strew(&["history", "dev"], &[])
        .exits(0)
        .prints("rollback")
        .prints("gate errors failed: result[0] < 1.0 is false of [7");
}

#[test]
fn a_named_gate_keeps_a_promotion_pending_until_it_opens() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    let freight = project.supply();
    project.apply(&[closed_gate("hours", ""), gated(stage("dev", DIRECT, NOTHING), "[hours]")]);
    let promotion = project.promote("dev", &freight);
    project.await_words("Promotion", &promotion, "/status/message", "gate hours is closed");

    project.apply(&[gated(stage("dev", DIRECT, NOTHING), "hours other")]);
    assert_says(
        &project.await_reason(STAGE, "dev", "Ready", "ReconcileError"),
        "must list gates' names",
    );
    assert_eq!(project.namespace.get("Promotion", &promotion)["status"]["phase"], "Pending");
    let past =
        "{builtin: window, config: {from: '2020-01-01T00:00:00Z', until: '2020-01-02T00:00:00Z'}}";
    project.apply(&[gate("hours", past), gated(stage("dev", DIRECT, NOTHING), "hours")]);
    project.await_verified("dev", &freight);
}

#[test]
fn a_failed_promotion_is_rolled_back_if_the_policy_lists_that() {
    let world = World::default();
    let project = Project::new(&world);
    let controller = project.start();
    let config = |phase| {
        let policy =
            format!("{{stageSelector: {{name: dev}}, autoRollback: {{onPromotion: [{phase}]}}}}");
        object(
            "ProjectConfig",
            &project.namespace.name,
            &format!("spec: {{promotionPolicies: [{policy}]}}"),
        )
    };
    assert_says(&project.try_apply(&config("Error")).unwrap_err(), "Errored");
    let steps = "[{uses: fail, if: \"${{ imageFrom('$REGISTRY/app').Tag == '9.0.0' }}\", config: {}}, {uses: compose-output, as: out, config: {back: '${{ ctx.meta.promotion.rollback }}'}}]";
    let stable = project.supply();
    project.apply(&[config("Failed"), stage("dev", DIRECT, steps)]);
    project.promote("dev", &stable);
    project.await_words(STAGE, "dev", "/status/metadata/stableFreight/Warehouse~1app", &stable);
    project.promote("dev", &project.release("9.0.0"));
    becomes(|| project.history("dev", "app"), [&*stable, &stable]);
    assert_eq!(project.namespace.list("Promotion")[2]["status"]["state"]["out"]["back"], true);
    assert_says(&project.namespace.await_event("RollingBack"), "is Failed");
    assert_eq!(controller.metric("strew_promotions_total", r#"phase="Failed""#), 1.0);
}
