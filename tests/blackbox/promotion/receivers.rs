use strew_test_support::kargo::deliveries::{self, BASE_URL};

use super::*;

#[test]
fn requests_get_the_replies_and_make_the_refreshes_that_they_do_with_kargo() {
    let (plane, world) = (ControlPlane::start(Crds::Own), World::default());
    let project = Project::on(&plane, &world, "kargo-demo");
    deliveries::install(&project);
    let controller = project
        .launch(project.receiving_controller().env("SYSTEM_RESOURCES_NAMESPACE", "kargo-demo"));
    let server = controller.address("receivers");
    let found = deliveries::deliver_all(&project, &server);
    super::recorded::assert_as_recorded("deliveries", &found);
    assert_eq!(project.namespace.list("Freight"), [Value::Null; 0]);
    assert_eq!(
        controller.metric("strew_webhook_deliveries_total", r#"kind="quay",code="400""#),
        1.0
    );

    // A rotated Secret ends the old path at once, and a missing one is reported.
    let old = found["addresses"][0]["path"].as_str().unwrap();
    assert!(found["addresses"][0]["url"].as_str().unwrap().starts_with(BASE_URL));
    project.namespace.apply(&[deliveries::secret("rotated")]);
    assert_eq!(deliveries::send(&server, old, &json!({})), 404);
    becomes(
        || {
            project.await_text("ProjectConfig", "kargo-demo", "/status/webhookReceivers/0/path")
                != old
        },
        true,
    );
    project.namespace.delete("Secret", "hooks");
    let complaint =
        project.await_reason("ProjectConfig", "kargo-demo", "Ready", "SyncWebhookReceiversFailed");
    assert_says(&complaint, "there is no Secret kargo-demo/hooks");
    assert!(!controller.log().contains(old.rsplit('/').next().unwrap()));
}
