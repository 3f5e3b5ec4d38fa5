//! What a worker does with a turn.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use futures::FutureExt;
use parking_lot::Mutex;
use tracing::Instrument;
use tracing::field::Empty;

use super::backlog::Backlog;
use super::{Controller, Next, Reconciler, Turn};
use crate::shard::Admitted;
use crate::{ControllerMetrics, Engine, Reads};

/// What the threads of one controller share.
pub(super) struct Crew<R: Reconciler> {
    reconciler: Arc<R>,
    engine: Arc<Engine>,
    metrics: ControllerMetrics,
    backlog: Arc<Backlog>,
    states: Mutex<HashMap<R::Key, R::State>>,
    /// Other shards' units, and what wakes each if it should become this one's.
    foreign: Mutex<HashMap<R::Key, Reads>>,
}

impl<R: Reconciler<Key: 'static>> Crew<R> {
    pub(super) fn new(
        controller: &Controller<R::Key>,
        reconciler: Arc<R>,
        workers: usize,
        engine: &Arc<Engine>,
    ) -> Arc<Self> {
        let controller = controller.clone();
        Arc::new(Self {
            metrics: engine.metrics.controller(R::NAME, workers, move || controller.busy()),
            backlog: Backlog::new(workers),
            states: Mutex::default(),
            foreign: Mutex::default(),
            engine: engine.clone(),
            reconciler,
        })
    }

    pub(super) fn work(self: &Arc<Self>, mut turn: Turn<R::Key>) {
        let Ok(admitted) = self.admit(&turn) else {
            let _state = self.states.lock().remove(&turn.key);
            self.reconciler.release(&turn.key);
            return turn.controller.finish(&turn.key, Next::Wait(None));
        };
        let span = tracing::error_span!(
            "reconcile", controller = R::NAME, key = %turn.key, cause = Empty, using = Empty
        );
        let (started, next) = self.metrics.work(turn.since, || span.in_scope(|| self.take(&turn)));
        let (crew, last_write) = (self.clone(), turn.last_write.get_mut().take());
        let finish = move |next| {
            let next = crew.metrics.count(started, next);
            if let Some(shadow) = &crew.engine.shadow {
                shadow.end_turn(R::NAME, turn.key.to_string(), next == Next::Forget);
            }
            drop(admitted);
            turn.controller.finish(&turn.key, next);
        };
        let Some(write) = last_write else { return finish(next) };

        let runtime = write.writer.api().runtime().clone();
        let sent = AssertUnwindSafe(self.backlog.join().send(write)).catch_unwind();
        let rest = sent.instrument(span).map(move |outcome| match outcome {
            Ok(true) => finish(next),
            Ok(false) => finish(Some(Next::Retry(None))),
            Err(_) => finish(None),
        });
        // A shadow's notes are the thread's.
        if self.engine.shadow.is_some() {
            return runtime.block_on(rest);
        }
        runtime.spawn(rest);
        self.backlog.await_room();
    }

    /// None if the reconciler panics.
    fn take(&self, turn: &Turn<R::Key>) -> Option<Next> {
        let mut state = self.states.lock().remove(&turn.key).unwrap_or_default();
        let next = catch_unwind(AssertUnwindSafe(|| self.reconciler.reconcile(turn, &mut state)));
        next.ok().inspect(|next| {
            if *next != Next::Forget {
                self.states.lock().insert(turn.key.clone(), state);
            }
        })
    }

    /// Fails if the turn is another shard's.
    fn admit(&self, turn: &Turn<R::Key>) -> Result<Option<Admitted>, ()> {
        let Some(shard) = self.engine.shard() else { return Ok(None) };
        let reader = self.engine.reader(turn.since, turn.wake());
        let shard_assignment = self.reconciler.shard_assignment(&turn.key, &reader);
        let admitted = shard_assignment
            .and_then(|shard_assignment| shard.admit(shard_assignment, &reader))
            .ok()
            .flatten();
        let _earlier = match admitted {
            Some(_) => self.foreign.lock().remove(&turn.key),
            None => self.foreign.lock().insert(turn.key.clone(), reader.finish()),
        };
        admitted.map(Some).ok_or(())
    }
}
