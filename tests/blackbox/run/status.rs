use serde_json::{Value, json};
use strew_test_support::*;

use super::{moved, settled};

/// Each condition's type, status and reason, and then the health.
fn summary(set: &Value) -> Value {
    let conditions = set["status"]["conditions"].as_array().unwrap().iter();
    let conditions = conditions
        .map(|condition| json!([condition["type"], condition["status"], condition["reason"]]));
    conditions.chain([set["status"]["health"]["status"].clone()]).collect()
}

#[test]
fn conditions_and_health_follow_success_and_failure() {
    let (namespace, _controller) = settled(&[list_set("s", &["a"])], &[]);
    assert_eq!(
        summary(&namespace.get("ApplicationSet", "s")),
        yaml(
            "
        - [ErrorOccurred, 'False', ApplicationSetUpToDate]
        - [ParametersGenerated, 'True', ParametersGenerated]
        - [ResourcesUpToDate, 'True', ApplicationSetUpToDate]
        - Healthy"
        )
    );

    namespace.apply(&[with(list_set("s", &["a"]), "spec: {templatePatch: '{{end}}'}")]);
    namespace.await_verdict("s", "RenderTemplateParamsError", "unexpected {{end}}");
    assert_eq!(
        summary(&namespace.get("ApplicationSet", "s")),
        yaml(
            "
        - [ErrorOccurred, 'True', RenderTemplateParamsError]
        - [ParametersGenerated, 'False', ErrorOccurred]
        - [ResourcesUpToDate, 'False', ErrorOccurred]
        - Degraded"
        )
    );
}

#[test]
fn a_condition_keeps_its_time_until_it_changes() {
    let (namespace, _controller) = settled(&[list_set("s", &["a"])], &[]);
    let long_ago = "2020-01-01T00:00:00Z";
    let mut conditions = namespace.get("ApplicationSet", "s")["status"]["conditions"].take();
    conditions
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|condition| condition["lastTransitionTime"] = json!(long_ago));
    namespace.patch(
        "ApplicationSet",
        "s/status",
        &json!({"status": {"conditions": conditions}}).to_string(),
    );

    namespace.apply(&[list_set("s", &["a", "a"])]);
    namespace.await_verdict("s", "ApplicationValidationError", "duplicate name: s-a");
    let conditions = namespace.get("ApplicationSet", "s")["status"]["conditions"].take();
    assert_eq!(
        [0, 1, 2].map(|index| conditions[index]["lastTransitionTime"] == long_ago),
        [false, true, false]
    );
}

#[test]
fn the_list_of_applications_is_capped_and_their_count_is_not() {
    let (namespace, _controller) =
        settled(&[list_set("s", &["c", "b", "a"])], &["--max-resources-status-count=2"]);
    let status = namespace.get("ApplicationSet", "s")["status"].take();
    let names: Vec<_> =
        status["resources"].as_array().unwrap().iter().map(|resource| &resource["name"]).collect();
    assert_eq!((names, &status["resourcesCount"]), (vec![&json!("s-a"), &json!("s-b")], &json!(3)));
}

#[test]
fn each_write_is_an_event_on_the_set() {
    let (namespace, _controller) = settled(&[list_set("s", &["a", "b"])], &[]);
    namespace.apply(&[moved(list_set("s", &["a"]))]);
    let events = || {
        let describe = |event: &Value| {
            let [about, from] = [&event["involvedObject"]["name"], &event["source"]["component"]];
            assert_eq!([about, from, &event["type"]], ["s", "applicationset-controller", "Normal"]);
            format!("{}: {}", event["reason"].as_str().unwrap(), event["message"].as_str().unwrap())
        };
        namespace.list("Event").iter().map(describe).collect::<Vec<_>>()
    };
    becomes(
        events,
        [
            r#"created: created Application "s-a""#,
            r#"created: created Application "s-b""#,
            r#"updated: updated Application "s-a""#,
            r#"Deleted: Deleted Application "s-b""#,
        ],
    );
}
