//! v2's rules: any scalar is a key, and whatever comes last wins, a merge too.

use std::collections::BTreeMap;

use super::walk::Walk;
use crate::Error;
use crate::data::{Data, Scalar};
use crate::syntax::{Content, NodeId, Tree};

pub fn decode(tree: &Tree) -> Result<Data, Error> {
    value(&mut Walk::new(tree), Tree::ROOT)
}

fn value(walk: &mut Walk, id: NodeId) -> Result<Data, Error> {
    walk.visit(id, |walk, id| match &walk.tree[id].content {
        Content::Scalar { text, plain } => walk.scalar(id, text, *plain).map(Data::Scalar),
        Content::Alias { target, .. } => value(walk, *target),
        Content::Sequence(items) => {
            let mut list = Vec::with_capacity(items.len());
            for &item in items {
                list.push(value(walk, item)?);
            }
            Ok(Data::List(list))
        }
        Content::Mapping(entries) => {
            let mut map = BTreeMap::new();
            fill(walk, entries, &mut map)?;
            Ok(Data::Map(map))
        }
    })
}

fn fill(
    walk: &mut Walk,
    entries: &[(NodeId, NodeId)],
    map: &mut BTreeMap<Scalar, Data>,
) -> Result<(), Error> {
    for (key_id, value_id) in entries {
        if walk.tree.is_merge(*key_id) {
            for &source in walk.tree.merge_sources(value_id).iter().rev() {
                let entries = walk.mergeable(source)?;
                walk.visit(source, |walk, _| fill(walk, entries, map))?;
            }
        } else {
            let key = value(walk, *key_id).and_then(|key| walk.key(*key_id, key))?;
            super::set(map, key, value(walk, *value_id)?);
        }
    }
    Ok(())
}
