//! What a program that embeds the engine relies on.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

use go_template::{
    CallResult, Element, Error, Function, Functions, OptionError, Options, Phase, Rest, Str,
    Template, Value, json,
};

fn render(source: &str, functions: &Functions) -> Result<String, Error> {
    let mut out = Vec::new();
    Template::parse(source, &Options::default(), functions)?.execute(&Value::Nil, &mut out)?;
    Ok(String::from_utf8(out).unwrap())
}

#[test]
fn closures_keep_their_state() {
    let total = Rc::new(Cell::new(0));
    let counter = total.clone();
    let add = Function::new(move |Rest(terms): Rest<i64>| {
        counter.replace(counter.get() + terms.iter().sum::<i64>())
    });
    let output = render("{{ add 1 2 }} {{ 4 | add }}", &|_| Some(add.clone()));
    assert_eq!((output.unwrap().as_str(), total.get()), ("0 3", 7));
}

#[test]
fn functions_replace_built_ins_and_loop_keywords() {
    let echo = Function::new(|text: Str| text);
    let output = render("{{ len `a` }}{{ and `b` }}{{ break `c` }}", &|_| Some(echo.clone()));
    assert_eq!(output.unwrap(), "abc");
}

#[test]
fn an_error_keeps_its_place_and_the_functions_own_error() {
    let failing = Function::new(|| CallResult::<Value>::Err(fmt::Error.into()));
    let error = render("a\nbc{{ lookup }}", &|_| Some(failing.clone())).unwrap_err();
    assert_eq!((error.phase(), error.line(), error.column()), (Phase::Execute, 2, 5));
    assert!(error.cause().is::<fmt::Error>());
}

#[test]
fn a_parse_error_has_a_column_too() {
    let error = render("a\nbc{{ lookup }}", &|_| None).unwrap_err();
    assert_eq!((error.phase(), error.line(), error.column()), (Phase::Parse, 2, 5));
}

#[test]
fn unknown_options_are_errors() {
    let mut options = Options::default();
    assert_eq!(options.set(""), Err(OptionError::Empty));
    let error = options.set("missingkey=never").unwrap_err();
    assert_eq!(error.to_string(), "unrecognized option: missingkey=never");
}

#[test]
fn narrowing_needs_elements_that_fit() {
    let data = json::decode(br#"{"a/b": [{"k": "v"}], "mixed": ["a", 1], "text": ""}"#).unwrap();
    for pointer in ["/mixed", "/text", "/absent", "/a~1b/1", "a~1b"] {
        assert!(!data.narrow(pointer, Element::String), "{pointer}");
    }
    assert!(data.narrow("/a~1b/0", Element::String));
    assert_eq!(data.pointer("/a~1b/0").unwrap().type_name(), "map[string]string");
    assert_eq!(data.pointer("/mixed").unwrap().type_name(), "[]interface {}");
}
