use serde_json::json;
use strew_test_support::axum::Router;
use strew_test_support::axum::http::{HeaderMap, StatusCode};
use strew_test_support::axum::response::Redirect;
use strew_test_support::axum::routing::get;
use strew_test_support::*;

use super::probe;

fn saw(outcome: &Outcome) -> serde_json::Value {
    seen(&outcome.exits(0).objects()[0])
}

#[test]
fn objects_need_their_kind_and_namespace_granted() {
    let objects = [config_map("c", json!({"key": "value"}))];
    let read = |name, grants| {
        probe(&format!("{{get: [v1, ConfigMap, default, {name}]}}"), grants, &objects, &[])
    };
    let grant = "objects: [{apiVersion: v1, kind: ConfigMap, namespaces: [default]}]";
    assert_eq!(saw(&read("c", grant))["data"], json!({"key": "value"}));
    assert_eq!(saw(&read("absent", grant)), json!(null));
    for lacking in ["", &grant.replace("default", "other"), &grant.replace("ConfigMap", "Secret")] {
        probe("{get: [v1, ConfigMap, default, c]}", lacking, &objects, &[])
            .exits(1)
            .says(&format!("module probe lacks a grant: add `{grant}`"));
    }
}

#[test]
fn what_a_secret_holds_needs_a_grant_of_its_own() {
    let secret = with(
        cluster("c", "dev"),
        "metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: s3cret}}",
    );
    let read = |more| {
        let grants = format!("objects: [{{apiVersion: v1, kind: Secret}}], {more}");
        probe("{get: [v1, Secret, argocd, c]}", &grants, std::slice::from_ref(&secret), &[])
    };
    let hidden = saw(read("").hides("s3cret"));
    assert_eq!(
        (&hidden["metadata"]["labels"]["env"], &hidden["data"]),
        (&json!("dev"), &json!(null))
    );
    assert_eq!(saw(&read("secretData: true"))["data"]["name"], "Yw==");
}

#[test]
fn clusters_need_a_grant_and_come_without_credentials() {
    let fleet = [cluster("c", "dev")];
    probe("clusters", "", &fleet, &[]).exits(1).says("add `clusters: true`");
    assert!(
        saw(probe("clusters", "clusters: true", &fleet, &[]).hides("s3cret"))
            .to_string()
            .contains("https://c.test")
    );
}

#[test]
fn a_built_in_does_no_more_for_a_module_than_the_module_may() {
    probe("{built-in: [clusters, {}]}", "", &[cluster("c", "dev")], &[])
        .exits(1)
        .says("module probe lacks a grant: add `clusters: true`");
}

#[test]
fn credentials_and_host_names_need_grants() {
    probe("{open: p}", "", &[], &[]).exits(1).says("add `credentials: true`");
    assert_eq!(saw(&probe("{open: p}", "credentials: true", &[], &[])), false);
    probe("{resolve: localhost}", "", &[], &[]).exits(1).says("add `dns: true`");
    assert_eq!(saw(&probe("{resolve: localhost}", "dns: true", &[], &[]))[0], "127.0.0.1");
}

#[test]
fn a_repository_needs_a_grant() {
    let repository = Repository::with(&[("apps/file", "")]);
    let server = GitServer::http(&repository);
    let action = format!("{{directories: '{}'}}", server.url);
    probe(&action, "", &[], &[]).exits(1).says(&format!("add `git: [{:?}]`", server.url));
    assert_eq!(server.listings(), 0);
    assert_eq!(
        saw(&probe(&action, &format!("git: ['{}/team/']", server.server.url), &[], &[])),
        json!(["apps"])
    );
}

#[test]
fn each_origin_of_a_redirect_needs_a_grant_and_gets_no_credentials() {
    let echo = || get(async |headers: HeaderMap| headers.contains_key("authorization").to_string());
    let other = Server::http(Router::new().route("/echo", echo()));
    let away = format!("{}/echo", other.url);
    let first = Server::http(
        Router::new()
            .route("/echo", echo())
            .route("/near", get(async || Redirect::temporary("/echo")))
            .route("/away", get(async move || Redirect::temporary(&away))),
    );
    let fetch = |path, origins: &[&String]| {
        probe(&format!("{{http: '{}{path}'}}", first.url), &format!("http: {origins:?}"), &[], &[])
    };

    fetch("/echo", &[]).exits(1).says(&format!("add `http: [{:?}]`", first.url));
    assert_eq!(saw(&fetch("/near", &[&first.url])), true);
    fetch("/away", &[&first.url]).exits(1).says(&format!("add `http: [{:?}]`", other.url));
    assert_eq!(saw(&fetch("/away", &[&first.url, &other.url])), false);
}

#[test]
fn a_module_that_swallows_a_failed_read_fails_all_the_same() {
    let failing = Server::http(Router::new().fallback(async || StatusCode::BAD_GATEWAY));
    let action = format!("{{swallow: {{http: '{}/?token=s3cret'}}}}", failing.url);
    let outcome = probe(&action, &format!("http: ['{}']", failing.url), &[], &[]);
    outcome.exits(1).says(&format!("a request to {} failed: the server replied 502", failing.url));
    assert!(!outcome.stderr.lines().next().unwrap().contains("s3cret"));
    probe("{swallow: clusters}", "", &[], &[]).exits(1).says("lacks a grant");
}
