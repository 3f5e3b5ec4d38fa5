//! Where Argo CD's result follows from how Go decodes JSON, or the API server prunes it.

use strew_test_support::cases::Suite;
use strew_test_support::forge::Reply;
use strew_test_support::*;

use super::render;

#[test]
fn keys_match_in_any_case_within_a_nested_generator() {
    let clusters = "Clusters: {selector: {matchlabels: {env: dev}}}";
    let inner = format!("matrix: {{generators: [{clusters}, list: {{elements: [Path: x]}}]}}");
    let outer = format!("matrix: {{generators: [list: {{elements: [a: b]}}, {inner}]}}");
    let objects =
        [cluster("a", "dev"), cluster("b", "prod"), set("s", &outer, "{{.name}}{{.Path}}")];
    assert_eq!(render(&objects, &[]).exits(0).names(), ["s-ax"]);
}

#[test]
fn a_null_value_is_dropped_unless_its_generator_is_nested() {
    let child = |version| {
        format!(
            "clusters: {{selector: {{matchLabels: {{env: dev}}}}, values: {{version: {version}}}}}"
        )
    };
    let merge =
        format!("merge: {{mergeKeys: [name], generators: [{}, {}]}}", child("one"), child("null"));
    let nested = format!("matrix: {{generators: [list: {{elements: [a: b]}}, {merge}]}}");
    for (generator, name) in [(&merge, "s-vone"), (&nested, "s-v")] {
        let objects = [cluster("a", "dev"), set("s", generator, "v{{.values.version}}")];
        assert_eq!(render(&objects, &[]).exits(0).names(), [name]);
    }
}

#[test]
fn a_plugin_may_reply_with_gos_own_field_names_or_a_null_row() {
    let suite = Suite::own();
    for body in [r#"{"Output": {"Parameters": [{}]}}"#, r#"{"output": {"parameters": [null]}}"#] {
        suite.forge.misbehave(move |_| Some(Reply::text(200, body)));
        let mut set = suite.sets["plugin: a plugin needs no input"].clone();
        set["spec"]["template"] = list_set("s", &[])["spec"]["template"].take();
        set["spec"]["template"]["metadata"]["name"] = "only".into();
        assert_eq!(suite.outcome(&set).exits(0).names(), ["only"], "{body}");
    }
}

#[test]
fn a_bad_file_or_a_directory_in_its_place_fails_the_set_and_is_named() {
    let repository = Repository::with(&[("apps/a.yaml", "[1]")]);
    let server = GitServer::http(&repository);
    let files = |pattern| {
        let git = format!("git: {{repoURL: '{}', files: [path: {pattern}]}}", server.url);
        render(&[set("s", &git, "a")], &["--enable-new-git-file-globbing"])
    };
    files("apps").exits(1).says("apps is a directory");
    files("apps/a.yaml").exits(1).says(&format!("{}: file apps/a.yaml", server.url));
}

#[test]
fn what_argo_cd_passes_over_in_silence_gives_the_same_objects_and_a_warning() {
    let noted = |set, text| {
        with(set, &format!("spec: {{template: {{spec: {{source: {{path: '{text}'}}}}}}}}"))
    };
    let legacy = with(set("s", "list: {elements: [id: a]}", "a"), "spec: {goTemplate: false}");
    let merge = "merge: {mergeKeys: [nmae], generators: [list: {elements: [id: a]}, list: {elements: [b: c]}]}";
    let twin = with(cluster("b", "dev"), "stringData: {name: a}");
    let patched = with(
        list_set("s", &["a"]),
        r#"spec: {templatePatch: "spec:\n{{- if false }}\n  a: b{{ end }}"}"#,
    );
    for (objects, warning) in [
        (vec![noted(list_set("s", &["a"]), "{{.absent}}")], "holds <no value>"),
        (vec![noted(legacy, "{{ absent }}")], "holds {{ absent }}"),
        (vec![set("s", merge, "a")], "no row has the merge key nmae"),
        (
            vec![
                cluster("a", "dev"),
                twin,
                set(
                    "s",
                    "clusters: {selector: {matchLabels: {env: dev}}}",
                    "{{.server | sha1sum}}",
                ),
            ],
            "two clusters are named a",
        ),
    ] {
        assert!(!render(&objects, &[]).exits(0).says("warning: ").says(warning).names().is_empty());
    }
    render(&[patched], &[]).says("a bare `spec:` in a templatePatch");
}

#[test]
fn a_merge_key_is_the_same_number_with_or_without_a_point() {
    let lists = "list: {elements: [{k: 1, v: old}]}, list: {elements: [{k: POINT, v: new}]}";
    let merge = set("s", &format!("merge: {{mergeKeys: [k], generators: [{lists}]}}"), "{{.v}}");
    let json = merge.to_string().replace("\"POINT\"", "1.0");
    assert_eq!(Outcome::of_rendering(&json, &[]).exits(0).names(), ["s-new"]);
}
