//! Which revision each cluster of a staged root is to have now.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use strew_engine::{Key, Object};

use crate::cache::{self, Compliance};
use crate::names::root_of;
use crate::rollout::{STAMP, Stamp};
use crate::root::Root;

/// What a root's rollout tells its replicas. By default, it leaves them all as they are.
#[derive(Default)]
pub struct Staging {
    /// The [`Root::revision`] of the root that it was worked out for.
    pub basis: u64,
    pub current: String,
    pub good: Option<String>,
    /// Whether every cluster is to have the good revision.
    pub is_settled: bool,
    /// The clusters whose turn has come, until their replicas show it.
    pub started: HashSet<String>,
    /// The root as of each revision that is still stored.
    pub roots: HashMap<String, Arc<Root>>,
    /// What the root's status says of the rollout.
    pub notice: String,
    pub is_error: bool,
}

/// What one replica is made from.
pub struct Assignment {
    pub root: Arc<Root>,
    /// The revision that the replica is stamped with, if it needs a stamp.
    pub stamp: Option<String>,
}

/// By root.
#[derive(Default)]
pub struct Stagings {
    published: RwLock<HashMap<Key, Arc<Staging>>>,
    /// The clusters that have ceased to be compliant since a rollout last looked, however briefly.
    lapses: Mutex<HashMap<Key, HashSet<String>>>,
}

impl Staging {
    /// None leaves the replica as it is.
    pub fn assignment(&self, cluster: &str, live: Option<&Object>) -> Option<Assignment> {
        let own = live.and_then(Stamp::of).map(|stamp| stamp.revision);
        let revision = match &own {
            _ if self.is_settled => self.good.as_ref()?,
            _ if self.started.contains(cluster) => &self.current,
            Some(own) => own,
            None => self.good.as_ref()?,
        };
        let needs_stamp = own.is_some() || Some(revision) != self.good.as_ref();
        let root = self.roots.get(revision)?.clone();
        Some(Assignment { root, stamp: needs_stamp.then(|| revision.clone()) })
    }

    /// Whether the two say the same of every cluster that neither has started.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.basis, &self.good, self.is_settled) == (other.basis, &other.good, other.is_settled)
            && self.roots.keys().all(|revision| other.roots.contains_key(revision))
    }
}

impl Stagings {
    pub fn get(&self, root: &Key) -> Option<Arc<Staging>> {
        self.published.read().get(root).cloned()
    }

    /// Gives the one that it replaces.
    pub fn publish(&self, root: &Key, staging: Arc<Staging>) -> Option<Arc<Staging>> {
        self.published.write().insert(root.clone(), staging)
    }

    pub fn forget(&self, root: &Key) {
        self.published.write().remove(root);
        self.lapses.lock().remove(root);
    }

    /// Follows the changes of every replica.
    pub fn observe(&self, old: &Object, new: &Object) {
        let is_compliant =
            |it| cache::compliance(it).is_ok_and(|it| it == Some(Compliance::Compliant));
        let has_lapsed = new.annotation(STAMP).is_some()
            && old.annotation(STAMP) == new.annotation(STAMP)
            && is_compliant(old)
            && !is_compliant(new);
        let root = root_of(new.name()).filter(|_| has_lapsed);
        if let Some(root) = root.filter(|root| self.get(root).is_some_and(|it| !it.is_settled)) {
            self.lapses.lock().entry(root).or_default().insert(new.namespace().to_owned());
        }
    }

    pub fn take_lapses(&self, root: &Key) -> HashSet<String> {
        self.lapses.lock().remove(root).unwrap_or_default()
    }
}
