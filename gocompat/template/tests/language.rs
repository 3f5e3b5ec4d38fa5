//! The language and its built-ins, against answers recorded from Go.

fn check(topic: &str) {
    go_testkit::check_cases(format!("tests/cases/{topic}.jsonl"), |request| {
        go_testkit::template::answer(request, &|_| None).expect("no case passes a limit")
    });
}

#[test]
fn syntax_and_its_errors_match_go() {
    check("syntax");
}

#[test]
fn constants_have_the_types_and_values_that_go_gives_them() {
    check("constants");
}

#[test]
fn control_flow_and_variables_match_go() {
    check("control");
}

#[test]
fn fields_tell_nil_from_missing_as_go_does() {
    check("fields");
}

#[test]
fn built_in_functions_match_go() {
    check("builtins");
}

#[test]
fn printf_matches_go() {
    check("printf");
}
