//! What the earlier side is, and which files each side reads.

use strew_test_support::*;

use super::{GitOps, URL, manifest, on_three_clusters};

#[test]
fn the_merge_base_leaves_out_what_the_base_has_gained_since() {
    let gitops = GitOps::of(&[application("web", "chart")], &[]);
    let repository = &gitops.repository;
    repository.git(&["branch", "topic"]);
    repository.commit(&[("argocd/later.yaml", &stream(&[application("later", "chart")]))]);
    repository.git(&["switch", "topic"]);
    repository.commit(&[("chart/values.yaml", "replicas: 2")]);
    gitops.diff(&[]).exits(1).prints("1 to delete").says("the checkout is behind main");
    for flags in
        [&["--base=main", "--merge-base"][..], &["--base=main...topic"], &["--base=main..."]]
    {
        let outcome = gitops.strew(&[&["diff", ".", "--max-deletions=0"], flags].concat());
        outcome.exits(1).prints("spec.replicas 1 → 2").hides("behind");
    }
}

#[test]
fn a_linked_set_is_read_on_both_sides() {
    let objects = on_three_clusters("{}");
    let gitops = GitOps::of(&objects[1..], &[("shared/set.yaml", &stream(&objects[..1]))]);
    gitops.repository.0.link("argocd/set.yaml", "../shared/set.yaml");
    gitops.repository.commit(&[]);
    let outcome = gitops.replace("shared/set.yaml", "env: prod", "env: prd").strew(&[
        "diff",
        "argocd",
        "--base=main",
        "--max-deletions=0",
    ]);
    outcome.exits(2).prints("delete 3 Applications");
}

#[test]
fn a_submodule_that_is_not_checked_out_is_read_at_its_commit() {
    let vendor = Repository::with(&[]);
    let [old, new] =
        ["old", "new"].map(|value| vendor.commit(&[("a.yaml", &manifest("a", value))]));
    let server = GitServer::http(&vendor);
    let modules = format!("[submodule \"vendor\"]\npath = vendor\nurl = {}\n", server.url);
    let gitops = GitOps::of(&[application("web", "vendor")], &[(".gitmodules", &modules)]);
    std::fs::create_dir(gitops.repository.path().join("vendor")).unwrap();
    let pin = |commit: &str| {
        gitops.repository.git(&[
            "update-index",
            "--add",
            "--cacheinfo",
            &format!("160000,{commit},vendor"),
        ]);
        gitops.repository.commit(&[]);
    };
    pin(&old);
    gitops.diff(&[]).exits(0);
    gitops.repository.git(&["switch", "--create", "topic"]);
    pin(&new);
    gitops.diff(&[]).exits(1).prints("data.key old → new");
    pin(&"1".repeat(40));
    gitops.diff(&[]).exits(1).prints("not checked, with changes").hides("prune");
}

#[test]
fn what_a_sparse_checkout_lacks_is_not_deleted() {
    let gitops = GitOps::of(&[application("web", "chart")], &[]);
    gitops.repository.git(&["switch", "--create", "topic"]);
    gitops.repository.commit(&[("chart/values.yaml", "replicas: 2")]);
    gitops.repository.git(&["sparse-checkout", "set", "argocd"]);
    gitops.strew(&["diff", "argocd", "--base=main"]).exits(1).prints("spec.replicas 1 → 2");
    gitops.diff(&[]).exits(2).says("the checkout is sparse");
}

#[test]
fn another_checkout_reads_its_own_tree() {
    let objects = [git_set("s", URL), application("web", "chart")];
    let [before, after] = ["old", "new"].map(|name| {
        GitOps::of(
            &objects,
            &[
                ("app/.keep", ""),
                (&format!("apps/{name}/.keep"), ""),
                ("chart/values.yaml", &format!("tag: {name}")),
            ],
        )
    });
    for path in [".", "argocd"] {
        let outcome =
            after.strew(&["diff", path, "--base", before.repository.path().to_str().unwrap()]);
        outcome
            .exits(1)
            .prints("1 to delete, 0 to change, 1 to create")
            .prints("image web:old → web:new");
    }
}

#[test]
fn a_change_that_is_compared_with_a_branch_stands_for_that_branch() {
    let generator =
        format!("git: {{repoURL: '{URL}', revision: production, directories: [path: apps/*]}}");
    let gitops = GitOps::of(
        &[set("s", &generator, "{{.path.basename}}")],
        &[("app/.keep", ""), ("apps/a/.keep", ""), ("apps/b/.keep", "")],
    );
    gitops.repository.git(&["branch", "production"]);
    gitops.repository.git(&["switch", "--create", "topic"]);
    gitops
        .remove("apps/b")
        .strew(&["diff", ".", "--base=production", "--max-deletions=0"])
        .exits(2)
        .prints("argocd/s-b");
}

#[test]
fn git_wins_over_a_snapshot_whatever_their_order() {
    let mut objects = on_three_clusters("{}");
    let gitops = GitOps::of(&objects, &[]);
    gitops.write("fleet.yaml", &stream(&objects[1..]));
    objects[1] = cluster("a", "dev");
    gitops.define(&objects);
    for paths in [["argocd", "fleet.yaml"], ["fleet.yaml", "argocd"]] {
        gitops
            .strew(&[&["diff", "--base=main"], &paths[..]].concat())
            .exits(1)
            .prints("1 to delete")
            .prints("argocd/web-a");
    }
}

#[test]
fn an_untracked_snapshot_an_encrypted_secret_and_a_distant_shell_all_work() {
    let encrypted = "apiVersion: v1
kind: Secret
metadata: {name: s, annotations: {argocd.argoproj.io/sync-wave: '1'}}
data: {a: 'ENC[AES256_GCM,data:Zm9v,type:str]'}
sops: {mac: 'ENC[AES256_GCM,data:YmFy,type:str]'}";
    let objects = on_three_clusters("{}");
    let gitops = GitOps::of(&objects[..1], &[("argocd/secret.yaml", encrypted)]);
    gitops.write("fleet.yaml", &stream(&objects[1..])).write("chart/values.yaml", "replicas: 2");
    let paths = ["argocd", "fleet.yaml"].map(|name| gitops.repository.path().join(name));
    let outcome = Outcome::of(
        gitops.command().current_dir("/").args(["diff", "--base=main"]).args(paths),
        "",
    );
    outcome
        .exits(1)
        .prints("0 to create, 3 unchanged")
        .prints("change 3 Deployments")
        .says("1 encrypted file");
}

#[test]
fn sets_that_are_only_in_the_cluster_are_evaluated_on_both_sides() {
    let namespace = Namespace::default();
    namespace.apply(&[git_set("s", URL)]);
    let gitops = GitOps::with(&[("app/.keep", ""), ("apps/a/.keep", ""), ("apps/b/.keep", "")]);
    let kubeconfig = format!("--kubeconfig={}", namespace.admin_kubeconfig().display());
    let outcome = gitops.remove("apps/b").diff(&[
        "--live",
        "-n",
        &namespace.name,
        &kubeconfig,
        "--max-deletions=0",
    ]);
    outcome.exits(2).prints("1 to delete, 0 to change, 0 to create, 1 unchanged");
}

#[test]
fn what_git_has_deleted_is_not_read_from_the_cluster_instead() {
    let (namespace, objects) = (Namespace::default(), on_three_clusters("{}"));
    namespace.apply(&objects[1..]);
    let gitops = GitOps::of(&objects, &[]);
    let kubeconfig = format!("--kubeconfig={}", namespace.admin_kubeconfig().display());
    gitops
        .define(&objects[..3])
        .diff(&["--live", "-n", &namespace.name, &kubeconfig])
        .exits(1)
        .prints("1 to delete")
        .prints("/web-c");
}

#[test]
fn a_transform_that_is_only_in_the_cluster_has_its_say() {
    let namespace = Namespace::default();
    namespace.apply(&[cel_rule("r", "false", "")]);
    let outcome =
        namespace.strew(&["diff", "-", "--live", "--manifests=false"], &[list_set("s", &["a"])]);
    outcome.exits(2).says("transform r denied Application s-a");
}
