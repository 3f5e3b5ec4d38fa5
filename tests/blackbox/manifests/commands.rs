//! `render --manifests` and `explain`.

use std::fs;

use strew_test_support::*;

use super::{GitOps, on_three_clusters};

fn fleet() -> GitOps {
    let others = vec![application("plain", "chart"), cluster("d", "dev")];
    GitOps::of(&[on_three_clusters("{}"), others].concat(), &[])
}

#[test]
fn manifests_are_printed_for_all_applications_or_for_those_that_are_named() {
    let gitops = fleet();
    assert_eq!(gitops.strew(&["render", "."]).exits(0).names(), ["web-a", "web-b", "web-c"]);
    assert_eq!(
        gitops.strew(&["render", "--manifests", "."]).exits(0).names(),
        ["plain", "web", "web", "web"]
    );
    let outcome = gitops.strew(&["render", ".", "--manifests", "web-b"]);
    assert_eq!(outcome.exits(0).prints("# Application argocd/web-b on b").names(), ["web"]);
    gitops.strew(&["render", ".", "--manifests", "plian"]).exits(2).says("the nearest is plain");
    gitops.strew(&["render", ".", "--kube-version=1.30"]).exits(2).says("need --manifests");
}

#[test]
fn manifests_are_written_to_a_folder_for_each_cluster_and_application() {
    let gitops = fleet();
    let out = gitops.scratch.path().join("out");
    let render =
        || gitops.strew(&["render", ".", "--manifests", "--out-dir", out.to_str().unwrap()]);
    render().exits(0);
    let written =
        yaml(&fs::read_to_string(out.join("b/web-b/deployment.apps_home_web.yaml")).unwrap());
    assert_eq!(
        written["metadata"]["annotations"]["argocd.argoproj.io/tracking-id"],
        "web-b:apps/Deployment:home/web"
    );
    render().exits(2).says("is not empty");
}

#[test]
fn a_cluster_is_told_what_it_gets_and_why_it_gets_no_more() {
    let gitops = fleet();
    let outcome = gitops.strew(&["explain", "cluster/a", "--manifests"]);
    outcome
        .exits(0)
        .prints("Application argocd/web-a, from ApplicationSet argocd/web")
        .prints("Deployment home/web")
        .hides("web-b");
    gitops.strew(&["explain", "cluster/in-cluster"]).exits(0).prints("Application argocd/plain");
    gitops
        .strew(&["explain", "cluster/d"])
        .exits(1)
        .prints("gets nothing")
        .prints("needs env=prod");
    gitops.strew(&["explain", "cluster/in-clutser"]).exits(1).prints("nearest    in-cluster");
}

#[test]
fn a_missing_object_gets_its_reason_or_the_nearest_name() {
    let gitops = fleet();
    gitops.strew(&["explain", "app/web-d"]).exits(1).prints("leaves cluster d out");
    gitops.strew(&["explain", "app/plian"]).exits(1).prints("nearest    plain");
    gitops
        .strew(&["explain", "app/plain", "--field=spec.source.path"])
        .exits(0)
        .prints(r#""chart" (argocd/all.yaml:"#);
}

#[test]
fn the_readmes_example_prints_what_the_readme_shows() {
    let readme = fs::read_to_string(project("README.md")).unwrap().replace("\\\n", "");
    let (_, example) = readme.split_once("$ cargo run -- diff").unwrap();
    let (arguments, shown) = example.split_once("```").unwrap().0.split_once('\n').unwrap();
    let outcome = Outcome::of(
        strew().current_dir(project("")).arg("diff").args(arguments.split_whitespace()),
        "",
    );
    assert_eq!(outcome.exits(1).prints("image ").stdout, shown);
}
