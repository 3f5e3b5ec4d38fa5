//! The last writes of turns, which go out while the workers get on with other units.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use tokio::sync::Semaphore;

use crate::{ApiError, Object, Write, Writer};

/// How many turns are taken in a row once writes are what holds them up. Taken one by one, as
/// each write ends, they cost three times the CPU, since each finds its caches cold.
const BURST: usize = 32;

/// A write with which a turn ends.
pub(super) struct LastWrite {
    pub(super) writer: Arc<Writer>,
    pub(super) write: Write,
    /// Says whether the turn has succeeded.
    pub(super) then: Box<dyn FnOnce(Result<Arc<Object>, ApiError>) -> bool + Send>,
}

pub(super) struct Backlog {
    concurrency: usize,
    in_flight: Semaphore,
    /// In flight, or waiting to be.
    count: Mutex<usize>,
    shrunk: Condvar,
}

/// Counts as one of a backlog's writes for as long as it lives.
pub(super) struct Place(Arc<Backlog>);

impl Backlog {
    pub(super) fn new(concurrency: usize) -> Arc<Self> {
        let (count, shrunk) = Default::default();
        Arc::new(Self { concurrency, in_flight: Semaphore::new(concurrency), count, shrunk })
    }

    pub(super) fn join(self: &Arc<Self>) -> Place {
        *self.count.lock() += 1;
        Place(self.clone())
    }

    /// Keeps a worker from running far ahead of the API server.
    pub(super) fn await_room(&self) {
        let mut count = self.count.lock();
        if *count >= self.concurrency + BURST {
            self.shrunk.wait(&mut count);
        }
    }
}

impl Place {
    pub(super) async fn send(self, LastWrite { writer, write, then }: LastWrite) -> bool {
        let permit = self.0.in_flight.acquire().await;
        let outcome = writer.send(&write).await;
        drop(permit);
        then(outcome)
    }
}

impl Drop for Place {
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
