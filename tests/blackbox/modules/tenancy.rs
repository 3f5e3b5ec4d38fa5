use serde_json::{Value, json};
use strew_test_support::*;

use crate::render::render;

const ALLOWED: [&str; 2] = ["--tenant-modules=team", "--argocd-namespace=argocd"];

/// A tenant's probe, and its set.
fn tenant(action: &str, manifest: &str, others: &[Value], flags: &[&str]) -> Outcome {
    let own = [module_config_map("m", module("probe"), manifest), module_set("s", "m", action)];
    render(
        &[&own.map(|object| in_namespace(object, "team")), others].concat(),
        &[&ALLOWED, flags].concat(),
    )
}

#[test]
fn a_tenants_module_loads_only_if_allowed_and_serves_only_its_namespace() {
    assert_eq!(tenant("{rows: 1}", "", &[], &[]).exits(0).names(), ["s-0"]);
    let elsewhere = in_namespace(module_set("t", "m", "{rows: 1}"), "other");
    let outcome = tenant("{rows: 1}", "", &[elsewhere], &["--tenant-modules=*"]);
    assert_eq!(outcome.exits(1).says(r#"other/t: there is no module "m""#).names(), ["s-0"]);

    let own = [module_config_map("m", module("probe"), ""), module_set("s", "m", "{rows: 1}")];
    let outcome = render(&own.map(|object| in_namespace(object, "team")), &ALLOWED[1..]);
    outcome.exits(1).says("--tenant-modules").says(r#"there is no module "m""#);
}

#[test]
fn the_operators_module_wins_a_clash_of_names() {
    let operators = module_config_map("m", module("starter-generator"), "");
    tenant("{rows: 1}", "", &[operators], &[]).exits(1).says("unknown field `do`");
}

#[test]
fn a_tenant_gets_no_more_than_the_ceiling_and_its_own_namespace() {
    let fleet = [cluster("c", "dev"), in_namespace(config_map("c", json!({})), "team")];
    let all = "{clusters: true, objects: [{apiVersion: v1, kind: ConfigMap}]}";
    let (manifest, ceiling) = (format!("grants: {all}"), format!("--tenant-grants={all}"));
    tenant("clusters", &manifest, &fleet, &[])
        .exits(1)
        .says("can add `clusters: true` to --tenant-grants");
    tenant("clusters", "", &fleet, &[&ceiling]).exits(1).says("module team/m lacks a grant");
    tenant("{get: [v1, ConfigMap, team, c]}", &manifest, &fleet[1..], &[&ceiling]).exits(0);
    tenant("{get: [v1, ConfigMap, argocd, c]}", &manifest, &fleet, &[&ceiling])
        .exits(1)
        .says("only in namespace team");
}

#[test]
fn a_tenant_can_neither_replace_a_built_in_nor_pull_from_anywhere() {
    let outcome =
        tenant("{rows: 1}", "replaces: list", &[in_namespace(list_set("t", &["a"]), "team")], &[]);
    assert_eq!(outcome.exits(1).says("only the operator's modules may replace").names(), ["t-a"]);
    let image = format!("image: oci://registry.example.com/m@sha256:{}", "0".repeat(64));
    tenant("{rows: 1}", &image, &[], &[])
        .exits(1)
        .says(r#"add `http: ["https://registry.example.com"]` to --tenant-grants"#);
}

#[test]
fn a_tenant_cannot_get_round_the_operators_transform() {
    let rule = cel_rule("rule", "object.spec.source.path == 'app'", ", order: -5");
    let smuggler = |name| merge_patch(name, "{spec: {source: {path: other}}}", ", order: 99");
    let attempt = |theirs: Value| {
        let theirs = [theirs, list_set("s", &["a"])].map(|object| in_namespace(object, "team"));
        render(&[&theirs[..], std::slice::from_ref(&rule)].concat(), &ALLOWED)
    };
    attempt(smuggler("last")).exits(1).says("transform rule denied Application s-a");
    let namesake = attempt(smuggler("rule"));
    assert_eq!(namesake.exits(0).objects()[0]["spec"]["source"]["path"], "app");
}
