//! What all the writes of one reconcile have in common.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use parking_lot::Mutex;

use super::ApiError;
use crate::sink::shadow::Withheld;
use crate::{Engine, Filter, Informer, Key, Object, Reads, ReconcileError, Wake, Write, is_paused};

/// The parents whose pause stops a reconcile's writes, and what became of those writes.
#[derive(Default)]
pub(crate) struct WriteScope {
    parents: Mutex<Vec<(Arc<Informer>, Key)>>,
    withheld: Mutex<Vec<Withheld>>,
    met_pause: AtomicBool,
    met_conflict: AtomicBool,
    /// Whether conflicts have gone on for too long to be put down to a lagging cache.
    conflicts_fail: bool,
}

impl WriteScope {
    pub(crate) fn new(conflicts_fail: bool) -> Arc<Self> {
        Arc::new(Self { conflicts_fail, ..Self::default() })
    }

    pub(crate) fn add_parent(&self, informer: Arc<Informer>, key: Key) {
        self.parents.lock().push((informer, key));
    }

    /// The object that the reconcile's Events are about.
    pub(crate) fn subject(&self) -> Option<Arc<Object>> {
        self.parents.lock().first().and_then(|(informer, key)| informer.peek_at(key))
    }

    /// A parent as the cache has it now.
    pub(crate) fn latest(&self, parent: &Arc<Object>) -> Arc<Object> {
        let parents = self.parents.lock();
        let mut cached = parents.iter().filter_map(|(informer, key)| informer.peek_at(key));
        cached.find(|it| it.metadata.uid == parent.metadata.uid).unwrap_or_else(|| parent.clone())
    }

    /// Whether a write may start now. Once one has met a pause, no later one may.
    pub(super) fn allows_write(&self) -> bool {
        let parents = self.parents.lock();
        let mut cached = parents.iter().filter_map(|(informer, key)| informer.peek_at(key));
        self.met_pause.fetch_or(cached.any(|parent| is_paused(&parent)), Ordering::Relaxed);
        !self.met_pause()
    }

    /// Reads that wake a paused work item when it is resumed, or now if it has been already.
    pub(crate) fn await_resume(&self, engine: &Engine, wake: Wake) -> Reads {
        let (reader, mut is_still_paused) = (engine.reader(Instant::now(), wake.clone()), false);
        for (informer, key) in &*self.parents.lock() {
            let same_pause = |old: &Object, new: &Object| is_paused(old) == is_paused(new);
            let found = reader.consult(informer, Filter::Key(key.clone()), same_pause);
            is_still_paused |= found.map_or(true, |found| found.iter().any(|it| is_paused(it)));
        }
        if !is_still_paused {
            wake();
        }
        reader.finish()
    }

    /// What a write's error means for its reconcile.
    pub(crate) fn classify(&self, write: &Write, error: ApiError) -> ReconcileError {
        // A creation cannot find its object missing, and a webhook may refuse with any code.
        let is_conflict = match (&error, write) {
            (ApiError::Guarded, _) if self.met_pause() => return ReconcileError::Paused,
            (ApiError::Guarded | ApiError::Stopped, _) => return ReconcileError::Conflict,
            (ApiError::Refused { code: 404, .. }, Write::Create(_)) => false,
            (ApiError::Refused { message, .. }, _) if message.contains("admission webhook") => {
                false
            }
            _ => error.is_stale_view(),
        };
        if is_conflict && !self.conflicts_fail {
            self.met_conflict.store(true, Ordering::Relaxed);
            return ReconcileError::Conflict;
        }
        ReconcileError::request(write.action(), write.object(), error)
    }

    pub(crate) fn met_pause(&self) -> bool {
        self.met_pause.load(Ordering::Relaxed)
    }

    pub(crate) fn met_conflict(&self) -> bool {
        self.met_conflict.load(Ordering::Relaxed)
    }

    pub(super) fn withhold(&self, write: &Write) {
        self.withheld.lock().push(Withheld::from(write));
    }

    pub(crate) fn withheld_count(&self) -> usize {
        self.withheld.lock().len()
    }

    pub(crate) fn take_withheld(&self) -> Vec<Withheld> {
        std::mem::take(&mut self.withheld.lock())
    }
}
