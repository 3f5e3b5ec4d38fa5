use serde::Deserialize;
use serde_json::{Value, json};
use strew_sdk::testing::Replay;
use strew_sdk::{Context, Generated, Generator, Row, Selector};
use strew_test_support::axum::Router;
use strew_test_support::hub::{managed_cluster, policy, value_of};
use strew_test_support::*;

fn record(parent: &str, objects: &[Value], flags: &[&str]) -> (Folder, String) {
    let folder = Folder::with(&[("all.yaml", &stream(objects))]);
    let recording =
        folder.strew(&[&["record", parent, "all.yaml"], flags].concat()).exits(0).stdout.clone();
    (Folder::with(&[("r.json", &recording)]), recording)
}

fn probe(grants: &str) -> Value {
    module_config_map("m", module("probe"), &format!("grants: {{{grants}}}"))
}

#[test]
fn a_live_evaluation_is_replayed_with_no_cluster_or_network() {
    let repository = Repository::with(&[("apps/one/file", "")]);
    let (server, namespace) = (GitServer::http(&repository), Namespace::default());
    server.require_password("git", "hunter2-hunter2");
    let login = json!({"url": server.url, "username": "git", "password": "hunter2-hunter2"});
    let git =
        json!({"repoURL": server.url, "revision": "HEAD", "directories": [{"path": "apps/*"}]});
    let matrix = json!({"matrix": {"generators": [{"clusters": {}}, {"git": git}]}}).to_string();
    namespace.apply(&[argo_secret("repo", "repository", login), cluster("c", "dev")]);
    namespace.apply(&[
        set("s", &matrix, "{{.nameNormalized}}-{{.path.basename}}"),
        merge_patch("p", "{metadata: {labels: {a: b}}}", ""),
    ]);

    let recorded = namespace.strew(&["record", "appset/s", "--live"], &[]);
    recorded.exits(0).hides("hunter2").hides("aHVudGVyMi").hides("s3cret");
    drop(server);
    let replayed = Folder::with(&[("r.json", &recorded.stdout)]).strew(&["replay", "r.json"]);
    assert_eq!(
        replayed.exits(0).says("that is what was recorded").names(),
        ["s-c-one", "s-in-cluster-one"]
    );
    assert_eq!(replayed.objects()[0]["metadata"]["labels"]["a"], "b");
}

#[test]
fn the_clock_randomness_and_http_are_the_same_at_each_replay() {
    let server =
        Server::http(Router::new().fallback(async || ([("set-cookie", "session=hunter2")], "42")));
    let (url, grant) = (server.url.clone(), format!("http: ['{}']", server.url));
    let (chance, _) = record("appset/s", &[probe(""), module_set("s", "m", "chance")], &[]);
    let (http, text) = record(
        "appset/s",
        &[probe(&grant), module_set("s", "m", &format!("{{http: '{url}'}}"))],
        &[],
    );
    drop(server);
    chance.strew(&["replay", "r.json"]).exits(0);
    assert_eq!(seen(&http.strew(&["replay", "r.json"]).exits(0).objects()[0]), 42);
    assert!(!text.contains("hunter2"));
}

#[test]
fn nothing_that_was_made_from_a_secret_is_recorded() {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"token": "hunter2-hunter2"}});
    let shouting =
        policy("p", r#"{{hub (lookup "v1" "Secret" "" "s").data.token | b64dec | upper hub}}"#);
    let (folder, text) =
        record("policy/p", &[secret, shouting, managed_cluster("c", "dev")], &["--cluster=c"]);
    assert!(["hunter2", "HUNTER2", "aHVudGVyMi"].iter().all(|form| !text.contains(form)), "{text}");
    assert_eq!(
        value_of(&folder.strew(&["replay", "r.json"]).exits(0).objects()[0]),
        "REDACTED".repeat(4)
    );
}

#[test]
fn a_new_build_is_compared_with_the_recording() {
    let plugin = "plugin: {configMapRef: {name: m}, input: {parameters: {do: {rows: 2}}}}";
    let (folder, _) = record("appset/s", &[probe(""), set("s", plugin, "{{.id}}")], &[]);
    folder.write("new.wasm", module("wasi-probe"));
    let outcome = folder.strew(&["replay", "r.json", "--module=m=new.wasm"]);
    outcome.exits(1).says("that is not what was recorded");
    folder
        .strew(&["replay", "r.json", "--module=other=new.wasm"])
        .exits(2)
        .says("holds no module of that name");
    folder.write("r.json", r#"{"strewRecording": 99}"#);
    folder.strew(&["replay", "r.json"]).exits(2).says("format 99");
}

#[derive(Deserialize)]
struct Anything {}

/// Does what the probe does for `clusters`, or else asks what was never recorded.
struct Native<const IS_FAITHFUL: bool>;

impl<const IS_FAITHFUL: bool> Generator for Native<IS_FAITHFUL> {
    type Spec = Anything;

    fn generate(_: Anything, _: &Context) -> strew_sdk::Result<Generated> {
        let labels =
            if IS_FAITHFUL { Selector::default() } else { Selector::equals("never", "recorded") };
        let seen = format!("{:?}", strew_sdk::host::clusters::list(&labels)?);
        std::iter::once(Row::new(&json!({"id": "0", "seen": seen}))).collect()
    }
}

#[test]
fn a_recording_is_a_native_test_of_its_module() {
    let objects = [probe("clusters: true"), cluster("c", "dev"), module_set("s", "m", "clusters")];
    let replay = Replay::new(&record("appset/s", &objects, &[]).1, "m");
    replay.assert_generator::<Native<true>>();
    assert!(std::panic::catch_unwind(|| replay.assert_generator::<Native<false>>()).is_err());
}
