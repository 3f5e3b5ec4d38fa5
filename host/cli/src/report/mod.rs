//! A comparison, for people and for programs. Whatever users wrote stays text in each.

mod html;
mod json;
mod markdown;
mod outline;
mod text;
mod values;

use std::io::{self, Write};

use clap::ValueEnum;

pub use self::text::write as text;
use crate::compare::{Action, Comparison, count};
use crate::escape;
use crate::finding::Class;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// Short enough for a comment on a pull request
    Markdown,
    /// One page that needs no other file
    Html,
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
            Self::Json => {
                writeln!(out, "{}", escape::json(&format!("{:#}", json::report(comparison))))
            }
            Self::Markdown => out.write_all(markdown::page(comparison).as_bytes()),
            Self::Html => out.write_all(html::page(comparison).as_bytes()),
        }
    }
}

fn summary(comparison: &Comparison) -> String {
    let Comparison { changes, unchanged, resources, parents, failed, findings, .. } = comparison;
    let [delete, change, create] =
        [Action::Delete, Action::Change, Action::Create].map(|it| count(changes, it));
    let mut parts = vec![format!(
        "{delete} to delete, {change} to change, {create} to create, {unchanged} unchanged"
    )];
    if !failed.is_empty() {
        parts.push(format!(
            "{} of the parents failed, and their objects are not counted",
            failed.len()
        ));
    }
    if !resources.is_empty() {
        let (prune, [change, create]) =
            (comparison.prunes(), [Action::Change, Action::Create].map(|it| count(resources, it)));
        parts.push(format!("resources: {prune} to prune, {change} to change, {create} to create"));
    }
    let subjects = |class| {
        let found = findings.iter().filter(|it| it.class == class && !failed.contains(&it.subject));
        found.map(|it| &it.subject).collect::<std::collections::HashSet<_>>().len()
    };
    let others = [
        (parents.len(), "of the parents and projects edited"),
        (subjects(Class::Failed), Class::Failed.label()),
        (subjects(Class::NotChecked), Class::NotChecked.label()),
    ];
    parts.extend(
        others
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}")),
    );
    parts.join("; ")
}

/// Such as `rendered with helm v4.2.0`, if any tool was used.
fn tools(comparison: &Comparison) -> Option<String> {
    let tools: Vec<_> =
        comparison.tools.iter().map(|(tool, version)| format!("{tool} {version}")).collect();
    (!tools.is_empty()).then(|| format!("rendered with {}", tools.join(" and ")))
}
