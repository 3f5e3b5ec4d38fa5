//! Where strew does on purpose what Argo CD does not. Each has a line in docs/reference/compatibility.md.

use serde_json::{Value, json};
use strew_test_support::*;

use super::render;

/// The rows of a generator, in the order of `key`.
fn rows(generator: &str, key: &str) -> Vec<Value> {
    let spec = "spec: {goTemplateOptions: [missingkey=error], template: {metadata: {annotations: {seen: '{{toJson .}}'}}}}";
    render(&[with(set("s", generator, key), spec)], &[])
        .exits(0)
        .objects()
        .iter()
        .map(seen)
        .collect()
}

#[test]
fn a_nested_matrix_can_use_its_own_parameters_and_its_parents() {
    let inner =
        "matrix: {generators: [list: {elements: [w: q]}, list: {elements: [z: '{{.x}}-{{.w}}']}]}";
    let found =
        rows(&format!("matrix: {{generators: [list: {{elements: [x: p]}}, {inner}]}}"), "a");
    assert_eq!(found, [json!({"x": "p", "w": "q", "z": "p-q"})]);
}

#[test]
fn a_matrix_takes_more_than_two_children() {
    let lists = "list: {elements: [a: '1', a: '2']}, list: {elements: [b: x]}, list: {elements: [c: '{{.a}}{{.b}}']}";
    let found = rows(&format!("matrix: {{generators: [{lists}]}}"), "{{.c}}");
    assert_eq!(
        found,
        [json!({"a": "1", "b": "x", "c": "1x"}), json!({"a": "2", "b": "x", "c": "2x"})]
    );
}

#[test]
fn rows_of_a_matrix_share_no_state() {
    let matrix = "matrix: {generators: [list: {elements: [cfg: {size: s}]}, list: {elements: [name: a, name: b]}]}";
    let merge = format!(
        "merge: {{mergeKeys: [name], generators: [{matrix}, list: {{elements: [{{name: a, cfg: {{size: l}}}}]}}]}}"
    );
    let sizes: Vec<_> =
        rows(&merge, "{{.name}}").iter().map(|row| row["cfg"]["size"].clone()).collect();
    assert_eq!(sizes, ["l", "s"]);
}

#[test]
fn a_merge_key_may_be_a_path() {
    let merge = "merge: {mergeKeys: [values.k], generators: [
        list: {elements: [{id: a, values: {k: '1'}}, {id: b, values: {k: '2'}}]},
        list: {elements: [{r: x, values: {k: '2'}}]}]}";
    let expected = [
        json!({"id": "a", "values": {"k": "1"}}),
        json!({"id": "b", "r": "x", "values": {"k": "2"}}),
    ];
    assert_eq!(rows(merge, "{{.id}}"), expected);
}

#[test]
fn an_unknown_generator_fails_its_set() {
    let misspelt =
        with(list_set("s", &[]), "spec: {generators: [list: {elements: [id: a]}, clustres: {}]}");
    let outcome = render(&[misspelt], &[]);
    assert!(outcome.exits(1).says(r#""clustres" is not a known generator"#).names().is_empty());
}

#[test]
fn a_malformed_directory_pattern_fails_its_set() {
    let folder = Folder::with(&[("apps/a/file", "")]);
    let git = "git: {repoURL: 'https://git.test/a', revision: HEAD, directories: [path: 'apps/[']}";
    render(
        &[set("s", git, "x")],
        &[&format!("--repo=https://git.test/a={}", folder.path().display())],
    )
    .exits(1)
    .says("syntax error in pattern");
}

#[test]
fn the_copy_of_a_cluster_secret_that_kubectl_keeps_is_no_parameter() {
    let annotations = "metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: s3cret, kept: 'yes'}}";
    let everything =
        "spec: {template: {metadata: {annotations: {seen: '{{toJson .metadata.annotations}}'}}}}";
    let fleet = with(set("s", "clusters: {selector: {matchLabels: {env: dev}}}", "a"), everything);
    let outcome = render(&[with(cluster("a", "dev"), annotations), fleet], &[]);
    assert_eq!(seen(&outcome.exits(0).hides("s3cret").objects()[0]), json!({"kept": "yes"}));
}

#[test]
fn a_patch_merges_into_nested_helm_values() {
    let patched = with(
        list_set("s", &["a"]),
        "spec:
        template: {spec: {source: {helm: {valuesObject: {image: {name: web, tag: '1'}}}}}}
        templatePatch: 'spec: {source: {helm: {valuesObject: {image: {tag: two}}}}}'",
    );
    let application = render(&[patched], &[]).exits(0).objects().remove(0);
    assert_eq!(
        application["spec"]["source"]["helm"]["valuesObject"],
        json!({"image": {"name": "web", "tag": "two"}})
    );
}
