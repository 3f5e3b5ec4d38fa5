//! Transforms, pausing and the shadow, for pipelines.

use strew_test_support::tenant::*;
use strew_test_support::*;

use super::{deploy, deployed};

#[test]
fn transforms_see_the_set_its_elements_and_each_namespace() {
    let tenant = Tenant::default();
    let rule = "object.spec.generators.all(g, g.list.elements.all(e, e.stage != 'prod'))";
    tenant.0.apply(&[
        merge_patch("p", "{metadata: {labels: {seen: by-me}}}", ""),
        cel_rule("r", rule, ", match: {kinds: [ApplicationSet]}"),
    ]);
    let _controller = tenant.start();
    deploy(&tenant, &["dev"]);
    for object in [
        tenant.0.get("ApplicationSet", "shop"),
        tenant.0.get("Namespace", &tenant.target("dev").name),
    ] {
        assert_eq!(object["metadata"]["labels"]["seen"], "by-me");
    }
    tenant.0.apply(&[tenant.stage("prod", 1)]);
    tenant.await_result(
        "Stage",
        "shop-prod",
        "error",
        "transform r denied ApplicationSet shop: rule r: no",
    );
    assert_eq!(tenant.elements().len(), 1);
}

#[test]
fn a_paused_pipeline_holds_its_stages() {
    let (tenant, controller) = deployed(&["dev"]);
    tenant.0.apply(&[annotated(pipeline(), "strew.dev/paused", "true")]);
    controller.await_idle(2);
    let turns = controller.metric("strew_reconciles_total", "") as u32;
    tenant.0.apply(&[tenant.stage("qa", 1)]);
    controller.await_idle(turns + 1);
    assert_eq!(tenant.elements().len(), 1);
    tenant.0.apply(&[pipeline()]);
    becomes(|| tenant.elements().len(), 2);
}

#[test]
fn a_shadow_agrees_with_a_settled_pipeline_and_reports_a_lost_element() {
    let (tenant, controller) = deployed(&["dev"]);
    let mut command = tenant.operator();
    command.env("KUBECONFIG", tenant.0.install_shadow("pipeline"));
    let shadow = tenant.0.launch(command.args(["--shadow", "--shadow-grace=0s"]));
    shadow.await_log(r#""compared":2,"differing":0"#);
    drop(controller);
    tenant.0.patch("ApplicationSet", "shop", "spec: {generators: [list: {elements: []}]}");
    becomes(|| shadow.metric("strew_shadow_differences", r#"kind="ApplicationSet""#), 1.0);
    assert!(tenant.elements().is_empty() && !shadow.log().contains("forbidden"));
}
