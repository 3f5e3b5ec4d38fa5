//! Trouble around the controller is contained, and people are told of it.

use std::net::TcpListener;
use std::sync::atomic::{AtomicU64, Ordering};

use base64::prelude::*;
use serde_json::{Value, json};
use strew_test_support::axum::Router;
use strew_test_support::*;

use super::{by_environment, settled};

/// Has the API server put this namespace's Applications before a mutating webhook.
fn admit_with(namespace: &Namespace, answer: fn() -> Value) -> Server {
    let server = Server::https(Router::new().fallback(move |body: String| async move {
        let mut review: Value = body.parse().unwrap();
        review["response"] = answer();
        review["response"]["uid"] = review["request"].take()["uid"].take();
        ([("content-type", "application/json")], review.to_string())
    }));
    let webhook = json!({
        "name": "test.strew.dev", "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "failurePolicy": "Ignore",
        "clientConfig": {"url": server.url, "caBundle": BASE64_STANDARD.encode(&server.certificate)},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace.name}},
        "rules": [{"apiGroups": ["argoproj.io"], "apiVersions": ["*"], "operations": ["CREATE", "UPDATE"], "resources": ["applications"]}],
    });
    namespace.apply(&[json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration",
        "metadata": {"name": namespace.name}, "webhooks": [webhook],
    })]);
    // It takes effect a moment later.
    let probe = json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "probe"},
        "spec": {"project": "default", "destination": {}},
    });
    let path = format!("{}?dryRun=All", namespace.path("Application"));
    let is_untouched = || {
        let (status, reply) = namespace.plane.request(reqwest::Method::POST, &path, &probe);
        status.is_success() && reply["metadata"]["annotations"].is_null()
    };
    becomes(is_untouched, false);
    server
}

#[test]
fn a_webhooks_refusal_is_reported_though_its_code_is_that_of_a_conflict() {
    let namespace = Namespace::default();
    let _webhook = admit_with(
        &namespace,
        || json!({"allowed": false, "status": {"code": 409, "message": "not today"}}),
    );
    namespace.apply(&[list_set("s", &["a"])]);
    let controller = namespace.start(&[]);
    namespace.await_verdict("s", "UpdateApplicationError", "not today");
    assert!(namespace.await_event("UpdateApplicationError").contains("not today"));
    controller.await_log("not today");
}

#[test]
fn a_webhook_that_stamps_every_write_is_not_fought_at_full_speed() {
    static STAMPS: AtomicU64 = AtomicU64::new(0);
    let namespace = Namespace::default();
    let _webhook = admit_with(&namespace, || {
        let stamp = json!({"stamp": STAMPS.fetch_add(1, Ordering::Relaxed).to_string()});
        let patch = json!([{"op": "add", "path": "/metadata/annotations", "value": stamp}]);
        json!({"allowed": true, "patchType": "JSONPatch", "patch": BASE64_STANDARD.encode(patch.to_string())})
    });
    namespace.apply(&[list_set("s", &["a"])]);
    let controller = namespace.start(&[]);
    namespace.await_verdict("s", "UpdateApplicationError", "s-a changes back each time");
    controller.await_idle(1);
    // Ten would take a minute of waits.
    let updates = controller.metric("strew_writes_total", r#"kind="Application",verb="patch""#);
    assert!((5.0..10.0).contains(&updates), "{updates}");
}

#[test]
fn sets_whose_git_server_hangs_leave_a_worker_for_the_others() {
    // It takes connections, and never answers.
    let hanging = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = |number| format!("http://{}/r{number}.git", hanging.local_addr().unwrap());
    let namespace = Namespace::default();
    namespace.apply(&Vec::from_iter((0..12).map(|it| git_set(&format!("g{it}"), &url(it)))));
    let controller = namespace.start(&["--max-time=1h"]);
    becomes(|| controller.metric("controller_runtime_active_workers", "") >= 10.0, true);

    namespace.apply(&[list_set("s", &["a"])]);
    namespace.await_up_to_date("s");
    assert!((0..12).all(|number| namespace.verdict(&format!("g{number}")).is_null()));

    // Those that had to wait get their turn.
    drop(hanging);
    for number in 0..12 {
        namespace.await_verdict(&format!("g{number}"), "ApplicationGenerationFromParamsError", "");
    }
}

#[test]
fn a_set_that_cannot_read_git_keeps_counting_as_failed_and_its_recovery_is_logged() {
    let repository = Repository::with(&[("apps/a/file", "")]);
    let server = GitServer::http(&repository);
    let (namespace, controller) = settled(&[git_set("s", &server.url)], &[]);
    let errors = || controller.metric("controller_runtime_reconcile_errors_total", "");

    server.set_down(true);
    assert!(namespace.await_event("ApplicationGenerationFromParamsError").contains(&server.url));
    let so_far = errors();
    becomes(|| errors() > so_far, true);

    server.set_down(false);
    controller.await_log(r#""message":"recovered""#);
}

#[test]
fn diff_and_run_agree_that_the_workloads_of_a_removed_cluster_stay() {
    let set = by_environment("s", "dev");
    let fleet = [cluster("gone", "dev"), cluster("moved", "dev"), set.clone()];
    let (namespace, controller) = settled(&fleet, &[]);
    drop(controller);
    namespace.delete("Secret", "gone");
    namespace.apply(&[cluster("moved", "prod")]);

    let report: Value = namespace
        .strew(&["diff", "--live", "-o=json", "--manifests=false"], &[])
        .stdout
        .parse()
        .unwrap();
    let changes = report["changes"].as_array().unwrap().iter();
    let changes: Vec<_> = changes.map(|it| json!([it["name"], it["takesWorkloads"]])).collect();
    assert_eq!(changes, [json!(["s-gone", false]), json!(["s-moved", true])]);

    // No Argo CD is here, so one that takes its workloads stays, waiting for that.
    let _controller = namespace.start(&[]);
    becomes(|| namespace.applications().len(), 0);
    becomes(|| Vec::from_iter(namespace.list("Application").iter().map(name_of)), ["s-moved"]);
}

#[test]
fn nothing_is_pruned_while_a_selected_cluster_has_lost_its_data() {
    let (namespace, _controller) = settled(&[cluster("a", "dev"), by_environment("s", "dev")], &[]);
    namespace.patch("Secret", "a", "data: null");
    namespace.await_verdict("s", "RenderTemplateParamsError", "/a is a cluster without a server");
    assert_eq!(namespace.applications(), ["s-a"]);
    namespace.apply(&[cluster("a", "dev")]);
    namespace.await_up_to_date("s");
}
