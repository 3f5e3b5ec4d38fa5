//! What a fleet takes over from the one before the change.

use std::collections::HashSet;
use std::sync::Arc;

use strew_applicationset::is_application;
use strew_engine::{Object, Rendering};

use super::Fleet;
use crate::apis::APIS;
use crate::input::{Identity, Input, identity};
use crate::predict::is_parent;

impl Fleet {
    /// Puts this fleet's children in the later input, which finds them in place. So sync policies,
    /// ignored fields and the brake have their say as they would in a cluster. Gives the parents
    /// that the later input has removed.
    pub(super) fn hand_down(&self, later: &mut Input) -> HashSet<Identity> {
        // A snapshot still holds what the change has deleted.
        let is_stale = |it: &Identity| {
            self.input.superseded.contains(it)
                && later.places.get(it).is_some_and(|it| it.file.yields())
        };
        let is_deleted = |it: &&Identity| !later.places.contains_key(it) || is_stale(it);
        let deleted: HashSet<_> = self.input.places.keys().filter(is_deleted).cloned().collect();
        later.objects.retain(|object| !deleted.contains(&identity(object)));
        later.places.retain(|identity, _| !deleted.contains(identity));

        let removed = self.removed_with(&deleted);
        for Rendering { parent, objects, .. } in &self.renderings {
            let remaining = objects.iter().filter(|_| !removed.contains(&identity(parent)));
            for child in
                remaining.filter(|child| later.place_of(child).is_none()).collect::<Vec<_>>()
            {
                let mut child = Object::clone(child);
                APIS.iter().for_each(|api| api.adopt(&mut child, parent));
                later.objects.push(child);
            }
        }
        later.deleted = deleted.into_iter().collect();
        removed
    }

    /// Its generated Applications that the later fleet does not delete. A parent that fails, or
    /// that may not delete, leaves them as they are.
    pub(super) fn survivors(&self, later: &Self) -> Vec<Arc<Object>> {
        let pruned: HashSet<_> =
            later.renderings.iter().flat_map(|it| &it.pruned).map(|it| identity(it)).collect();
        let remaining =
            self.renderings.iter().filter(|it| !later.removed.contains(&identity(&it.parent)));
        let children = remaining.flat_map(|rendering| &rendering.objects);
        children
            .filter(|it| is_application(&it.kind) && !pruned.contains(&identity(it)))
            .cloned()
            .collect()
    }

    /// A parent that another made goes with its maker.
    fn removed_with(&self, deleted: &HashSet<Identity>) -> HashSet<Identity> {
        let parents = self.input.parents.iter().map(|parent| identity(parent));
        let mut removed: HashSet<_> = parents.filter(|parent| deleted.contains(parent)).collect();
        for Rendering { parent, objects, .. } in &self.renderings {
            for made in objects.iter().filter(|it| it.kind != parent.kind && is_parent(it)) {
                match removed.contains(&identity(parent)) {
                    true => removed.insert(identity(made)),
                    false => removed.remove(&identity(made)),
                };
            }
        }
        removed
    }
}
