//! Runs an API's reconciler whenever one of its units of work is woken.

mod backlog;
mod crew;
mod pass;
mod queue;
mod shadow;

use std::fmt::Display;
use std::hash::Hash;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, thread};

use parking_lot::{Condvar, Mutex};
use strew_sandbox::Error;

use self::backlog::LastWrite;
use self::crew::Crew;
pub use self::pass::{Halt, Operating, Pass};
use self::queue::Queue;
pub use self::shadow::Shadow;
use crate::{
    ApiError, Engine, Informer, Key, Object, Reader, ShardAssignment, Wake, Write, Writer,
};

/// Brings one unit of work, such as one parent, to where it should be.
pub trait Reconciler: Send + Sync + 'static {
    /// Names the controller in logs and metrics.
    const NAME: &str;

    type Key: Clone + Eq + Hash + Ord + Display + Send + Sync;
    /// What is kept in memory between a unit's turns. Losing it costs only time.
    type State: Default + Send;

    fn reconcile(&self, turn: &Turn<Self::Key>, state: &mut Self::State) -> Next;

    /// Asked before each turn, where there are shards.
    fn shard_assignment(&self, _: &Self::Key, _: &Arc<Reader>) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::Every)
    }

    /// Drops what is known of a unit outside its state, since it is another shard's.
    fn release(&self, _: &Self::Key) {}
}

/// When a unit runs again, besides whenever one of its reads wakes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// At this time, if any.
    Wait(Option<Instant>),
    /// Soon, though later with each failure in a row, and by this time at the latest.
    Retry(Option<Instant>),
    /// The unit is gone.
    Forget,
}

/// One run of one unit.
pub struct Turn<K> {
    pub key: K,
    /// When it was last woken. Whatever it reads must be no older.
    pub since: Instant,
    controller: Controller<K>,
    last_write: Mutex<Option<LastWrite>>,
}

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

impl<K: Clone + Eq + Hash + Ord> Default for Controller<K> {
    fn default() -> Self {
        Self(Arc::new(Shared { queue: Mutex::new(Queue::new()), changed: Condvar::new() }))
    }
}

impl<K: Clone + Eq + Hash + Ord + Display + Send + Sync + 'static> Controller<K> {
    pub fn wake(&self, key: &K) {
        self.change(|queue| queue.wake(key, Instant::now()));
    }

    /// How many units are queued or running.
    pub fn busy(&self) -> usize {
        self.0.queue.lock().busy()
    }

    /// Starts the threads that reconcile. They run until the process ends.
    pub fn start<R: Reconciler<Key = K>>(
        &self,
        reconciler: Arc<R>,
        workers: usize,
        engine: &Arc<Engine>,
    ) -> io::Result<()> {
        let crew = Crew::new(self, reconciler, workers, engine);
        for _ in 0..workers {
            let (controller, crew) = (self.clone(), crew.clone());
            let thread = thread::Builder::new().name(R::NAME.into());
            thread.stack_size(strew_sandbox::THREAD_STACK).spawn(move || {
                loop {
                    crew.work(controller.next_turn());
                }
            })?;
        }
        Ok(())
    }

    fn next_turn(&self) -> Turn<K> {
        let mut queue = self.0.queue.lock();
        loop {
            match queue.take(Instant::now()) {
                Ok((key, since)) => {
                    // More may be ready, and someone has to mind the timers meanwhile.
                    self.0.changed.notify_one();
                    let (controller, last_write) = (self.clone(), Mutex::default());
                    return Turn { key, since, controller, last_write };
                }
                Err(Some(due)) => drop(self.0.changed.wait_until(&mut queue, due)),
                Err(None) => self.0.changed.wait(&mut queue),
            }
        }
    }

    fn finish(&self, key: &K, next: Next) {
        self.change(|queue| queue.finish(key, next, Instant::now()));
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
    /// Gives each object its first turn. Its own reads wake it from then on.
    pub fn serve(
        reconciler: impl Reconciler<Key = Key>,
        informers: &[Arc<Informer>],
        workers: usize,
        engine: &Arc<Engine>,
    ) -> io::Result<()> {
        let controller = Self::default();
        controller.start(Arc::new(reconciler), workers, engine)?;
        for informer in informers {
            // The follower keeps it watched for good, even while it is empty.
            let (controller, kept) = (controller.clone(), informer.clone());
            informer.follow(move |old, new| {
                let _ = &kept;
                if let Some(arrived) = new.filter(|_| old.is_none()) {
                    controller.wake(&arrived.key());
                }
            });
        }
        Ok(())
    }
}

/// Has the rest of the turn's log say what called for it.
pub fn log_cause(cause: &str) {
    tracing::Span::current().record("cause", cause);
}

impl<K: Clone + Eq + Hash + Ord + Display + Send + Sync + 'static> Turn<K> {
    /// Gives the unit another turn at once.
    pub fn wake(&self) -> Wake {
        let (controller, key) = (self.controller.clone(), self.key.clone());
        Arc::new(move || controller.wake(&key))
    }

    /// Gives the unit another turn within `delay`, so that a burst of changes is handled in one.
    pub fn wake_within(&self, delay: Duration) -> Wake {
        self.wake_by(move || Instant::now() + delay)
    }

    /// Gives the unit another turn by the time that `due` then names.
    pub fn wake_by(&self, due: impl Fn() -> Instant + Send + Sync + 'static) -> Wake {
        let (controller, key) = (self.controller.clone(), self.key.clone());
        Arc::new(move || controller.change(|queue| queue.wake_at(&key, due())))
    }

    /// Ends the turn with a write that its worker does not wait for. As many are in flight as
    /// there are workers. `then` must not block. Unless it gives true, the unit is retried.
    pub fn end_with(
        &self,
        writer: &Arc<Writer>,
        write: Write,
        then: impl FnOnce(Result<Arc<Object>, ApiError>) -> bool + Send + 'static,
    ) {
        let (writer, then) = (writer.clone(), Box::new(then));
        *self.last_write.lock() = Some(LastWrite { writer, write, then });
    }
}
