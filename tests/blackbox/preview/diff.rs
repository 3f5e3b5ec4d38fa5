use serde_json::json;
use strew_test_support::hub::{binding, managed_cluster, placement, policy};
use strew_test_support::tenant::example;
use strew_test_support::*;

use super::{diff, numbered};
use crate::run::{by_environment, moved};

#[test]
fn equal_changes_are_grouped_and_deletions_come_first() {
    let outcome = diff(&[numbered("s", 0..15)], &[moved(numbered("s", 1..16))], &[]);
    let lines: Vec<_> =
        outcome.exits(1).stdout.lines().filter(|line| !line.starts_with(' ')).collect();
    assert_eq!(
        lines,
        [
            "delete 1 Application of ApplicationSet argocd/s; workloads are deleted too",
            "change 14 Applications: spec.source.path app → moved",
            "create 1 Application of ApplicationSet argocd/s",
            "1 to delete, 14 to change, 1 to create, 0 unchanged",
        ]
    );
    diff(&[numbered("s", 0..2)], &[numbered("s", 0..2)], &[]).exits(0).prints("2 unchanged");
}

#[test]
fn policies_ignored_fields_transforms_and_the_brake_have_their_say() {
    let (before, after) = ([numbered("s", 0..2)], moved(numbered("s", 1..3)));
    let with_after = |patch| [with(after.clone(), patch)];
    diff(&before, &with_after("spec: {syncPolicy: {applicationsSync: create-only}}"), &[])
        .prints("0 to delete, 0 to change, 1 to create");
    let ignoring =
        with_after("spec: {ignoreApplicationDifferences: [jsonPointers: [/spec/source/path]]}");
    diff(&before, &ignoring, &[]).prints("1 to delete, 0 to change, 1 to create");
    let patched = [before[0].clone(), merge_patch("p", "{metadata: {labels: {a: b}}}", "")];
    diff(&before, &patched, &[])
        .exits(1)
        .prints("change 2 Applications: metadata.labels.a (none) → b");
    diff(&[numbered("s", 0..12)], &[numbered("s", 0..1)], &[])
        .prints("the deletion brake is holding 11")
        .hides("kubectl");
}

#[test]
fn a_removed_parent_counts_its_children_and_says_what_goes_with_them() {
    let preserving =
        with(numbered("t", 0..3), "spec: {syncPolicy: {preserveResourcesOnDeletion: true}}");
    let outcome = diff(&[numbered("s", 0..2), preserving], &[], &["--max-deletions=4"]);
    outcome.exits(2).says("5 objects would be deleted, and --max-deletions is 4");
    outcome.prints("delete 2 Applications of ApplicationSet argocd/s, which is removed; workloads are deleted too");
    outcome.prints(
        "delete 3 Applications of ApplicationSet argocd/t, which is removed; workloads stay",
    );

    // The garbage collector takes the old set's Application before the new set can make its own.
    let renamed = with(numbered("s", 0..1), "metadata: {name: new}");
    diff(&[numbered("s", 0..1)], &[renamed], &["--max-deletions=1"])
        .exits(1)
        .prints("1 to delete, 0 to change, 1 to create");
}

#[test]
fn a_side_that_fails_is_never_shown_as_deletions() {
    let (sound, broken) =
        (numbered("s", 0..3), set("s", "list: {elements: [id: a]}", "{{fail `no`}}"));
    for (before, after, code, verdict) in
        [(&sound, &broken, 2, "failed"), (&broken, &sound, 1, "mended")]
    {
        let outcome = diff(
            &[before.clone(), numbered("t", 0..1)],
            &[after.clone(), numbered("t", 0..2)],
            &[],
        );
        outcome
            .exits(code)
            .prints(&format!("{verdict}: ApplicationSet argocd/s"))
            .prints("0 to delete")
            .prints("argocd/t-n1");
    }
    let fleet = [by_environment("s", "dev"), cluster("c", "dev")];
    diff(&fleet, &fleet[..1], &[]).exits(2).says("strew snapshot").prints("0 to delete");

    let folder = Folder::with(&[
        ("before.yaml", &stream(&[sound])),
        ("after.yaml", "kind: ApplicationSet\nspec: ["),
    ]);
    assert_eq!(folder.strew(&["diff", "after.yaml", "--base=before.yaml"]).exits(2).stdout, "");
}

#[test]
fn a_revision_takes_manifests_modules_and_git_reads_back_together() {
    let url = "https://git.example.com/fleet.git";
    let label = |value| {
        format!("{{builtin: patch, config: {{merge: {{metadata: {{labels: {{v: {value}}}}}}}}}}}")
    };
    let files = [
        ("sets/s.yaml", &*stream(&[git_set("s", url)])),
        ("apps/old/f", ""),
        ("apps/same/f", ""),
        ("modules/p/module.yaml", &label("one")),
    ];
    let repository = Repository::with(&files);
    repository.git(&["remote", "add", "origin", url]);
    let arguments = ["diff", "sets", "--base=main", "--modules-dir=modules", "--manifests=false"];
    repository.0.strew(&arguments).exits(0);

    repository.git(&["mv", "apps/old", "apps/new"]);
    repository.0.write("modules/p/module.yaml", label("two"));
    let outcome = repository.0.strew(&arguments);
    outcome
        .exits(1)
        .prints("argocd/s-old")
        .prints("argocd/s-new")
        .prints("change 1 Application: metadata.labels.v one → two");
    assert_eq!(repository.git(&["status", "--short"]).lines().count(), 2);
    repository
        .0
        .strew(&["diff", "sets", "--base=no-such"])
        .exits(2)
        .says("no file, folder or git revision");
}

#[test]
fn a_command_builds_both_sides() {
    let files =
        [("Chart.yaml", "{apiVersion: v2, name: c, version: 0.1.0}"), ("values.yaml", "path: app")];
    let repository = Repository::with(&files);
    repository.commit(&[(
        "templates/s.yaml",
        &stream(&[set("s", "list: {elements: [id: a]}", "a")])
            .replace("path: app", "path: {{ .Values.path }}"),
    )]);
    repository.0.write("values.yaml", "path: moved");
    let build = format!("--build={} template .", provision("kubernetes", "helm").display());
    repository
        .0
        .strew(&["diff", "--base=HEAD", "--manifests=false", &build])
        .exits(1)
        .prints("spec.source.path app → moved");
    repository.0.strew(&["diff", "--base=HEAD", "--build=false"]).exits(2).says("--build failed");
}

#[test]
fn replicas_are_compared_with_what_came_from_secrets_masked() {
    let hub = |token: &str, clusters: &[&str]| {
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"token": token}});
        let root =
            policy("p", r#"{{hub (lookup "v1" "Secret" "" "s").data.token | b64dec | upper hub}}"#);
        [
            &[secret, root, binding("p", "Policy", "p"), managed_cluster("a", "dev")][..],
            &placement("p", clusters),
        ]
        .concat()
    };
    for format in ["text", "json", "markdown", "html"] {
        let outcome =
            diff(&hub("hunter2-old", &["a", "b"]), &hub("hunter2-new", &["a"]), &["-o", format]);
        outcome
            .exits(1)
            .prints("(masked, after)")
            .prints("default.p")
            .hides("HUNTER2")
            .hides("hunter2");
    }
}

#[test]
fn a_pipelines_change_reaches_its_applications_unless_it_fails() {
    let all = [example("catalog"), example("shop")].concat();
    let without = |kind: &str| {
        all.iter().filter(|object| object["kind"] != kind).cloned().collect::<Vec<_>>()
    };
    diff(&all, &all, &[]).exits(0);
    diff(&all, &without("Stage"), &[])
        .exits(1)
        .prints("change 1 ApplicationSet")
        .prints("delete 1 Application of");
    diff(&all, &without("CDPipeline"), &[]).exits(1).prints("2 to delete");
    diff(&all, &without("GitServer"), &[]).exits(2).prints("0 to delete");
}
