//! Checks against answers recorded from Go, and of what Go has no answer for.

mod answer;
mod generate;
mod limits;
mod positions;
mod properties;

fn check(file: &str) {
    go_testkit::check_cases(format!("tests/cases/{file}.jsonl"), answer::answer);
}

#[test]
fn scalars_resolve_as_in_go() {
    check("scalars");
}

#[test]
fn keys_anchors_and_merges_work_as_in_go() {
    check("collections");
}

#[test]
fn syntax_errors_have_gos_words_and_lines() {
    check("syntax-errors");
}

#[test]
fn encodings_are_taken_and_refused_as_in_go() {
    check("encodings");
}

#[test]
fn v3_values_become_gos_json() {
    check("v3-json");
}

#[test]
fn values_are_written_as_in_go() {
    check("writing");
}

#[test]
fn files_are_cut_as_kubectl_cuts_them() {
    check("documents");
}
