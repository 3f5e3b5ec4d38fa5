//! Each controller's reconciles, under strew's names and under controller-runtime's, which the
//! dashboards of all the Go controllers use.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use super::{Counts, Gauges, Labels, Seconds, added, result};
use crate::driver::Requeue;

type Histograms = Family<Labels, Histogram>;

const RECONCILE_BOUNDS: [f64; 40] = [
    0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9,
    1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 15.0, 20.0,
    25.0, 30.0, 40.0, 50.0, 60.0,
];
const QUEUE_BOUNDS: [f64; 8] = [0.0001, 0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0];

pub(super) struct Controllers {
    reconciles: Counts,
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
    /// A controller whose name is taken has its API's put in front.
    names: Mutex<HashSet<String>>,
    /// Each brings one queue's gauges up to date.
    queues: Mutex<Vec<Box<dyn Fn() + Send>>>,
}

/// One controller's series.
#[derive(Clone)]
pub struct ControllerMetrics {
    name: Arc<str>,
    /// By whether the reconcile succeeded.
    reconciles: [Counter; 2],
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
        let (by_reconcile, by_power) =
            (|| Histogram::new(RECONCILE_BOUNDS), || Histogram::new(QUEUE_BOUNDS));
        Arc::new(Self {
            times: histograms(
                "controller_runtime_reconcile_time_seconds",
                "Time in reconciles",
                by_reconcile,
            ),
            waits: histograms(
                "workqueue_queue_duration_seconds",
                "Time before reconciles",
                by_power,
            ),
            work: histograms("workqueue_work_duration_seconds", "Time in reconciles", by_power),
            reconciles: added(registry, "strew_reconciles", "Reconciles, by their result"),
            seconds: added(registry, "strew_reconcile_seconds", "Time in reconciles"),
            busy: added(registry, "strew_busy_units", "Work items that are queued or running"),
            results: added(registry, "controller_runtime_reconcile", "Reconciles, by their result"),
            errors: added(
                registry,
                "controller_runtime_reconcile_errors",
                "Reconciles that failed",
            ),
            panics: added(
                registry,
                "controller_runtime_reconcile_panics",
                "Reconciles that panicked",
            ),
            workers: added(registry, "controller_runtime_max_concurrent_reconciles", "Workers"),
            active: added(registry, "controller_runtime_active_workers", "Workers in a reconcile"),
            depth: added(registry, "workqueue_depth", "Work items that wait for a worker"),
            adds: added(registry, "workqueue_adds", "Work items that were queued"),
            retries: added(
                registry,
                "workqueue_retries",
                "Work items that were queued after a failure",
            ),
            names: Mutex::default(),
            queues: Mutex::default(),
        })
    }

    pub(super) fn add(
        &self,
        api: &str,
        name: &str,
        workers: usize,
        busy: impl Fn() -> usize + Send + 'static,
    ) -> ControllerMetrics {
        let is_free = self.names.lock().insert(name.to_owned());
        let name = &*if is_free { name.to_owned() } else { format!("{api}-{name}") };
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
            name: name.into(),
            reconciles: [false, true]
                .map(|went| self.reconciles.get_or_create_owned(&with(result(went)))),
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
    /// The controller's name, which no other in the process has.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Counts work that is done outside the driver as one reconcile.
    pub fn measure<E>(&self, work: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
        let (started, result) = self.work(Instant::now(), work);
        self.count(started, Some(if result.is_ok() { Requeue::Forget } else { Requeue::RETRY }));
        result
    }

    /// Runs a worker's part of a reconcile that became due at `since`, and says when it started.
    pub(crate) fn work<T>(&self, since: Instant, work: impl FnOnce() -> T) -> (Instant, T) {
        let started = Instant::now();
        self.waits.observe((started - since).as_secs_f64());
        self.adds.inc();
        self.active.inc();
        let outcome = work();
        self.active.dec();
        (started, outcome)
    }

    /// A reconcile that has no result has panicked, and is retried.
    pub(crate) fn count(&self, started: Instant, requeue: Option<Requeue>) -> Requeue {
        let requeue = requeue.unwrap_or_else(|| {
            self.panics.inc();
            Requeue::RETRY
        });

        let (seconds, failed) =
            (started.elapsed().as_secs_f64(), matches!(requeue, Requeue::Backoff { .. }));
        self.seconds.inc_by(seconds);
        self.times.iter().for_each(|times| times.observe(seconds));
        self.failures.iter().for_each(|count| _ = count.inc_by(failed.into()));
        let [success, error, later] = &self.results;
        match requeue {
            Requeue::Forget | Requeue::At(None) => success.inc(),
            Requeue::Backoff { .. } => error.inc(),
            Requeue::At(Some(_)) => later.inc(),
        };
        self.reconciles[usize::from(!failed)].inc();
        requeue
    }
}
