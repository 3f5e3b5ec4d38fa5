//! What a change to a source does to the clusters.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use strew_test_support::axum::Router;
use strew_test_support::*;

use super::{GitOps, URL, manifest, on_three_clusters, sourced};

#[test]
fn any_file_that_feeds_a_release_shows_as_the_manifests_diff() {
    let chart = json!({"repoURL": URL, "path": "chart", "helm": {"valueFiles": ["/own.yaml", "$values/shared.yaml"]}});
    let sources =
        json!({"spec": {"source": null, "sources": [chart, {"repoURL": URL, "ref": "values"}]}});
    let objects = [with(application("web", ""), &sources.to_string())];
    let gitops = GitOps::of(&objects, &[("own.yaml", ""), ("shared.yaml", "")]);
    gitops.diff(&[]).exits(0).prints("1 unchanged");
    for (file, text, told) in [
        ("chart/values.yaml", "tag: '2.0'", "image web:1.0 → web:2.0"),
        ("own.yaml", "replicas: 2", "change 1 Deployment: spec.replicas 1 → 2"),
        ("shared.yaml", "replicas: 3", "change 1 Deployment: spec.replicas 1 → 3"),
        (
            "chart/Chart.yaml",
            "{apiVersion: v2, name: web, version: 1.0.1, appVersion: '1.1'}",
            "image web:1.0 → web:1.1",
        ),
    ] {
        gitops
            .undo()
            .write(file, text)
            .diff(&["--max-deletions=0"])
            .exits(1)
            .prints(told)
            .prints("home/web on in-cluster");
    }
    gitops
        .diff(&["--manifests=false"])
        .exits(1)
        .prints("not checked, with changes: Application argocd/web")
        .hides("web:1.1");
    gitops
        .undo()
        .write("own.yaml", "# Only a remark.")
        .diff(&[])
        .exits(0)
        .prints("rendered with helm v");
}

#[test]
fn a_base_a_plain_file_and_a_jsonnet_library_each_reach_their_application() {
    let files = [
        ("overlay/kustomization.yaml", "resources: [../base]"),
        (
            "base/kustomization.yaml",
            "configMapGenerator: [{name: built, files: [key], options: {disableNameSuffixHash: true}}]",
        ),
        ("base/key", "old"),
        ("plain/a.yaml", &manifest("plain", "old")),
        (
            "code/a.jsonnet",
            "{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'coded' }, data: import '../data.libsonnet' }",
        ),
        ("data.libsonnet", "{ key: 'old' }"),
    ];
    let gitops =
        GitOps::of(&["overlay", "plain", "code"].map(|name| application(name, name)), &files);
    for (file, name) in
        [("base/key", "built"), ("plain/a.yaml", "plain"), ("data.libsonnet", "coded")]
    {
        let outcome = gitops.undo().replace(file, "old", "new").diff(&[]);
        outcome
            .exits(1)
            .prints("change 1 ConfigMap: data.key old → new")
            .prints(&format!("home/{name} on"));
    }
}

#[test]
fn a_change_to_a_hydrators_dry_source_is_shown_before_it_is_hydrated() {
    let hydrator = json!({
        "drySource": {"repoURL": URL, "path": "chart", "targetRevision": "main"},
        "syncSource": {"targetBranch": "hydrated", "path": "out"},
    });
    let web = with(
        application("web", ""),
        &json!({"spec": {"source": null, "sourceHydrator": hydrator}}).to_string(),
    );
    let gitops = GitOps::of(&[web], &[("out/a.yaml", &manifest("a", "old"))]);
    gitops.repository.git(&["branch", "hydrated"]);
    gitops.diff(&[]).exits(0);
    gitops
        .write("chart/values.yaml", "replicas: 2")
        .diff(&[])
        .exits(1)
        .prints("spec.replicas 1 → 2");
    let promotion =
        gitops.undo().replace("out/a.yaml", "old", "new").strew(&["diff", ".", "--base=hydrated"]);
    promotion.exits(1).prints("data.key old → new");
}

#[test]
fn only_what_changed_is_rendered_once_for_all_clusters_and_then_cached() {
    let objects = [
        on_three_clusters("helm: {valueFiles: [/prod.yaml]}"),
        vec![application("other", "chart")],
    ]
    .concat();
    let gitops = GitOps::of(&objects, &[("prod.yaml", "tag: '1.0'")]);
    assert_eq!(gitops.report(&[])["renders"], 0);
    let report = gitops.write("prod.yaml", "tag: '2.0'").report(&[]);
    assert_eq!(
        report["images"],
        json!([{"before": "web:1.0", "after": "web:2.0", "resources": 3, "clusters": ["a", "b", "c"]}])
    );
    // Each side, and the later one again to find what is random.
    assert_eq!(report["renders"], 3);
    assert_eq!(gitops.report(&[]), with(report, "renders: 0"));
}

#[test]
fn prunes_come_first_are_marked_and_are_counted() {
    let kept =
        annotated(config_map("kept", json!({})), "argocd.argoproj.io/sync-options", "Prune=false");
    let hook = annotated(config_map("hook", json!({})), "argocd.argoproj.io/hook", "PreSync");
    let claim = yaml("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}");
    let going = stream(&[config_map("a", json!({})), claim, kept, hook]);
    let gitops = GitOps::of(&on_three_clusters("{}"), &[("chart/templates/going.yaml", &going)]);
    let outcome = gitops
        .remove("chart/templates/going.yaml")
        .write("chart/values.yaml", "{tag: new, replicas: 2}")
        .diff(&["--max-prunes=6"]);
    let lines: Vec<_> =
        outcome.exits(1).stdout.lines().filter(|line| !line.starts_with(' ')).collect();
    assert_eq!(
        lines[..6],
        [
            "prune 3 PersistentVolumeClaims; DANGER: its data may go with it",
            "prune 3 ConfigMaps",
            "image web:1.0 → web:new",
            "change 3 Deployments: spec.replicas 1 → 2",
            "leave 3 ConfigMaps, no longer rendered but never pruned",
            "drop 3 ConfigMaps, a hook that no longer runs",
        ]
    );
    gitops
        .diff(&["--max-prunes=5"])
        .exits(2)
        .says("6 resources would be pruned, and --max-prunes is 5");
    gitops.diff(&["--max-prunes=5", "--manifests=false"]).exits(2).says("cannot count");
}

#[test]
fn a_plain_application_that_is_deleted_is_a_deletion_and_takes_its_resources() {
    let orphaning = with(application("old", "chart"), "metadata: {finalizers: null}");
    let gitops = GitOps::of(&[application("web", "chart"), orphaning.clone()], &[]);
    let outcome = gitops.define(&[orphaning]).diff(&["--max-deletions=0"]);
    outcome.exits(2).prints("delete 1 Application of the files; workloads are deleted too");
    outcome.prints("prune 1 Deployment, in a deleted Application");
    gitops
        .define(&[application("web", "chart")])
        .diff(&["--max-prunes=0"])
        .exits(1)
        .prints("workloads stay");
}

#[test]
fn a_creation_shows_its_content_and_list_items_pair_by_name() {
    let gitops = GitOps::of(&[application("web", "chart")], &[]);
    gitops.write("chart/templates/new.yaml", &manifest("new", "brand-new"));
    gitops.replace(
        "chart/templates/web.yaml",
        "containers: [",
        "containers: [{name: first, image: 'proxy:1'}, ",
    );
    let outcome = gitops.diff(&[]);
    outcome.exits(1).prints("create 1 ConfigMap").prints("+   key: brand-new");
    outcome.prints("image (none) → proxy:1").hides("web:1.0");
}

#[test]
fn a_random_value_is_shown_as_random() {
    let random = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {id: 'x{{ randAlphaNum 20 }}'}}";
    let gitops =
        GitOps::of(&[application("web", "chart")], &[("chart/templates/random.yaml", random)]);
    gitops.diff(&[]).exits(0);
    gitops
        .write("chart/values.yaml", "replicas: 2")
        .diff(&[])
        .exits(1)
        .prints("data.id (random) → (random, anew)");
}

#[test]
fn a_hook_with_a_random_name_is_the_same_hook() {
    let hook = "{apiVersion: v1, kind: Pod, metadata: {name: 'test-{{ randAlpha 20 | lower }}', annotations: {helm.sh/hook: test}}}";
    let gitops = GitOps::of(&[application("web", "chart")], &[("chart/templates/test.yaml", hook)]);
    let outcome = gitops.write("chart/values.yaml", "replicas: 2").diff(&[]);
    outcome
        .exits(1)
        .prints("change 1 Pod: metadata.name (random)")
        .prints("2 to change, 0 to create")
        .hides("drop");
}

#[test]
fn a_url_is_read_once_for_both_sides() {
    let requests = Arc::new(AtomicUsize::new(0));
    let server = Server::http(
        Router::new()
            .fallback(async move || format!("tag: t{}", requests.fetch_add(1, Ordering::Relaxed))),
    );
    let gitops = GitOps::of(
        &[sourced(
            "web",
            "chart",
            &format!("{{helm: {{valueFiles: ['{}/values.yaml']}}}}", server.url),
        )],
        &[],
    );
    gitops
        .write("chart/values.yaml", "replicas: 2")
        .diff(&[])
        .exits(1)
        .prints("spec.replicas 1 → 2")
        .hides("image");
}

#[test]
fn six_versions_that_change_in_six_ways_are_all_shown() {
    let at = |versions: [&str; 6]| {
        let elements = Vec::from_iter(
            versions.iter().enumerate().map(|(id, tag)| json!({"id": id, "tag": tag})),
        );
        let set = set("s", &json!({"list": {"elements": elements}}).to_string(), "{{.id}}");
        [with(
            set,
            "spec: {template: {spec: {source: {path: chart, helm: {values: 'tag: {{.tag}}'}}}}}",
        )]
    };
    let (before, after) = (
        ["7.1.0", "2.0.0", "3.0.0", "4.0.0", "5.0.0", "6.0.0"],
        ["1.0.0", "2.0.1", "3.0.1", "4.0.1", "5.0.1", "6.0.1"],
    );
    let gitops = GitOps::of(&at(before), &[]);
    let outcome = gitops.define(&at(after)).diff(&[]);
    for (old, new) in before.into_iter().zip(after) {
        outcome
            .exits(1)
            .prints(&format!("image web:{old} → web:{new}"))
            .prints(&format!("tag: {old} → tag: {new}"));
    }
}

#[test]
fn a_change_to_a_parent_itself_is_shown() {
    let mut objects = on_three_clusters("{}");
    let steady = objects[0].clone();
    objects[0] =
        with(steady.clone(), "spec: {strategy: {type: RollingSync, rollingSync: {steps: [{}]}}}");
    let gitops = GitOps::of(&objects, &[]);
    objects[0] = steady;
    gitops
        .define(&objects)
        .diff(&[])
        .exits(1)
        .prints("change 1 ApplicationSet")
        .prints("spec.strategy.type RollingSync → (none)");
}

#[test]
fn a_resource_that_two_applications_would_own_is_reported() {
    let files = [("a/one.yaml", &*manifest("one", "a")), ("b/two.yaml", &manifest("two", "b"))];
    let gitops = GitOps::of(&[application("a", "a"), application("b", "b")], &files);
    let outcome = gitops.write("b/one.yaml", &manifest("one", "b")).diff(&[]);
    outcome.exits(1).prints("warning: Application argocd/a, Application argocd/b");
    outcome.prints("ConfigMap home/one is deployed to one cluster by more than one Application");
}

#[test]
fn a_chart_is_told_its_clusters_version_or_else_a_guess_that_is_noted() {
    let told = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {told: '{{ .Capabilities.KubeVersion.Minor }}-{{ .Capabilities.APIVersions.Has `argoproj.io/v1alpha1/AppProject` }}'}}";
    let gitops = GitOps::of(&[application("web", "chart")], &[("chart/templates/told.yaml", told)]);
    let render =
        |flags: &[&str]| gitops.strew(&[&["render", "."], flags, &["--manifests"]].concat());
    render(&[]).exits(0).prints("-false").says("version and kinds are not known");
    render(&["--kube-version=1.29.1", "--api-versions=argoproj.io/v1alpha1/AppProject"])
        .exits(0)
        .prints("29-true")
        .hides("not known");

    let namespace = Namespace::default();
    let snapshot = namespace.strew(&["snapshot", "--apis=applicationset"], &[]);
    gitops.write("fleet.yaml", &snapshot.exits(0).stdout);
    render(&["--kube-version=1.29.1", "-n", &namespace.name]).exits(0).prints("34-true");
}
