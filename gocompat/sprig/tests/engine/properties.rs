//! What must hold for any template and any data.

use go_template::{Options, Template, Value, json};
use go_testkit::{Json, Rng};

use crate::generate;
use crate::render::{answer, host};

fn requests(count: u64) -> impl Iterator<Item = Json> {
    (0..count).map(|seed| generate::request(&mut Rng::with_seed(seed)))
}

fn parse(source: &str) -> Result<Template, go_template::Error> {
    let host = host();
    Template::parse(source, &Options::default(), &|name| go_sprig::function(name, &host))
}

fn data(request: &Json) -> Value {
    json::decode(request["data"].to_string().as_bytes()).unwrap()
}

#[track_caller]
fn assert_holds_for_any_data(condition: &str) {
    let template = parse(&format!("{{{{ {condition} }}}}")).unwrap();
    for request in requests(300) {
        let mut out = Vec::new();
        template.execute(&data(&request), &mut out).unwrap();
        assert_eq!(out, b"true", "{condition} for {}", request["data"]);
    }
}

#[test]
fn any_template_gives_output_or_an_error_that_points_into_it() {
    for request in requests(3000) {
        let source = request["template"].as_str().unwrap();
        let result = parse(source).and_then(|parsed| parsed.execute(&data(&request), &mut vec![]));
        if let Err(error) = result {
            let line = source.split('\n').nth(error.line() - 1);
            assert!(line.is_some_and(|line| error.column() <= line.len()), "{source}: {error}");
            assert!(error.to_string().starts_with(&format!("template: :{}:", error.line())));
        }
    }
}

#[test]
fn a_parsed_template_keeps_nothing_between_executions() {
    for request in requests(1000) {
        let Ok(template) = parse(request["template"].as_str().unwrap()) else { continue };
        let mut out = Vec::new();
        let mut run = || {
            let start = out.len();
            let result = template.execute(&data(&request), &mut out);
            (result.map_err(|error| error.to_string()), out[start..].to_vec())
        };
        assert_eq!(run(), run(), "{request}");
    }
}

#[test]
fn text_before_a_template_comes_before_its_output() {
    for mut request in requests(1000) {
        let Ok(Ok(Json::String(output))) = answer(&request) else { continue };
        let source = request["template"].as_str().unwrap();
        if !source.contains("base") {
            request["template"] = format!("#{source}").into();
            assert_eq!(answer(&request), Ok(Ok(format!("#{output}").into())));
        }
    }
}

#[test]
fn json_reads_back_what_it_wrote() {
    for encoder in ["toJson", "toPrettyJson", "toRawJson"] {
        assert_holds_for_any_data(&format!("{encoder} . | mustFromJson | deepEqual ."));
    }
}

#[test]
fn merging_into_a_deep_copy_leaves_the_original() {
    let merge = "mergeOverwrite (deepCopy .map) .other";
    assert_holds_for_any_data(&format!("eq (toJson .) (last (list ({merge}) (toJson .)))"));
}

#[test]
fn lists_and_strings_can_be_put_back_together() {
    assert_holds_for_any_data("reverse .list | reverse | deepEqual .list");
    assert_holds_for_any_data("concat .list .list | uniq | deepEqual (uniq .list)");
    assert_holds_for_any_data("splitList `a` .text | join `a` | eq .text");
    assert_holds_for_any_data("clean .text | clean | eq (clean .text)");
}
