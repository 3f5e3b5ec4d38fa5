use strew_test_support::*;

use super::render;

const SET: &str = "\
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: broken
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - matrix:
        generators:
          - list: {elements: [{id: a}]}
          - list: {elements: [{m: b}]}
  template:
    metadata:
      name: '{{.id}}'
    spec:
      project: default
      destination: {name: in-cluster}
  templatePatch: |
    metadata:
      labels: {m: {{.m}}}
";

/// Renders a set with one edit, beside a set that is fine and must still be printed.
fn edited(from: &str, to: &str) -> Outcome {
    let folder = Folder::with(&[
        ("set.yaml", &SET.replace(from, to)),
        ("other.yaml", &stream(&[list_set("fine", &["a"])])),
    ]);
    let outcome = folder.render(&["set.yaml", "other.yaml"]);
    assert_eq!(outcome.names(), ["fine-a"], "{}", outcome.stderr);
    outcome
}

#[test]
fn a_template_error_shows_its_object_row_and_line() {
    edited("'{{.id}}'", "'{{.typo}}'")
        .exits(1)
        .says("ApplicationSet argocd/broken")
        .says(r#"map has no entry for key "typo" (for element 0, element 0)"#)
        .says("set.yaml:15:13")
        .says("name: '{{.typo}}'");
}

#[test]
fn an_error_in_a_patch_shows_the_line_within_it() {
    edited("{{.m}}", "{{.typo}}").exits(1).says("set.yaml:21:").says("labels: {m: {{.typo}}}");
}

#[test]
fn an_error_in_a_nested_generator_shows_its_line() {
    edited("[{m: b}]", "5").exits(1).says("set.yaml:12:").says("expected a sequence");
    edited("list: {elements: [{m: b}]}", "lsit: {}")
        .exits(1)
        .says("set.yaml:12:")
        .says(r#""lsit" is not a known generator"#);
}

#[test]
fn a_field_of_the_wrong_type_says_what_to_do() {
    edited("project: default", "project: 1.10")
        .exits(1)
        .says("spec.template.spec.project: expected a string, found a number: quote it");
    edited("goTemplate: true", "goTemplate: 'true'")
        .exits(1)
        .says("spec.goTemplate")
        .says("set.yaml:6:");
    edited("missingkey=error", "missingkey=eror")
        .exits(1)
        .says("unrecognized option: missingkey=eror");
}

#[test]
fn malformed_yaml_names_its_object_and_line() {
    edited("name: '{{.id}}'", "name: {{.id}}-x")
        .exits(2)
        .says("ApplicationSet broken is not valid YAML")
        .says("set.yaml:15:")
        .says("quote a value");
}

#[test]
fn a_name_that_the_api_server_would_refuse_is_an_error() {
    edited("{id: a}", "{id: Not_Valid}")
        .exits(1)
        .says(r#"the API server would refuse "Not_Valid""#);
}

#[test]
fn an_unknown_field_is_a_warning() {
    let typo =
        with(list_set("s", &["a"]), "spec: {template: {spec: {source: {targetRevison: v1}}}}");
    render(&[typo], &[])
        .exits(0)
        .says("spec.template.spec.source.targetRevison is not a known field");
}

#[test]
fn a_broken_secret_stops_everything_and_is_not_shown() {
    let set = stream(&[list_set("s", &["a"])]);
    let secret = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: c}\n";
    for (body, cause) in [
        ("stringData: {token: 's3cret}\n", "is not valid YAML"),
        ("data: {token: 's3cret!'}\n", "data.token is not base64"),
    ] {
        let outcome = Outcome::of_rendering(&format!("{set}{secret}{body}"), &[]);
        assert!(outcome.exits(2).says(cause).hides("s3cret").names().is_empty());
    }
}

#[test]
fn two_sets_cannot_want_one_application() {
    let rival = with(list_set("t", &["a"]), "spec: {template: {metadata: {name: s-a}}}");
    let outcome = render(&[list_set("s", &["a"]), rival], &[]);
    assert_eq!(
        outcome
            .exits(1)
            .says("Application argocd/s-a is also wanted by ApplicationSet argocd/s")
            .names(),
        ["s-a"]
    );
}

#[test]
fn checks_that_the_files_cannot_answer_are_skipped_with_one_note() {
    let outcome = render(&[list_set("s", &["a", "b"]), list_set("t", &["a"])], &[]);
    let notes = ["projects are not checked", "destinations are not checked"];
    assert_eq!(notes.map(|note| outcome.exits(0).stderr.matches(note).count()), [1, 1]);
}

#[test]
fn selecting_clusters_that_the_files_lack_is_a_warning() {
    render(&[set("s", "clusters: {}", "{{.name}}")], &[])
        .exits(0)
        .says("warning: clusters are selected")
        .says("--live");
}

#[test]
fn the_local_cluster_can_be_ruled_out() {
    let settings =
        config_map("argocd-cm", serde_json::json!({"cluster.inClusterEnabled": "false"}));
    render(&[settings, cluster("a", "dev"), list_set("s", &["a"])], &[])
        .exits(1)
        .says(r#""https://kubernetes.default.svc" is disabled"#);
}
