use std::convert::Infallible;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use quick_cache::sync::Cache;

use crate::Fingerprint;

type Slot<T, E> = Mutex<Option<(Instant, Result<T, E>)>>;

/// Answers that are worked out once, for all who ask meanwhile or soon after. A key must hold the
/// credentials with which its answer is got.
pub(crate) struct Shared<T, E>(Cache<Fingerprint, Arc<Slot<T, E>>>);

impl<T: Clone, E: Clone> Shared<T, E> {
    pub(crate) fn new(capacity: usize) -> Self {
        Self(Cache::new(capacity))
    }

    /// An answer, or a failure, that was asked for no earlier than `not_before`.
    pub(crate) fn since(
        &self,
        key: impl Hash,
        not_before: Instant,
        ask: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        self.get(key, |asked, _| asked >= not_before, ask)
    }

    /// For an answer that never changes. A failure is not kept.
    pub(crate) fn once(&self, key: impl Hash, ask: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        self.get(key, |_, answer| answer.is_ok(), ask)
    }

    pub(crate) fn get(
        &self,
        key: impl Hash,
        still_serves: impl FnOnce(Instant, &Result<T, E>) -> bool,
        ask: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let Ok(slot) = self
            .0
            .get_or_insert_with(&Fingerprint::of(key), || Ok::<_, Infallible>(Arc::default()));
        let mut slot = slot.lock();
        match &*slot {
            Some((asked, answer)) if still_serves(*asked, answer) => answer.clone(),
            _ => slot.insert((Instant::now(), ask())).1.clone(),
        }
    }
}
