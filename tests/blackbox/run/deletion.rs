use serde_json::{Value, json};
use strew_test_support::*;

use super::{NONE, by_environment, settled};

const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

#[test]
fn a_pruned_application_keeps_its_finalizer_for_argo_cd() {
    let (namespace, controller) = settled(&[list_set("s", &["a"])], &[]);
    namespace.apply(&[list_set("s", &[])]);
    becomes(|| namespace.applications(), NONE);
    namespace.refresh("s");
    assert_eq!(namespace.get("Application", "s-a")["metadata"]["finalizers"], json!([FINALIZER]));
    assert_eq!(controller.metric("strew_writes_total", r#"verb="delete""#), 1.0);
}

#[test]
fn an_application_whose_cluster_is_gone_loses_just_that_finalizer() {
    let finalizers = format!(
        "spec: {{template: {{metadata: {{finalizers: [{FINALIZER}, example.com/other]}}}}}}"
    );
    let (namespace, _controller) =
        settled(&[cluster("a", "dev"), with(by_environment("s", "dev"), &finalizers)], &[]);
    namespace.delete("Secret", "a");
    becomes(|| namespace.applications(), NONE);
    assert_eq!(
        namespace.get("Application", "s-a")["metadata"]["finalizers"],
        json!(["example.com/other"])
    );
}

#[test]
fn deleting_a_set_deletes_its_applications() {
    let (namespace, _controller) =
        settled(&[list_set("s", &["a", "b"]), list_set("t", &["a"])], &[]);
    namespace.delete("ApplicationSet", "s");
    becomes(|| namespace.applications(), ["t-a"]);
}

#[test]
fn a_set_that_may_not_delete_lets_its_applications_go_free() {
    let set = with(list_set("s", &["a"]), &format!("metadata: {{finalizers: [{FINALIZER}]}}"));
    let (namespace, _controller) = settled(&[set], &["--policy=create-update"]);
    namespace.delete("ApplicationSet", "s");
    becomes(|| namespace.get("ApplicationSet", "s"), Value::Null);
    assert_eq!(namespace.applications(), ["s-a"]);
    assert_eq!(namespace.get("Application", "s-a")["metadata"]["ownerReferences"], Value::Null);
}

#[test]
fn a_set_that_is_made_again_takes_its_orphans_back() {
    let (namespace, _controller) = settled(&[list_set("s", &["a"])], &[]);
    let before = namespace.get("Application", "s-a")["metadata"]["uid"].take();
    namespace.delete("ApplicationSet", "s?propagationPolicy=Orphan");
    becomes(|| namespace.get("ApplicationSet", "s"), Value::Null);

    namespace.apply(&[list_set("s", &["a"])]);
    namespace.await_up_to_date("s");
    let metadata = namespace.get("Application", "s-a")["metadata"].take();
    assert_eq!(
        (&metadata["uid"], &metadata["ownerReferences"][0]["uid"]),
        (&before, &namespace.get("ApplicationSet", "s")["metadata"]["uid"])
    );
}
