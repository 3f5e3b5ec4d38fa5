//! Custom functions, custom renderers, and modules in built-ins' places.

use serde_json::Value;
use strew_test_support::hub::{policy, value_of};
use strew_test_support::*;

use crate::render::render;

fn functions(name: &str) -> Value {
    module_of("functions", name, Some(module("starter-functions")), "")
}

fn named(suffix: &str) -> Value {
    set("s", "list: {elements: [id: a]}", suffix)
}

#[test]
fn a_function_is_callable_from_a_set_and_from_a_hub_template() {
    assert_eq!(
        render(&[functions("f"), named("{{shardOf .id 4 | add 1}}")], &[]).exits(0).names(),
        ["s-2"]
    );
    let outcome = render(
        &[functions("f"), policy("p", "n{{hub shardOf .ManagedClusterName 4 hub}}")],
        &["--cluster=a"],
    );
    assert_eq!(value_of(&outcome.exits(0).objects()[0]), "n1");
    render(&[functions("f"), named("{{shardOf .id 0}}")], &[])
        .exits(1)
        .says("error calling shardOf")
        .says("nonzero");
    render(&[functions("f"), named("{{shard .id}}")], &[])
        .exits(1)
        .says(r#"function "shard" not defined"#);
    render(&[functions("f"), functions("g"), named("{{shardOf .id 4}}")], &[])
        .exits(1)
        .says("f and g both have");
}

#[test]
fn a_broken_library_fails_only_the_parents_that_may_need_it() {
    let broken = module_of("functions", "f", Some(b"junk"), "");
    let sound = set("t", "list: {elements: [id: a]}", r#"{{printf "%s" .id | sha1sum | len}}"#);
    let outcome = render(&[broken.clone(), named("{{shardOf .id 4}}"), sound], &[]);
    assert_eq!(outcome.exits(1).says("module f cannot be loaded").names(), ["t-40"]);
    // A replica is not rewritten with the error, as it would be for a fault of the template's.
    let outcome = render(&[broken, policy("p", r#"{{hub shardOf "a" 4 hub}}"#)], &["--cluster=a"]);
    assert!(outcome.exits(1).says("module f cannot be loaded").objects().is_empty());
}

#[test]
fn an_annotation_chooses_a_parents_renderer() {
    let dollars = module_of("template", "dollars", Some(module("starter-template")), "");
    let choosing = |parent| annotated(parent, "strew.dev/template", "dollars");
    let outcome = render(&[dollars.clone(), choosing(named("${id}")), list_set("t", &["b"])], &[]);
    assert_eq!(outcome.exits(0).names(), ["s-a", "t-b"]);
    let outcome =
        render(&[dollars, choosing(policy("p", "${ManagedClusterName}"))], &["--cluster=c"]);
    assert_eq!(value_of(&outcome.exits(0).objects()[0]), "c");
    render(&[choosing(named("${id}"))], &[]).exits(1).says(r#"there is no module "dollars""#);
}

#[test]
fn a_module_can_stand_in_for_a_built_in_and_call_it() {
    let stand_in = |manifest| module_config_map("m", module("probe"), manifest);
    let wrapping = set("s", "list: {do: {built-in: [list, {elements: [id: inner]}]}}", "{{.id}}");
    assert_eq!(render(&[stand_in("replaces: list"), wrapping], &[]).exits(0).names(), ["s-inner"]);

    let dollars =
        module_of("template", "m", Some(module("starter-template")), "replaces: template");
    assert_eq!(render(&[dollars, named("${id}")], &[]).exits(0).names(), ["s-a"]);
}

#[test]
fn a_broken_replacement_never_falls_back_to_the_built_in() {
    for (wasm, manifest) in [(&b"junk"[..], "replaces: list"), (module("probe"), "replaces: [list")]
    {
        let outcome = render(&[module_config_map("m", wasm, manifest), list_set("s", &["a"])], &[]);
        assert!(outcome.exits(1).says("module m cannot be loaded").names().is_empty());
    }
}
