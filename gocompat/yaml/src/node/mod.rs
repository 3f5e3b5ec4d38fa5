//! A document that can be edited and written again with its order, quotes and comments, as
//! Kustomize's kyaml does. Like kyaml, it indents anew and drops most empty lines.

mod merge;
mod read;
mod write;

use serde_json::Value;

use crate::data::Data;
use crate::{Error, Position, v3};

#[derive(Clone, Default)]
pub struct Node {
    pub body: Body,
    /// Where it was read, if it was.
    pub position: Option<Position>,
    /// Its anchor and tag, as they were written.
    properties: String,
    is_flow: bool,
    comments: Comments,
}

#[derive(Clone, Default)]
pub enum Body {
    #[default]
    Empty,
    /// `written` has its quotes or its block header, and its further lines are not indented.
    Scalar {
        text: String,
        written: String,
    },
    Alias(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

/// Those above and below are whole lines, of which some may be empty.
#[derive(Clone, Default)]
struct Comments {
    above: Vec<String>,
    beside: Option<String>,
    below: Vec<String>,
}

impl Node {
    /// Reads the first document.
    pub fn parse(yaml: &str) -> Result<Self, Error> {
        read::document(yaml)
    }

    pub fn string(text: &str) -> Self {
        let written = v3::to_string(&Data::from(&Value::from(text)), 2);
        let lines: Vec<_> =
            written.lines().map(|line| line.strip_prefix("  ").unwrap_or(line)).collect();
        Body::Scalar { text: text.into(), written: lines.join("\n") }.into()
    }

    /// A scalar's value, whatever its type. Any other node has none.
    pub fn text(&self) -> Option<&str> {
        match &self.body {
            Body::Scalar { text, .. } => Some(text),
            Body::Empty => Some(""),
            _ => None,
        }
    }

    /// A scalar as the document spells it.
    pub fn written(&self) -> &str {
        if let Body::Scalar { written, .. } = &self.body { written } else { "" }
    }

    /// A map's value for a key, or a list's item at an index.
    pub fn get(&self, step: &str) -> Option<&Self> {
        match &self.body {
            Body::Map(entries) => {
                entries.iter().find(|(key, _)| key.text() == Some(step)).map(|(_, value)| value)
            }
            Body::List(items) => items.get(step.parse::<usize>().ok()?),
            _ => None,
        }
    }

    /// Sets a map's key. The new value takes over the comments of the old, place by place.
    pub fn set(&mut self, name: &str, mut value: Self) {
        if !matches!(self.body, Body::Map(_)) {
            self.body = Body::Map(Vec::new());
        }
        let Body::Map(entries) = &mut self.body else { return };
        match entries.iter_mut().find(|(key, _)| key.text() == Some(name)) {
            Some((_, old)) => {
                value.inherit_comments(old);
                *old = Self { is_flow: old.is_flow, ..value };
            }
            None => entries.push((Self::string(name), value)),
        }
    }

    fn inherit_comments(&mut self, old: &Self) {
        self.comments = old.comments.clone();
        match (&mut self.body, &old.body) {
            (Body::List(items), Body::List(earlier)) => {
                items
                    .iter_mut()
                    .zip(earlier)
                    .for_each(|(item, earlier)| item.inherit_comments(earlier));
            }
            (Body::Map(entries), _) => {
                for (key, value) in entries {
                    key.text()
                        .and_then(|name| old.get(name))
                        .inspect(|old| value.inherit_comments(old));
                }
            }
            _ => {}
        }
    }
}

impl From<Body> for Node {
    fn from(body: Body) -> Self {
        Self { body, ..Self::default() }
    }
}
