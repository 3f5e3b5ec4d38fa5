use serde_json::Value;
use strew_test_support::hub::{binding, placement, policy, policy_set};
use strew_test_support::*;

use crate::run::by_environment;

fn explain(objects: &[Value], arguments: &[&str]) -> Outcome {
    Folder::with(&[("all.yaml", &stream(objects))]).strew(&[&["explain"], arguments].concat())
}

fn example(arguments: &[&str]) -> Outcome {
    Outcome::of(
        strew()
            .current_dir(project("examples"))
            .arg("explain")
            .args(arguments)
            .args(["fleet", "guard-rails"]),
        "",
    )
}

#[test]
fn an_object_is_traced_to_its_rows_template_and_transforms() {
    let outcome = example(&["application/ingress-prod-eu"]);
    outcome.exits(0).prints("is made by ApplicationSet argocd/addons (fleet/addons.yaml:2)");
    outcome
        .prints("spec.generators.0.matrix (fleet/addons.yaml:1")
        .prints("cluster prod-eu")
        .prints("element 0");
    outcome
        .prints("transform owner-label changed")
        .prints("transform guard-rails kept")
        .prints("template@sha256:");
}

#[test]
fn a_field_is_traced_to_its_line_and_parameter_or_to_a_transform() {
    let field = |path| example(&["app/ingress-staging", "--field", path]);
    let revision = field("spec.source.targetRevision");
    revision
        .exits(0)
        .prints(r#""{{.version}}" (fleet/addons.yaml:27)"#)
        .prints(r#"version = "4.2.0""#)
        .hides("chart =");
    field("metadata.labels.owner")
        .exits(0)
        .prints(r#"owner-label changed Application ingress-staging: (none) → "platform""#);
    field("spec.syncPolicy.automated.prune")
        .exits(0)
        .prints("spec.templatePatch (fleet/addons.yaml:");
    field("spec.absent").exits(1).prints("it has no spec.absent");
}

#[test]
fn a_row_from_git_names_its_directory_and_commit() {
    let repository = Repository::with(&[]);
    let (commit, server) = (repository.commit(&[("apps/web/f", "")]), GitServer::http(&repository));
    explain(&[git_set("s", &server.url)], &["app/s-web"])
        .exits(0)
        .prints("directory apps/web")
        .prints(&commit);
}

#[test]
fn a_cluster_that_gets_nothing_is_told_which_selector_merge_or_rule_dropped_it() {
    let why = |objects: &[Value]| {
        explain(&[objects, &[cluster("c", "dev")]].concat(), &["appset/s", "--cluster=c"])
    };
    why(&[by_environment("s", "dev")]).exits(0).prints("Application argocd/s-c");
    why(&[by_environment("s", "prod")])
        .exits(1)
        .prints(r#"a cluster selector needs env=prod, and it has "dev""#);
    let selected =
        set("s", "{clusters: {}, selector: {matchLabels: {name: other}}}", "{{.nameNormalized}}");
    why(&[selected]).exits(1).prints("the selector needs name=other");
    let merged = set(
        "s",
        "merge: {mergeKeys: [name], generators: [list: {elements: []}, clusters: {}]}",
        "a",
    );
    why(&[merged]).exits(1).prints("no row of the merge's first generator has");
    let denied = [by_environment("s", "dev"), cel_rule("r", "false", "")];
    why(&denied).exits(1).prints("transform r denied Application s-c: rule r: no");
    explain(&[&denied[..], &[cluster("c", "dev")]].concat(), &["app/s-c"])
        .exits(1)
        .prints("wants it, and transform r denied");
}

#[test]
fn a_policys_cluster_is_told_which_binding_or_set_left_it_out() {
    let excluding =
        policy_set("set", "{policies: [p], exclusions: [{policyName: p, clusterNames: [b]}]}");
    let hub = [
        &[policy("p", ""), excluding, binding("all", "PolicySet", "set")][..],
        &placement("all", &["a", "b"]),
    ]
    .concat();
    let why = |cluster| explain(&hub, &["policy/p", "--cluster", cluster]);
    why("a").exits(0).prints("Policy a/default.p");
    why("b").exits(1).prints("PolicySet set excludes it");
    why("c").exits(1).prints("PlacementBinding all leads to all, which has not decided on it");
    explain(&hub, &["policy/a/default.p", "--field=spec.remediationAction"])
        .exits(0)
        .prints(r#"= "inform" (all.yaml:"#);
}
