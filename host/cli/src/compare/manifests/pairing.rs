//! Decides which of an Application's earlier and later resources are the same one.

use std::collections::{BTreeMap, VecDeque};

use strew_manifests::{Manifests, Resource};

use crate::compare::resource::Rendered;

/// A cluster's address, and one resource on it before and after.
pub type Paired<'a> = (&'a str, [Option<Rendered<'a>>; 2]);

/// Resources pair by their cluster and their ID. Charts often give hooks random names, so a new hook
/// that has one takes the place of a hook of its kind that has gone.
pub fn pair<'a>(
    sides: [Option<(&'a str, &'a Manifests)>; 2],
    has_random_name: impl Fn(&Resource) -> bool,
) -> Vec<Paired<'a>> {
    let mut by_place = BTreeMap::<_, [Option<Rendered>; 2]>::new();
    for (side, placed) in sides.into_iter().enumerate() {
        let Some((cluster, manifests)) = placed else { continue };
        for resource in &manifests.resources {
            by_place.entry((cluster, &resource.id)).or_default()[side] =
                Some((manifests, resource));
        }
    }
    let (mut pairs, mut gone) = (Vec::new(), BTreeMap::<_, VecDeque<_>>::new());
    for ((cluster, id), sides) in by_place {
        match sides {
            [Some(old), None] if old.1.document.is_hook => {
                gone.entry((cluster, &id.kind)).or_default().push_back(old)
            }
            _ => pairs.push((cluster, sides)),
        }
    }
    for (cluster, sides) in &mut pairs {
        if let [old @ None, Some((_, new))] = sides
            && let Some(hooks) = gone.get_mut(&(*cluster, &new.id.kind))
            && new.document.is_hook
            && has_random_name(new)
        {
            *old = hooks.pop_front();
        }
    }
    for ((cluster, _), hooks) in gone {
        pairs.extend(hooks.into_iter().map(|old| (cluster, [Some(old), None])));
    }
    pairs
}

/// What a second render gives for a resource of the first: the one with its ID, or else in its place.
pub fn twin_of<'a>(
    resource: &Resource,
    first: &Manifests,
    second: &'a Manifests,
) -> Option<&'a Resource> {
    let position =
        |manifests: &Manifests| manifests.resources.iter().position(|it| it.id == resource.id);
    let twin = second.resources.get(position(second).or_else(|| position(first))?)?;
    (twin.id.kind == resource.id.kind).then_some(twin)
}
