use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use strew_test_support::axum::Router;
use strew_test_support::*;

use super::settled;

const GENERATING: &str = "ApplicationGenerationFromParamsError";

fn saw(namespace: &Namespace) -> Value {
    seen(&namespace.get("Application", "s-0"))
}

#[test]
fn the_example_module_follows_the_objects_that_it_read() {
    let read =
        |name| std::fs::read_to_string(project("examples/modules/spread").join(name)).unwrap();
    let production = with(cluster("only", "any"), "metadata: {labels: {environment: production}}");
    let mut objects =
        vec![production, module_config_map("spread", module("spread"), &read("module.yaml"))];
    objects.extend(documents(&read("tenants.yaml")));
    let (namespace, _controller) = settled(&objects, &[]);
    assert_eq!(namespace.applications(), ["acme-only", "globex-only"]);

    namespace.patch("ConfigMap", "acme", "data: {plan: platinum}");
    becomes(
        || namespace.get("Application", "acme-only")["metadata"]["labels"]["plan"].take(),
        "platinum",
    );
    namespace.delete("ConfigMap", "globex");
    becomes(|| namespace.applications(), ["acme-only"]);
}

#[test]
fn a_module_may_come_after_its_set_and_be_replaced_or_lost() {
    let namespace = Namespace::default();
    let _controller = namespace.start(&[]);
    namespace.apply(&[module_set("s", "m", "count-calls")]);
    namespace.await_verdict("s", GENERATING, r#"there is no module "m""#);

    namespace.apply(&[module_config_map("m", module("probe"), "")]);
    namespace.await_up_to_date("s");
    assert_eq!(saw(&namespace), 1);
    namespace.apply(&[module_config_map("m", module("wasi-probe"), "")]);
    becomes(|| saw(&namespace)["socket"].clone(), false);

    namespace.delete("ConfigMap", "m");
    namespace.await_verdict("s", GENERATING, r#"there is no module "m""#);
    assert_eq!(namespace.applications(), ["s-0"]);
}

#[test]
fn the_last_good_version_serves_until_a_restart_and_then_nothing_is_pruned() {
    let objects = [module_config_map("m", module("probe"), ""), module_set("s", "m", "{rows: 1}")];
    let (namespace, controller) = settled(&objects, &[]);
    let failed = || controller.metric("strew_module_load_failed", r#"module="m""#);
    assert_eq!(failed(), 0.0);
    assert!(controller.metric("strew_module_memory_bytes", r#"module="m""#) >= 65536.0);

    namespace.apply(&[module_config_map("m", b"not a module", "")]);
    let complaint = namespace.await_event("ModuleLoadFailed");
    assert!(complaint.contains("it is not WebAssembly") && complaint.contains("last good version"));
    assert_eq!(failed(), 1.0);
    namespace.apply(&[module_set("s", "m", "{rows: 2}")]);
    becomes(|| namespace.applications(), ["s-0", "s-1"]);

    drop(controller);
    let _controller = namespace.start(&[]);
    namespace.await_verdict("s", GENERATING, "module m cannot be loaded: it is not WebAssembly");
    assert_eq!(namespace.applications(), ["s-0", "s-1"]);
    namespace.apply(&objects[..1]);
    namespace.await_up_to_date("s");
}

#[test]
fn a_file_and_its_grants_are_reloaded() {
    let folder = Folder::with(&[]);
    folder.write("m.wasm", module("wasi-probe"));
    let (namespace, _controller) = settled(
        &[module_set("s", "m", "clusters")],
        &["--modules-dir", folder.path().to_str().unwrap()],
    );
    folder.write("m.wasm", module("probe"));
    namespace.await_verdict("s", GENERATING, "lacks a grant");
    folder.write("m.yaml", "grants: {clusters: true}");
    becomes(|| saw(&namespace), "[]");
}

#[test]
fn an_absent_object_wakes_the_module_when_it_appears() {
    let namespace = Namespace::default();
    let probe = module_config_map(
        "m",
        module("probe"),
        "grants: {objects: [{apiVersion: v1, kind: ConfigMap}]}",
    );
    namespace.apply(&[
        probe,
        module_set("s", "m", &format!("{{get: [v1, ConfigMap, {}, later]}}", namespace.name)),
    ]);
    let _controller = namespace.start(&[]);
    namespace.await_up_to_date("s");
    assert_eq!(saw(&namespace), Value::Null);
    namespace.apply(&[config_map("later", json!({"key": "value"}))]);
    becomes(|| saw(&namespace)["data"]["key"].take(), "value");
}

#[test]
fn a_read_that_rbac_refuses_prunes_nothing_even_if_the_module_goes_on() {
    let probe = module_config_map(
        "m",
        module("probe"),
        "grants: {objects: [{apiVersion: v1, kind: ConfigMap}]}",
    );
    let (namespace, _controller) = settled(&[probe, module_set("s", "m", "{rows: 1}")], &[]);
    namespace.apply(&[module_set("s", "m", "{swallow: {get: [v1, ConfigMap, default, any]}}")]);
    namespace.await_verdict("s", GENERATING, "configmaps is forbidden");
    assert_eq!(namespace.applications(), ["s-0"]);
}

#[test]
fn a_misbehaving_module_deletes_nothing() {
    let (namespace, _controller) = settled(
        &[module_config_map("m", module("probe"), ""), module_set("s", "m", "{rows: 1}")],
        &["--max-cpu=1s"],
    );
    for (action, cause) in
        [("loop", "CPU time"), ("eat", "of memory"), ("trap", "trapped"), ("overflow", "its stack")]
    {
        namespace.apply(&[module_set("s", "m", action)]);
        namespace.await_verdict("s", GENERATING, cause);
        assert_eq!(namespace.applications(), ["s-0"]);
    }
}

#[test]
fn while_a_module_loops_other_sets_go_on_and_sigterm_is_obeyed() {
    let objects = [module_config_map("m", module("probe"), ""), module_set("s", "m", "{rows: 1}")];
    let (namespace, controller) = settled(&objects, &["--max-cpu=1h", "--max-time=1h"]);
    namespace.apply(&[module_set("s", "m", "loop"), list_set("t", &["a"])]);
    namespace.await_up_to_date("t");
    assert_eq!(controller.terminate(), Some(0));
    assert_eq!(namespace.applications(), ["s-0", "t-a"]);
}

#[test]
fn an_endpoint_is_polled_and_the_module_runs_only_when_the_answer_changes() {
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = requests.clone();
    let server = Server::http(
        Router::new()
            .fallback(async move || (counter.fetch_add(1, Ordering::Relaxed) >= 3).to_string()),
    );
    let mut set = module_set("s", "m", &format!("{{http: '{}'}}", server.url));
    set["spec"]["generators"][0]["plugin"]["requeueAfterSeconds"] = json!(1);
    let probe =
        module_config_map("m", module("probe"), &format!("grants: {{http: ['{}']}}", server.url));
    let (namespace, controller) = settled(&[probe, set], &[]);

    becomes(|| saw(&namespace), true);
    becomes(|| requests.load(Ordering::Relaxed) >= 7, true);
    assert_eq!(controller.metric("strew_module_calls_total", r#"module="m""#), 2.0);
}
