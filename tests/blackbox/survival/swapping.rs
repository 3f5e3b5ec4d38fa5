use std::process::Command;

use serde_json::json;
use strew_test_support::*;

#[test]
fn each_swap_patches_a_running_deployment_to_replace_its_pod() {
    let namespace = Namespace::default();
    for (api, container) in [
        ("applicationset", "argocd-applicationset-controller"),
        ("policy", "governance-policy-propagator"),
        ("pipeline", "cd-pipeline-operator"),
        ("promotion", "controller"),
    ] {
        let name = if api == "promotion" { "kargo-controller" } else { container };
        let labels = json!({"app": api});
        let pod = json!({"containers": [{"name": container, "image": "go", "args": ["kept"]}]});
        let spec = json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}});
        namespace.apply(&[json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec})]);
        let mut kubectl = Command::new(provision("kubernetes", "kubectl"));
        kubectl.env("KUBECONFIG", namespace.admin_kubeconfig());
        kubectl.args(["patch", "deployment", name, "--patch-file"]);
        succeed(kubectl.arg(project("deploy/swap").join(api).join("patch.yaml")));

        let spec = namespace.get("Deployment", name)["spec"].take();
        assert_eq!(spec["strategy"], json!({"type": "Recreate"}));
        let containers = spec["template"]["spec"]["containers"].as_array().unwrap();
        let gist: Vec<_> = containers.iter().map(|it| json!([it["image"], it["args"]])).collect();
        assert_eq!(gist, [json!(["strew", ["kept"]])]);
    }
}

#[test]
fn extras_lists_what_a_go_controller_would_not_honour() {
    let plane = ControlPlane::start(Crds::Own);
    let namespace = Namespace::on(&plane);
    namespace.apply(&[
        list_set("plain", &["a"]),
        config_map("service", json!({"baseUrl": "http://plugin.test"})),
        module_set("served", "service", "{}"),
    ]);
    namespace.strew(&["extras"], &[]).exits(0).says("no object relies on strew");

    let nested =
        "matrix: {generators: [list: {elements: []}, plugin: {configMapRef: {name: mine}}]}";
    namespace.apply(&[
        module_config_map("mine", module("probe"), ""),
        set("custom", nested, "x"),
        annotated(list_set("resting", &[]), "strew.dev/paused", "true"),
        annotated(list_set("held", &["a"]), "strew.dev/deletion-brake", "0,0%"),
        kargo::stage("test", "{direct: true}", "[{uses: git-clear}, {uses: notify}]"),
    ]);
    let _controller = namespace.start(&[]);
    namespace.await_up_to_date("held");
    namespace.patch("ApplicationSet", "held", "spec: {generators: [list: {elements: []}]}");
    namespace.await_event("DeletionsHeld");
    let found = namespace.strew(&["extras"], &[]);
    for words in
        ["module=generator", "generator mine", "paused=true", "held deletions", "step notify"]
    {
        found.exits(1).prints(words);
    }
    found.hides("plain").hides("served").hides("git-clear");
}
