//! What modules are told of parents, clusters and live objects, and how batches are bounded.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use strew_test_support::axum::Router;
use strew_test_support::forge::{Forge, Repo};
use strew_test_support::hub::{Hub, managed_cluster, policy, value_of};
use strew_test_support::*;

use crate::render::providers::{github_set, token};
use crate::render::render;
use crate::run::{moved, path_of, settled};

fn fleet(name: &str) -> Value {
    let set = set(
        name,
        "clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}",
        "{{.name}}",
    );
    with(set, "spec: {template: {spec: {destination: {server: '{{.server}}'}}}}")
}

#[test]
fn a_rule_can_say_not_on_prod_for_a_set_and_for_a_policy() {
    let rule = cel_rule("not-on-prod", "cluster.labels.env != 'prod'", "");
    let outcome =
        render(&[rule.clone(), cluster("a", "dev"), cluster("b", "prod"), fleet("s")], &[]);
    assert_eq!(outcome.exits(1).says("denied Application s-b: rule not-on-prod").names(), ["s-a"]);

    let rule = in_namespace(rule, "argocd");
    let objects =
        [rule, managed_cluster("a", "dev"), managed_cluster("b", "prod"), policy("p", "v")];
    let outcome = render(&objects, &["--cluster=a", "--cluster=b"]);
    let [only] = &outcome.exits(1).says("rule not-on-prod").objects()[..] else { panic!() };
    assert_eq!(only["metadata"]["namespace"], "a");
}

#[test]
fn a_rule_follows_the_cluster_the_parent_and_the_live_object() {
    let stays = "oldObject == null || oldObject.spec.source.path == object.spec.source.path";
    let rule = format!("{stays} || cluster.labels.env == 'dev' || 'may-move' in parent.labels");
    let objects =
        [cel_rule("stay", &rule, ""), cluster("a", "prod"), cluster("b", "prod"), fleet("s")];
    let (namespace, _controller) = settled(&objects, &[]);
    namespace.apply(&[moved(fleet("s"))]);
    namespace.await_verdict("s", "ApplicationValidationError", "rule stay");

    namespace.apply(&[cluster("a", "dev")]);
    becomes(|| path_of(&namespace, "s-a"), "moved");
    assert_eq!(path_of(&namespace, "s-b"), "app");
    namespace.patch("ApplicationSet", "s", "metadata: {labels: {may-move: ''}}");
    becomes(|| path_of(&namespace, "s-b"), "moved");
}

#[test]
fn a_rule_sees_the_live_replica_and_the_other_side_of_a_diff() {
    let value = "spec['policy-templates'][0].objectDefinition.spec.value";
    let rule =
        cel_rule("grows", &format!("oldObject == null || oldObject.{value} <= object.{value}"), "");
    let hub = Hub::default();
    hub.home.apply(std::slice::from_ref(&rule));
    let _controller = hub.start(&[]);
    hub.place(&policy("p", "2"));
    becomes(|| value_of(&hub.replica(0, "p")), "2");
    hub.home.apply(&[policy("p", "1")]);
    becomes(|| hub.home.get("Policy", "p")["status"].to_string().contains("rule grows"), true);
    assert_eq!(value_of(&hub.replica(0, "p")), "2");
    hub.home.apply(&[policy("p", "3")]);
    becomes(|| value_of(&hub.replica(0, "p")), "3");

    let rule = cel_rule("stay", "oldObject == null || oldObject.spec == object.spec", "");
    let side = |set| stream(&[rule.clone(), set]);
    let folder = Folder::with(&[
        ("old/all.yaml", &side(list_set("s", &["a"]))),
        ("new/all.yaml", &side(moved(list_set("s", &["a"])))),
    ]);
    folder.strew(&["diff", "new", "--base=old"]).exits(2).says("rule stay");
}

#[test]
fn a_warning_is_reported_and_stops_nothing() {
    let manifest = "{builtin: cel, config: {rules: [{name: r, expression: 'false', message: untidy, warn: true}]}}";
    let outcome =
        render(&[module_of("transform", "w", None, manifest), list_set("s", &["a"])], &[]);
    assert_eq!(
        outcome.exits(0).says("transform w warns of Application s-a: rule r: untidy").names(),
        ["s-a"]
    );
}

#[test]
fn a_generator_sees_its_parents_metadata_but_no_copy_or_control() {
    let annotations = "{own: a, strew.dev/paused: 'false', kubectl.kubernetes.io/last-applied-configuration: copy}";
    let parent = with(
        module_set("s", "m", "metadata"),
        &format!("metadata: {{labels: {{l: v}}, annotations: {annotations}}}"),
    );
    let (namespace, _controller) =
        settled(&[module_config_map("m", module("probe"), ""), parent], &[]);
    let uid = namespace.get("ApplicationSet", "s")["metadata"]["uid"].take();
    let expected = json!({"uid": uid, "labels": {"l": "v"}, "annotations": {"own": "a"}});
    assert_eq!(seen(&namespace.get("Application", "s-0")), expected);
}

#[test]
fn a_policys_modules_can_list_the_hubs_clusters() {
    let judge = |grants| {
        let manifest = format!("{{config: {{do: list-clusters}}, grants: {{{grants}}}}}");
        let judge =
            in_namespace(module_of("transform", "j", Some(module("judge")), &manifest), "argocd");
        render(
            &[judge, managed_cluster("a", "dev"), managed_cluster("b", "prod"), policy("p", "v")],
            &["--cluster=a"],
        )
    };
    judge("clusters: true").exits(1).says("a is dev, b is prod");
    judge("").exits(1).says("add `clusters: true`");
}

#[test]
fn replicas_share_a_call_but_not_their_reads_or_faults() {
    let names = ["a", "b", "c"];
    let template = r#"{{hub if eq .ManagedClusterName "b" hub}}{{hub lookup "v1" "Secret" "other" "s" hub}}{{hub end hub}}{{hub fromConfigMap "" .ManagedClusterName "k" hub}}"#;
    let maps = names.map(|name| config_map(name, json!({"k": name.repeat(2)})));
    let objects = [&maps[..], &[policy("p", template)]].concat();
    let flags = ["--cluster=a", "--cluster=b", "--cluster=c"];
    let outcome = render(&objects, &flags);
    let values = Vec::from_iter(
        outcome.exits(1).says("restricted to default").objects().iter().map(value_of),
    );
    assert_eq!(values, ["aa", template, "cc"]);
}

#[test]
fn a_module_that_misuses_an_import_blocks_only_what_it_matches() {
    let requests = Arc::new(AtomicUsize::new(0));
    let counted = requests.clone();
    let server = Server::http(Router::new().fallback(async move || {
        counted.fetch_add(1, Ordering::Relaxed);
        "x".repeat(10_000)
    }));
    let misuse = |action: &str, is_granted: bool, flags: &[&str]| {
        let grants = json!({"http": Vec::from_iter(is_granted.then_some(&server.url))});
        let manifest = json!({"config": format!("{action} {}", server.url), "grants": grants, "match": {"parents": ["s"]}});
        let raw = module_of("transform", "raw", Some(module("raw")), &manifest.to_string());
        render(&[raw, list_set("s", &["a"]), list_set("t", &["a"])], flags)
    };
    for (action, is_granted, flags, cause) in [
        ("send", false, &[][..], "lacks a grant: add `http:"),
        ("blame", false, &[], "lacks a grant: add `http:"),
        ("flood", true, &[], "sent more than 1000 requests in one batch"),
        ("forge", true, &[], "unknown handle"),
        ("peek", true, &[], "was given no candidate 1"),
        ("pester", true, &["--max-objects=2"], "made more than 1004 reads"),
        ("shirk", true, &[], "gave 0 results for 1 rows"),
    ] {
        assert_eq!(misuse(action, is_granted, flags).exits(1).says(cause).names(), ["t-a"]);
    }
    assert_eq!(requests.load(Ordering::Relaxed), 0);
    misuse("send", true, &["--max-output=100KiB"])
        .exits(1)
        .says("the replies to one batch of requests are more than");
    misuse("send", true, &[]).exits(0);
}

#[test]
fn an_organisations_repositories_are_asked_about_together() {
    // No branch is given until eight have been asked for at once.
    let (asked, _) = tokio::sync::watch::channel(0);
    let gather = move |request: axum::extract::Request, next: axum::middleware::Next| {
        let asked = asked.clone();
        async move {
            if request.uri().path().contains("/branches/") {
                asked.send_modify(|count| *count += 1);
                asked.subscribe().wait_for(|count| *count >= 8).await.map(drop).unwrap();
            }
            next.run(request).await
        }
    };
    let forge = Forge::on(|routes| Server::http(routes.layer(axum::middleware::from_fn(gather))));
    forge.world().repositories = (0..300).map(|id| Repo::new(id, &format!("r{id}"))).collect();
    let organisation = github_set(&forge, "tokenRef: {secretName: forge, key: token}");
    assert_eq!(render(&[token("scm-creds"), organisation], &[]).exits(0).names().len(), 300);
    assert_eq!(forge.world().log.len(), 300 + 4);
}

#[test]
fn rows_come_from_any_kind_that_is_granted_and_follow_its_objects() {
    let example = documents(
        &std::fs::read_to_string(project("examples/cluster-profiles/profiles.yaml")).unwrap(),
    );
    let outcome = render(&example, &[]);
    assert_eq!(outcome.exits(0).names(), ["monitoring-east"]);
    assert_eq!(outcome.objects()[0]["spec"]["source"]["helm"]["kubeVersion"], "1.33.2");

    let namespace = Namespace::default();
    let rows = |name: &str, kind: &str, selector: &str| {
        let spec = format!(
            "{{apiVersion: v1, kind: {kind}, namespace: {}, selector: {selector}}}",
            namespace.name
        );
        set(
            name,
            &format!("plugin: {{configMapRef: {{name: rows}}, input: {{parameters: {spec}}}}}"),
            "{{.name}}",
        )
    };
    let tenant = |name| with(config_map(name, json!({})), "metadata: {labels: {tenant: 'yes'}}");
    namespace.apply(&[
        module_of(
            "generator",
            "rows",
            None,
            "{builtin: objects, grants: {objects: [{apiVersion: v1, kind: ConfigMap}]}}",
        ),
        rows("s", "ConfigMap", "{matchLabels: {tenant: 'yes'}}"),
        rows("misspelt", "ConfigMap", "{matchlabels: {tenant: 'yes'}}"),
        rows("greedy", "Secret", "{}"),
        tenant("a"),
    ]);
    let _controller = namespace.start(&[]);
    namespace.await_verdict(
        "misspelt",
        "ApplicationGenerationFromParamsError",
        "unknown field `matchlabels`",
    );
    namespace.await_verdict("greedy", "ApplicationGenerationFromParamsError", "lacks a grant");
    namespace.apply(&[tenant("b")]);
    becomes(|| namespace.applications(), ["s-a", "s-b"]);
}
