use super::{Told, names, summary, tell, verb};
use crate::compare::{Comparison, Group};
use crate::escape;

/// GitHub takes 65,536 characters in a comment.
const BYTES: usize = 60_000;

pub fn page(comparison: &Comparison) -> String {
    let failed = comparison.failed.iter().map(|parent| format!("- **failed:** {}\n", code(parent)));
    let notes = comparison.notes.iter().map(|note| format!("- **note:** {}\n", code(note)));
    let items: Vec<_> = failed.chain(notes).chain(comparison.groups().iter().map(item)).collect();

    let (mut page, mut omitted) = (format!("### strew: {}\n\n", summary(comparison)), 0);
    for item in items {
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
    page
}

fn item(group: &Group) -> String {
    let mut text = format!("- **{} {}**", verb(group), group.subject());
    if group.fields.is_empty() {
        text += &format!(" of {}{}", code(&group.first().parent), group.consequence());
    } else if group.is_example {
        text += ", each in its own way, such as";
    }
    for field in &group.fields {
        text += &format!("\n  - {}", code(&field.path));
        text += &match tell(field) {
            Told::Inline([before, after]) => format!(": {} → {}", code(&before), code(&after)),
            Told::Lines(lines) => {
                let (body, indent) = (lines.join("\n    "), "\n    ");
                let fence = fence(&body, 3);
                format!("{indent}{fence}diff{indent}{body}{indent}{fence}")
            }
        };
    }
    text + &format!("\n  - {}\n", names(group, code))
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
