//! The replicas that transforms drop. Only a replica's own evaluation finds that out, and the
//! guards check its root as a whole, so each tells the root.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use strew_engine::Key;

/// By root.
#[derive(Default)]
pub struct Drops(Mutex<HashMap<Key, Clusters>>);

/// While it is held, a change makes another set. So the same one has not changed.
pub type Dropped = Arc<HashSet<Box<str>>>;

#[derive(Clone, Default)]
pub struct Clusters {
    pub dropped: Dropped,
    /// Those that have not been evaluated since a restart, and may be what a hold is about.
    pub unknown: HashSet<Box<str>>,
}

impl Drops {
    /// What is known of a root. The first call says which of its clusters are unknown.
    pub fn of(&self, root: &Key, unknown: impl FnOnce() -> HashSet<Box<str>>) -> Clusters {
        let first = || Clusters { unknown: unknown(), ..Clusters::default() };
        self.0.lock().entry(root.clone()).or_insert_with(first).clone()
    }

    pub fn dropped(&self, root: &Key) -> Dropped {
        self.0.lock().get(root).map(|clusters| clusters.dropped.clone()).unwrap_or_default()
    }

    /// Says whether that is news.
    pub fn set(&self, root: &Key, cluster: &str, is_dropped: bool) -> bool {
        let mut all = self.0.lock();
        let Some(Clusters { dropped, unknown }) = all.get_mut(root) else { return false };
        let has_changed = dropped.contains(cluster) != is_dropped;
        if has_changed {
            let dropped = Arc::make_mut(dropped);
            _ = if is_dropped { dropped.insert(cluster.into()) } else { dropped.remove(cluster) };
        }
        unknown.remove(cluster) | has_changed
    }

    /// Stops waiting for a cluster whose evaluation fails. Says whether that is news.
    pub fn give_up(&self, root: &Key, cluster: &str) -> bool {
        self.0.lock().get_mut(root).is_some_and(|clusters| clusters.unknown.remove(cluster))
    }

    pub fn forget(&self, root: &Key) {
        self.0.lock().remove(root);
    }
}
