//! Traces an error in the YAML that was run back to the string that the user wrote.

use strew_sdk::{Position, Value};

use super::OPEN;

/// Neither writing YAML nor rewriting it adds or drops an action, so actions can be counted.
pub fn find(
    json: &str,
    yaml: &str,
    source: &str,
    error: &go_template::Error,
) -> Option<(String, Position)> {
    let line_start: usize =
        source.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let opened =
        source.match_indices(OPEN).filter(|(start, _)| *start <= line_start + error.column());
    let mut earlier = opened.count().saturating_sub(1);

    let (document, mut strings) = (serde_json::from_str(json).ok()?, Vec::new());
    collect(&document, "", &mut strings);
    strings.sort_by_cached_key(|(pointer, _)| {
        go_yaml::locate(yaml.as_bytes(), 1, pointer).map(|place| (place.line, place.column))
    });
    for (pointer, text) in strings {
        let Some((start, _)) = text.match_indices(OPEN).nth(earlier) else {
            earlier -= text.matches(OPEN).count();
            continue;
        };
        let lines = text[..start].split('\n');
        let column = lines.clone().next_back()?.chars().count() + 1;
        return Some((pointer, Position { line: lines.count() as u32, column: column as u32 }));
    }
    None
}

/// The keys and strings that hold an action, each with its JSON pointer.
fn collect<'a>(value: &'a Value, pointer: &str, strings: &mut Vec<(String, &'a str)>) {
    match value {
        Value::String(text) if text.contains(OPEN) => strings.push((pointer.to_owned(), text)),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                collect(item, &format!("{pointer}/{index}"), strings);
            }
        }
        Value::Object(entries) => {
            for (key, item) in entries {
                let pointer = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
                strings.extend(key.contains(OPEN).then(|| (pointer.clone(), key.as_str())));
                collect(item, &pointer, strings);
            }
        }
        _ => {}
    }
}
