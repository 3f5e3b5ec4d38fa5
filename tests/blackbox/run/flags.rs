use std::os::unix::process::CommandExt;

use strew_test_support::*;

use super::{NONE, settled};

#[test]
fn a_dry_run_writes_nothing() {
    let namespace = Namespace::default();
    namespace.apply(&[list_set("s", &["a"])]);
    let before = namespace.get("ApplicationSet", "s");
    let controller = namespace.start(&["--dry-run"]);
    becomes(|| controller.metric("strew_writes_total", "") >= 2.0, true);
    controller.await_idle(1);
    assert_eq!(namespace.applications(), NONE);
    assert_eq!(namespace.get("ApplicationSet", "s"), before);
    assert!(controller.log().contains("(dry run)"));
    // The API server may have its own to say about the chart's Service.
    let mut events = namespace.list("Event");
    events.retain(|event| event["involvedObject"]["kind"] != "Service");
    assert_eq!(events, NONE);
}

#[test]
fn sets_are_served_in_the_listed_namespaces_only() {
    let [home, tenant, stranger] = [(); 3].map(|()| Namespace::default());
    home.apply(&[cluster("a", "dev")]);
    stranger.apply(&[list_set("s", &["x"])]);
    tenant.apply(&[super::by_environment("s", "dev")]);
    let mut command = home.controller();
    command
        .env("KUBECONFIG", home.admin_kubeconfig())
        .arg(format!("--applicationset-namespaces=/^{}$/", tenant.name));
    Outcome::of(&mut command, "").says("--allowed-scm-providers");

    let controller = home.launch(command.arg("--enable-scm-providers=false"));
    becomes(|| tenant.applications(), ["s-a"]);
    controller.await_idle(1);
    assert_eq!(stranger.applications(), NONE);
    assert!(stranger.verdict("s").is_null());
}

#[test]
fn each_set_has_argo_cds_metrics_for_as_long_as_it_exists() {
    let set = with(list_set("s", &["a", "b"]), "metadata: {labels: {example.com/team: blue}}");
    let (namespace, controller) =
        settled(&[set], &["--metrics-applicationset-labels=example.com/team"]);
    becomes(
        || {
            controller
                .metric("argocd_appset_info", r#"resource_update_status="ApplicationSetUpToDate""#)
        },
        1.0,
    );
    becomes(|| controller.metric("argocd_appset_owned_applications", r#"name="s""#), 2.0);
    assert_eq!(controller.metric("argocd_appset_labels", r#"label_example_com_team="blue""#), 1.0);
    becomes(|| controller.metric("argocd_appset_reconcile_count", r#"name="s""#) >= 1.0, true);
    namespace.delete("ApplicationSet", "s");
    becomes(|| controller.metric("argocd_appset_", ""), 0.0);
}

#[test]
fn profiles_are_served_only_while_they_are_switched_on() {
    let folder = Folder::with(&[]);
    let switch = format!("--profiler-switch={}/on", folder.path().display());
    let (_namespace, controller) = settled(&[], &[&switch]);
    assert_eq!(controller.fetch("metrics", "/debug/pprof/heap").status(), 401);
    folder.write("on", "true");
    for (path, unit) in [("heap", "inuse_space"), ("profile?seconds=1", "nanoseconds")] {
        let profile = controller.fetch("metrics", &format!("/debug/pprof/{path}")).bytes().unwrap();
        assert!(String::from_utf8_lossy(&profile).contains(unit), "{path}");
    }
}

#[test]
fn under_argo_cds_name_git_is_left_to_the_repo_server() {
    let repository = Repository::with(&[("apps/a/file", "")]);
    let (server, namespace) = (GitServer::http(&repository), Namespace::default());
    namespace.apply(&[git_set("s", &server.url), list_set("t", &["a"])]);
    let mut command = strew();
    command
        .arg0("/usr/local/bin/argocd-applicationset-controller")
        .args(["metrics", "probe", "webhook"].map(|server| format!("--{server}-addr=127.0.0.1:0")))
        .env("ARGOCD_APPLICATIONSET_CONTROLLER_REPO_SERVER", format!("127.0.0.1:{}", free_port()))
        .env("KUBECONFIG", namespace.kubeconfig());
    let _controller = namespace.launch(&mut command);
    namespace.await_verdict("s", "ApplicationGenerationFromParamsError", "repo-server");
    becomes(|| namespace.applications(), ["t-a"]);
    assert_eq!(server.listings(), 0);
}

#[test]
fn kubectls_flags_choose_the_identity() {
    let namespace = Namespace::default();
    namespace.apply(&[list_set("s", &["a"])]);
    let mut command = namespace.controller();
    command.env("KUBECONFIG", namespace.admin_kubeconfig()).arg("--as=nobody");
    Controller::start(&mut command, namespace.plane.scratch()).await_log(r#"User \"nobody\""#);
    assert_eq!(namespace.applications(), NONE);
}
