//! v3's rules: keys are unique, and the first to claim one wins, a mapping's own before merged ones.
//!
//! Some faults do not stop Go: it drops the value, goes on and lists them all at the end.

use std::collections::{BTreeMap, BTreeSet};

use go_strconv::quote;

use super::walk::Walk;
use crate::data::{Data, Scalar};
use crate::syntax::{Content, NodeId, Tree};
use crate::{Dialect, Error, resolve};

/// Go lists every pair of equal keys, which is quadratic; we stop after this much text.
const MAX_COMPLAINT_BYTES: usize = 64 << 10;

type Entries = [(NodeId, NodeId)];

pub fn decode(tree: &Tree) -> Result<Data, Error> {
    let mut decoder = Decoder { tree, complaints: Vec::new(), complaint_bytes: 0 };
    let data = decoder.value(&mut Walk::new(tree), Tree::ROOT)?;
    match data {
        Some(data) if decoder.complaints.is_empty() => Ok(data),
        _ => Err(decoder.error()),
    }
}

struct Decoder<'t> {
    tree: &'t Tree<'t>,
    complaints: Vec<(NodeId, String)>,
    complaint_bytes: usize,
}

/// A mapping being filled.
struct Target {
    entries: BTreeMap<Scalar, Data>,
    /// Its own keys are all strings, so merged keys are read as strings too.
    has_string_keys: bool,
    /// The keys that a merge may not set; `None` until merging starts.
    claimed: Option<BTreeSet<Scalar>>,
}

impl Decoder<'_> {
    fn value(&mut self, walk: &mut Walk, id: NodeId) -> Result<Option<Data>, Error> {
        walk.visit(id, |walk, id| match &walk.tree[id].content {
            Content::Scalar { text, plain } => {
                Ok(Some(Data::Scalar(walk.scalar(id, text, *plain)?)))
            }
            Content::Alias { target, .. } => self.value(walk, *target),
            Content::Sequence(items) => {
                let mut list = Vec::with_capacity(items.len());
                for &item in items {
                    list.extend(self.value(walk, item)?);
                }
                Ok(Some(Data::List(list)))
            }
            Content::Mapping(entries) => self.mapping(walk, entries),
        })
    }

    fn mapping(&mut self, walk: &mut Walk, entries: &Entries) -> Result<Option<Data>, Error> {
        if !self.are_unique(entries)? {
            return Ok(None);
        }
        let has_string_keys = entries.iter().all(|&(key, _)| is_string(self.tree, key));
        let mut target = Target { entries: BTreeMap::new(), has_string_keys, claimed: None };
        self.fill(walk, entries, &mut target)?;
        if !has_string_keys {
            return Ok(Some(Data::Map(target.entries)));
        }
        let fields = target.entries.into_iter().filter_map(|entry| match entry {
            (Scalar::String(key), value) => Some((key, value)),
            _ => None,
        });
        Ok(Some(Data::Object(fields.collect())))
    }

    fn fill(
        &mut self,
        walk: &mut Walk,
        entries: &Entries,
        target: &mut Target,
    ) -> Result<(), Error> {
        let mut merge = None;
        for (key, value) in entries {
            if self.tree.is_merge(*key) {
                merge = Some(value);
            } else if let Some(key) = self.key(walk, *key, target)?
                && target.claimed.as_mut().is_none_or(|claimed| claimed.insert(key.clone()))
                && let Some(value) = self.value(walk, *value)?
            {
                super::set(&mut target.entries, key, value);
            }
        }
        let Some(merge) = merge else { return Ok(()) };
        if target.claimed.is_none() {
            let mut claimed = BTreeSet::new();
            for &(key, _) in entries {
                claimed.extend(
                    self.value(walk, key)?.map(|data| hashable(walk, key, data)).transpose()?,
                );
            }
            target.claimed = Some(claimed);
        }
        for &source in self.tree.merge_sources(merge) {
            let entries = walk.mergeable(source)?;
            walk.visit(source, |walk, _| match self.are_unique(entries)? {
                true => self.fill(walk, entries, target),
                false => Ok(()),
            })?;
        }
        Ok(())
    }

    fn key(
        &mut self,
        walk: &mut Walk,
        id: NodeId,
        target: &Target,
    ) -> Result<Option<Scalar>, Error> {
        if target.has_string_keys {
            return walk.visit(id, |walk, id| self.string(walk, id));
        }
        let check = if target.claimed.is_some() {
            hashable
        } else {
            |walk: &Walk, id, key| walk.key(id, key)
        };
        self.value(walk, id)?.map(|key| check(walk, id, key)).transpose()
    }

    /// Reads a node into a Go string: a scalar as written, and null not at all.
    fn string(&mut self, walk: &Walk, id: NodeId) -> Result<Option<Scalar>, Error> {
        let kind = match &self.tree[id].content {
            Content::Scalar { text, plain } => {
                return Ok(match walk.scalar(id, text, *plain)? {
                    Scalar::Null => None,
                    string @ Scalar::String(_) => Some(string),
                    _ => Some(Scalar::String(text.as_bytes().into())),
                });
            }
            Content::Mapping(entries) if !self.are_unique(entries)? => return Ok(None),
            Content::Mapping(_) => "!!map",
            _ => "!!seq",
        };
        let tag = self.tree[id].tag.as_deref().filter(|&tag| tag != "!").unwrap_or(kind);
        let shown = if matches!(tag, "!!map" | "!!seq") { "" } else { " ``" };
        self.add(id, format!("cannot unmarshal {tag}{shown} into string")).map(|()| None)
    }

    /// Compares keys as written, so `1` and `"1"` clash, as do any two sequences.
    fn are_unique(&mut self, entries: &Entries) -> Result<bool, Error> {
        let tree = self.tree;
        let spelling = |key: NodeId| match &tree[key].content {
            Content::Scalar { text, .. } => (&**text, 0),
            Content::Alias { name, .. } => (&**name, 1),
            Content::Sequence(_) => ("", 2),
            Content::Mapping(_) => ("", 3),
        };
        // Nodes are numbered in the order of the text.
        let mut keys: Vec<_> = entries.iter().map(|&(key, _)| (spelling(key), key)).collect();
        keys.sort_unstable();
        let known = self.complaints.len();
        for &(first, _) in entries {
            let later = &keys[keys.partition_point(|&key| key <= (spelling(first), first))..];
            for &((text, _), again) in later.iter().take_while(|key| key.0 == spelling(first)) {
                let (key, line) = (quote(text), tree[first].start.line + 1);
                self.add(again, format!("mapping key {key} already defined at line {line}"))?;
            }
        }
        Ok(self.complaints.len() == known)
    }

    fn add(&mut self, id: NodeId, complaint: String) -> Result<(), Error> {
        self.complaint_bytes += complaint.len();
        self.complaints.push((id, complaint));
        if self.complaint_bytes < MAX_COMPLAINT_BYTES { Ok(()) } else { Err(self.error()) }
    }

    fn error(&self) -> Error {
        let mut problem = String::from("unmarshal errors:");
        for (id, complaint) in &self.complaints {
            problem += &format!("\n  line {}: {complaint}", self.tree[*id].start.line + 1);
        }
        Walk::new(self.tree)
            .error(self.complaints.first().map_or(Tree::ROOT, |&(id, _)| id), problem)
    }
}

fn hashable(walk: &Walk, id: NodeId, key: Data) -> Result<Scalar, Error> {
    match key {
        Data::Scalar(key) => Ok(key),
        _ => {
            Err(walk.error(id, format!("runtime error: hash of unhashable type {}", key.go_type())))
        }
    }
}

fn is_string(tree: &Tree, key: NodeId) -> bool {
    let node = &tree[tree.target(key)];
    match (node.tag.as_deref(), &node.content) {
        (None | Some("!"), Content::Scalar { text, plain }) => {
            !plain || resolve::implicit(text, Dialect::V3).is_none()
        }
        (tag, _) => matches!(tag, Some("!!str" | "!!merge")),
    }
}
