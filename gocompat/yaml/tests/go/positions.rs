use go_yaml::{Position, documents, locate};

const FILE: &str = "\
# fleet
kind: A
---
---

base: &base {région: eu, size: 1}
spec:
  size: 0
  <<: *base
  a/b~: [x, y]
  yes: 1
  items:
  - name: one
  - name: two
";

fn at(file: &str, document_line: usize, pointer: &str) -> Option<(usize, usize)> {
    locate(file.as_bytes(), document_line, pointer).map(|Position { line, column }| (line, column))
}

/// Each document's line, or its error's line and column.
fn outline(file: &str) -> Vec<Result<usize, (usize, usize)>> {
    let place = |error: go_yaml::Error| error.position().map(|at| (at.line, at.column)).unwrap();
    documents(file.as_bytes())
        .map(|read| read.map(|document| document.line).map_err(place))
        .collect()
}

#[test]
fn a_document_starts_at_its_content() {
    assert_eq!(outline(FILE), [Ok(2), Ok(6)]);
    assert_eq!(outline(&FILE.replace('\n', "\r\n")), [Ok(2), Ok(6)]);
    assert_eq!(outline("\n{\n}\n\n{} {}"), [Ok(2), Ok(5), Ok(5)]);
}

#[test]
fn a_pointer_leads_to_its_value() {
    assert_eq!(at(FILE, 2, "/kind"), Some((2, 7)));
    assert_eq!(at(FILE, 6, ""), Some((6, 1)));
    assert_eq!(at(FILE, 6, "/spec/items/1/name"), Some((14, 11)));
    assert_eq!(at(FILE, 6, "/spec/a~1b~0/1"), Some((10, 13)));
    assert_eq!(at(FILE, 6, "/spec/true"), Some((11, 8)));
}

#[test]
fn a_merged_value_is_found_where_it_is_written() {
    assert_eq!(at(FILE, 6, "/spec/size"), Some((6, 32)));
    assert_eq!(at("&a {<<: *a}", 1, "/absent"), Some((1, 1)));
}

#[test]
fn a_missing_value_is_placed_at_its_nearest_ancestor() {
    assert_eq!(at(FILE, 6, "/spec/items/0/absent/deeper"), Some((13, 5)));
    assert_eq!(at(FILE, 6, "/spec/items/2"), Some((13, 3)));
    assert_eq!(at(FILE, 99, ""), None);
}

#[test]
fn values_are_found_in_json_streams() {
    let file = "{\"a\": 1}\n  {\"u\": \"\\/\\ud83d\\ude00\", \"a\": [\n\t2]}";
    assert_eq!(at(file, 2, "/a"), Some((2, 32)));
    assert_eq!(at(file, 2, "/a/0"), Some((3, 2)));
}

#[test]
fn a_broken_document_does_not_hide_later_ones() {
    assert_eq!(outline("a: 1\n---\nb: c: d\n---\ne: 1"), [Ok(1), Err((3, 5)), Ok(5)]);
    assert_eq!(outline("a: \0\n---\nb: 1\n--- x\nc: 1"), [Err((1, 4)), Err((4, 1)), Ok(5)]);
    assert_eq!(outline("{}\n{}\n{\"é\" 1}\n{}"), [Ok(1), Ok(2), Err((3, 6)), Ok(4)]);
    assert_eq!(outline("{\"a\": ]\n---\nb: 1"), [Err((1, 7)), Ok(3)]);
}

#[test]
fn an_error_points_at_its_cause() {
    assert_eq!(outline("a: 1\nforgot\n\nb: 2"), [Err((2, 1))]);
    assert_eq!(outline("a: 'open\nb: 2\n"), [Err((1, 4))]);
    assert_eq!(outline("a:\n  b: 1\n c: 2"), [Err((3, 2))]);
    assert_eq!(outline("a:\n  b: [1, .nan]"), [Err((2, 10))]);
    assert_eq!(outline("a: 1\nb: {{ c }}"), [Err((2, 5))]);
}

#[test]
fn messages_count_lines_in_the_whole_file() {
    let error = documents(b"a: 1\n---\nb: 1\nc: d: e").find_map(Result::err).unwrap();
    assert_eq!(error.to_string(), "yaml: line 4: mapping values are not allowed in this context");
}
