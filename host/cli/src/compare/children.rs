//! Compares what parents make.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use strew_engine::{Object, Rendering};

use super::{Action, Change, Comparison, Mask, fields};
use crate::input::{Identity, identity};

/// The parents of one side, rendered.
#[derive(Default)]
pub struct Side<'a> {
    pub(super) renderings: &'a [Rendering],
    by_parent: HashMap<Identity, &'a Rendering>,
    /// Against a cluster: the parents as the cluster has them, rendered. They tell whether the
    /// live children may hold values from Secrets.
    pub(super) deployed: Option<HashMap<Identity, Rendering>>,
}

impl<'a> Side<'a> {
    pub fn new(renderings: &'a [Rendering]) -> Self {
        let by_parent = renderings.iter().map(|it| (identity(&it.parent), it)).collect();
        Self { renderings, by_parent, deployed: None }
    }

    /// The parents that would change or delete a child that exists, or that fail on a cluster.
    pub fn touching_existing(&self) -> impl Iterator<Item = &'a Arc<Object>> + use<'a> {
        let touches = |rendering: &&Rendering| {
            let wanted: HashMap<_, _> = rendering.objects.iter().map(|it| (it.key(), it)).collect();
            let is_kept = |old: &Arc<Object>| {
                wanted.get(&old.key()).is_some_and(|new| fields::are_equal(old, new))
            };
            !rendering.pruned.is_empty()
                || !rendering.failing.is_empty()
                || !rendering.existing.iter().all(is_kept)
        };
        self.renderings.iter().filter(touches).map(|rendering| &rendering.parent)
    }

    pub fn set_deployed(&mut self, renderings: Vec<Rendering>) {
        self.deployed = Some(renderings.into_iter().map(|it| (identity(&it.parent), it)).collect());
    }

    pub(super) fn rendering_of(&self, parent: &Object) -> Option<&'a Rendering> {
        self.by_parent.get(&identity(parent)).copied()
    }

    /// The mask for the changes of one of this side's parents.
    pub(super) fn mask(&self, earlier: &Self, rendering: &Rendering) -> Arc<Mask> {
        let deployed = self.deployed.as_ref().and_then(|all| all.get(&identity(&rendering.parent)));
        let all = [earlier.rendering_of(&rendering.parent), deployed, Some(rendering)];
        let all: Vec<_> = all.into_iter().flatten().collect();
        // A paused or lagging controller leaves children that an older parent wrote.
        let may_be_stale = self.deployed.is_some() && rendering.reads_secrets_freely;
        if may_be_stale || deployed.is_some_and(|it| !it.problems.is_empty()) {
            Mask::of_unknown_origin(&all)
        } else {
            Mask::of(&all)
        }
    }
}

impl Comparison {
    /// Against a live cluster, `before` is empty and `after` knows what exists. `removed` has the
    /// parents that only `before` has.
    pub fn of(before: &Side, after: &Side, removed: &HashSet<Identity>) -> Self {
        let (mut comparison, mut changes) = (Self::default(), Vec::new());
        let unknown = comparison.set_failures_aside(before, after, removed);
        let is_known = |rendering: &&Rendering| !unknown.contains(&identity(&rendering.parent));
        let gone = before.renderings.iter().filter(|it| removed.contains(&identity(&it.parent)));
        for rendering @ Rendering { parent, objects, .. } in gone.filter(is_known) {
            let mask = Mask::of(&[rendering]);
            let deletions = objects
                .iter()
                .filter_map(|it| Change::new(parent.to_string(), [Some(it), None], &mask));
            changes.extend(deletions.map(|change| Change { parent_is_removed: true, ..change }));
        }
        for rendering in after.renderings.iter().filter(is_known) {
            comparison.add_cluster_failures(rendering, before, after);
            comparison.unchanged += rendering.unchanged;
            changes.extend(comparison.changes_of(rendering, before, after));
        }
        comparison.add_unknown_placements(before, after, removed);
        let all = before.renderings.iter().chain(after.renderings);
        comparison.evaluations = all.map(|rendering| rendering.evaluations).sum();
        comparison.add_changes(changes);
        comparison
    }

    fn changes_of(&mut self, rendering: &Rendering, before: &Side, after: &Side) -> Vec<Change> {
        let (parent, earlier) = (&rendering.parent, before.rendering_of(&rendering.parent));
        let existing = earlier.map_or(&rendering.existing, |earlier| &earlier.objects);
        let existing: HashMap<_, _> =
            existing.iter().map(|object| (object.key(), object)).collect();
        let mut pairs = Vec::new();
        for object in &rendering.objects {
            match existing.get(&object.key()).copied() {
                Some(old) if fields::are_equal(old, object) => self.unchanged += 1,
                old => pairs.push([old, Some(object)]),
            }
        }
        // What the earlier side would prune as well is no consequence of the change.
        let pruned = rendering
            .pruned
            .iter()
            .filter(|it| earlier.is_none() || existing.contains_key(&it.key()));
        pairs.extend(pruned.map(|child| [Some(child), None]));

        if !pairs.is_empty() {
            let paused = rendering.is_paused.then_some("it is paused, so its changes wait");
            let frozen = rendering
                .freeze
                .iter()
                .map(|why| format!("{parent}: it is frozen now, so its changes wait: {why}"));
            self.notes
                .extend(frozen.chain(rendering.staging.iter().map(|it| format!("{parent}: {it}"))));
            let hindrances = paused.into_iter().chain(rendering.hold.as_deref());
            // A release names objects by their UIDs, which only a cluster knows.
            let clauses = if earlier.is_some() { 1 } else { 2 };
            let gist = |text: &str| text.split("; ").take(clauses).collect::<Vec<_>>().join("; ");
            self.notes.extend(hindrances.map(|text| format!("{parent}: {}", gist(text))));
        }
        let mask = LazyCell::new(|| after.mask(before, rendering));
        let changes =
            pairs.into_iter().filter_map(|states| Change::new(parent.to_string(), states, &mask));
        let is_held = |it: &Change| {
            rendering.is_paused
                || rendering.freeze.is_some()
                || (it.action == Action::Delete && rendering.hold.is_some())
        };
        changes.map(|change| Change { held: is_held(&change), ..change }).collect()
    }
}
