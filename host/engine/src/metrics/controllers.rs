//! Each controller's turns, under strew's names and under controller-runtime's, which the
//! dashboards of all the Go controllers use.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use super::{Counts, Gauges, Labels, Seconds, added, result};
use crate::Next;

type Histograms = Family<Labels, Histogram>;

const TURN_BOUNDS: [f64; 40] = [
    0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9,
    1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 15.0, 20.0,
    25.0, 30.0, 40.0, 50.0, 60.0,
];
const QUEUE_BOUNDS: [f64; 8] = [0.0001, 0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0];

pub(super) struct Controllers {
    turns: Counts,
    seconds: Seconds,
    busy: Gauges,
    results: Counts,
    errors: Counts,
    panics: Counts,
    times: Histograms,
    workers: Gauges,
    active: Gauges,
    depth: Gauges,
    adds: Counts,
    retries: Counts,
    waits: Histograms,
    work: Histograms,
    /// Each brings one queue's gauges up to date.
    queues: Mutex<Vec<Box<dyn Fn() + Send>>>,
}

/// One controller's series.
#[derive(Clone)]
pub struct ControllerMetrics {
    /// By whether the turn succeeded.
    turns: [Counter; 2],
    seconds: Counter<f64>,
    /// Success, error and requeue_after.
    results: [Counter; 3],
    /// What a failure adds to.
    failures: [Counter; 2],
    panics: Counter,
    adds: Counter,
    active: Gauge,
    waits: Histogram,
    times: [Histogram; 2],
}

impl Controllers {
    pub(super) fn register(registry: &mut Registry) -> Arc<Self> {
        let mut histograms = |name: &str, help: &str, new: fn() -> Histogram| {
            let family = Histograms::new_with_constructor(new);
            registry.register(name, help, family.clone());
            family
        };
        let (by_turn, by_power) = (|| Histogram::new(TURN_BOUNDS), || Histogram::new(QUEUE_BOUNDS));
        Arc::new(Self {
            times: histograms(
                "controller_runtime_reconcile_time_seconds",
                "Time in turns",
                by_turn,
            ),
            waits: histograms("workqueue_queue_duration_seconds", "Time before turns", by_power),
            work: histograms("workqueue_work_duration_seconds", "Time in turns", by_power),
            turns: added(registry, "strew_reconciles", "Turns that units of work took"),
            seconds: added(registry, "strew_reconcile_seconds", "Time in turns"),
            busy: added(registry, "strew_busy_units", "Units of work that are queued or running"),
            results: added(registry, "controller_runtime_reconcile", "Turns, by their result"),
            errors: added(registry, "controller_runtime_reconcile_errors", "Turns that failed"),
            panics: added(registry, "controller_runtime_reconcile_panics", "Turns that panicked"),
            workers: added(registry, "controller_runtime_max_concurrent_reconciles", "Workers"),
            active: added(registry, "controller_runtime_active_workers", "Workers in a turn"),
            depth: added(registry, "workqueue_depth", "Units that wait for a worker"),
            adds: added(registry, "workqueue_adds", "Units that were queued"),
            retries: added(registry, "workqueue_retries", "Units that were queued after a failure"),
            queues: Mutex::default(),
        })
    }

    pub(super) fn add(
        &self,
        name: &str,
        workers: usize,
        busy: impl Fn() -> usize + Send + 'static,
    ) -> ControllerMetrics {
        let own = vec![("controller", name.to_owned())];
        let with = |label| [own.clone(), vec![label]].concat();
        let queue = with(("name", name.to_owned()));
        self.workers.get_or_create(&own).set(workers as i64);
        let gauges = [(&self.active, &own), (&self.busy, &own), (&self.depth, &queue)];
        let [active, all, waiting] =
            gauges.map(|(family, labels)| family.get_or_create_owned(labels));
        let running = active.clone();
        self.queues.lock().push(Box::new(move || {
            all.set(busy() as i64);
            waiting.set((all.get() - running.get()).max(0));
        }));
        ControllerMetrics {
            turns: [false, true].map(|went| self.turns.get_or_create_owned(&with(result(went)))),
            seconds: self.seconds.get_or_create_owned(&own),
            results: ["success", "error", "requeue_after"]
                .map(|result| self.results.get_or_create_owned(&with(("result", result.into())))),
            failures: [
                self.errors.get_or_create_owned(&own),
                self.retries.get_or_create_owned(&queue),
            ],
            panics: self.panics.get_or_create_owned(&own),
            adds: self.adds.get_or_create_owned(&queue),
            waits: self.waits.get_or_create_owned(&queue),
            times: [self.times.get_or_create_owned(&own), self.work.get_or_create_owned(&queue)],
            active,
        }
    }

    pub(super) fn refresh(&self) {
        self.queues.lock().iter().for_each(|refresh| refresh());
    }
}

impl ControllerMetrics {
    /// Runs a turn that became due at `since`. One that gives None has panicked, and is retried.
    pub fn measure(&self, since: Instant, turn: impl FnOnce() -> Option<Next>) -> Next {
        let (started, next) = self.work(since, turn);
        self.count(started, next)
    }

    /// The first half of [`Self::measure`], for a turn that may outlast its worker's part.
    pub(crate) fn work<T>(&self, since: Instant, work: impl FnOnce() -> T) -> (Instant, T) {
        let started = Instant::now();
        self.waits.observe((started - since).as_secs_f64());
        self.adds.inc();
        self.active.inc();
        let outcome = work();
        self.active.dec();
        (started, outcome)
    }

    pub(crate) fn count(&self, started: Instant, next: Option<Next>) -> Next {
        let next = next.unwrap_or_else(|| {
            self.panics.inc();
            Next::Retry(None)
        });

        let (seconds, failed) = (started.elapsed().as_secs_f64(), matches!(next, Next::Retry(_)));
        self.seconds.inc_by(seconds);
        self.times.iter().for_each(|times| times.observe(seconds));
        self.failures.iter().for_each(|count| _ = count.inc_by(failed.into()));
        let [success, error, later] = &self.results;
        match next {
            Next::Forget | Next::Wait(None) => success.inc(),
            Next::Retry(_) => error.inc(),
            Next::Wait(Some(_)) => later.inc(),
        };
        self.turns[usize::from(!failed)].inc();
        next
    }
}
