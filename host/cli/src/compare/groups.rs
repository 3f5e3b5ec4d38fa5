//! Puts equal changes together, so that a change to a fleet reads as a few lines.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use similar::DiffTag;

use super::{Change, Field, Subject};

pub struct Group<'a> {
    pub members: Vec<&'a Change>,
    /// What changes in each member. An object can be in several groups of changes.
    pub fields: Vec<&'a Field>,
    /// Whether the values are the first member's, and the others' differ.
    pub is_example: bool,
}

/// How a field changes. Texts that gain and lose the same lines change alike, whatever their others are.
#[derive(PartialEq, Eq, Hash)]
enum Way<'a> {
    Whole(&'a Field),
    Lines { removed: Vec<&'a str>, added: Vec<&'a str> },
}

impl<'a> Way<'a> {
    fn of(field: &'a Field) -> Self {
        let texts = [&field.before, &field.after].map(|state| state.as_ref()?.as_str());
        let [Some(before), Some(after)] = texts.map(|it| it.filter(|text| text.contains('\n')))
        else {
            return Self::Whole(field);
        };
        let [before, after] =
            [before, after].map(|text| Vec::from_iter(text.split_inclusive('\n')));
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for operation in similar::capture_diff_slices(similar::Algorithm::Myers, &before, &after) {
            if let (DiffTag::Delete | DiffTag::Insert | DiffTag::Replace, old, new) =
                operation.as_tag_tuple()
            {
                removed.extend(&before[old]);
                added.extend(&after[new]);
            }
        }
        Self::Lines { removed, added }
    }
}

/// Groups changes that have the same key. The larger groups come first.
pub fn by_key<'a, K: Ord>(
    changes: impl Iterator<Item = &'a Change>,
    key: impl Fn(&'a Change) -> K,
) -> Vec<Group<'a>> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    changes.for_each(|change| members.entry(key(change)).or_default().push(change));
    let group = |members| Group { members, fields: Vec::new(), is_example: false };
    largest_first(members.into_values().map(group))
}

/// Each image, before and after, with the resources that have it. Changed images come first.
pub fn by_images(resources: &[Change]) -> Vec<(&[Option<String>; 2], Vec<&Change>)> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for change in resources {
        change.images().iter().for_each(|image| members.entry(image).or_default().push(change));
    }
    let mut images = Vec::from_iter(members);
    images.sort_by_key(|([before, after], members)| {
        (before.is_none() || after.is_none(), Reverse(members.len()))
    });
    images
}

/// Groups the fields that change alike, images apart. Of a field that changes in more than
/// `ways_shown` ways, the rarer ways are one group, with an example.
pub fn by_fields(changes: &[Change], ways_shown: usize) -> Vec<Group<'_>> {
    let mut by_path: BTreeMap<_, HashMap<Way, (&Field, Vec<usize>)>> = BTreeMap::new();
    for (index, change) in changes.iter().enumerate() {
        let is_resource = matches!(change.subject, Subject::Resource { .. });
        for field in change.fields.iter().filter(|field| !is_resource || field.image().is_none()) {
            by_path
                .entry((&change.kind, &field.path))
                .or_default()
                .entry(Way::of(field))
                .or_insert((field, Vec::new()))
                .1
                .push(index);
        }
    }
    // Fields that change in the very same objects are told together.
    let mut by_members: BTreeMap<(Vec<usize>, bool), Vec<&Field>> = BTreeMap::new();
    for ways in by_path.into_values() {
        let mut ways: Vec<_> = ways.into_values().collect();
        ways.sort_by_key(|(_, members)| (Reverse(members.len()), members[0]));
        let rare =
            ways.split_off(if ways.len() > ways_shown { ways_shown - 1 } else { ways.len() });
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
    largest_first(by_members.into_iter().map(|((members, is_example), fields)| Group {
        members: members.into_iter().map(|index| &changes[index]).collect(),
        fields,
        is_example,
    }))
}

fn largest_first<'a>(groups: impl Iterator<Item = Group<'a>>) -> Vec<Group<'a>> {
    let mut groups: Vec<_> = groups.collect();
    groups.sort_by_key(|group| Reverse(group.members.len()));
    groups
}
