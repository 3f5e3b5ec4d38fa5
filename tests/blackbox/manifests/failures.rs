//! What fails, or cannot be checked, is never shown as a deletion or as unchanged.

use serde_json::json;
use strew_test_support::*;

use super::{GitOps, manifest, on_three_clusters, sourced};

const FORMATS: [&str; 4] = ["text", "json", "markdown", "html"];

#[test]
fn a_source_that_the_change_breaks_names_its_application_source_and_cause() {
    let gitops = GitOps::of(&[application("web", "chart")], &[]);
    let outcome = gitops.write("chart/templates/bad.yaml", "{{ fail `no such luck` }}").diff(&[]);
    outcome
        .exits(2)
        .prints("failed: Application argocd/web")
        .prints("chart in https://git.example.com/apps.git: ");
    outcome.prints("no such luck").hides("prune");
    gitops
        .undo()
        .remove("chart")
        .diff(&[])
        .exits(2)
        .prints("the path does not exist")
        .hides("prune");
}

#[test]
fn a_source_that_was_already_broken_fails_nothing_and_mending_it_passes() {
    let objects = [application("web", "chart"), application("lost", "absent")];
    let gitops = GitOps::of(&objects, &[]);
    gitops.diff(&[]).exits(0).prints("already failing: Application argocd/lost");
    gitops
        .write("chart/values.yaml", "replicas: 2")
        .diff(&["--strict"])
        .exits(1)
        .prints("spec.replicas 1 → 2");
    gitops
        .undo()
        .write("absent/a.yaml", &manifest("a", "b"))
        .diff(&["--strict"])
        .exits(1)
        .prints("mended: Application argocd/lost");
}

#[test]
fn any_change_may_concern_an_application_that_is_malformed() {
    let gitops = GitOps::of(&[sourced("web", "chart", "{targetRevision: 1.5}")], &[]);
    gitops.diff(&[]).exits(0).prints("source.targetRevision must be a string");
    gitops
        .write("chart/values.yaml", "replicas: 2")
        .diff(&[])
        .exits(1)
        .prints("already failing, with changes");
}

#[test]
fn a_set_with_an_old_error_still_shows_its_changes() {
    let mut objects =
        on_three_clusters("helm: {values: '{{if eq .name `b`}}{{fail `no`}}{{end}}'}");
    objects.push(application("plain", "chart"));
    let gitops = GitOps::of(&objects, &[]);
    let outcome = gitops.write("chart/values.yaml", "replicas: 2").diff(&[]);
    outcome
        .exits(1)
        .prints("already failing")
        .prints("ApplicationSet argocd/web")
        .prints("spec.replicas 1 → 2");
    let outcome = gitops
        .undo()
        .define(&[on_three_clusters("{}"), vec![application("plain", "chart")]].concat())
        .diff(&[]);
    outcome.exits(1).prints("mended: ApplicationSet argocd/web").prints("argocd/web-b");
}

#[test]
fn what_cannot_be_checked_is_listed_in_every_format_and_counts_if_its_inputs_change() {
    let plugin = annotated(
        sourced("odd", "odd", "{plugin: {name: tanka}}"),
        "argocd.argoproj.io/manifest-generate-paths",
        ".",
    );
    let gitops = GitOps::of(&[plugin, application("web", "chart")], &[("odd/input", "old")]);
    gitops.diff(&["--strict"]).exits(0).prints("not checked: Application argocd/odd");
    gitops.write("odd/input", "new");
    for format in FORMATS {
        gitops
            .diff(&["-o", format])
            .exits(1)
            .prints("config management plugin")
            .prints("argocd app diff");
    }
    gitops.diff(&["--strict"]).exits(2).says("--strict");
}

#[test]
fn one_cause_is_told_once_with_each_source_that_it_concerns() {
    let objects = ["a", "b"].map(|name| sourced(name, name, "{plugin: {name: tanka}}"));
    let outcome = GitOps::of(&objects, &[("a/input", ""), ("b/input", "")]).diff(&[]);
    outcome.prints(
        "Application argocd/a (a in https://git.example.com/apps.git), Application argocd/b (b in ",
    );
    assert_eq!(outcome.stdout.matches("config management plugin").count(), 1);
}

#[test]
fn a_missing_tool_or_an_unreachable_repository_is_not_checked() {
    let server = GitServer::http(&Repository::with(&[]));
    server.set_down(true);
    let remote = |revision: &str| {
        sourced(
            "remote",
            "app",
            &json!({"repoURL": server.url, "targetRevision": revision}).to_string(),
        )
    };
    let chart = |version: &str| {
        sourced(
            "chart",
            "",
            &json!({"repoURL": server.server.url, "chart": "c", "targetRevision": version})
                .to_string(),
        )
    };
    let gitops = GitOps::of(&[application("web", "chart"), remote("v1"), chart("1.0.0")], &[]);
    gitops
        .define(&[application("web", "chart"), remote("v2"), chart("2.0.0")])
        .write("chart/values.yaml", "replicas: 2");
    let report = gitops.report(&["--helm=/absent/helm"]);
    for (name, cause, remedy) in [
        ("web", "helm is not installed", "--helm PATH"),
        ("remote", "503", "--repo"),
        ("chart", "503", "reachable"),
    ] {
        let mut all = report["notChecked"].as_array().unwrap().iter();
        let found = all
            .find(|it| it["subject"] == format!("Application argocd/{name}"))
            .unwrap_or_else(|| panic!("{report:#}"));
        assert!(
            found["cause"].to_string().contains(cause)
                && found["remedy"].to_string().contains(remedy),
            "{found}"
        );
        assert_eq!(found["inputsChanged"], true);
    }
    assert_eq!(report["resources"], json!([]));
}

#[test]
fn what_a_project_would_newly_refuse_fails() {
    let objects = |patch: &str| [with(app_project("default"), patch), application("web", "chart")];
    let gitops = GitOps::of(&objects("{}"), &[]);
    for (patch, refusal) in [
        (
            "spec: {destinations: [{server: '*', namespace: other}]}",
            r#"the namespace "home" on in-cluster"#,
        ),
        (
            "spec: {sourceRepos: ['https://other.example.com/*']}",
            "the repository https://git.example.com/apps.git",
        ),
        ("spec: {namespaceResourceBlacklist: [{group: apps, kind: '*'}]}", "Deployment home/web"),
    ] {
        gitops
            .define(&objects(patch))
            .diff(&[])
            .exits(2)
            .prints(&format!("project default does not allow {refusal}"));
    }
    let cluster_role =
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: all}}";
    gitops
        .undo()
        .write("chart/templates/role.yaml", cluster_role)
        .diff(&[])
        .exits(2)
        .prints("does not allow ClusterRole all");
}

#[test]
fn a_module_whose_code_git_ignores_is_not_checked() {
    let files = [
        (".gitignore", "module.wasm"),
        ("modules/m/module.yaml", "{}"),
        ("modules/m/src/lib.rs", "// Old."),
    ];
    let gitops = GitOps::of(&[application("web", "chart")], &files);
    gitops.repository.0.write("modules/m/module.wasm", module("probe"));
    gitops.diff(&["--modules-dir=modules"]).exits(0);
    let elsewhere = gitops.repository.0.write("target/module.wasm", module("probe"));
    let outcome = gitops.write("modules/m/src/lib.rs", "// New.").diff(&["--modules-dir=modules"]);
    outcome.exits(1).prints("not checked, with changes: the module in modules/m");
    gitops
        .diff(&[&format!("--module=m={}", elsewhere.display())])
        .exits(1)
        .prints("the module in target");
}

#[test]
fn a_changed_manifest_that_nothing_reads_is_mentioned_and_no_parent_at_all_is_an_error() {
    let gitops = GitOps::of(&[application("web", "chart")], &[]);
    gitops.write("stray/a.yaml", &manifest("a", "b"));
    for format in FORMATS {
        gitops.diff(&["-o", format]).exits(0).prints("stray/a.yaml").prints("is in no Application");
    }
    gitops
        .write(".hidden/a.yaml", &stream(&[application("a", "chart")]))
        .diff(&[])
        .prints(".hidden/a.yaml");
    gitops.strew(&["diff", "stray", "--base=main"]).exits(2).says("the input holds no");
}

#[test]
fn a_set_whose_clusters_are_not_among_the_files_is_not_taken_for_empty() {
    for generator in ["clusters: {}", "clusters: {selector: {matchLabels: {env: prod}}}"] {
        let gitops = GitOps::of(
            &[with(
                on_three_clusters("{}").remove(0),
                &format!("spec: {{generators: [{generator}]}}"),
            )],
            &[],
        );
        gitops.write("chart/values.yaml", "replicas: 2").diff(&[]).exits(2).says("strew snapshot");
    }
}

#[test]
fn a_checkout_under_another_url_is_not_taken_for_unchanged() {
    let upstream = Repository::with(&[("app/a.yaml", &manifest("a", "old"))]);
    let server = GitServer::http(&upstream);
    let objects = [sourced("web", "app", &json!({"repoURL": server.url}).to_string())];
    let fork = GitOps::of(&objects, &[("app/a.yaml", &manifest("a", "old"))]);
    fork.replace("app/a.yaml", "old", "new")
        .diff(&[])
        .exits(1)
        .prints(&format!("add --repo {}=.", server.url));
    fork.diff(&[&format!("--repo={}=.", server.url)]).exits(1).prints("data.key old → new");
}
