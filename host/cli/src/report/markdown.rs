use super::outline::{Entry, Notice, Room, entries, join, notices};
use super::values::{Told, first_lines};
use super::{summary, tools};
use crate::compare::Comparison;
use crate::escape;
use crate::finding::Inputs;

/// GitHub takes 65,536 characters in a comment.
const BYTES: usize = 60_000;
/// The first of these in which the whole report fits is used, or else the last.
const ROOMS: [Room; 3] = [
    Room::AMPLE,
    Room { ways: 20, names: 10, deletions: 200, lines: 12 },
    Room { ways: 5, names: 5, deletions: 20, lines: 0 },
];

pub fn page(comparison: &Comparison) -> String {
    let mut page = format!("### strew: {}\n\n", summary(comparison));
    let mut all = Vec::new();
    for room in ROOMS {
        all = items(comparison, room);
        if page.len() + all.iter().map(String::len).sum::<usize>() <= BYTES {
            break;
        }
    }
    let mut omitted = 0;
    for item in all {
        match page.len() + item.len() <= BYTES {
            true => page += &item,
            false => omitted += 1,
        }
    }
    if omitted > 0 {
        page += &format!(
            "\n{omitted} more entries do not fit here. `strew diff -o html` has them all.\n"
        );
    }
    page.extend(tools(comparison).map(|tools| format!("\n{}\n", code(&tools))));
    page
}

/// What bears on the change comes before the changes, so that it is never left out.
fn items(comparison: &Comparison, room: Room) -> Vec<String> {
    let (pressing, others): (Vec<_>, Vec<_>) =
        notices(comparison).into_iter().partition(|it| it.finding.inputs == Inputs::Changed);
    let remarks = |label: &str, texts: &[String]| -> Vec<_> {
        texts.iter().map(|text| format!("- **{label}:** {}\n", code(text))).collect()
    };
    let notices = |all: Vec<Notice>| all.iter().map(|it| notice(it, room)).collect();
    let changes = entries(comparison, room).iter().map(|it| entry(it, room)).collect();
    let (notes, warnings) =
        (remarks("note", &comparison.notes), remarks("warning", &comparison.warnings));
    [notices(pressing), notes, changes, notices(others), warnings].concat()
}

fn entry(entry: &Entry, room: Room) -> String {
    let mut text = format!("- **{}**{}", join(&entry.headline, code), join(&entry.detail, code));
    for (path, told) in &entry.fields {
        text += &format!("\n  - {}", code(path));
        text += &match told {
            Told::Inline([before, after]) => format!(": {} → {}", code(before), code(after)),
            Told::Lines(lines) => block("diff", lines),
        };
    }
    format!("{text}\n  - {}{}\n", join(&entry.names(room), code), block("diff", &entry.content))
}

fn notice(notice: &Notice, room: Room) -> String {
    let cause = match &first_lines(notice.cause, room.lines.max(1))[..] {
        [line] => code(line),
        lines => format!("because:{}", block("text", lines)),
    };
    let remedy =
        notice.finding.remedy.iter().map(|remedy| format!("  - to check it: {}\n", code(remedy)));
    let (label, names) = (notice.label(), join(&notice.names(room), code));
    format!("- **{label}:** {names}\n  - {cause}\n{}", remedy.collect::<String>())
}

/// A fenced block within an item of the second level.
fn block(language: &str, lines: &[String]) -> String {
    let (body, indent) = (lines.join("\n    "), "\n    ");
    let fence = fence(&body, 3);
    if lines.is_empty() {
        body
    } else {
        format!("{indent}{fence}{language}{indent}{body}{indent}{fence}")
    }
}

/// In a code span nothing is markup, a link or a mention.
fn code(text: &str) -> String {
    let (text, fence) = (escape::line(text), fence(text, 1));
    let pad = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// More backticks than the text has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|mark| mark != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(least.max(longest + 1))
}
