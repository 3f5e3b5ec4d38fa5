//! What was built or recorded with a release goes on working.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use strew_sdk::testing::Replay;
use strew_sdk::{Context, Generated, Generator, Row, Selector};
use strew_test_support::axum::Router;
use strew_test_support::axum::http::HeaderMap;
use strew_test_support::kargo::{self, Project, World};
use strew_test_support::*;

use crate::run::{path_of, settled};

/// Each released folder, with the SHA-256 of its files' names and contents.
const FROZEN: [(&str, &str); 1] =
    [("wit/0.1.0", "8b95915103e9eed55bd77208735957d81e83ad2f8c0cc691027631c13c769d57")];

fn released(kind: &str, name: &str, manifest: &str) -> Value {
    module_of(kind, name, Some(module(&format!("released_{kind}"))), manifest)
}

#[test]
fn a_released_contract_never_changes() {
    for (folder, digest) in FROZEN {
        let mut files = Vec::from_iter(fs::read_dir(project(folder)).unwrap().flatten());
        files.sort_by_key(fs::DirEntry::file_name);
        let all = files
            .iter()
            .flat_map(|it| [it.file_name().into_encoded_bytes(), fs::read(it.path()).unwrap()]);
        let found = hex::encode(Sha256::digest(Vec::from_iter(all.flatten())));
        assert_eq!(found, digest, "{folder} is frozen: add a new version beside it");
    }
}

#[test]
fn modules_of_both_contracts_serve_one_controller_and_call_each_other() {
    let echo = async |headers: HeaderMap| headers["authorization"].len().to_string();
    let server = Server::http(Router::new().fallback(echo));
    let login = with(
        argo_secret("login", "none", json!({"token": "t0ken"})),
        "metadata: {labels: {app.kubernetes.io/part-of: argocd}}",
    );
    let plugin = "plugin: {configMapRef: {name: old}, input: {parameters: {name: service}}}";
    let old = with(
        annotated(set("old", plugin, "{{.id}}"), "strew.dev/template", "wrapper"),
        "spec: {ignoreApplicationDifferences: [jqPathExpressions: [any]], template: {metadata: {annotations: {seen: '{{toJson .seen}}', said: SHOUTED}}}}",
    );
    let grants = format!("grants: {{clusters: true, credentials: true, http: ['{}']}}", server.url);
    let objects = [
        login,
        config_map("service", json!({"baseUrl": server.url, "token": "$login:token"})),
        cluster("a", "dev"),
        cluster("b", "dev"),
        cluster("c", "prod"),
        released("generator", "old", &grants),
        released("template", "wrapper", ""),
        released("functions", "words", ""),
        released("transform", "judge", "{config: -b, match: {parents: [old]}}"),
        released("expression", "paths", "replaces: jq"),
        cel_rule("new", "object.spec.source.path in ['judged', 'app']", ", order: 1"),
        module_config_map("probe", module("probe"), ""),
        module_set("new", "probe", "{call-all: [shout, [a, b]]}"),
    ];
    let (namespace, _controller) = settled(&objects, &[]);
    // Each call has an instance of its own, as it always had.
    assert_eq!(seen(&namespace.get("Application", "new-0")), json!(["A1", "B1"]));

    namespace.apply(&[old]);
    namespace.await_verdict("old", "ApplicationValidationError", "old-b: not in old");
    becomes(|| namespace.applications(), ["new-0", "old-a"]);
    let application = namespace.get("Application", "old-a");
    assert_eq!(seen(&application), json!(["old", "Bearer t0ken".len().to_string()]));
    assert_eq!(application["metadata"]["annotations"]["said"], "OLD1");

    namespace.patch(
        "Application",
        "old-a",
        "spec: {revisionHistoryLimit: 7, source: {path: edited}}",
    );
    becomes(|| path_of(&namespace, "old-a"), "judged");
    assert_eq!(namespace.get("Application", "old-a")["spec"]["revisionHistoryLimit"], 7);
}

#[test]
fn a_step_of_the_first_contract_runs_beside_the_built_in_ones() {
    let world = World::default();
    let project = Project::new(&world);
    project.namespace.apply(&[released("step", "old", "")]);
    let (_controller, freight) = (project.start(), project.supply());
    let parse = "{path: config, outputs: [{name: again, fromExpression: a}]}";
    let steps = format!(
        "[{{as: old, uses: old, config: {{a: 1}}}}, {{as: new, uses: json-parse, config: {parse}}}]"
    );
    project.apply(&[kargo::stage("test", "{direct: true}", &steps)]);
    let status = project.await_success(&project.promote("test", &freight));
    assert_eq!(status["state"], json!({"old": {"a": 1}, "new": {"again": 1}}));
}

/// Does what the released generator does for an empty spec.
struct Native;

impl Generator for Native {
    type Spec = Value;

    fn generate(_: Value, context: &Context) -> strew_sdk::Result<Generated> {
        let clusters = strew_sdk::host::clusters::list(&Selector::equals("env", "dev"))?;
        let seen = json!([context.parent.name, null]);
        clusters.iter().map(|it| Row::new(&json!({"id": it.name, "seen": seen}))).collect()
    }
}

/// Commit 3ae45fc recorded both. The second has lost its compiled module, since none is committed.
#[test]
fn recordings_of_the_first_release_are_replayed() {
    let folder = Folder::with(&[]);
    let replay = |name: &str, flags: &[&str]| {
        let path = project(&format!("tests/cases/released/{name}.json"));
        folder.strew(&[&["replay", path.to_str().unwrap()], flags].concat())
    };
    assert_eq!(
        replay("built-ins", &[]).exits(0).says("that is what was recorded").names().len(),
        2
    );

    folder.write("old.wasm", module("released_generator"));
    folder.write("old.yaml", "grants: {clusters: true}");
    replay("custom", &["--module=old=old.wasm"]).exits(0).says("that is what was recorded");
    let text = fs::read_to_string(project("tests/cases/released/custom.json")).unwrap();
    Replay::new(&text, "old").assert_generator::<Native>();
}
