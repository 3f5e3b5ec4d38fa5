//! What a Secret holds stays out of everything that the commands print.

use serde_json::{Value, json};
use strew_test_support::axum::Router;
use strew_test_support::axum::http::{HeaderMap, StatusCode};
use strew_test_support::hub::{Hub, binding, managed_cluster, placement, policy, value_of};
use strew_test_support::*;

use super::diff;
use crate::run::{by_environment, settled};

const FORMATS: [&str; 4] = ["text", "json", "markdown", "html"];
const LOOKUP: &str = r#"{{hub (lookup "v1" "Secret" "" "s").data.token | b64dec hub}}"#;

fn secret(token: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"token": token}})
}

#[test]
fn a_live_replica_is_masked_though_the_change_reads_no_secret() {
    let hub = Hub::default();
    hub.home.apply(&[secret("hunter2")]);
    hub.place(&policy("p", LOOKUP));
    hub.place(&policy("q", "{{hub .ManagedClusterName hub}}"));
    let controller = hub.start(&[]);
    becomes(|| [0, 1].map(|cluster| value_of(&hub.replica(cluster, "p"))), ["hunter2", "hunter2"]);
    becomes(|| [0, 1].map(|cluster| hub.replica(cluster, "q").is_object()), [true, true]);
    drop(controller);

    let diff =
        |root: Value, format| hub.home.strew(&["diff", "-", "--live", "-o", format], &[root]);
    for format in FORMATS {
        diff(policy("p", "plain"), format).exits(1).prints("(masked, before)").hides("hunter2");
        let disabled = with(policy("p", LOOKUP), "spec: {disabled: true}");
        diff(disabled, format).exits(1).hides("hunter2");
    }
    // The cluster's root no longer reads the Secret, and the replicas have yet to follow.
    hub.home.apply(&[policy("p", "plain")]);
    diff(policy("p", "plain"), "text").exits(1).prints("(masked, before) → plain");

    diff(policy("q", "plain"), "text").prints(&format!("{} → plain", hub.clusters[0].name));
}

#[test]
fn a_live_application_is_masked_if_the_clusters_set_reads_a_secret() {
    let (namespace, _controller) = settled(&[secret("hunter2"), list_set("s", &["0"])], &[]);
    let grants = "grants: {objects: [{apiVersion: v1, kind: Secret}], secretData: true}";
    let reading = module_set("s", "m", &format!("{{get: [v1, Secret, {}, s]}}", namespace.name));
    namespace.apply(&[module_config_map("m", module("probe"), grants), reading]);
    becomes(|| namespace.get("Application", "s-0").to_string().contains("aHVudGVyMg"), true);
    let outcome =
        namespace.strew(&["diff", "-", "--live", "--manifests=false"], &[list_set("s", &["0"])]);
    outcome.exits(1).prints("(masked) → (none)").hides("aHVudGVyMg");
}

#[test]
fn no_annotation_carries_a_clusters_credentials_out() {
    let copy = cluster("c", "dev").to_string();
    let copied = ["kapp.k14s.io/original", "example.com/backup"]
        .iter()
        .fold(cluster("c", "dev"), |secret, key| annotated(secret, key, &copy));
    let project = with(app_project("p"), "spec: {roles: [{name: r, description: s3cret}]}");
    let namespace = Namespace::default();
    namespace.apply(&[
        annotated(copied, "example.com/region", "north"),
        annotated(project.clone(), "example.com/backup", &project.to_string()),
        by_environment("s", "dev"),
        module_config_map(
            "m",
            module("probe"),
            "grants: {objects: [{apiVersion: v1, kind: Secret}]}",
        ),
        module_set("t", "m", &format!("{{get: [v1, Secret, {}, c]}}", namespace.name)),
    ]);
    for command in [
        &["snapshot", "--apis=applicationset"][..],
        &["explain", "app/s-c", "--live"],
        &["record", "appset/s", "--live"],
        &["record", "appset/t", "--live"],
        &["render", "--live"],
    ] {
        namespace.strew(command, &[]).exits(0).prints("north").hides("s3cret");
    }
}

#[test]
fn a_secrets_value_is_masked_as_a_map_key() {
    let fleet = |token: &str| {
        let keyed = r#"{{hub dict ((lookup "v1" "Secret" "" "s").data.token | b64dec) 1 | toRawJson | toLiteral hub}}"#;
        let placed = [
            secret(token),
            policy("p", keyed),
            binding("p", "Policy", "p"),
            managed_cluster("a", "dev"),
        ];
        [&placed[..], &placement("p", &["a"])].concat()
    };
    for format in FORMATS {
        let outcome = diff(&fleet("hunter2-old"), &fleet("hunter2-new"), &["-o", format]);
        outcome.exits(1).prints("(masked key 1)").prints("(masked key 2)").hides("hunter2");
    }
    let folder = Folder::with(&[("all.yaml", &stream(&fleet("hunter2")))]);
    let field = "--field=spec.policy-templates[0].objectDefinition.spec.value";
    folder
        .strew(&["explain", "policy/default.p", field])
        .exits(0)
        .prints("(masked key 1)")
        .hides("hunter2");
}

#[test]
fn an_error_quotes_no_line_that_a_secret_shares() {
    let (broken, secret) =
        (set("s", "list: {elements: [id: a]}", "{{fail `no`}}"), secret("hunter2"));
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [broken, secret]});
    // A long line is quoted around the fault, and at its end.
    let nameless = r#"{"apiVersion":"v1","kind":"ConfigMap"}"#;
    let last = r#"{"apiVersion":"v1","kind":"Secret","metadata":{"name":"s"},"stringData":{"a":"hunter2"}}"#;
    for input in [
        list.to_string(),
        format!(r#"{{"apiVersion":"v1","kind":"List","items":[{nameless},{last}]}}"#),
        format!("{nameless} {last}"),
        r#"{"apiVersion":"v1","data":{"token":"hunter2"#.into(),
        "{\n\"kind\": \"Secret\",\n\"metadata\": {\n\"name\": \"s\"}, \"stringData\": {\"a\": \"hunter2\"".into(),
    ] {
        Outcome::of_rendering(&input, &[]).says("standard input:").hides("hunter2");
    }
    Outcome::of_rendering(&stream(&[list]), &[]).exits(1).says("{{fail `no`}}").hides("hunter2");
}

/// Refuses each request that has a login, and quotes the login.
fn echoing_server() -> Server {
    Server::http(Router::new().fallback(async |headers: HeaderMap| {
        let login = headers.get("authorization").map(|login| login.to_str().unwrap());
        let status = if login.is_some() { StatusCode::FORBIDDEN } else { StatusCode::UNAUTHORIZED };
        let said = format!("cannot accept {}", login.unwrap_or_default());
        (status, [("www-authenticate", "Basic realm=git")], said)
    }))
}

#[test]
fn a_credential_that_a_server_repeats_reaches_no_status_log_or_recording() {
    let server = echoing_server();
    let url = |name: &str| format!("{}/{name}.git", server.url);
    let objects = [
        argo_secret("a", "repository", json!({"url": url("bearer"), "bearerToken": "hunter2"})),
        git_set("bearer", &url("bearer")),
        argo_secret(
            "b",
            "repository",
            json!({"url": url("basic"), "username": "ci", "password": "hunter2"}),
        ),
        git_set("basic", &url("basic")),
        git_set("inline", &url("inline").replace("://", "://ci:hunter2@")),
        secret("hunter2"),
        config_map("plugin", json!({"baseUrl": server.url, "token": "$s:token"})),
        set("plugin", "plugin: {configMapRef: {name: plugin}}", "a"),
    ]
    .map(|object| with(object, "metadata: {labels: {app.kubernetes.io/part-of: argocd}}"));
    let namespace = Namespace::default();
    namespace.apply(&objects);
    let controller = namespace.start(&[]);
    for set in ["bearer", "basic", "inline", "plugin"] {
        let status = || namespace.verdict(set)["message"].to_string();
        becomes(|| status().contains("403"), true);
        let recording = namespace.strew(&["record", &format!("appset/{set}"), "--live"], &[]);
        recording.prints("cannot accept B").prints("<redacted>");
        for text in [status(), controller.log(), recording.stdout, recording.stderr] {
            assert!(!text.contains("hunter2") && !text.contains("Y2k6aHVudGVyMg"), "{set}: {text}");
        }
    }
}
