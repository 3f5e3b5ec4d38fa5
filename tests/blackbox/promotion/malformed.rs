//! Each malformed status here is one that Kargo's CRDs let in.

use super::*;

#[test]
fn malformed_freight_stops_only_what_might_take_it() {
    let world = World::default();
    let project = Project::new(&world);
    let (_controller, namespace) = (project.start(), &project.namespace);
    let [old, new] = [project.supply(), project.release("1.1.0")];
    // Freight of the same second would be ordered by name.
    namespace.patch("Freight", &old, "discoveredAt: '2024-01-01T00:00:00Z'");
    let soak = |length: &str| json!({"verifiedIn": {"gone": {"longestSoak": length}}});
    project.unregister_webhooks();
    project.set_status("Freight", &new, soak("soon"));
    project.register_webhooks();
    assert_says(&namespace.await_event("Malformed"), "status.verifiedIn.gone.longestSoak");

    // Auto-promotion does not settle for the older Freight, but a person may.
    project.auto_promote("auto");
    project.apply(&[
        stage("auto", DIRECT, NOTHING),
        stage("gate", DIRECT, ""),
        stage("manual", DIRECT, NOTHING),
    ]);
    let complaint = format!("{new} is malformed");
    assert_says(&project.await_reason(STAGE, "auto", "Ready", "ReconcileError"), &complaint);
    assert_eq!(namespace.list("Promotion").len(), 0);
    namespace.strew(&["promote", "manual"], &[]).exits(2).says(&complaint);
    project.await_success(&project.promote("manual", &old));
    project.await_verified("manual", &old);
    project.await_verified("gate", &old);
    namespace.strew(&["status"], &[]).exits(1).prints("app:1.0.0").says(&complaint);
    namespace.delete(STAGE, "manual");
    becomes(|| namespace.get(STAGE, "manual"), Value::Null);
    assert_eq!(namespace.get("Freight", &new)["status"], soak("soon"));

    project.set_status("Freight", &new, soak("1h"));
    project.await_verified("auto", &new);
    becomes(|| project.history("auto", "app"), [new]);
}

#[test]
fn a_malformed_promotion_is_not_run_again_and_stops_only_its_stage() {
    let world = World::default();
    let project = Project::new(&world);
    let (_controller, namespace) = (project.start(), &project.namespace);
    let steps = "[{uses: http, config: {url: $WEB/echo, method: POST, body: ran}}]";
    let promotion = attempt(&project, "test", steps);
    project.await_success(&promotion);
    project.await_reason(STAGE, "test", "Ready", "Verified");

    project.set_status("Promotion", &promotion, json!({"currentStep": -1}));
    let message = project.await_reason(STAGE, "test", "Ready", "ReconcileError");
    assert_says(&message, &format!("{promotion} is malformed: status.currentStep"));
    project.await_success(&attempt(&project, "other", NOTHING));
    assert_eq!(namespace.get("Promotion", &promotion)["status"]["currentStep"], -1);

    project.set_status("Promotion", &promotion, json!({"currentStep": 0}));
    project.await_reason(STAGE, "test", "Ready", "Verified");
    assert_eq!(world.echoes.lock().len(), 1);
}

#[test]
fn a_malformed_stage_keeps_its_history_and_can_be_deleted() {
    let world = World::default();
    let project = Project::new(&world);
    let (controller, namespace) = (project.start(), &project.namespace);
    let promotion = attempt(&project, "test", NOTHING);
    let freight = project.supply();
    project.await_reason(STAGE, "test", "Ready", "Verified");
    let spec = namespace.get("Promotion", &promotion)["spec"].take();

    project.set_status(STAGE, "test", json!({"lastPromotion": {"status": {"currentStep": -1}}}));
    let complaint = "test is malformed: status.lastPromotion.status.currentStep";
    controller.await_log(complaint);
    project.await_success(&attempt(&project, "other", NOTHING));
    namespace.strew(&["status"], &[]).exits(1).prints("app:1.0.0").says(complaint);
    namespace.strew(&["promote", "test", &freight], &[]).exits(2).says(complaint);

    // Without a webhook to refuse it, a Promotion gets in, and waits.
    project.unregister_webhooks();
    let labels = json!({"kargo.akuity.io/shard": project.shard});
    let fields = json!({"metadata": {"labels": labels}, "spec": spec});
    project.apply(&[object("Promotion", "late", &fields.to_string())]);
    project.await_words("Promotion", "late", "/status/message", complaint);
    assert_eq!(project.history("test", "app"), [&*freight]);

    namespace.delete(STAGE, "test");
    becomes(|| namespace.get(STAGE, "test"), Value::Null);
    assert!(namespace.get("Freight", &freight)["status"]["verifiedIn"]["test"].is_null());
}

#[test]
fn a_running_promotion_goes_on_as_soon_as_its_stage_is_mended() {
    let world = World::default();
    let project = Project::new(&world);
    let (_controller, namespace) = (project.start(), &project.namespace);
    namespace.apply(&[application(&project, "test")]);
    let promotion = attempt(&project, "test", &format!("[{SYNC}]"));
    let await_message =
        |words| project.await_words("Promotion", &promotion, "/status/message", words);
    await_message("waiting for Argo CD");

    let last = json!({"name": "earlier", "status": {"currentStep": -1}});
    project.set_status(STAGE, "test", json!({"lastPromotion": last}));
    await_message("test is malformed");
    project.set_status(STAGE, "test", json!({"lastPromotion": null}));
    await_message("waiting for Argo CD");
    world.sync(namespace, "test", "Healthy");
    project.await_success(&promotion);
}

#[test]
fn a_phase_that_strew_does_not_know_is_kept() {
    let world = World::default();
    let project = Project::new(&world);
    let (_controller, namespace) = (project.start(), &project.namespace);
    attempt(&project, "test", NOTHING);
    project.await_reason(STAGE, "test", "Ready", "Verified");

    let superseded = json!({"lastPromotion": {"status": {"phase": "Superseded"}}});
    project.set_status(STAGE, "test", superseded);
    project.await_reason(STAGE, "test", "Healthy", "LastPromotionSuperseded");
    let status = namespace.get(STAGE, "test")["status"].take();
    assert_eq!(status["lastPromotion"]["status"]["phase"], "Superseded");
}
