//! What would become of each object, between what exists or existed and what is wanted.

mod fields;
mod groups;
mod mask;

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;
use strew_engine::{Key, Kind, Object, Rendering};
use strew_sources::git::redact;

pub use self::fields::{Field, leaves};
pub use self::groups::Group;
pub use self::mask::Mask;
use crate::apis::APIS;
use crate::input::Input;

type Identity = (Kind, Key);

/// The parents of one side, rendered.
#[derive(Default)]
pub struct Side {
    pub renderings: Vec<Rendering>,
    pub has_failed: bool,
    /// Its parents that the later side no longer has.
    pub removed: HashSet<Identity>,
    /// Against a cluster: the parents as the cluster has them, rendered. They tell whether the
    /// live children may hold values from Secrets.
    pub deployed: Option<HashMap<Identity, Rendering>>,
}

#[derive(Default)]
pub struct Comparison {
    /// Deletions first.
    pub changes: Vec<Change>,
    pub unchanged: usize,
    /// Why some of the changes would have to wait.
    pub notes: Vec<String>,
    /// The parents of which nothing can be said.
    pub failed: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Delete,
    Change,
    Create,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub action: Action,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub parent: String,
    pub cluster: Option<String>,
    /// For a deletion: whether what the object deployed goes with it.
    pub takes_workloads: bool,
    pub parent_is_removed: bool,
    /// Whether it would wait for a person, since its parent is paused or the brake would hold it.
    pub held: bool,
    pub fields: Vec<Field>,
    #[serde(skip)]
    states: [Option<Arc<Object>>; 2],
    #[serde(skip)]
    mask: Arc<Mask>,
}

impl Side {
    pub fn new(renderings: Vec<Rendering>) -> Self {
        Self { renderings, ..Self::default() }
    }

    /// A parent that another made goes with its maker.
    pub fn mark_removed(&mut self, own: &Input, later: &Input) {
        let kept: HashSet<_> = later.parents.iter().map(|parent| identity(parent)).collect();
        self.removed = own
            .parents
            .iter()
            .map(|parent| identity(parent))
            .filter(|it| !kept.contains(it))
            .collect();
        for rendering in &self.renderings {
            let made = rendering
                .objects
                .iter()
                .filter(|it| it.kind != rendering.parent.kind && crate::predict::is_parent(it));
            for made in made.map(|object| identity(object)) {
                match self.removed.contains(&identity(&rendering.parent)) {
                    true => self.removed.insert(made),
                    false => self.removed.remove(&made),
                };
            }
        }
    }

    /// The parents that would change or delete a child that exists.
    pub fn touching_existing(&self) -> impl Iterator<Item = &Arc<Object>> {
        let touches = |rendering: &&Rendering| {
            let wanted: HashMap<_, _> = rendering.objects.iter().map(|it| (it.key(), it)).collect();
            let is_kept =
                |old: &Arc<Object>| wanted.get(&old.key()).is_some_and(|new| is_same(old, new));
            !rendering.pruned.is_empty() || !rendering.existing.iter().all(is_kept)
        };
        self.renderings.iter().filter(touches).map(|rendering| &rendering.parent)
    }

    pub fn set_deployed(&mut self, renderings: Vec<Rendering>) {
        self.deployed = Some(renderings.into_iter().map(|it| (identity(&it.parent), it)).collect());
    }

    /// The mask for the changes of one of this side's parents.
    fn mask(&self, earlier: Option<&Rendering>, rendering: &Rendering) -> Arc<Mask> {
        let deployed = self.deployed.as_ref().and_then(|all| all.get(&identity(&rendering.parent)));
        let all: Vec<_> = [earlier, deployed, Some(rendering)].into_iter().flatten().collect();
        // A paused or lagging controller leaves children that an older parent wrote.
        let may_be_stale = self.deployed.is_some() && rendering.reads_secrets_freely;
        if may_be_stale || deployed.is_some_and(|it| !it.problems.is_empty()) {
            Mask::of_unknown_origin(&all)
        } else {
            Mask::of(&all)
        }
    }

    pub fn remaining(&self) -> impl Iterator<Item = &Rendering> {
        self.renderings
            .iter()
            .filter(|rendering| !self.removed.contains(&identity(&rendering.parent)))
    }
}

impl Comparison {
    /// Against a live cluster, `before` is empty and `after` knows what exists.
    pub fn of(before: &Side, after: &Side) -> Self {
        let mut comparison = Self::default();
        let unknown = comparison.set_failures_aside(before, after);
        let is_known = |rendering: &&Rendering| !unknown.contains(&identity(&rendering.parent));
        let earlier: HashMap<_, _> =
            before.renderings.iter().map(|it| (identity(&it.parent), it)).collect();

        for removed in before
            .renderings
            .iter()
            .filter(is_known)
            .filter(|it| before.removed.contains(&identity(&it.parent)))
        {
            let mask = Mask::of(&[removed]);
            comparison.changes.extend(removed.objects.iter().map(|child| Change {
                parent_is_removed: true,
                ..Change::new(&removed.parent, [Some(child), None], &mask)
            }));
        }
        for rendering in after.renderings.iter().filter(is_known) {
            comparison.add(earlier.get(&identity(&rendering.parent)).copied(), rendering, after);
        }
        comparison.changes.par_iter_mut().filter(|it| it.action == Action::Change).for_each(
            |change| {
                let [before, after] = change.states().map(Option::unwrap_or_default);
                change.fields = fields::between(&before, &after);
            },
        );
        comparison.changes.sort_by(|left, right| left.order().cmp(&right.order()));
        comparison
    }

    pub fn deletions(&self) -> usize {
        self.count(Action::Delete)
    }

    pub fn count(&self, action: Action) -> usize {
        self.changes.iter().filter(|change| change.action == action).count()
    }

    /// A parent that fails on either side says nothing of its children, or of theirs.
    fn set_failures_aside(&mut self, before: &Side, after: &Side) -> HashSet<Identity> {
        let all = || before.renderings.iter().chain(&after.renderings);
        let failed = all().filter(|rendering| !rendering.problems.is_empty());
        let mut unknown: HashSet<_> = failed.clone().map(|it| identity(&it.parent)).collect();
        self.failed.extend(failed.map(|rendering| rendering.parent.to_string()));
        let makers: Vec<_> = all().filter(|it| unknown.contains(&identity(&it.parent))).collect();
        unknown.extend(makers.iter().flat_map(|maker| &maker.objects).map(|made| identity(made)));
        unknown
    }

    fn add(&mut self, earlier: Option<&Rendering>, rendering: &Rendering, side: &Side) {
        let (parent, first) = (&rendering.parent, self.changes.len());
        let mask = LazyCell::new(|| side.mask(earlier, rendering));
        let existing = earlier.map_or(&rendering.existing, |earlier| &earlier.objects);
        let existing: HashMap<_, _> =
            existing.iter().map(|object| (object.key(), object)).collect();
        for object in &rendering.objects {
            match existing.get(&object.key()).copied() {
                Some(old) if is_same(old, object) => self.unchanged += 1,
                old => self.changes.push(Change::new(parent, [old, Some(object)], &mask)),
            }
        }
        // What the earlier side would prune as well is no consequence of the change.
        let pruned = rendering
            .pruned
            .iter()
            .filter(|child| earlier.is_none() || existing.contains_key(&child.key()));
        self.changes.extend(pruned.map(|child| Change::new(parent, [Some(child), None], &mask)));

        for change in &mut self.changes[first..] {
            change.held = rendering.is_paused
                || (change.action == Action::Delete && rendering.hold.is_some());
        }
        if self.changes.len() > first {
            let paused = rendering.is_paused.then_some("it is paused, so its changes wait");
            let hindrances = paused.into_iter().chain(rendering.hold.as_deref());
            // A release names objects by their UIDs, which only a cluster knows.
            let gist = |text: &str| {
                text.split("; ")
                    .take(if earlier.is_some() { 1 } else { 2 })
                    .collect::<Vec<_>>()
                    .join("; ")
            };
            self.notes.extend(hindrances.map(|text| format!("{parent}: {}", gist(text))));
        }
    }
}

impl Change {
    fn new(parent: &Object, states: [Option<&Arc<Object>>; 2], mask: &Arc<Mask>) -> Self {
        let (action, object) = match states {
            [Some(_), Some(object)] => (Action::Change, &**object),
            [None, Some(object)] => (Action::Create, &**object),
            [old, None] => (Action::Delete, old.map_or(parent, |old| old)),
        };
        Self {
            action,
            kind: object.kind.to_string(),
            namespace: object.namespace().into(),
            name: object.name().into(),
            parent: parent.to_string(),
            cluster: APIS.iter().find_map(|api| api.cluster_of(object)).map(|it| redact(&it)),
            takes_workloads: action == Action::Delete
                && APIS.iter().any(|api| api.takes_workloads(object)),
            parent_is_removed: false,
            held: false,
            fields: Vec::new(),
            states: states.map(Option::<&_>::cloned),
            mask: mask.clone(),
        }
    }

    /// The object before and after, fit to be shown.
    pub fn states(&self) -> [Option<Value>; 2] {
        let mut states = self.states.each_ref().map(|state| state.as_deref().map(fields::value_of));
        self.mask.apply(&mut states);
        states
    }

    /// Replicas of one Policy share a name, and Applications mostly a namespace.
    pub fn title(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }

    fn order(&self) -> (Action, &str, &str, &str, &str) {
        (self.action, &self.kind, &self.parent, &self.namespace, &self.name)
    }
}

fn identity(object: &Object) -> Identity {
    (object.kind.clone(), object.key())
}

fn is_same(old: &Object, new: &Object) -> bool {
    old.same_content(new) || fields::are_equal(old, new)
}
