use go_expr::{Bare, Program};
use go_testkit::{check_cases, json};

#[test]
fn expressions_give_what_expr_lang_gives() {
    let variables = json!({
        "n": 3, "half": 0.5, "s": "héllo", "yes": true, "nothing": null, "tags": ["v1", "v2", "x"],
        "m": {"a": {"b": [1, 2]}, "in": "word", "with-dash": 1},
        "users": [{"name": "b", "age": 30}, {"name": "a", "age": 20}, {"name": "c", "age": 30}],
    });
    let variables = variables.into();
    check_cases(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases.jsonl"), |request| {
        let program = Program::parse(request["expression"].as_str().unwrap());
        let value = program.and_then(|program| program.run(&variables, &Bare(0))?.to_json());
        value.map(Into::into).map_err(|_| "refused".to_owned())
    });
}

#[test]
fn an_error_says_where_the_expression_is_wrong() {
    let error = Program::parse("1 +\n  * 2").err().unwrap();
    assert_eq!(error.to_string(), "unexpected * (2:3)");
}

#[test]
fn endless_nesting_is_refused() {
    for source in ["(".repeat(5000), "-".repeat(5000), "1+".repeat(5000) + "1"] {
        assert!(Program::parse(&source).err().unwrap().to_string().contains("nests more than"));
    }
}
