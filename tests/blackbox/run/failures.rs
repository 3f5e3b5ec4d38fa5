//! Whatever goes wrong, nothing is deleted and the other sets go on.

use serde_json::{Value, json};
use strew_test_support::*;

use super::{by_environment, moved, path_of, settled};

const GENERATING: &str = "ApplicationGenerationFromParamsError";

#[test]
fn an_outage_is_not_an_empty_result_and_heals_by_itself() {
    let repository = Repository::with(&[("apps/b/file", "")]);
    let server = GitServer::http(&repository);
    let mut set = git_set("s", &server.url);
    set["spec"]["generators"]
        .as_array_mut()
        .unwrap()
        .push(yaml("list: {elements: [path: {basename: a}]}"));
    let (namespace, _controller) = settled(&[set], &[]);

    server.set_down(true);
    namespace.await_verdict("s", GENERATING, &format!("cannot read repository {}", server.url));
    assert_eq!(namespace.applications(), ["s-a", "s-b"]);

    repository.commit(&[("apps/c/file", "")]);
    server.set_down(false);
    namespace.await_up_to_date("s");
    assert_eq!(namespace.applications(), ["s-a", "s-b", "s-c"]);
}

#[test]
fn a_broken_edit_changes_nothing() {
    let (namespace, _controller) = settled(&[list_set("s", &["a"])], &[]);
    for (edit, reason, cause) in [
        (
            "spec: {template: {metadata: {name: '{{.id'}}}",
            "RenderTemplateParamsError",
            "unclosed action",
        ),
        ("spec: {templatePatch: '['}", "RenderTemplateParamsError", "templatePatch: yaml"),
        ("spec: {generators: [{}]}", GENERATING, "generator 0 is of no known kind"),
        ("spec: {generators: [scmProvider: {}]}", GENERATING, "scmProvider"),
        (
            "spec: {generators: [git: {repoURL: /tmp, revision: HEAD, directories: [path: '*']}]}",
            GENERATING,
            "transport 'file' not allowed",
        ),
    ] {
        namespace.apply(&[with(moved(list_set("s", &["b"])), edit)]);
        namespace.await_verdict("s", reason, cause);
        assert_eq!(
            (namespace.applications(), path_of(&namespace, "s-a")),
            (vec!["s-a".to_owned()], json!("app")),
            "{edit}"
        );
    }
}

#[test]
fn an_invalid_application_is_neither_written_nor_pruned_and_heals_at_once() {
    let set = |project: &str, last: &str| {
        let list = format!(
            "list: {{elements: [{{id: a, p: {project}}}, {{id: b, p: {project}}}, {{id: {last}, p: default}}]}}"
        );
        with(set("s", &list, "{{.id}}"), "spec: {template: {spec: {project: '{{.p}}'}}}")
    };
    let (namespace, _controller) = settled(&[set("default", "old")], &[]);
    namespace.apply(&[moved(set("team", "new"))]);
    namespace.await_verdict(
        "s",
        "ApplicationValidationError",
        "application references project team which does not exist (and 1 more)",
    );
    assert_eq!(
        (namespace.applications(), path_of(&namespace, "s-a")),
        (["s-a", "s-b", "s-new"].map(String::from).to_vec(), json!("app"))
    );

    namespace.apply(&[app_project("team")]);
    namespace.await_up_to_date("s");
    assert_eq!(path_of(&namespace, "s-a"), "moved");
}

#[test]
fn one_refused_write_lets_the_others_go_on_and_stops_the_pruning() {
    let (namespace, _controller) = settled(&[list_set("s", &["old"])], &[]);
    namespace.apply(&[list_set("s", &["Refused", "new"])]);
    namespace.await_verdict("s", "UpdateApplicationError", r#""s-Refused" is invalid"#);
    assert_eq!(namespace.applications(), ["s-new", "s-old"]);
}

/// Gives the chart's Role these verbs on Secrets and ConfigMaps.
fn allow_on_secrets(namespace: &Namespace, verbs: Value) {
    let mut rules = namespace.get("Role", "strew")["rules"].take();
    let list = rules.as_array_mut().unwrap();
    for rule in list.iter_mut() {
        rule["resources"].as_array_mut().unwrap().retain(|resource| resource != "secrets");
    }
    list.retain(|rule| rule["resources"] != json!([]));
    list.push(json!({"apiGroups": [""], "resources": ["secrets"], "verbs": verbs}));
    namespace.patch("Role", "strew", &json!({"rules": rules}).to_string());
}

#[test]
fn clusters_that_may_not_be_read_are_not_an_empty_fleet() {
    let (namespace, first) = settled(&[cluster("a", "dev"), by_environment("s", "dev")], &[]);
    drop(first);
    allow_on_secrets(&namespace, json!(["get"]));
    let second = Controller::start(&mut namespace.controller(), namespace.plane.scratch());
    namespace.await_verdict("s", GENERATING, "secrets is forbidden");
    assert_eq!(namespace.applications(), ["s-a"]);
    assert_eq!([second.probe("/healthz"), second.probe("/readyz")], [200, 503]);

    allow_on_secrets(&namespace, json!(["list", "watch"]));
    namespace.await_up_to_date("s");
}

#[test]
fn what_may_be_listed_but_not_watched_is_polled() {
    let namespace = Namespace::default();
    allow_on_secrets(&namespace, json!(["list"]));
    namespace.apply(&[by_environment("s", "dev")]);
    let controller = namespace.start(&[]);
    namespace.await_up_to_date("s");
    namespace.apply(&[cluster("a", "dev")]);
    becomes(|| namespace.applications(), ["s-a"]);
    assert_eq!(
        controller
            .log()
            .matches("polling Secret objects labelled argocd.argoproj.io/secret-type=cluster")
            .count(),
        1
    );
}
