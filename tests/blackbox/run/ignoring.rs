use serde_json::{Value, json};
use strew_test_support::*;

use super::{moved, path_of, settled};

fn with_parameters(tag: &str, rule: &str) -> Value {
    let helm = format!(
        "helm: {{parameters: [{{name: port, value: '80'}}, {{name: tag, value: '{tag}'}}]}}"
    );
    with(
        list_set("s", &["a"]),
        &format!(
            "spec: {{ignoreApplicationDifferences: [{rule}], template: {{spec: {{source: {{{helm}}}}}}}}}"
        ),
    )
}

#[test]
fn an_ignored_field_survives_a_change_in_its_list() {
    let rule = r#"jqPathExpressions: ['.spec.source.helm.parameters[] | select(.name == "port") | .value']"#;
    let (namespace, controller) = settled(&[with_parameters("1", rule)], &[]);
    namespace.patch("Application", "s-a", "spec: {source: {helm: {parameters: [{name: port, value: '81'}, {name: tag, value: '1'}]}}}");
    namespace.refresh("s");
    namespace.apply(&[with_parameters("2", rule)]);
    becomes(
        || namespace.get("Application", "s-a")["spec"]["source"]["helm"]["parameters"].take(),
        json!([{"name": "port", "value": "81"}, {"name": "tag", "value": "2"}]),
    );

    let version = namespace.get("Application", "s-a")["metadata"]["resourceVersion"].take();
    drop(controller);
    let _restarted = namespace.start(&[]);
    namespace.refresh("s");
    assert_eq!(namespace.get("Application", "s-a")["metadata"]["resourceVersion"], version);
}

#[test]
fn a_pointer_keeps_the_live_value_of_the_application_that_it_names() {
    let set = with(
        list_set("s", &["a", "b"]),
        "spec: {ignoreApplicationDifferences: [{name: s-a, jsonPointers: [/spec/source/path]}]}",
    );
    let (namespace, _controller) = settled(std::slice::from_ref(&set), &[]);
    namespace.apply(&[moved(set)]);
    becomes(|| path_of(&namespace, "s-b"), "moved");
    assert_eq!(path_of(&namespace, "s-a"), "app");
}

#[test]
fn a_malformed_expression_is_an_error_and_overwrites_nothing() {
    let rule = "jqPathExpressions: ['.spec[']";
    let (namespace, _controller) = settled(&[with_parameters("1", "{}")], &[]);
    namespace.apply(&[moved(with_parameters("1", rule))]);
    namespace.await_verdict("s", "UpdateApplicationError", "ignoreApplicationDifferences");
    assert_eq!(path_of(&namespace, "s-a"), "app");
}

#[test]
fn a_set_may_let_its_good_rows_go_on_while_nothing_is_pruned() {
    let of = |elements: &str| {
        let set = set("s", &format!("list: {{elements: [{elements}]}}"), "{{.id}}");
        with(
            set,
            "metadata: {annotations: {strew.dev/skip-bad-rows: 'true'}}\nspec: {goTemplateOptions: [missingkey=error]}",
        )
    };
    let (namespace, _controller) = settled(&[of("id: a, id: b")], &[]);
    namespace.apply(&[of("idd: a, id: c")]);
    namespace.await_verdict("s", "RenderTemplateParamsError", "no entry for key");
    becomes(|| namespace.applications(), ["s-a", "s-b", "s-c"]);
    namespace.apply(&[of("id: a, id: c")]);
    becomes(|| namespace.applications(), ["s-a", "s-c"]);
}

#[test]
fn an_empty_value_goes_with_the_template_unless_a_rule_covers_it() {
    // The set's name, its rule, the spec that its template loses, and a field as it is afterwards.
    let cases = [
        ("unrelated", "/spec/source/path", "{syncPolicy: {automated: {}}}", "/syncPolicy", "null"),
        (
            "within",
            "/spec/syncPolicy/automated/prune",
            "{syncPolicy: {automated: {prune: true}}}",
            "/syncPolicy",
            "null",
        ),
        (
            "values",
            "/spec/source/path",
            "{source: {helm: {valuesObject: {a: {}}}}}",
            "/source/helm",
            "null",
        ),
        (
            "covered",
            "/spec/syncPolicy/automated",
            "{syncPolicy: {automated: {}}}",
            "/syncPolicy",
            "{automated: {}}",
        ),
    ];
    let set = |name: &str, rule: &str| {
        with(
            list_set(name, &["a"]),
            &format!("spec: {{ignoreApplicationDifferences: [jsonPointers: [{rule}]]}}"),
        )
    };
    let before = cases.map(|(name, rule, spec, ..)| {
        with(set(name, rule), &format!("spec: {{template: {{spec: {spec}}}}}"))
    });
    let (namespace, _controller) = settled(&before, &[]);
    for (name, rule, _, field, expected) in cases {
        namespace
            .apply(&[with(set(name, rule), "spec: {template: {spec: {revisionHistoryLimit: 1}}}")]);
        let spec = || namespace.get("Application", &format!("{name}-a"))["spec"].take();
        becomes(|| spec()["revisionHistoryLimit"].take(), 1);
        assert_eq!(spec().pointer(field).unwrap_or(&Value::Null), &yaml(expected), "{name}");
    }
}

#[test]
fn a_rule_may_test_the_kind_count_from_the_end_or_use_in() {
    let rules = [
        r#"jqPathExpressions: ['select(.kind == "Application") | .spec.source.helm.parameters[0].value']"#,
        r#"jqPathExpressions: ['.spec.source.helm.parameters[] | select(.name | IN("port", "host")) | .value']"#,
        r#"jqPathExpressions: ['select(.status.sync.status != "Synced") | .spec.source.helm.parameters[0]']"#,
        "jsonPointers: [/spec/source/helm/parameters/-2/value]",
    ];
    let (namespace, _controller) = settled(&[with_parameters("first", rules[0])], &[]);
    let parameters =
        |port, tag| json!([{"name": "port", "value": port}, {"name": "tag", "value": tag}]);
    let edit =
        json!({"spec": {"source": {"helm": {"parameters": parameters("81", "first".into())}}}});
    namespace.patch("Application", "s-a", &edit.to_string());
    for (index, rule) in rules.iter().enumerate() {
        namespace.apply(&[with_parameters(&index.to_string(), rule)]);
        becomes(
            || namespace.get("Application", "s-a")["spec"]["source"]["helm"]["parameters"].take(),
            parameters("81", index.to_string()),
        );
    }

    let rule =
        r#"jqPathExpressions: ['select(.status.operationState.phase == "Running") | .spec']"#;
    namespace.apply(&[with_parameters("last", rule)]);
    namespace.await_verdict("s", "UpdateApplicationError", "cannot be honoured");
}

#[test]
fn random_edits_under_random_rules_end_as_in_argo_cd() {
    let recorded = yaml(&std::fs::read_to_string(project(ignore_rules::RECORDING)).unwrap());
    let recorded = recorded.as_array().unwrap();
    let (namespace, _controller) = settled(&[], &[]);
    let outcomes = ignore_rules::outcomes(&namespace, recorded.len());
    for (seed, (expected, found)) in recorded.iter().zip(&outcomes).enumerate() {
        assert_eq!(found, expected, "seed {seed}");
    }
}
