//! Answers recorded from Go.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use go_testkit::{Json, check_cases, json, read_requests};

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
fn every_sprig_function_exists_and_has_a_case() {
    let mut reached = BTreeSet::new();
    collect_words(Path::new("tests"), &mut reached);
    let host = host();
    check_cases("tests/engine/cases/names.jsonl", |_| {
        let names = reached.iter().filter(|name| go_sprig::function(name, &host).is_some());
        Ok(names.map(String::as_str).collect::<Json>())
    });
}

fn collect_words(path: &Path, words: &mut BTreeSet<String>) {
    if path.extension().is_some_and(|extension| extension == "jsonl") {
        for template in read_requests(path).iter().filter_map(|case| case["template"].as_str()) {
            let tokens = template.split(|c: char| c.is_whitespace() || "{}()|".contains(c));
            words.extend(tokens.map(String::from));
        }
    }
    for entry in fs::read_dir(path).into_iter().flatten() {
        collect_words(&entry.unwrap().path(), words);
    }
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
