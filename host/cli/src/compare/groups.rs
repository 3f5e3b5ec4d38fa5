//! Puts equal changes together, so that a change to a fleet reads as a few lines.

use std::collections::{BTreeMap, HashMap};

use super::{Action, Change, Comparison, Field};
use crate::apis::all_kinds;

/// A field that changes in more ways than this is one group, with an example.
const WAYS_SHOWN: usize = 5;

pub struct Group<'a> {
    pub members: Vec<&'a Change>,
    /// What changes in each member. An object can be in several groups of changes.
    pub fields: Vec<&'a Field>,
    /// Whether the values are the first member's, and the others' differ.
    pub is_example: bool,
}

impl Comparison {
    /// Deletions first, and then the larger groups first.
    pub fn groups(&self) -> Vec<Group<'_>> {
        let whole: Vec<_> =
            self.changes.iter().filter(|change| change.action != Action::Change).collect();
        let mut by_outcome: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for change in whole {
            by_outcome
                .entry((change.action, &change.kind, &change.parent, change.takes_workloads))
                .or_default()
                .push(change);
        }
        let whole = by_outcome.into_values().map(|members| Group {
            members,
            fields: Vec::new(),
            is_example: false,
        });
        let mut groups: Vec<_> = whole.chain(self.by_fields()).collect();
        groups.sort_by_key(|group| (group.first().action, std::cmp::Reverse(group.members.len())));
        groups
    }

    fn by_fields(&self) -> impl Iterator<Item = Group<'_>> {
        let mut by_path: BTreeMap<_, HashMap<&Field, Vec<usize>>> = BTreeMap::new();
        for (index, change) in self.changes.iter().enumerate() {
            for field in &change.fields {
                by_path
                    .entry((&change.kind, &field.path))
                    .or_default()
                    .entry(field)
                    .or_default()
                    .push(index);
            }
        }
        // Fields that change in the very same objects are told together.
        let mut by_members: BTreeMap<(Vec<usize>, bool), Vec<&Field>> = BTreeMap::new();
        for ways in by_path.into_values() {
            let mut ways: Vec<_> = ways.into_iter().collect();
            ways.sort_by_key(|(_, members)| (std::cmp::Reverse(members.len()), members[0]));
            let common =
                ways.iter().take(WAYS_SHOWN).filter(|(_, members)| members.len() > 1).count();
            let rare = ways.split_off(if ways.len() > WAYS_SHOWN {
                common.min(WAYS_SHOWN - 1)
            } else {
                ways.len()
            });
            ways.into_iter().for_each(|(field, members)| {
                by_members.entry((members, false)).or_default().push(field)
            });
            if let Some((example, _)) = rare.iter().min_by_key(|(_, members)| members[0]) {
                let mut members: Vec<_> =
                    rare.iter().flat_map(|(_, members)| members).copied().collect();
                members.sort_unstable();
                by_members.entry((members, true)).or_default().push(example);
            }
        }
        by_members.into_iter().map(|((members, is_example), fields)| Group {
            members: members.into_iter().map(|index| &self.changes[index]).collect(),
            fields,
            is_example,
        })
    }
}

impl Group<'_> {
    pub fn first(&self) -> &Change {
        self.members[0]
    }

    /// Such as `412 Applications`.
    pub fn subject(&self) -> String {
        match (self.members.len(), self.first().kind.as_str()) {
            (1, kind) => format!("1 {kind}"),
            (count, kind) => match kind.strip_suffix('y') {
                Some(stem) => format!("{count} {stem}ies"),
                None => format!("{count} {kind}s"),
            },
        }
    }

    /// What follows the parent's name in a deletion's heading.
    pub fn consequence(&self) -> String {
        let Change { action, parent_is_removed, takes_workloads, kind, .. } = self.first();
        let removed = if *parent_is_removed { ", which is removed" } else { "" };
        let deploys = all_kinds().any(|kinds| kinds.deployers.contains(&kind.as_str()));
        match (action, takes_workloads) {
            (Action::Delete, true) => format!("{removed}; workloads are deleted too"),
            (Action::Delete, false) if deploys => {
                format!("{removed}; workloads stay")
            }
            _ => removed.to_owned(),
        }
    }
}
