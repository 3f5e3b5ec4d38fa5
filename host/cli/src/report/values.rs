//! How a field's values, and an object's content, are told.

use std::time::Duration;

use serde_json::Value;
use similar::TextDiff;

use crate::compare::Field;
use crate::escape;

/// A longer value is shown as lines that come and go.
const INLINE_CHARACTERS: usize = 100;
/// A line is cut here, since one can hold a whole file.
const LINE_CHARACTERS: usize = 400;

/// After this long, two texts get a diff that is right but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_secs(1);

pub enum Told {
    Inline([String; 2]),
    /// Each starts with `-`, `+` or a space.
    Lines(Vec<String>),
}

pub fn tell(Field { before, after, .. }: &Field, lines_shown: usize) -> Told {
    let inline = [before, after].map(|state| match state {
        None => "(none)".to_owned(),
        Some(Value::String(text))
            if !text.is_empty()
                && text.trim() == text
                && serde_json::from_str::<Value>(text).is_err() =>
        {
            text.clone()
        }
        Some(other) => other.to_string(),
    });
    let has_lines = [before, after]
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .any(|text| text.contains('\n'));
    if !has_lines && inline.iter().all(|text| text.chars().count() <= INLINE_CHARACTERS) {
        return Told::Inline(inline.map(|text| escape::line(&text)));
    }
    let [before, after] = [before, after].map(|state| match state {
        None => String::new(),
        Some(Value::String(text)) => format!("{text}\n"),
        Some(other) => go_yaml::to_string(other),
    });
    Told::Lines(first_lines(&unified(&before, &after, 2), lines_shown))
}

/// The first lines of a text, escaped, and then how many more there are.
pub fn first_lines(text: &str, shown: usize) -> Vec<String> {
    let cut = |line: &str| match line.char_indices().nth(LINE_CHARACTERS) {
        Some((end, _)) => {
            format!("{} and {} more bytes", escape::line(&line[..end]), line.len() - end)
        }
        None => escape::line(line),
    };
    let mut all = text.split_terminator('\n');
    let mut lines: Vec<_> = all.by_ref().take(shown).map(cut).collect();
    lines.extend(
        Some(all.count()).filter(|more| *more > 0).map(|more| format!("  and {more} more lines")),
    );
    lines
}

/// Lines that start with `-`, `+` or a space, with a line of dots for each gap.
pub fn unified(before: &str, after: &str, context: usize) -> String {
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(before, after);
    let hunks = diff.grouped_ops(context).into_iter().map(|hunk| {
        let changes = hunk.iter().flat_map(|operation| diff.iter_changes(operation));
        changes
            .map(|change| format!("{} {}\n", change.tag(), change.value().trim_end_matches('\n')))
            .collect::<String>()
    });
    hunks.collect::<Vec<_>>().join("  ...\n")
}
