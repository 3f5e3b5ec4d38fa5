//! Finding a value's place in the text.

use std::collections::BTreeSet;

use crate::documents::{Body, Pieces};
use crate::syntax::{Content, NodeId, Source, Tree};
use crate::{Dialect, Position, decode, json};

/// Where the value at a JSON pointer, or else its nearest ancestor, stands in a file.
///
/// `document_line` is the [`Document::line`](crate::Document::line) that
/// [`documents`](crate::documents) gave for the same bytes. Aliases and merges are followed.
pub fn locate(yaml: &[u8], document_line: usize, pointer: &str) -> Option<Position> {
    let mut pieces = Pieces::new(yaml);
    let piece = std::iter::from_fn(|| pieces.next().map(|piece| (piece, pieces.last_line())))
        .find_map(|(piece, last_line)| piece.ok().filter(|_| last_line >= document_line))?;
    let text = match piece.body {
        Body::Yaml(range) => pieces.text()[range].to_owned(),
        // go-yaml knows neither `\/` nor surrogates; these stand-ins keep the columns.
        Body::Json(range) => pieces.text()[range]
            .replace("\\/", "\\_")
            .replace("\\ud", "\\u0")
            .replace("\\uD", "\\u0"),
    };
    let source = Source::new(text.as_bytes());
    let tree = source.parse(Dialect::V2).ok()?;
    let steps = pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"));
    Some(tree.position(nearest(&tree, steps)).offset_by(piece.origin))
}

/// The last node that exists along a path of keys and indexes.
pub fn nearest(tree: &Tree, path: impl Iterator<Item = String>) -> NodeId {
    let mut node = Tree::ROOT;
    for step in path {
        let child = match &tree[tree.target(node)].content {
            Content::Sequence(items) => {
                step.parse().ok().and_then(|at: usize| items.get(at).copied())
            }
            _ => field(tree, node, &step),
        };
        let Some(child) = child else { break };
        node = child;
    }
    node
}

/// Searches a mapping from its last entry to its first, as later ones win.
fn field(tree: &Tree, mapping: NodeId, name: &str) -> Option<NodeId> {
    enum Lead {
        Mapping(NodeId),
        Entry(NodeId, NodeId),
    }
    let mut leads = vec![Lead::Mapping(mapping)];
    let mut searched = BTreeSet::new();
    while let Some(lead) = leads.pop() {
        match lead {
            Lead::Mapping(id) => {
                if let Content::Mapping(entries) = &tree[tree.target(id)].content
                    && searched.insert(tree.target(id))
                {
                    leads.extend(entries.iter().map(|&(key, value)| Lead::Entry(key, value)));
                }
            }
            Lead::Entry(key, value) if tree.is_merge(key) => {
                leads.extend(tree.merge_sources(&value).iter().rev().map(|&id| Lead::Mapping(id)));
            }
            Lead::Entry(key, value) if is_named(tree, key, name) => return Some(value),
            Lead::Entry(..) => {}
        }
    }
    None
}

fn is_named(tree: &Tree, key: NodeId, name: &str) -> bool {
    let node = &tree[tree.target(key)];
    let Content::Scalar { text, plain } = &node.content else { return false };
    decode::scalar(text, *plain, node.tag.as_deref(), tree.dialect)
        .is_ok_and(|key| json::key_name(key).is_ok_and(|key| key == name.as_bytes()))
}
