use serde_json::{Value, json};
use strew_test_support::*;

use crate::render::render;
use crate::run::{moved, path_of, settled};

const REFUSED: &str = "ApplicationValidationError";

fn judge(action: &str, more: &str) -> Value {
    module_of(
        "transform",
        "j",
        Some(module("judge")),
        &format!("{{config: {{do: {action}}}{more}}}"),
    )
}

fn two_sets(transforms: &[Value], flags: &[&str]) -> Outcome {
    render(&[transforms, &[list_set("s", &["a"]), list_set("t", &["a"])]].concat(), flags)
}

#[test]
fn the_examples_label_check_and_mirror() {
    let outcome = Outcome::of(
        strew().current_dir(project("examples")).args(["render", "fleet", "guard-rails"]),
        "",
    );
    assert!(
        outcome.exits(0).objects().iter().all(|it| it["metadata"]["labels"]["owner"] == "platform")
    );

    let manifest = std::fs::read_to_string(project("examples/modules/mirror/module.yaml")).unwrap();
    let chart = with(
        list_set("s", &["a"]),
        "spec: {template: {spec: {source: {repoURL: ghcr.io/team/charts}}}}",
    );
    let outcome =
        render(&[module_of("transform", "m", Some(module("mirror")), &manifest), chart], &[]);
    assert_eq!(
        outcome.exits(0).objects()[0]["spec"]["source"]["repoURL"],
        "registry.example.com/github/team/charts"
    );
}

#[test]
fn transforms_run_in_their_order_on_what_they_match() {
    let path = |name, path: &str, more| {
        merge_patch(name, &format!("{{spec: {{source: {{path: {path}}}}}}}"), more)
    };
    for (matcher, expected) in [
        ("{}", ["late", "late"]),
        ("{parents: [t]}", ["early", "late"]),
        ("{kinds: [Policy]}", ["early", "early"]),
        ("{namespaces: [argocd], exceptNamespaces: [other]}", ["late", "late"]),
        ("{exceptNamespaces: [argocd]}", ["early", "early"]),
        ("{selector: {matchLabels: {a: b}}}", ["early", "early"]),
    ] {
        let late = format!(", order: 2, match: {matcher}");
        let outcome =
            two_sets(&[path("a", "late", late.leak()), path("b", "early", ", order: 1")], &[]);
        let paths: Vec<_> = outcome
            .exits(0)
            .objects()
            .iter()
            .map(|it| it["spec"]["source"]["path"].clone())
            .collect();
        assert_eq!(paths, expected, "{matcher}");
    }
}

#[test]
fn an_audit_only_tells() {
    let outcome =
        two_sets(&[cel_rule("r", "false", ", mode: audit"), judge("panic", ", mode: audit")], &[]);
    outcome
        .exits(0)
        .says("transform r is only auditing, or would have denied Application s-a: rule r: no");
    assert_eq!(outcome.names(), ["s-a", "t-a"]);
}

#[test]
fn a_transform_that_fails_or_cannot_load_blocks_what_it_matches() {
    let only_s = ", match: {parents: [s]}";
    for (transform, cause) in [
        (judge("panic", only_s), "the judge gave up"),
        (judge("loop", only_s), "--max-cpu"),
        (
            judge("{set: [/metadata/name, other]}", only_s),
            "cannot change an object's kind, name or namespace",
        ),
        (
            judge("{set: [/spec/source, 3]}", only_s),
            "a transform left Application s-a malformed: spec.source",
        ),
        (judge("{quote-secret: x}", only_s), "lacks a grant"),
        (cel_rule("r", "object.absent", only_s), "rule r: No such key"),
        (
            module_of("transform", "j", Some(b"junk"), "match: {parents: [s]}"),
            "module j cannot be loaded",
        ),
    ] {
        assert_eq!(two_sets(&[transform], &["--max-cpu=3s"]).exits(1).says(cause).names(), ["t-a"]);
    }
    for (manifest, cause) in [
        ("match: [", "module.yaml"),
        ("{builtin: cel, match: {kinds: [Aplication]}}", "Aplication"),
    ] {
        assert!(
            two_sets(&[module_of("transform", "j", None, manifest)], &[])
                .exits(1)
                .says(cause)
                .names()
                .is_empty()
        );
    }
}

#[test]
fn a_transform_in_a_file_is_known_by_its_code() {
    let folder = Folder::with(&[("j.yaml", "config: {do: drop}")]);
    folder.write("j.wasm", module("judge"));
    let flag = format!("--modules-dir={}", folder.path().display());
    assert!(two_sets(&[], &[&flag, "--required-transform=j"]).exits(0).names().is_empty());
}

#[test]
fn what_a_transform_says_of_a_secret_is_masked() {
    let grants = ", grants: {secretData: true, objects: [{apiVersion: v1, kind: Secret}]}";
    let secret = argo_secret("x", "none", json!({"token": "hunter2-hunter2"}));
    two_sets(&[judge("{quote-secret: x}", grants), secret], &[])
        .exits(1)
        .says("<redacted>")
        .hides("aHVudGVyMi");
}

#[test]
fn a_denied_application_is_neither_written_nor_pruned_and_the_status_says_why() {
    let (namespace, controller) = settled(&[list_set("s", &["a", "b"])], &[]);
    namespace.apply(&[cel_rule(
        "r",
        "parameters.id != 'a' || object.spec.source.path == 'app'",
        "",
    )]);
    controller.await_log("loaded a module");
    namespace.apply(&[moved(list_set("s", &["a", "b"]))]);
    namespace.await_verdict("s", REFUSED, "transform r denied Application s-a: rule r: no");
    assert_eq!([path_of(&namespace, "s-a"), path_of(&namespace, "s-b")], ["app", "moved"]);
    assert_eq!(namespace.applications(), ["s-a", "s-b"]);
    assert!(controller.metric("strew_transform_verdicts_total", r#"verdict="denied""#) >= 1.0);

    namespace.delete("ConfigMap", "r");
    becomes(|| path_of(&namespace, "s-a"), "moved");
    namespace.apply(&[judge("drop", "")]);
    becomes(|| namespace.applications().len(), 0);
}

#[test]
fn a_broken_or_lost_guard_rail_blocks_from_the_start() {
    let namespace = Namespace::default();
    namespace.apply(&[module_of("transform", "r", Some(b"junk"), ""), list_set("s", &["a"])]);
    let _controller = namespace.start(&["--required-transform=r"]);
    namespace.await_verdict("s", REFUSED, "module r cannot be loaded");
    namespace.delete("ConfigMap", "r");
    namespace.await_verdict("s", REFUSED, "transform r is required");
    assert!(namespace.applications().is_empty());
    namespace.apply(&[cel_rule("r", "true", "")]);
    becomes(|| namespace.applications(), ["s-a"]);
}

#[test]
fn ignoring_a_field_cannot_blend_a_denied_application() {
    let rule =
        cel_rule("r", "object.spec.source.path == 'moved' || !has(object.spec.source.chart)", "");
    let (namespace, _controller) = settled(&[rule, list_set("s", &["a"])], &[]);
    let blend = "spec: {ignoreApplicationDifferences: [jsonPointers: [/spec/source/path]], template: {spec: {source: {chart: c}}}}";
    namespace.apply(&[with(moved(list_set("s", &["a"])), blend)]);
    namespace.await_verdict("s", "UpdateApplicationError", "transform r denied");
    assert!(namespace.get("Application", "s-a")["spec"]["source"]["chart"].is_null());
}
