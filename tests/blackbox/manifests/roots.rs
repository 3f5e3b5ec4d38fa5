//! App of apps: what a root renders is what is deployed.

use serde_json::Value;
use strew_test_support::*;

use super::{CHART, GitOps, manifest, on_three_clusters};

/// An Application that deploys a folder to Argo CD's own namespace.
fn root(name: &str, path: &str) -> Value {
    with(application(name, path), "spec: {destination: {namespace: argocd}}")
}

/// A kustomization in `hub` that lists the set `web` and its clusters, and these other files.
fn kustomized(files: &[(&str, &str)]) -> GitOps {
    let objects = on_three_clusters("{}");
    let hub = [
        ("hub/kustomization.yaml", "resources: [clusters.yaml, set.yaml]"),
        ("hub/set.yaml", &stream(&objects[..1])),
        ("hub/clusters.yaml", &stream(&objects[1..])),
    ];
    GitOps::with(&[&CHART[..], &hub, files].concat())
}

#[test]
fn a_set_that_its_kustomization_drops_or_narrows_loses_its_applications() {
    let narrowing = r#"patches: [{target: {kind: ApplicationSet}, patch: '[{"op": "add", "path": "/spec/generators/0/clusters/selector/matchLabels/tier", "value": "none"}]'}]"#;
    let rooted = stream(&[root("root", "hub")]);
    for (files, from) in
        [(&[("root.yaml", &*rooted)][..], "Application argocd/root"), (&[], "kustomization hub")]
    {
        let gitops = kustomized(files);
        gitops.diff(&[]).exits(0).says(&format!("followed from {from}"));
        for kustomization in [
            "resources: [clusters.yaml]".to_owned(),
            format!("resources: [clusters.yaml, set.yaml]\n{narrowing}"),
        ] {
            let outcome =
                gitops.write("hub/kustomization.yaml", &kustomization).diff(&["--max-deletions=0"]);
            outcome
                .exits(2)
                .prints("delete 3 Applications of ApplicationSet argocd/web")
                .prints("prune 3 Deployments");
        }
    }
}

#[test]
fn a_file_that_no_kustomization_lists_is_not_deployed() {
    let gitops = kustomized(&[("root.yaml", &stream(&[root("root", "hub")]))]);
    gitops.write("hub/new.yaml", &stream(&[application("new", "chart")]));
    gitops.diff(&[]).exits(0).says("no root deploys Application argocd/new in");
    gitops
        .strew(&["explain", "app/new"])
        .exits(1)
        .prints("hub/new.yaml defines it, but no root renders that file");
    gitops.replace("hub/kustomization.yaml", "set.yaml", "set.yaml, new.yaml");
    gitops
        .diff(&[])
        .exits(1)
        .prints("create 1 Application of Application argocd/root")
        .prints("create 1 Deployment");
}

#[test]
fn a_chart_of_applications_is_followed_to_the_workloads_and_explained_both_ways() {
    let child = stream(&[application("web", "chart")])
        .replace("path: chart", "path: chart\n    helm: {values: 'tag: {{ .Values.tag }}'}");
    let files = [
        ("middle/all.yaml", &*stream(&[root("apps", "apps")])),
        ("apps/Chart.yaml", "{apiVersion: v2, name: apps, version: 1.0.0}"),
        ("apps/values.yaml", "tag: old"),
        ("apps/templates/web.yaml", &child),
    ];
    let gitops = GitOps::of(&[root("root", "middle")], &files);
    gitops
        .write("apps/values.yaml", "tag: new")
        .diff(&[])
        .exits(1)
        .prints("image web:old → web:new");

    let outcome = gitops.strew(&["explain", "app/web", "--manifests"]);
    outcome.exits(0).prints("Application argocd/web is rendered by Application argocd/apps");
    outcome
        .prints("Application argocd/apps is rendered by Application argocd/root (argocd/all.yaml:")
        .prints("Deployment home/web");
    gitops.strew(&["explain", "app/root"]).exits(0).prints("renders    Application argocd/apps");
    assert_eq!(gitops.strew(&["render", ".", "--root=root"]).exits(0).names(), ["apps", "web"]);
}

#[test]
fn a_root_that_is_named_counts_only_what_it_leads_to() {
    let files = [
        ("north/a.yaml", &*stream(&[application("a", "chart")])),
        ("south/b.yaml", &stream(&[application("b", "chart")])),
    ];
    let gitops = GitOps::of(&[root("north", "north"), root("south", "south")], &files);
    gitops.write("chart/values.yaml", "replicas: 2");
    gitops.diff(&[]).exits(1).prints("change 2 Deployments");
    gitops.diff(&["--root=south"]).exits(1).prints("change 1 Deployment").prints("home/b on");
    gitops.diff(&["--root=west"]).exits(2).says("--root west");
}

#[test]
fn a_root_that_breaks_deletes_nothing() {
    let gitops = kustomized(&[("root.yaml", &stream(&[root("root", "hub")]))]);
    let outcome = gitops.write("hub/kustomization.yaml", "resources: [absent.yaml]").diff(&[]);
    outcome
        .exits(2)
        .prints("failed: Application argocd/root")
        .prints("absent.yaml")
        .prints("0 to delete")
        .hides("prune");
}

#[test]
fn a_root_may_manage_itself_but_must_settle() {
    let gitops = GitOps::of(&[root("root", "argocd"), application("web", "chart")], &[]);
    gitops
        .write("chart/values.yaml", "replicas: 2")
        .diff(&[])
        .exits(1)
        .prints("change 1 Deployment");
    gitops
        .undo()
        .define(&[root("root", "argocd")])
        .diff(&["--max-deletions=0"])
        .exits(2)
        .prints("delete 1 Application");

    let turns = [
        ("ping/a.yaml", &*stream(&[root("root", "pong")])),
        ("pong/a.yaml", &stream(&[root("root", "ping")])),
    ];
    GitOps::of(&[root("root", "ping")], &turns)
        .strew(&["diff", "argocd", "--base=main"])
        .exits(2)
        .says("there is a cycle");
}

#[test]
fn applications_that_render_one_another_without_end_are_refused() {
    let deeper = stream(&[root("DEEPER", "deep")]).replace("DEEPER", "{{ .Release.Name }}x");
    let files = [
        ("deep/Chart.yaml", "{apiVersion: v2, name: deep, version: 1.0.0}"),
        ("deep/templates/a.yaml", &deeper),
    ];
    GitOps::of(&[root("x", "deep")], &files).diff(&[]).exits(2).says("more than 16 deep");
}

#[test]
fn settings_that_a_root_renders_take_effect() {
    let settings = |method: &str| {
        stream(&[config_map(
            "argocd-cm",
            yaml(&format!("application.resourceTrackingMethod: {method}")),
        )])
    };
    let files =
        [("settings/cm.yaml", &*settings("annotation")), ("plain/a.yaml", &manifest("a", "b"))];
    let gitops = GitOps::of(&[root("argo", "settings"), application("plain", "plain")], &files);
    let outcome = gitops.write("settings/cm.yaml", &settings("label")).diff(&[]);
    outcome.exits(1).prints("metadata.labels.app.kubernetes.io/instance (none) → plain");
}
