use serde_json::{Value, json};
use strew_test_support::*;

use super::{by_environment, moved, path_of, settled};

fn handmade(name: &str) -> Value {
    let spec = json!({"project": "default", "source": {"repoURL": "https://git.test", "path": "handmade"}, "destination": {}});
    json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": name}, "spec": spec})
}

#[test]
fn applications_are_created_updated_and_pruned() {
    let (namespace, _controller) = settled(&[list_set("s", &["a", "b"])], &[]);
    let owner = json!([{
        "apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "name": "s",
        "uid": namespace.get("ApplicationSet", "s")["metadata"]["uid"], "controller": true, "blockOwnerDeletion": true,
    }]);
    assert_eq!(namespace.get("Application", "s-a")["metadata"]["ownerReferences"], owner);

    namespace.apply(&[moved(list_set("s", &["b", "c"]))]);
    becomes(|| namespace.applications(), ["s-b", "s-c"]);
    assert_eq!(path_of(&namespace, "s-b"), "moved");
}

#[test]
fn relabelling_a_cluster_moves_its_application() {
    let (namespace, _controller) = settled(
        &[cluster("a", "dev"), by_environment("dev", "dev"), by_environment("prod", "prod")],
        &[],
    );
    assert_eq!(namespace.applications(), ["dev-a"]);
    namespace.apply(&[cluster("a", "prod")]);
    becomes(|| namespace.applications(), ["prod-a"]);
}

#[test]
fn a_pushed_commit_is_found_over_https() {
    let repository = Repository::with(&[("apps/a/file", "")]);
    let server = GitServer::https(&repository);
    server.require_password("ci", "s3cret");
    let login = argo_secret(
        "r",
        "repo-creds",
        json!({"url": server.server.url, "username": "ci", "password": "s3cret"}),
    );
    let trust = config_map("argocd-tls-certs-cm", json!({"127.0.0.1": server.server.certificate}));
    let (namespace, controller) =
        settled(&[login, trust, git_set("s", &server.url)], &["--loglevel=trace"]);

    repository.git(&["mv", "apps/a", "apps/b"]);
    repository.commit(&[]);
    becomes(|| namespace.applications(), ["s-b"]);
    assert!(!controller.log().contains("s3cret"));
}

#[test]
fn a_refresh_finds_a_commit_over_ssh_without_waiting_for_a_poll() {
    let repository = Repository::with(&[("apps/a/file", "")]);
    let server = SshServer::serving(&repository);
    let key = argo_secret(
        "r",
        "repository",
        json!({"url": server.url, "sshPrivateKey": server.private_key}),
    );
    let hosts =
        config_map("argocd-ssh-known-hosts-cm", json!({"ssh_known_hosts": server.known_hosts}));
    let mut set = git_set("s", &server.url);
    set["spec"]["generators"][0]["git"]["requeueAfterSeconds"] = json!(0);
    let (namespace, _controller) = settled(&[key, hosts, set], &[]);

    repository.commit(&[("apps/b/file", "")]);
    namespace.refresh("s");
    assert_eq!(namespace.applications(), ["s-a", "s-b"]);
}

#[test]
fn drift_is_undone_but_status_and_a_running_operation_stay() {
    let (namespace, _controller) = settled(
        &[with(list_set("s", &["a"]), "spec: {syncPolicy: {preserveResourcesOnDeletion: true}}")],
        &[],
    );
    namespace.patch(
        "Application",
        "s-a",
        "
        metadata: {labels: {stray: x}}
        spec: {source: {path: drifted, targetRevision: stray}}
        operation: {sync: {revision: abc}}
        status: {health: {status: Healthy}}",
    );
    becomes(|| path_of(&namespace, "s-a"), "app");
    let live = namespace.get("Application", "s-a");
    assert_eq!(
        [&live["metadata"]["labels"], &live["spec"]["source"]["targetRevision"]],
        [&Value::Null; 2]
    );
    assert_eq!(
        [&live["operation"]["sync"]["revision"], &live["status"]["health"]["status"]],
        ["abc", "Healthy"]
    );

    namespace.delete("Application", "s-a");
    becomes(
        || {
            namespace.get("Application", "s-a")["metadata"]["uid"]
                .as_str()
                .is_some_and(|uid| live["metadata"]["uid"] != uid)
        },
        true,
    );
}

#[test]
fn preserved_fields_and_argo_cds_own_marks_beat_the_template() {
    let set = with(
        list_set("s", &["a"]),
        "spec:
        preservedFields: {labels: [by-set], annotations: [by-set]}
        template: {metadata: {labels: {by-set: template}}}",
    );
    let (namespace, _controller) = settled(
        std::slice::from_ref(&set),
        &["--preserved-labels=by-flag", "--preserved-annotations=by-flag"],
    );
    let marks = yaml("
        labels: {by-set: live, by-flag: live}
        annotations: {by-set: live, by-flag: live, notified.notifications.argoproj.io: '{}', argocd.argoproj.io/refresh: hard, argocd.argoproj.io/hydrate: normal}
        finalizers: [resources-finalizer.argocd.argoproj.io, pre-delete-finalizer.argocd.argoproj.io, post-delete-finalizer.argocd.argoproj.io/cleanup]");
    let strays = with(marks.clone(), "{labels: {stray: x}, annotations: {stray: x}}");
    namespace.patch("Application", "s-a", &json!({"metadata": strays}).to_string());

    namespace.apply(&[moved(set)]);
    becomes(|| path_of(&namespace, "s-a"), "moved");
    for field in ["labels", "annotations", "finalizers"] {
        becomes(
            || namespace.get("Application", "s-a")["metadata"][field].take(),
            marks[field].clone(),
        );
    }
}

#[test]
fn an_unowned_namesake_is_adopted_and_one_of_another_set_is_not() {
    let (namespace, _controller) = settled(
        &[handmade("s-a"), handmade("unrelated"), list_set("s", &["a"])],
        &["--policy=create-only"],
    );
    assert_eq!([path_of(&namespace, "s-a"), path_of(&namespace, "unrelated")], ["app", "handmade"]);

    let rival =
        with(list_set("rival", &["a", "b"]), "spec: {template: {metadata: {name: 's-{{.id}}'}}}");
    namespace.apply(&[moved(rival)]);
    namespace.await_verdict(
        "rival",
        "CreateApplicationError",
        "/s-a is already owned by another ApplicationSet controller s",
    );
    assert_eq!([path_of(&namespace, "s-a"), path_of(&namespace, "s-b")], ["app", "moved"]);
}

#[test]
fn each_policy_allows_what_its_name_says() {
    let policies = [
        ("sync", true, true),
        ("create-only", false, false),
        ("create-update", true, false),
        ("create-delete", false, true),
    ];
    let set = |policy, elements| {
        with(
            list_set(policy, elements),
            &format!("spec: {{syncPolicy: {{applicationsSync: {policy}}}}}"),
        )
    };
    let (namespace, _controller) =
        settled(&policies.map(|(policy, ..)| set(policy, &["kept", "gone"])), &[]);
    for (policy, updates, deletes) in policies {
        namespace.apply(&[moved(set(policy, &["kept", "new"]))]);
        namespace.refresh(policy);
        let exists = |name| namespace.applications().contains(&format!("{policy}-{name}"));
        let updated = path_of(&namespace, &format!("{policy}-kept")) == "moved";
        assert_eq!((exists("new"), updated, !exists("gone")), (true, updates, deletes), "{policy}");
    }
}

#[test]
fn a_policy_from_the_environment_cannot_be_overridden() {
    let namespace = Namespace::default();
    let set =
        |elements| with(list_set("s", elements), "spec: {syncPolicy: {applicationsSync: sync}}");
    let mut command = namespace.controller();
    command
        .env("ARGOCD_APPLICATIONSET_CONTROLLER_POLICY", "create-only")
        .env("ARGOCD_APPLICATIONSET_CONTROLLER_DEBUG", "");
    let _controller = Controller::start(&mut command, namespace.plane.scratch());
    namespace.apply(&[set(&["a"])]);
    namespace.await_up_to_date("s");
    namespace.apply(&[set(&["b"])]);
    namespace.refresh("s");
    assert_eq!(namespace.applications(), ["s-a", "s-b"]);
}

#[test]
fn more_applications_than_a_page_holds_are_all_seen_after_a_restart() {
    let elements: Vec<_> = (0..520).map(|number| number.to_string()).collect();
    let elements: Vec<_> = elements.iter().map(String::as_str).collect();
    let (namespace, first) =
        settled(&[list_set("s", &elements)], &["--concurrent-application-updates=8"]);
    assert_eq!(first.metric("strew_writes_total", r#"verb="create""#), 520.0);
    drop(first);
    let second = namespace.start(&[]);
    second.await_idle(1);
    assert_eq!(second.metric("strew_writes_total", ""), 0.0);
}
