//! Runs an API's reconciler whenever one of its units of work is woken.

mod pass;
mod queue;
mod shadow;

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, thread};

use parking_lot::{Condvar, Mutex};
use strew_sandbox::Error;

pub use self::pass::{Halt, Operating, Pass};
use self::queue::Queue;
pub use self::shadow::Shadow;
use crate::shard::Admitted;
use crate::{Collection, ControllerMetrics, Duty, Engine, Key, Reader, Reads, Wake};

/// Brings one unit of work, such as one parent, to where it should be.
pub trait Reconciler: Send + Sync + 'static {
    /// Names the controller in logs and metrics.
    const NAME: &str;

    type Key: Clone + Eq + Hash + Ord + Display + Send + Sync;
    /// What is kept in memory between a unit's turns. Losing it costs only time.
    type State: Default + Send;

    fn reconcile(&self, turn: &Turn<Self::Key>, state: &mut Self::State) -> Next;

    /// Asked before each turn, where there are shards.
    fn duty(&self, _: &Self::Key, _: &Arc<Reader>) -> Result<Duty, Error> {
        Ok(Duty::Every)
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
}

pub struct Controller<K>(Arc<Shared<K>>);

/// What the threads of one controller work with.
struct Crew<R: Reconciler> {
    reconciler: Arc<R>,
    engine: Arc<Engine>,
    metrics: ControllerMetrics,
    states: Mutex<HashMap<R::Key, R::State>>,
    /// Other shards' units, and what wakes each if it should become this one's.
    foreign: Mutex<HashMap<R::Key, Reads>>,
}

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
        let controller = self.clone();
        let metrics = engine.metrics.controller(R::NAME, workers, move || controller.busy());
        let (states, foreign) = Default::default();
        let crew = Arc::new(Crew { reconciler, engine: engine.clone(), metrics, states, foreign });
        for _ in 0..workers {
            let (controller, crew) = (self.clone(), crew.clone());
            let thread = thread::Builder::new().name(R::NAME.into());
            thread.stack_size(strew_sandbox::THREAD_STACK).spawn(move || {
                loop {
                    let turn = controller.next_turn();
                    let next = crew.work(&turn);
                    controller.change(|queue| queue.finish(&turn.key, next, Instant::now()));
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
                    return Turn { key, since, controller: self.clone() };
                }
                Err(Some(due)) => drop(self.0.changed.wait_until(&mut queue, due)),
                Err(None) => self.0.changed.wait(&mut queue),
            }
        }
    }

    fn change(&self, change: impl FnOnce(&mut Queue<K>)) {
        change(&mut self.0.queue.lock());
        self.0.changed.notify_one();
    }
}

impl Controller<Key> {
    /// Gives each object its first turn. Its own reads wake it from then on.
    pub fn serve(
        reconciler: impl Reconciler<Key = Key>,
        collections: &[Arc<Collection>],
        workers: usize,
        engine: &Arc<Engine>,
    ) -> io::Result<()> {
        let controller = Self::default();
        controller.start(Arc::new(reconciler), workers, engine)?;
        for collection in collections {
            // The follower keeps it watched for good, even while it is empty.
            let (controller, kept) = (controller.clone(), collection.clone());
            collection.follow(move |old, new| {
                let _ = &kept;
                if let Some(arrived) = new.filter(|_| old.is_none()) {
                    controller.wake(&arrived.key());
                }
            });
        }
        Ok(())
    }
}

impl<R: Reconciler<Key: 'static>> Crew<R> {
    fn work(&self, turn: &Turn<R::Key>) -> Next {
        let Self { reconciler, engine, metrics, states, .. } = self;
        let Ok(_admitted) = self.admit(turn) else {
            let _state = states.lock().remove(&turn.key);
            reconciler.release(&turn.key);
            return Next::Wait(None);
        };
        let (cause, using) = (tracing::field::Empty, tracing::field::Empty);
        let _span =
            tracing::error_span!("reconcile", controller = R::NAME, key = %turn.key, cause, using)
                .entered();
        let next = metrics.measure(turn.since, || {
            let mut state = states.lock().remove(&turn.key).unwrap_or_default();
            let next = catch_unwind(AssertUnwindSafe(|| reconciler.reconcile(turn, &mut state)));
            next.ok().inspect(|next| {
                if *next != Next::Forget {
                    states.lock().insert(turn.key.clone(), state);
                }
            })
        });
        if let Some(shadow) = &engine.shadow {
            shadow.end_turn(R::NAME, turn.key.to_string(), next == Next::Forget);
        }
        next
    }

    /// Fails if the turn is another shard's.
    fn admit(&self, turn: &Turn<R::Key>) -> Result<Option<Admitted>, ()> {
        let Some(shard) = self.engine.shard() else { return Ok(None) };
        let reader = self.engine.reader(turn.since, turn.wake());
        let duty = self.reconciler.duty(&turn.key, &reader);
        let admitted = duty.and_then(|duty| shard.admit(duty, &reader)).ok().flatten();
        let _earlier = match admitted {
            Some(_) => self.foreign.lock().remove(&turn.key),
            None => self.foreign.lock().insert(turn.key.clone(), reader.finish()),
        };
        admitted.map(Some).ok_or(())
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
        let (controller, key) = (self.controller.clone(), self.key.clone());
        Arc::new(move || controller.change(|queue| queue.wake_at(&key, Instant::now() + delay)))
    }
}
