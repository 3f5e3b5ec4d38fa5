//! Settled means silent.

use serde_json::json;
use strew_test_support::*;

use super::{by_environment, settled};

fn work(controller: &Controller) -> [f64; 2] {
    ["strew_module_calls_total", "strew_writes_total"].map(|metric| controller.metric(metric, ""))
}

fn await_polls(server: &GitServer) {
    let before = server.listings();
    becomes(|| server.listings() >= before + 3, true);
}

#[test]
fn polls_and_commits_that_change_no_answer_cause_no_call_and_no_write() {
    let repository = Repository::with(&[("apps/a/file", "")]);
    let server = GitServer::http(&repository);
    let (_namespace, controller) =
        settled(&[git_set("s", &server.url), git_set("t", &server.url)], &[]);
    controller.await_idle(2);
    let before = work(&controller);

    await_polls(&server);
    repository.commit(&[("apps/a/file", "changed"), ("README.md", "")]);
    await_polls(&server);
    await_polls(&server);
    assert_eq!(work(&controller), before);
}

#[test]
fn a_restart_writes_nothing_even_where_argo_cd_has_left_empty_fields() {
    let (namespace, first) = settled(
        &[cluster("a", "dev"), by_environment("s", "dev"), list_set("t", &["a", "b"])],
        &[],
    );
    assert_eq!(first.terminate(), Some(0));
    namespace.patch(
        "Application",
        "t-a",
        "spec: {syncPolicy: {}, source: {helm: {}, directory: {jsonnet: {}}}}",
    );
    let everything = || [namespace.list("Application"), namespace.list("ApplicationSet")];
    let before = everything();

    let second = namespace.start(&[]);
    second.await_idle(2);
    assert_eq!(second.metric("strew_writes_total", ""), 0.0);
    assert_eq!(everything(), before);
}

#[test]
fn a_rotated_token_or_an_unselected_cluster_wakes_nobody() {
    let (namespace, controller) = settled(
        &[cluster("a", "dev"), by_environment("s", "dev"), by_environment("witness", "new")],
        &[],
    );
    controller.await_idle(2);
    let calls = || controller.metric("strew_module_calls_total", r#"module="clusters""#);
    let before = calls();

    namespace.patch("Secret", "a", "{stringData: {config: rotated}, metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: rotated}}}");
    namespace.apply(&[cluster("other", "prod")]);
    // One watch delivers all three, so the last one's effect shows that the others were seen.
    namespace.apply(&[cluster("last", "new")]);
    becomes(|| namespace.applications(), ["s-a", "witness-last"]);
    controller.await_idle(0);
    assert_eq!(calls(), before + 1.0);
}

#[test]
fn an_application_is_repaired_without_a_call_after_turns_that_were_only_about_status() {
    let (namespace, controller) = settled(&[list_set("s", &["a"])], &[]);
    let (original, [calls, _]) = (namespace.get("Application", "s-a"), work(&controller));
    namespace.patch("Application", "s-a", "status: {sync: {status: OutOfSync}}");
    let status = || namespace.get("ApplicationSet", "s")["status"]["resources"][0]["status"].take();
    becomes(status, "OutOfSync");
    controller.await_idle(1);

    namespace.patch("Application", "s-a", "spec: {source: {path: elsewhere}}");
    becomes(|| namespace.get("Application", "s-a")["spec"].take(), original["spec"].clone());
    assert_eq!(work(&controller)[0], calls);
}

#[test]
fn a_change_of_health_reaches_the_status_without_a_call() {
    let (namespace, controller) = settled(&[list_set("s", &["a"])], &[]);
    controller.await_idle(1);
    let [calls, _] = work(&controller);
    namespace.patch(
        "Application",
        "s-a",
        "status: {health: {status: Degraded}, sync: {status: OutOfSync}}",
    );
    let expected = json!([{
        "group": "argoproj.io", "version": "v1alpha1", "kind": "Application", "namespace": namespace.name,
        "name": "s-a", "status": "OutOfSync", "health": {"status": "Degraded"},
    }]);
    becomes(|| namespace.get("ApplicationSet", "s")["status"]["resources"].take(), expected);
    assert_eq!(work(&controller)[0], calls);
}

#[test]
fn a_refresh_evaluates_once() {
    let (namespace, controller) = settled(&[list_set("s", &["a"])], &[]);
    namespace.refresh("s");
    controller.await_idle(0);
    assert_eq!(controller.metric("strew_module_calls_total", r#"module="list""#), 2.0);
}
