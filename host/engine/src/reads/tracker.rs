//! A listing whose changes are told one by one.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{ReadError, Reader, Reads};
use crate::{Filter, Informer, Key, Object, Predicate};

/// Follows a listing for work that keeps what it has made of it, so that a change to one object
/// costs no reading of the others. It wakes the work for as long as it lives.
pub struct Tracker {
    informer: Arc<Informer>,
    reads: Reads,
}

impl Tracker {
    /// Gives the listing too, sorted by namespace and name.
    pub(crate) fn start(
        reader: Reader,
        informer: Arc<Informer>,
        filter: Filter,
        predicate: Predicate,
    ) -> Result<(Vec<Arc<Object>>, Self), ReadError> {
        reader.waker.collect_changes();
        let listing = reader.list_of(&informer, filter, predicate)?;
        Ok((listing, Self { informer, reads: reader.finish() }))
    }

    /// The objects that have come, changed or gone since the last call. None if the objects cannot be read any more, which a
    /// new listing will explain.
    pub fn take_changes(&self) -> Option<BTreeSet<Key>> {
        self.informer.is_readable().then(|| self.reads.waker.take_changes())
    }

    pub fn has_changes(&self) -> bool {
        self.reads.waker.has_changes()
    }
}
