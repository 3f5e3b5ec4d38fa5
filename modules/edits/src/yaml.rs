//! Edits one scalar of a YAML file in place.
//!
//! The result is Kargo's wherever Kargo's is right. Kargo replaces the rest of the value's line
//! and never looks again, so here every edit is read back before it counts.

use std::ops::Range;

use go_yaml::{Body, Node, Position};
use serde_json::Value;

use crate::{Error, Result, split_key};

/// Writes a whole document, if it reads back as it is.
pub fn to_string(root: &Node) -> Result<String> {
    let text = root.to_string();
    let same_text =
        |old: &Node, new: &Node| old.text() == new.text() || matches!(old.body, Body::Empty);
    let reads_back = Node::parse(&text).is_ok_and(|new| is_alike(root, &new, &same_text));
    reads_back.then_some(text).ok_or(Error::NotAsAsked)
}

/// Replaces a scalar, and gives what it wrote.
pub fn set(text: &mut String, key: &str, value: &Value) -> Result<String> {
    // A carriage return by itself ends a line too.
    let source = text.replace("\r\n", "\n").replace('\r', "\n");
    let root = Node::parse(&source)?;
    let target = split_key(key)?.iter().try_fold(&root, |node, step| child(node, step))?;
    let slot = Slot::of(target, &source).ok_or(Error::TargetNotScalar)?;
    for spelling in spellings(value) {
        let edited = slot.fill(&source, &spelling);
        if let Some(scalar) = read_back(&spelling, value)
            && Node::parse(&edited).is_ok_and(|new| is_same_but(&root, &new, target, &scalar))
        {
            *text = edited;
            return Ok(spelling);
        }
    }
    Err(Error::NotAsAsked)
}

fn child<'a>(node: &'a Node, step: &str) -> Result<&'a Node> {
    // Helm and kubectl would read the last, and the first would be changed.
    if let Body::Map(entries) = &node.body
        && entries.iter().filter(|(key, _)| key.text() == Some(step)).count() > 1
    {
        return Err(Error::RepeatedKey(step.into()));
    }
    node.get(step).ok_or(Error::KeyNotFound)
}

/// Where a scalar stands in a text.
struct Slot<'a> {
    /// The scalar with its tag and anchor, and a comment after it, which Kargo drops too.
    range: Range<usize>,
    /// With its `&`. Aliases need it to stay.
    anchor: Option<&'a str>,
}

impl<'a> Slot<'a> {
    fn of(node: &Node, source: &'a str) -> Option<Self> {
        let (value, mut start) = (node.text()?, offset(source, node.position?)?);
        let is_empty = matches!(node.body, Body::Empty);
        // The parser places an empty value at the indicator before it.
        start += usize::from(is_empty && source[start..].starts_with([':', '-']));

        let (mut rest, mut anchor) = (&source[start..], None);
        while rest.starts_with(['&', '!']) {
            let (word, after) =
                rest.split_at(rest.find([' ', '\n', ',', ']', '}']).unwrap_or(rest.len()));
            anchor = anchor.or(word.starts_with('&').then_some(word));
            rest = if is_empty { after.trim_start_matches(' ') } else { after.trim_start() };
        }
        if !is_empty {
            rest = after_scalar(rest, value)?;
        }
        let line = rest.split('\n').next()?;
        if line.trim().is_empty() || line.trim_start().starts_with('#') {
            rest = &rest[line.len()..];
        }
        Some(Self { range: start..source.len() - rest.len(), anchor })
    }

    fn fill(&self, source: &str, spelling: &str) -> String {
        let (before, after) = (&source[..self.range.start], &source[self.range.end..]);
        let gap = if before.ends_with([':', '-']) { " " } else { "" };
        let anchor = self.anchor.map(|anchor| format!("{anchor} ")).unwrap_or_default();
        format!("{before}{gap}{anchor}{spelling}{after}")
    }
}

fn offset(source: &str, Position { line, column }: Position) -> Option<usize> {
    let start: usize = source.split_inclusive('\n').take(line - 1).map(str::len).sum();
    source[start..].char_indices().nth(column - 1).map(|(within, _)| start + within)
}

/// What follows the scalar with which `source` starts, and which reads as `value`.
fn after_scalar<'a>(source: &'a str, value: &str) -> Option<&'a str> {
    let mut letters = source.chars();
    let content = match letters.next()? {
        quote @ ('"' | '\'') => loop {
            match letters.next()? {
                '\\' if quote == '"' => _ = letters.next(),
                '\'' if quote == '\'' && letters.as_str().starts_with('\'') => _ = letters.next(),
                letter if letter == quote => return Some(letters.as_str()),
                _ => {}
            }
        },
        '|' | '>' => &source[source.find('\n').unwrap_or(source.len())..],
        _ => source,
    };
    // Without quotes there are no escapes, so the value's words stand in the source as they are.
    value.split_whitespace().try_fold(content, |rest, word| rest.trim_start().strip_prefix(word))
}

/// The ways to write a value. Kargo's is the first, and the last means the same in any context.
fn spellings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if looks_typed(text) => vec![go_strconv::quote(text)],
        Value::String(text) => vec![text.clone(), go_strconv::quote(text)],
        _ => vec![go_expr::Value::from(value.clone()).to_string(), value.to_string()],
    }
}

fn looks_typed(text: &str) -> bool {
    go_strconv::parse_float(text).is_ok()
        || go_strconv::parse_bool(text).is_ok()
        || serde_json::from_str::<Value>(text).is_ok()
}

/// The node that a spelling makes, if Helm and kubectl would read it as the value.
fn read_back(spelling: &str, value: &Value) -> Option<Node> {
    let document = format!("key: {spelling}\n");
    let read = go_yaml::from_slice(document.as_bytes()).ok()?.get_mut("key")?.take();
    let node = Node::parse(&document).ok()?.get("key")?.clone();
    // Helm would give `1e+06` to a template in that form, so an integer must look like one.
    let is_faithful = match value.as_number() {
        Some(number) if number.is_f64() => read.as_f64() == number.as_f64(),
        Some(number) => spelling == number.to_string(),
        None => read == *value,
    };
    is_faithful.then_some(node)
}

/// Whether `new` is `old`, with `replacement` in the place of the node `target`.
fn is_same_but(old: &Node, new: &Node, target: &Node, replacement: &Node) -> bool {
    is_alike(old, new, &|old, new| match (std::ptr::eq(old, target), &replacement.body) {
        (true, Body::Map(_) | Body::List(_)) => is_alike(replacement, new, &is_written_alike),
        (true, _) => is_written_alike(replacement, new),
        (false, _) => is_written_alike(old, new),
    })
}

fn is_written_alike(old: &Node, new: &Node) -> bool {
    (old.text(), old.written()) == (new.text(), new.written())
}

/// Whether two documents have one shape, and `same_scalar` holds for each scalar of the first.
fn is_alike(old: &Node, new: &Node, same_scalar: &dyn Fn(&Node, &Node) -> bool) -> bool {
    let same = |old: &Node, new: &Node| is_alike(old, new, same_scalar);
    match (&old.body, &new.body) {
        (Body::Map(old), Body::Map(new)) => {
            old.len() == new.len()
                && old
                    .iter()
                    .zip(new)
                    .all(|(old, new)| same(&old.0, &new.0) && same(&old.1, &new.1))
        }
        (Body::List(old), Body::List(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| same(old, new))
        }
        (Body::Alias(old), Body::Alias(new)) => old == new,
        _ => old.text().is_some() && same_scalar(old, new),
    }
}
