//! Answers recorded from Go.

use go_testkit::{check_cases, json};

use crate::render::{answer, host};

fn check(topic: &str) {
    check_cases(format!("tests/engine/cases/{topic}.jsonl"), |request| {
        answer(request).expect("no case passes a limit")
    });
}

#[test]
fn functions_succeed_and_fail_as_in_go() {
    check("functions");
}

#[test]
fn sharing_nil_and_capacity_behave_as_in_go() {
    check("quirks");
}

#[test]
fn times_and_versions_work_with_the_other_functions() {
    check("objects");
}

#[test]
fn withheld_functions_fail_when_called() {
    let host = host();
    for name in ["env", "expandenv", "getHostByName"] {
        let request = json!({"template": format!("{{{{ {name} `x` }}}}")});
        let answer =
            go_testkit::template::answer(&request, &|name| go_sprig::function(name, &host));
        let error = answer.unwrap().unwrap_err();
        assert!(error.contains(&format!("error calling {name}: it is unavailable")), "{error}");
    }
}
