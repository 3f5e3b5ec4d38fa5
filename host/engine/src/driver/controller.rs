//! A queue of work items, and the threads that wait on it.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use super::pool::WorkerPool;
use super::queue::Queue;
use super::{Reconciler, Requeue, Schedule, WorkKey};
use crate::{Informer, Key, Wake};

/// The handle by which work items are woken. It may be used before its workers start.
pub struct Controller<K>(Arc<Shared<K>>);

struct Shared<K> {
    queue: Mutex<Queue<K>>,
    changed: Condvar,
}

impl<K> Clone for Controller<K> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K: WorkKey> Default for Controller<K> {
    fn default() -> Self {
        Self(Arc::new(Shared { queue: Mutex::new(Queue::new()), changed: Condvar::new() }))
    }
}

impl<K: WorkKey> Controller<K> {
    /// Starts the threads that reconcile. They run until the process ends.
    pub fn start<R: Reconciler<Key = K>>(
        &self,
        operator: &Arc<R::Operator>,
        reconciler: R,
        workers: usize,
    ) -> io::Result<()> {
        WorkerPool::start(self.clone(), operator.clone(), reconciler, workers)
    }

    pub fn wake(&self, key: &K) {
        self.change(|queue| queue.wake(key, Instant::now()));
    }

    /// What wakes one item, for a reader to call.
    pub fn waker(&self, key: K) -> Wake {
        let controller = self.clone();
        Arc::new(move || controller.wake(&key))
    }

    /// Has an item reconciled by this time, so that a burst of changes is handled at once.
    pub fn wake_at(&self, key: &K, due: Instant) {
        self.change(|queue| queue.wake_at(key, due));
    }

    /// How many items are queued or running.
    pub fn busy(&self) -> usize {
        self.0.queue.lock().busy()
    }

    pub(super) fn schedule(&self, key: K) -> Schedule {
        let controller = self.clone();
        Arc::new(move |due| match due {
            Some(due) => controller.wake_at(&key, due),
            None => controller.wake(&key),
        })
    }

    /// Waits for an item, and gives it with the time when it was woken. None once `deadline` passes.
    pub(super) fn next(&self, deadline: Option<Instant>) -> Option<(K, Instant)> {
        let mut queue = self.0.queue.lock();
        loop {
            let now = Instant::now();
            let timer = match queue.take(now) {
                Err(timer) if deadline.is_none_or(|deadline| now < deadline) => timer,
                taken => {
                    // More may be ready, and someone has to mind the timers meanwhile.
                    self.0.changed.notify_one();
                    return taken.ok();
                }
            };
            match timer.into_iter().chain(deadline).min() {
                Some(due) => _ = self.0.changed.wait_until(&mut queue, due),
                None => self.0.changed.wait(&mut queue),
            }
        }
    }

    pub(super) fn finish(&self, key: &K, requeue: Requeue) {
        self.change(|queue| queue.finish(key, requeue, Instant::now()));
    }

    /// Rouses a worker only if there is now more to do, or sooner.
    fn change(&self, change: impl FnOnce(&mut Queue<K>)) {
        let mut queue = self.0.queue.lock();
        let before = queue.outlook();
        change(&mut queue);
        if queue.outlook() != before {
            self.0.changed.notify_one();
        }
    }
}

impl Controller<Key> {
    /// Starts a controller that has a work item for each of these informers' objects.
    pub fn serve<R: Reconciler<Key = Key>>(
        operator: &Arc<R::Operator>,
        reconciler: R,
        informers: &[Arc<Informer>],
        workers: usize,
    ) -> io::Result<()> {
        let controller = Self::default();
        controller.start(operator, reconciler, workers)?;
        for informer in informers {
            // The follower keeps it watched for good, even while it is empty.
            let (controller, kept) = (controller.clone(), informer.clone());
            informer.follow(move |old, new| {
                let _ = &kept;
                // An item that has been reconciled is woken by its own reads.
                if let Some(arrived) = new.filter(|_| old.is_none()) {
                    controller.wake(&arrived.key());
                }
            });
        }
        Ok(())
    }
}
