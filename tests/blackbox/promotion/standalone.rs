use std::process::Command;

use reqwest::Method;
use strew_test_support::kargo::quickstart;

use super::*;

const NOTIFY: &str = "{uses: notify, config: {url: $WEB/echo, text: '${{ imageFrom(\"$REGISTRY/nginx/nginx\").Tag }}'}}";

#[test]
fn the_quickstart_runs_with_kubectl_alone_and_a_step_of_ones_own() {
    needed_upstream();
    let (plane, world) = (ControlPlane::start(Crds::Upstream), World::default());
    let home = Project::on(&plane, &world, "argocd");
    let (controller, project) = (home.start(), home.beside("kargo-demo"));
    home.apply(&[module_of("step", "notify", Some(module("notify")), "grants: {http: [$WEB]}")]);
    let mut kubectl = Command::new(provision("kubernetes", "kubectl"));
    kubectl.env("KUBECONFIG", home.namespace.admin_kubeconfig()).args(["apply", "-f", "-"]);
    Outcome::of(&mut kubectl, &quickstart::manifests(&project, "pipeline")).exits(0);
    project.apply(&world.credentials());
    let steps = yaml(&world.fill(&format!("[{{task: {{name: demo-promo-process}}}}, {NOTIFY}]")));
    project.namespace.patch(
        STAGE,
        "prod",
        &json!({"spec": {"promotionTemplate": {"spec": {"steps": steps}}}}).to_string(),
    );

    let results = quickstart::promote_two_images(&project, &home.namespace);
    assert_eq!(results["1.29.1"]["prod"]["history"].as_array().unwrap().len(), 2);
    assert_says(&world.files("stage/prod").to_string(), "nginx:1.29.1");
    let messages = ["1.29.0", "1.29.1"]
        .map(|tag| json!({"text": format!("kargo-demo/prod: {tag}")}).to_string());
    assert_eq!(*world.echoes.lock(), messages);
    becomes(
        || {
            project.namespace.get("Project", "kargo-demo")["status"]["stats"]["stages"]["health"]["healthy"].take()
        },
        3,
    );

    let writes = || controller.metric("strew_writes_total", "kind=\"Stage\"");
    controller.await_idle(1);
    let before = writes();
    project.annotate(STAGE, "prod", "unheeded", "a");
    controller.await_idle(1);
    assert_eq!(writes(), before);
}

#[test]
fn a_project_is_set_up_shared_with_pruned_and_cleared_away() {
    let (plane, world) = (ControlPlane::start(Crds::Own), World::default());
    let home = Project::on(&plane, &world, "kargo");
    let start = |flags: &[&str]| {
        home.launch(home.controller().env("SHARED_RESOURCES_NAMESPACE", "kargo").args(flags))
    };
    let (controller, shop) = (start(&[]), home.beside("shop"));
    assert_says(&home.try_apply(&object("Project", "default", "{}")).unwrap_err(), "not labeled");
    assert_says(
        &home.beside("default").try_apply(&stage("a", DIRECT, "")).unwrap_err(),
        "is not a project",
    );
    let kept = annotated(object("Project", "kept", "{}"), "kargo.akuity.io/keep-namespace", "true");
    home.apply(&[object("Project", "shop", "{}"), kept]);
    shop.await_reason("Project", "shop", "Ready", "Synced");

    let shared = |value: &str| {
        annotated(config_map("common", json!({"a": value})), "kargo.akuity.io/replicate-to", "*")
    };
    for value in ["first", "second"] {
        home.apply(&[shared(value)]);
        shop.await_words("ConfigMap", "common", "/data/a", value);
    }
    home.namespace.delete("ConfigMap", "common");
    becomes(|| shop.namespace.get("ConfigMap", "common"), Value::Null);

    // The registry's credentials are the shared namespace's.
    let oldest = shop.supply();
    shop.apply(&[stage("test", DIRECT, NOTHING)]);
    let promote_as = |account: &str| {
        let mut command = strew();
        Outcome::of(
            command
                .env("KUBECONFIG", shop.namespace.kubeconfig_of(account))
                .args(["promote", "test", "--wait"]),
            "",
        )
    };
    promote_as("kargo-viewer").exits(2).says("forbidden");
    promote_as("kargo-promoter").exits(0);
    let newest = shop.release("1.1.0");
    shop.apply(&[stage("prod", "{stages: [test]}", NOTHING)]);
    let rules = "
        - {apiGroups: [kargo.akuity.io], resources: [stages, freights, freights/status], verbs: [list, patch]}
        - {apiGroups: [kargo.akuity.io], resources: [stages], resourceNames: [test], verbs: [promote]}";
    let rbac = |kind: &str, fields: Value| {
        let head = format!(
            "{{apiVersion: rbac.authorization.k8s.io/v1, kind: {kind}, metadata: {{name: tester}}}}"
        );
        with(fields, &head)
    };
    let subjects = json!([{"kind": "ServiceAccount", "name": "kargo-viewer"}]);
    shop.apply(&[
        rbac("Role", json!({"rules": yaml(rules)})),
        rbac(
            "RoleBinding",
            json!({"roleRef": {"kind": "Role", "name": "tester"}, "subjects": subjects}),
        ),
    ]);
    let approve = |stage: &str| {
        let kubeconfig = shop.namespace.kubeconfig_of("kargo-viewer");
        Outcome::of(strew().env("KUBECONFIG", kubeconfig).args(["approve", stage, &newest]), "")
    };
    becomes(|| approve("test").code, 0);
    approve("prod").exits(2).says("not permitted to promote to Stage prod");
    shop.promote("test", &newest);
    shop.await_verified("test", &newest);
    drop(controller);
    let _controller = start(&[
        "--max-retained-freight=0",
        "--max-retained-promotions=1",
        "--min-freight-deletion-age=0s",
        "--min-promotion-deletion-age=0s",
    ]);
    becomes(|| shop.namespace.get("Freight", &oldest), Value::Null);
    assert_eq!(["Freight", "Promotion"].map(|kind| shop.namespace.list(kind).len()), [1, 1]);

    ["kept", "shop"].iter().for_each(|name| home.namespace.delete("Project", name));
    becomes(|| home.namespace.list("Project").len(), 0);
    becomes(|| plane.request(Method::GET, "/api/v1/namespaces/shop", &Value::Null).0, 404);
    assert_eq!(home.namespace.get("Namespace", "kept")["status"]["phase"], "Active");
    assert!(home.namespace.get("ClusterRole", "kargo-project-admin-shop").is_null());
}
