use std::fs;

use http::Method;
use serde_json::{Value, json};
use strew_test_support::tenant::*;
use strew_test_support::*;

use super::{deploy, deployed, exists};

/// As KubeRocketCI's deployment pipelines do it, on condition that the set is as it was read.
fn set_tag(tenant: &Tenant, stage: &str, tag: &str) {
    eventually(|| {
        let mut set = tenant.0.get("ApplicationSet", "shop");
        let elements = set["spec"]["generators"][0]["list"]["elements"].as_array_mut().unwrap();
        elements.iter_mut().find(|each| each["stage"] == stage).unwrap()["imageTag"] = tag.into();
        let (status, reply) = tenant.0.plane.request(
            Method::PUT,
            &format!("{}/shop", tenant.0.path("ApplicationSet")),
            &set,
        );
        status.is_success().then_some(()).ok_or(reply)
    });
}

fn together(namespace: &Namespace) -> Controller {
    namespace.apply(&[app_project(&namespace.name)]);
    let mut command = strew();
    command.args([
        "run",
        "--apis=applicationset,pipeline",
        "--metrics-addr=127.0.0.1:0",
        "--probe-addr=127.0.0.1:0",
    ]);
    namespace.launch(command.env("KUBECONFIG", namespace.admin_kubeconfig()))
}

#[test]
fn one_process_takes_a_pipeline_to_applications_and_removes_it_last_stage_first() {
    let tenant = Tenant::default();
    let controller = together(&tenant.0);
    deploy(&tenant, &["dev", "qa"]);
    becomes(|| tenant.0.applications(), ["shop-dev-cart", "shop-qa-cart"]);
    set_tag(&tenant, "qa", "1.2.0");
    becomes(
        || tenant.0.get("Application", "shop-qa-cart")["spec"]["source"]["targetRevision"].take(),
        "build/1.2.0",
    );

    tenant.0.delete("CDPipeline", "shop");
    let kinds = ["CDPipeline", "Stage", "ApplicationSet", "CodebaseImageStream", "ConfigMap"];
    becomes(|| kinds.map(|kind| tenant.0.list(kind).len()), [0, 0, 0, 1, 1]);
    becomes(|| tenant.0.applications().len(), 0);
    assert!(!exists(&tenant.target("dev")) && !exists(&tenant.target("qa")));
    assert_eq!(
        tenant.0.get("CodebaseImageStream", "cart-main")["metadata"]["labels"]
            .as_object()
            .unwrap()
            .len(),
        1
    );
    let log = controller.log();
    let place =
        |stage| log.find(&format!("deleted Namespace {}", tenant.target(stage).name)).unwrap();
    assert!(place("qa") < place("dev"));
}

#[test]
fn upstreams_example_yields_the_objects_that_it_asserts() {
    let upstream = needed_upstream();
    let read = |name| {
        documents(
            &fs::read_to_string(upstream.join(format!("edp/examples/pipeline/{name}.yaml")))
                .unwrap(),
        )
    };
    let home = Namespace::create(ControlPlane::shared(), "krci".into());
    home.apply(&[read("krci-config"), read("cdpipeline-and-stages")].concat());
    let _controller = together(&home);
    // Capsule is not here to make its objects and labels.
    let is_capsules =
        |object: &Value| object["kind"] == "Tenant" || name_of(object).starts_with("capsule-");
    for expected in
        read("cdpipeline-and-stages-assert").into_iter().filter(|object| !is_capsules(object))
    {
        let mut expected = expected;
        if let Some(labels) = expected["metadata"].get_mut("labels").and_then(Value::as_object_mut)
        {
            labels.remove("capsule.clastix.io/tenant");
        }
        // This one differs on purpose: strew knows `edp` as well as `semver`.
        if let Some(source) =
            expected.pointer_mut("/spec/template/spec/source").and_then(Value::as_object_mut)
        {
            source.remove("targetRevision");
        }
        let namespace = Namespace {
            name: expected["metadata"]["namespace"].as_str().unwrap_or("krci").into(),
            plane: home.plane,
        };
        eventually(|| {
            let found = namespace.get(expected["kind"].as_str().unwrap(), &name_of(&expected));
            holds(&found, &expected)
                .then_some(())
                .ok_or(format!("{found} lacks some of {expected}"))
        });
    }
    becomes(|| home.applications(), ["mypipeline-dev-test", "mypipeline-qa-test"]);
}

fn holds(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(key, value)| holds(&found[key], value))
        }
        (Value::Array(found), Value::Array(items)) => {
            found.len() == items.len()
                && found.iter().zip(items).all(|(found, item)| holds(found, item))
        }
        _ => found == expected,
    }
}

#[test]
fn twenty_stages_at_once_lose_no_element_and_no_tag() {
    let (tenant, _controller) = deployed(&["dev"]);
    let stages: Vec<_> =
        (1..=20).map(|order| tenant.stage(&format!("s{order:02}"), order)).collect();
    std::thread::scope(|scope| {
        stages
            .iter()
            .for_each(|stage| drop(scope.spawn(|| tenant.0.apply(std::slice::from_ref(stage)))));
        for build in 0..=20 {
            set_tag(&tenant, "dev", &build.to_string());
            assert_eq!(tenant.elements()[0]["imageTag"], build.to_string());
        }
    });
    becomes(|| tenant.elements().len(), 21);
    assert_eq!(tenant.elements()[0]["imageTag"], "20");
}

#[test]
fn what_is_missing_is_named_removes_nothing_and_heals() {
    let (tenant, _controller) = deployed(&["dev"]);
    set_tag(&tenant, "dev", "1.0.0");
    let before = tenant.elements();
    for object in example("catalog")
        .into_iter()
        .filter(|object| !["gitops", "krci-config"].contains(&&*name_of(object)))
    {
        tenant.0.delete(object["kind"].as_str().unwrap(), &name_of(&object));
        tenant.await_result("Stage", "shop-dev", "error", &name_of(&object));
        assert_eq!(tenant.elements(), before);
        tenant.0.apply(&[object]);
        tenant.await_result("Stage", "shop-dev", "success", "");
    }
}

#[test]
fn a_pipeline_needs_exactly_one_gitops_repository() {
    let tenant = Tenant::default();
    tenant.0.apply(&[with(example("catalog").remove(1), "metadata: {name: second}"), pipeline()]);
    let _controller = tenant.start();
    tenant.await_result("CDPipeline", "shop", "error", "second");
    tenant.0.delete("Codebase", "second");
    tenant.await_result("CDPipeline", "shop", "success", "");
}

#[test]
fn a_namespace_that_the_stage_did_not_create_is_kept() {
    let tenant = Tenant::default();
    let (_controller, older) =
        (tenant.start(), Namespace::create(tenant.0.plane, tenant.target("dev").name));
    deploy(&tenant, &["dev"]);
    tenant.0.delete("Stage", "shop-dev");
    becomes(|| tenant.0.list("Stage").len(), 0);
    assert!(exists(&older) && tenant.elements().is_empty());
}

#[test]
fn an_existing_template_is_kept_and_a_restart_writes_nothing() {
    let (tenant, controller) = deployed(&["dev"]);
    tenant.0.patch("ApplicationSet", "shop", "spec: {template: {spec: {project: edited}}}");
    deploy(&tenant, &["dev", "qa"]);
    controller.await_idle(3);
    drop(controller);
    let controller = tenant.start();
    controller.await_idle(3);
    assert_eq!(controller.metric("strew_writes_total", ""), 0.0);
    assert_eq!(
        tenant.0.get("ApplicationSet", "shop")["spec"]["template"]["spec"]["project"],
        json!("edited")
    );
}
