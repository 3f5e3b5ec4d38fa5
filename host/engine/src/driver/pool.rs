//! The workers of one controller, and what each does with a work item.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use std::{io, iter};

use futures::FutureExt;
use parking_lot::Mutex;
use tracing::Instrument;
use tracing::field::Empty;

use super::backlog::Backlog;
use super::bulkhead::Bulkhead;
use super::context::Reconcile;
use super::report::{Outcome, Trouble};
use super::{Action, Context, Controller, Operator, ReconcileError, Reconciler, Requeue};
use crate::cluster::WriteScope;
use crate::shard::Admitted;
use crate::supervisor::{self, Restart, catch_panic};
use crate::{ControllerMetrics, Reads};

/// How often an idle spare worker asks whether it is still needed.
const SPARE_IDLE: Duration = Duration::from_secs(1);

pub(super) struct WorkerPool<R: Reconciler> {
    reconciler: R,
    operator: Arc<R::Operator>,
    controller: Controller<R::Key>,
    metrics: ControllerMetrics,
    backlog: Arc<Backlog>,
    bulkhead: Arc<Bulkhead>,
    items: Mutex<HashMap<R::Key, Item<R::State>>>,
    /// Other shards' items, and what wakes each if it should become this one's.
    foreign: Mutex<HashMap<R::Key, Reads>>,
}

/// What is kept of a work item between its reconciles.
#[derive(Default)]
struct Item<S> {
    state: S,
    /// What its last reconcile read outside memos.
    reads: Vec<Reads>,
    trouble: Option<Box<Trouble>>,
}

/// A reconcile whose worker has done its part. Its last write may still be on its way.
struct Ending<R: Reconciler> {
    key: R::Key,
    item: Item<R::State>,
    scope: Arc<WriteScope>,
    started: Instant,
    _admitted: Option<Admitted>,
}

impl<R: Reconciler> WorkerPool<R> {
    pub(super) fn start(
        controller: Controller<R::Key>,
        operator: Arc<R::Operator>,
        reconciler: R,
        workers: usize,
    ) -> io::Result<()> {
        let (metrics, counted) = (&operator.engine().metrics, controller.clone());
        let pool = Arc::new_cyclic(|pool: &Weak<Self>| {
            let pool = pool.clone();
            let add_spare = move || pool.upgrade().map_or(Ok(()), Self::spawn_spare);
            Self {
                metrics: metrics
                    .controller(operator.api(), R::NAME, workers, move || counted.busy()),
                backlog: Backlog::new(workers),
                bulkhead: Bulkhead::new(workers, add_spare),
                items: Mutex::default(),
                foreign: Mutex::default(),
                operator: operator.clone(),
                controller,
                reconciler,
            }
        });
        (0..workers).try_for_each(|_| {
            let pool = pool.clone();
            supervisor::spawn_thread(R::NAME, Restart::Always, move || {
                pool.work_until(|| false, None)
            })
        })
    }

    /// A spare ends once it is not needed.
    fn spawn_spare(self: Arc<Self>) -> io::Result<()> {
        let work = move || self.work_until(|| self.bulkhead.retire_spare(), Some(SPARE_IDLE));
        supervisor::spawn_thread(R::NAME, Restart::OnPanic, work)
    }

    fn work_until(self: &Arc<Self>, is_done: impl Fn() -> bool, idle: Option<Duration>) {
        while !is_done() {
            if let Some((key, since)) = self.controller.next(idle.map(|it| Instant::now() + it)) {
                self.or_retry(&key, || self.work(key.clone(), since));
            }
        }
    }

    /// An item that a panic left marked as running would never run again.
    fn or_retry(&self, key: &R::Key, work: impl FnOnce()) {
        if catch_panic(work).is_err() {
            self.controller.finish(key, self.metrics.count(Instant::now(), None));
        }
    }

    fn work(self: &Arc<Self>, key: R::Key, since: Instant) {
        let kept = self.items.lock().remove(&key);
        let (is_first, mut item) = (kept.is_none(), kept.unwrap_or_default());
        let reconcile = Reconcile {
            since,
            is_first,
            schedule: self.controller.schedule(key.clone()),
            permits: self.bulkhead.permits(),
            scope: WriteScope::new(item.trouble.as_ref().is_some_and(|it| it.keeps_conflicting())),
            slow_readers: Default::default(),
            last_write: Default::default(),
        };
        let Ok(_admitted) = self.admit(&key, &reconcile) else {
            R::forget(&self.operator, &key);
            return self.controller.finish(&key, Requeue::At(None));
        };
        let span = tracing::error_span!(
            "reconcile", controller = self.metrics.name(), key = %key, cause = Empty, using = Empty
        );
        let (started, outcome) = self.metrics.work(since, || {
            span.in_scope(|| catch_panic(|| self.reconcile(&key, &reconcile, &mut item))).ok()
        });
        reconcile.permits.release();

        let ending = Ending { key, item, scope: reconcile.scope, started, _admitted };
        let (outcome, last_write) = match (outcome, reconcile.last_write.into_inner()) {
            (Some(outcome), Some(last_write)) => (outcome, last_write),
            (outcome, _) => return span.in_scope(|| self.finish(ending, outcome)),
        };
        let (pool, writer) = (self.clone(), self.operator.writer().clone());
        let sent =
            AssertUnwindSafe(self.backlog.join().send(writer, ending.scope.clone(), last_write))
                .catch_unwind();
        let rest = sent.map(move |written| {
            let with =
                |written: Result<_, _>| Outcome { result: written.and(outcome.result), ..outcome };
            pool.or_retry(&ending.key.clone(), || pool.finish(ending, written.ok().map(with)));
        });
        self.operator.writer().api().runtime().spawn(rest.instrument(span));
        self.backlog.await_room();
    }

    fn reconcile(&self, key: &R::Key, reconcile: &Reconcile, item: &mut Item<R::State>) -> Outcome {
        item.reads.iter().find(|reads| reads.is_stale()).into_iter().for_each(Reads::log_cause);
        let context = Context::new(&self.operator, key, reconcile);
        let result = self.reconciler.reconcile(&context, &mut item.state);
        let result = result.map_err(|error| context.classify(error));
        // Only now, so that the earlier reads have kept their watches open for these.
        let readers = iter::once(context.reader.clone()).chain(reconcile.slow_readers.take());
        item.reads = readers.map(|it| it.finish()).filter(|reads| !reads.is_empty()).collect();
        item.reads.shrink_to_fit();
        Outcome { result, due: context.due(), wants_retry: context.wants_retry() }
    }

    /// There is no outcome if the reconciler has panicked, and then its state is not trusted.
    fn finish(&self, ending: Ending<R>, outcome: Option<Outcome>) {
        let Ending { key, mut item, scope, started, _admitted } = ending;
        let (operator, engine) = (&*self.operator, self.operator.engine());
        let result = outcome.as_ref().map(|outcome| &outcome.result);
        if scope.met_pause() || matches!(result, Some(Err(ReconcileError::Paused))) {
            let schedule = self.controller.schedule(key.clone());
            item.reads.push(scope.await_resume(engine, Arc::new(move || schedule(None))));
        }
        let is_gone = matches!(result, Some(Ok(Action::Forget)));
        let requeue = outcome.map(|outcome| {
            outcome.report(operator, &scope, &mut item.trouble);
            outcome.requeue(R::Operator::OUTAGE_BACKOFF)
        });
        if let Some(shadow) = &engine.shadow {
            shadow.compare(self.metrics.name(), key.to_string(), scope.take_withheld(), is_gone);
        }
        if is_gone {
            R::forget(operator, &key);
        } else if requeue.is_some() {
            self.items.lock().insert(key.clone(), item);
        }
        let requeue = self.metrics.count(started, requeue);
        drop(_admitted);
        self.controller.finish(&key, requeue);
    }

    /// Fails if the item is another shard's.
    fn admit(&self, key: &R::Key, reconcile: &Reconcile) -> Result<Option<Admitted>, ()> {
        let engine = self.operator.engine();
        let Some(shard) = engine.shard() else { return Ok(None) };
        let reader = engine.reader(reconcile.since, reconcile.wake());
        let assignment = R::shard_assignment(&self.operator, key, &reader);
        let admitted = assignment.and_then(|it| shard.admit(it, &reader)).ok().flatten();
        let _earlier = match admitted {
            Some(_) => self.foreign.lock().remove(key),
            None => self.foreign.lock().insert(key.clone(), reader.finish()),
        };
        admitted.map(Some).ok_or(())
    }
}
