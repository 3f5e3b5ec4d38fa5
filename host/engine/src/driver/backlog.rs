//! The last writes of reconciles, which go out while the workers get on with other items.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use tokio::sync::Semaphore;

use crate::cluster::WriteScope;
use crate::{Object, ReconcileError, Write, Writer};

/// How many reconciles are run in a row once writes are what holds them up. Run one by one, as
/// each write ends, they cost three times the CPU, since each finds its caches cold.
const BURST: usize = 32;

/// A write with which a reconcile ends.
pub(crate) struct LastWrite {
    pub(crate) write: Write,
    /// Gets what was stored.
    pub(crate) then: Box<dyn FnOnce(&Object) + Send>,
}

pub(super) struct Backlog {
    concurrency: usize,
    in_flight: Semaphore,
    /// In flight, or waiting to be.
    count: Mutex<usize>,
    shrunk: Condvar,
}

/// Counts as one of a backlog's writes for as long as it lives.
pub(super) struct Slot(Arc<Backlog>);

impl Backlog {
    pub(super) fn new(concurrency: usize) -> Arc<Self> {
        let (count, shrunk) = Default::default();
        Arc::new(Self { concurrency, in_flight: Semaphore::new(concurrency), count, shrunk })
    }

    pub(super) fn join(self: &Arc<Self>) -> Slot {
        *self.count.lock() += 1;
        Slot(self.clone())
    }

    /// Keeps a worker from running far ahead of the API server.
    pub(super) fn await_room(&self) {
        let mut count = self.count.lock();
        if *count >= self.concurrency + BURST {
            self.shrunk.wait(&mut count);
        }
    }
}

impl Slot {
    pub(super) async fn send(
        self,
        writer: Writer,
        scope: Arc<WriteScope>,
        LastWrite { write, then }: LastWrite,
    ) -> Result<(), ReconcileError> {
        let permit = self.0.in_flight.acquire().await;
        let stored = writer.within(scope.clone()).send(&write).await;
        drop(permit);
        stored.map(|stored| then(&stored)).map_err(|error| scope.classify(&write, error))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let Backlog { concurrency, count, shrunk, .. } = &*self.0;
        let mut count = count.lock();
        *count -= 1;
        // One worker can fill it again. If it is slow, the next write to end wakes another.
        if *count <= *concurrency {
            shrunk.notify_one();
        }
    }
}
