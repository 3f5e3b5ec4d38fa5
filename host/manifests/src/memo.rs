//! Answers that are worked out once in a run.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

pub struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// Those who ask meanwhile wait for the one answer.
    pub fn get(&self, key: K, work: impl FnOnce() -> V) -> V {
        self.slot(key).get_or_init(work).clone()
    }

    /// Those who ask meanwhile do the work too. It is for work that asks in its turn, where two
    /// threads could otherwise wait for each other.
    pub fn get_without_waiting(&self, key: K, work: impl FnOnce() -> V) -> V {
        let slot = self.slot(key);
        let answer = slot.get().cloned().unwrap_or_else(work);
        slot.get_or_init(|| answer).clone()
    }

    fn slot(&self, key: K) -> Arc<OnceLock<V>> {
        self.0.lock().entry(key).or_default().clone()
    }
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}
