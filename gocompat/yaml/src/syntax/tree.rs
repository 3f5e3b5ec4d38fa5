use std::borrow::Cow;
use std::ops::Index;

use super::cursor::Mark;
use crate::{Dialect, Position};

/// One document's nodes. Aliases make it a graph, which may have cycles.
pub struct Tree<'a> {
    pub(super) text: &'a str,
    pub(super) nodes: Vec<Node<'a>>,
    pub(crate) dialect: Dialect,
}

pub type NodeId = usize;

pub struct Node<'a> {
    pub start: Mark,
    /// The tag; one of YAML's own is shortened to `!!name`.
    pub tag: Option<Box<str>>,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Scalar { text: Cow<'a, str>, plain: bool },
    Alias { name: Cow<'a, str>, target: NodeId },
    Sequence(Vec<NodeId>),
    Mapping(Vec<(NodeId, NodeId)>),
}

impl Tree<'_> {
    pub const ROOT: NodeId = 0;

    pub fn position(&self, id: NodeId) -> Position {
        Position::after(&self.text[..self[id].start.offset])
    }

    /// The node itself, or the one that it is an alias of.
    pub fn target(&self, id: NodeId) -> NodeId {
        if let Content::Alias { target, .. } = self[id].content { target } else { id }
    }

    /// Whether this key asks for its value to be merged in.
    pub fn is_merge(&self, key: NodeId) -> bool {
        let Content::Scalar { text, plain } = &self[key].content else { return false };
        text == "<<"
            && match self[key].tag.as_deref() {
                None => *plain,
                Some("!") => *plain || self.dialect == Dialect::V2,
                Some(tag) => tag == "!!merge",
            }
    }

    /// What the value of a merge key names: each item of a sequence, or else itself.
    pub fn merge_sources<'t>(&'t self, value: &'t NodeId) -> &'t [NodeId] {
        match &self[*value].content {
            Content::Sequence(items) => items,
            _ => std::slice::from_ref(value),
        }
    }
}

impl<'a> Index<NodeId> for Tree<'a> {
    type Output = Node<'a>;

    fn index(&self, id: NodeId) -> &Node<'a> {
        &self.nodes[id]
    }
}
