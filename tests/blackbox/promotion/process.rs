use reqwest::Method;

use super::*;

#[test]
fn a_shard_serves_only_its_own_and_shows_that_it_lives() {
    let world = World::default();
    let project = Project::new(&world);
    let (controller, namespace) = (project.start(), &project.namespace);
    let other = format!("{}-other", project.shard);
    let freight = project.supply();
    project.apply(&[with(stage("far", DIRECT, NOTHING), &format!("spec: {{shard: {other}}}"))]);
    let promotion = project.promote("far", &freight);
    project.await_success(&attempt(&project, "near", NOTHING));
    controller.await_idle(1);
    assert!(namespace.get("Promotion", &promotion)["status"].is_null());

    let _other = namespace.launch(project.controller().env("SHARD_NAME", &other));
    project.await_success(&promotion);
    project.await_text("Lease", &format!("kargo-controller-{other}"), "/spec/renewTime");
}

#[test]
fn argo_cd_may_be_on_another_cluster_and_absent_crds_stop_only_what_needs_them() {
    let (plane, world, argocd) =
        (ControlPlane::start(Crds::Own), World::default(), Namespace::default());
    let crd = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/applications.argoproj.io";
    plane.request(Method::DELETE, crd, &Value::Null);
    becomes(
        || {
            plane
                .request(Method::GET, "/apis/argoproj.io/v1alpha1", &Value::Null)
                .1
                .to_string()
                .contains("\"applications\"")
        },
        false,
    );
    let project = Project::on(&plane, &world, "shop");
    let controller = project.start();
    controller.await_log("doing without Application ");
    let steps = format!("[{SYNC}]");
    await_end(
        &project,
        &attempt(&project, "test", &steps),
        "Errored",
        "Argo CD integration is disabled",
    );
    project.apply(&[with(
        stage("checked", DIRECT, NOTHING),
        "spec: {verification: {analysisTemplates: [{name: a}]}}",
    )]);
    project.promote("checked", &project.supply());
    assert_says(
        &project.await_reason(STAGE, "checked", "Verified", "VerificationError"),
        "Rollouts integration is disabled",
    );
    drop(controller);

    // This account may watch Applications in its own namespace only.
    let mut command = project.controller();
    command.env("ARGOCD_KUBECONFIG", argocd.kubeconfig()).env("ARGOCD_NAMESPACE", &argocd.name);
    let _controller = project.launch(command.env("ARGOCD_WATCH_ARGOCD_NAMESPACE_ONLY", "true"));
    argocd.apply(&[application(&project, "test")]);
    let promotion = attempt(&project, "test", &steps);
    world.sync(&argocd, "test", "Healthy");
    project.await_success(&promotion);
    let elsewhere = "[{uses: argocd-update, config: {apps: [{name: a, namespace: b}]}}]";
    await_end(
        &project,
        &attempt(&project, "elsewhere", elsewhere),
        "Errored",
        "watches Applications only in",
    );
}
