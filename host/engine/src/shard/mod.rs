//! Splits parents between processes.
//!
//! People say where a parent belongs, with a label. A second label says which shard holds it, and
//! only that one acts for it. Children bear the second label too, so that a watch can select them.

mod handover;

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::Arc;

use go_labels::Selector;
use parking_lot::{Mutex, RwLock};
use strew_sandbox::Error;

use crate::{CacheTransform, Informer, Key, Kind, Object, Reader, Source, Store, StringMap};

/// On a parent: the shard that it belongs to.
pub const SHARD_LABEL: &str = "strew.dev/shard";
/// On a parent and its children: the shard that holds them.
pub(crate) const HOLDER: &str = "strew.dev/held-by";
/// On a parent: its children may still bear another shard's name.
const ARRIVING: &str = "strew.dev/arriving";
/// It has the parents that name no shard, and the work that belongs to no parent.
const DEFAULT: &str = "default";

/// Of other shards' parents, no more is kept than says whose they are.
static SHARD_LABELS_ONLY: CacheTransform = CacheTransform {
    name: "shard",
    apply: |object, _| {
        let had_status = object.raw("status").is_some();
        object.retain(|_| false);
        if had_status {
            object.set("status", &true);
        }
        let labels = object.metadata.labels.iter();
        object.metadata.labels =
            labels.filter(|(key, _)| [SHARD_LABEL, HOLDER, ARRIVING].contains(key)).collect();
        object.metadata.annotations = StringMap::default();
    },
};

pub struct Shard {
    name: Box<str>,
    ownerships: RwLock<HashMap<Kind, Arc<Watched>>>,
}

/// One API's parents, as every shard sees them.
pub struct Ownership {
    pub parents: Source,
    /// None if every shard caches them all.
    pub children: Option<Children>,
}

pub struct Children {
    pub kind: Kind,
    /// Where a parent's are, perhaps among others.
    pub source: fn(&Key) -> Source,
    pub parent_of: fn(&Object) -> Option<Key>,
    /// Whether a parent that is new may find some of its own, left by one of the same name.
    pub are_inherited: bool,
}

struct Watched {
    ownership: Ownership,
    parents: Arc<Informer>,
    /// How many reconciles are running for each parent.
    reconciles: Mutex<HashMap<Key, usize>>,
}

/// Which shard reconciles a work item.
pub enum ShardAssignment {
    Every,
    Default,
    /// The one that holds this parent.
    With(Kind, Key),
}

/// Keeps a parent from being handed over in the middle of a reconcile.
pub(crate) struct Admitted(Option<(Arc<Watched>, Key)>);

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        // It is a label's value, and the end of a Lease's name.
        if !go_labels::is_subdomain(name) || !go_labels::is_label_value(name) {
            return Err("expected up to 63 lower-case letters, digits and '-'");
        }
        Ok(Self { name: name.into(), ownerships: RwLock::default() })
    }
}

impl Shard {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_default(&self) -> bool {
        self.name() == DEFAULT
    }

    /// This shard's Lease, given the one that a lone controller would take.
    pub fn lease(&self, usual: &Key) -> Key {
        lease_of(&self.name, usual)
    }

    /// Starts to watch whose each parent is.
    pub fn divide(&self, store: &Store, ownership: Ownership) {
        let ownership =
            Ownership { parents: ownership.parents.transformed(&SHARD_LABELS_ONLY), ..ownership };
        let (kind, parents) = (ownership.parents.kind.clone(), store.open(&ownership.parents));
        let watched = Watched { ownership, parents, reconciles: Mutex::default() };
        self.ownerships.write().insert(kind, Arc::new(watched));
    }

    /// Whether objects of this kind are labelled with the shard that makes them.
    pub(crate) fn marks(&self, kind: &Kind) -> bool {
        let ownerships = self.ownerships.read();
        ownerships
            .values()
            .flat_map(|it| &it.ownership.children)
            .any(|children| children.kind == *kind)
    }

    pub(crate) fn narrow(&self, mut source: Source) -> Source {
        source.labels.0.extend(Selector::equals(HOLDER, &self.name).0);
        source
    }

    /// None if the reconcile is not this shard's to run. The reader wakes the work item if that may change.
    pub(crate) fn admit(
        &self,
        shard_assignment: ShardAssignment,
        reader: &Reader,
    ) -> Result<Option<Admitted>, Error> {
        let (kind, key) = match shard_assignment {
            ShardAssignment::Every => return Ok(Some(Admitted(None))),
            ShardAssignment::Default => return Ok(self.is_default().then_some(Admitted(None))),
            ShardAssignment::With(kind, key) => (kind, key),
        };
        let Some(watched) = self.ownerships.read().get(&kind).cloned() else { return Ok(None) };
        // Counted before the look, so that a handover either sees this reconcile or is seen by it.
        *watched.reconciles.lock().entry(key.clone()).or_default() += 1;
        let admitted = Admitted(Some((watched.clone(), key.clone())));
        let is_due = match reader.get(&watched.ownership.parents, key, same_shard_labels)? {
            Some(parent) => {
                desired_shard(&parent) == self.name()
                    && parent.label(HOLDER) == Some(self.name())
                    && parent.label(ARRIVING).is_none()
            }
            // An orphan falls to the only shard that sees it, if only one does.
            None => watched.ownership.children.is_some() || self.is_default(),
        };
        Ok(is_due.then_some(admitted))
    }
}

impl Drop for Admitted {
    fn drop(&mut self) {
        if let Some((watched, key)) = &self.0 {
            let mut reconciles = watched.reconciles.lock();
            if let Some(left @ 1..) = reconciles.remove(key).map(|count| count - 1) {
                reconciles.insert(key.clone(), left);
            }
        }
    }
}

/// The shards' own labels are no part of what a parent makes, nor of what a child should be.
pub(crate) fn unmark(object: &mut Object) {
    object.metadata.labels.remove(HOLDER);
    object.metadata.labels.remove(ARRIVING);
}

fn desired_shard(parent: &Object) -> &str {
    parent.label(SHARD_LABEL).filter(|name| !name.is_empty()).unwrap_or(DEFAULT)
}

fn lease_of(shard: &str, usual: &Key) -> Key {
    match shard {
        DEFAULT => usual.clone(),
        shard => Key::new(&usual.namespace, &format!("{}-{shard}", usual.name)),
    }
}

fn same_shard_labels(old: &Object, new: &Object) -> bool {
    old.metadata.uid == new.metadata.uid && old.metadata.labels == new.metadata.labels
}
