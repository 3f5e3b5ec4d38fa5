use std::fs;

use serde_json::{Value, json};
use strew_test_support::hub::*;
use strew_test_support::*;

fn preview(template: &str, others: &[Value], flags: &[&str]) -> Outcome {
    let input = stream([policy("p", template), managed_cluster("c", "dev")].iter().chain(others));
    Outcome::of_rendering(&input, &[&["--cluster=c"], flags].concat())
}

fn secret() -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"token": "hunter2-hunter2"}})
}

#[test]
fn the_example_has_a_replica_for_each_decided_cluster() {
    let outcome = Outcome::of(strew().arg("render").arg(project("examples/policies")), "");
    let replicas = outcome.exits(0).objects();
    let namespaces: Vec<_> = replicas.iter().map(|each| &each["metadata"]["namespace"]).collect();
    assert_eq!(namespaces, ["dev-1", "prod-1"]);
}

#[test]
fn a_policy_without_decisions_is_not_silently_empty() {
    let outcome = Outcome::of_rendering(&stream(&[policy("p", "")]), &[]);
    assert!(outcome.exits(0).says("--cluster NAME").objects().is_empty());
}

#[test]
fn a_template_error_is_shown_at_its_line() {
    let text = stream(&[policy("p", "first\n{{hub .Misspelt hub}}\n")]);
    let line = text.lines().position(|line| line.contains("Misspelt")).unwrap() + 1;
    let outcome = Folder::with(&[("p.yaml", &text)]).render(&["p.yaml", "--cluster=c"]);
    outcome.exits(1).says(&format!("p.yaml:{line}:")).says("can't evaluate field Misspelt");
}

#[test]
fn lookups_and_functions_are_refused_in_upstreams_words() {
    for (action, words) in [
        (r#"lookup "v1" "Secret" "other" "s""#, "the namespace argument is restricted to default"),
        (
            r#"lookup "v1" "Node" "" "n""#,
            "lookup of cluster-scoped resource 'Node/n' is not allowed",
        ),
        (r#"env "HOME""#, "function 'env' is considered a security risk"),
        (r#"upper "a""#, "function 'upper' is not allowed"),
    ] {
        let outcome = preview(
            &format!("{{{{hub {action} hub}}}}"),
            &[],
            &["--template-function-denylist=upper"],
        );
        assert!(error_of(&outcome.exits(1).says(words).objects()[0]).contains(words));
    }
}

#[test]
fn a_host_name_gives_its_first_address() {
    let outcome = preview(r#"{{hub getHostByName "localhost" hub}}"#, &[], &[]);
    assert_eq!(value_of(&outcome.exits(0).objects()[0]), "127.0.0.1");
}

#[test]
fn without_a_key_protected_values_are_masked() {
    let outcome = preview(r#"{{hub fromSecret "" "s" "token" hub}}"#, &[secret()], &[]);
    assert_eq!(value_of(&outcome.exits(0).objects()[0]), "$ocm_encrypted:MASKED");
}

#[test]
fn an_error_does_not_quote_a_secret() {
    let outcome = preview(
        r#"{{hub (lookup "v1" "Secret" "" "s").data.token | b64dec | fail hub}}"#,
        &[secret()],
        &[],
    );
    assert!(!outcome.exits(1).says("<redacted>").hides("hunter2").stdout.contains("hunter2"));
}

#[test]
fn upstreams_templates_give_the_replicas_that_its_tests_expect() {
    let upstream = needed_upstream();
    let read = |name: &str| {
        documents(&fs::read_to_string(upstream.join(format!("ocm/e2e/{name}.yaml"))).unwrap())
    };
    let case = |name: &str| read(&format!("case9_templates/case9-test-{name}"));
    let vector = json!({"metadata": {"annotations": {format!("{GROUP}/encryption-iv"): "7cznVUq5SXEE4RMZNkGOrQ=="}}});
    for (root, replica) in [("", ""), ("_encrypted", "_encrypted"), ("_copy", "_copied")] {
        let mut objects = case(&format!("policy{root}"));
        objects[0] = with(objects[0].clone(), &vector.to_string());
        objects.extend(read("managed1-cluster"));
        objects.push(with(case("encryption-secret").remove(0), "metadata: {namespace: managed1}"));
        let outcome = Outcome::of_rendering(
            &stream(&objects),
            &["-n", "policy-propagator-test", "--cluster=managed1"],
        );
        let expected = case(&format!("replpolicy{replica}-managed1")).remove(0);
        assert_eq!(outcome.exits(0).objects()[0]["spec"], expected["spec"], "{root}");
    }
}

#[test]
fn templates_over_yaml_and_lookups_give_what_the_propagator_gave() {
    let recorded = yaml(&fs::read_to_string(project(RECORDED_TEMPLATES)).unwrap());
    let cases = recorded.as_array().unwrap();
    let name = |number: usize| format!("p{number:03}");
    let roots = cases
        .iter()
        .enumerate()
        .map(|(number, case)| policy(&name(number), case["template"].as_str().unwrap()));
    let outcome =
        Outcome::of_rendering(&stream(&Vec::from_iter(roots.chain(looked_up()))), &["--cluster=c"]);
    let replicas = outcome.objects();
    assert_eq!(replicas.len(), cases.len(), "{}", outcome.stderr);
    for (case, replica) in cases.iter().zip(replicas) {
        assert_eq!(value_of(&replica), case["value"], "{}", case["template"]);
    }
}

#[test]
fn a_lookup_across_namespaces_is_in_the_api_servers_order() {
    let maps =
        ["east", "east-2", "east2"].map(|name| in_namespace(config_map("c", json!({})), name));
    let template = r#"{{hub range (lookup "v1" "ConfigMap" "" "").items hub}}{{hub .metadata.namespace hub}},{{hub end hub}}"#;
    let root =
        with(policy("p", template), "spec: {hubTemplateOptions: {serviceAccountName: reader}}");
    let outcome = Outcome::of_rendering(&stream(maps.iter().chain([&root])), &["--cluster=c"]);
    assert_eq!(value_of(&outcome.exits(0).objects()[0]), "east-2,east,east2,");
}

#[test]
fn a_misspelt_core_kind_fails_offline_as_it_would_on_the_hub() {
    let outcome = preview(r#"{{hub lookup "v1" "ConfgMap" "" "c" hub}}"#, &[], &[]);
    outcome.exits(1).says("not installed on the API server");
}
