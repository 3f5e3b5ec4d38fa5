//! A comparison, for people and for programs. Whatever users wrote stays text in each.

mod html;
mod markdown;
mod text;

use std::io::{self, Write};

use clap::ValueEnum;
use serde_json::{Value, json};
use similar::TextDiff;

pub use self::text::write as text;
use crate::compare::{Action, Comparison, Field, Group};
use crate::escape;

/// More members of a group than this are counted, not named.
const NAMES_SHOWN: usize = 10;
/// A longer value is shown as lines that come and go.
const INLINE_CHARACTERS: usize = 100;
const LINES_SHOWN: usize = 40;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// Short enough for a comment on a pull request
    Markdown,
    /// One page that needs no other file
    Html,
}

/// How a field's change is told.
enum Told {
    Inline([String; 2]),
    /// Each starts with `-`, `+` or a space.
    Lines(Vec<String>),
}

impl Format {
    pub fn write(self, comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Text => {
                let colours = anstream::AutoStream::choice(&io::stdout());
                let mut coloured = anstream::AutoStream::new(Vec::new(), colours);
                text(comparison, &mut coloured)?;
                out.write_all(&coloured.into_inner())
            }
            Self::Json => writeln!(out, "{}", escape::json(&format!("{:#}", data(comparison)))),
            Self::Markdown => out.write_all(markdown::page(comparison).as_bytes()),
            Self::Html => out.write_all(html::page(comparison).as_bytes()),
        }
    }
}

fn data(comparison: &Comparison) -> Value {
    let Comparison { changes, unchanged, notes, failed } = comparison;
    let [delete, change, create] = counts(comparison);
    let summary =
        json!({"delete": delete, "change": change, "create": create, "unchanged": unchanged});
    json!({"summary": summary, "changes": changes, "notes": notes, "failed": failed})
}

fn counts(comparison: &Comparison) -> [usize; 3] {
    [Action::Delete, Action::Change, Action::Create].map(|action| comparison.count(action))
}

fn summary(comparison: &Comparison) -> String {
    let [delete, change, create] = counts(comparison);
    let unknown = match comparison.failed.len() {
        0 => String::new(),
        failed => format!("; {failed} of the parents failed, and their objects are not counted"),
    };
    format!(
        "{delete} to delete, {change} to change, {create} to create, {} unchanged{unknown}",
        comparison.unchanged
    )
}

fn verb(group: &Group) -> &'static str {
    match group.first().action {
        Action::Delete => "delete",
        Action::Change => "change",
        Action::Create => "create",
    }
}

/// The first members, each as `quote` has it, and how many more there are.
fn names(group: &Group, quote: fn(&str) -> String) -> String {
    let named: Vec<_> =
        group.members.iter().take(NAMES_SHOWN).map(|it| quote(&it.title())).collect();
    match group.members.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

fn tell(Field { before, after, .. }: &Field) -> Told {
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
    let mut lines: Vec<_> =
        unified(&before, &after, 2).split_terminator('\n').map(escape::line).collect();
    if lines.len() > LINES_SHOWN {
        let more = lines.len() - LINES_SHOWN;
        lines.splice(LINES_SHOWN.., [format!("  and {more} more lines")]);
    }
    Told::Lines(lines)
}

/// Lines that start with `-`, `+` or a space, with a line of dots for each gap.
fn unified(before: &str, after: &str, context: usize) -> String {
    let diff = TextDiff::from_lines(before, after);
    let hunks = diff.grouped_ops(context).into_iter().map(|hunk| {
        let changes = hunk.iter().flat_map(|operation| diff.iter_changes(operation));
        changes
            .map(|change| format!("{} {}\n", change.tag(), change.value().trim_end_matches('\n')))
            .collect::<String>()
    });
    hunks.collect::<Vec<_>>().join("  ...\n")
}
