//! Argo CD's own functions.

#[path = "engine/render.rs"]
mod render;

use go_template::Limit;
use go_testkit::{check_cases, json};

#[test]
fn functions_succeed_and_fail_as_in_go() {
    check_cases("tests/engine/cases/argo.jsonl", |request| {
        render::answer(request).expect("no case passes a limit")
    });
}

#[test]
fn yaml_stays_within_the_limits_of_templates() {
    for (action, limit) in [
        ("$a := dict }}{{ set $a `a` $a | toYaml", Limit::ValueDepth),
        ("printf `%sa` (repeat 220 `- `) | fromYamlArray", Limit::ValueDepth),
    ] {
        let request = json!({"template": format!("{{{{ {action} }}}}")});
        assert_eq!(render::answer(&request), Err(limit), "{action}");
    }
}
