use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use crate::Kind;

type Labels = Vec<(&'static str, String)>;
type Seconds = Family<Labels, Counter<f64>>;
type Depth = Box<dyn Fn() -> usize + Send>;

/// What the engine counts, for every API alike.
#[derive(Clone)]
pub struct Metrics(Arc<Shared>);

#[derive(Default)]
struct Shared {
    registry: Mutex<Registry>,
    module_calls: Family<Labels, Counter>,
    module_seconds: Seconds,
    writes: Family<Labels, Counter>,
    reconciles: Family<Labels, Counter>,
    reconcile_seconds: Seconds,
    busy: Family<Labels, Gauge>,
    queues: Mutex<Vec<(&'static str, Depth)>>,
    leader: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        let shared = Shared::default();
        let mut root = shared.registry.lock();
        let registry = root.sub_registry_with_prefix("strew");
        registry.register("module_calls", "Calls to modules", shared.module_calls.clone());
        registry.register("module_seconds", "Time in modules", shared.module_seconds.clone());
        registry.register(
            "writes",
            "Writes to the API server, but Events and Leases",
            shared.writes.clone(),
        );
        registry.register("reconciles", "Turns that units of work took", shared.reconciles.clone());
        registry.register("reconcile_seconds", "Time in turns", shared.reconcile_seconds.clone());
        registry.register(
            "busy_units",
            "Units of work that are queued or running",
            shared.busy.clone(),
        );
        registry.register(
            "leader",
            "Whether this process is the one that writes",
            shared.leader.clone(),
        );
        drop(root);
        Self(Arc::new(shared))
    }
}

impl Metrics {
    /// Every metric, in the OpenMetrics text format.
    pub fn encode(&self) -> Result<String, fmt::Error> {
        for (controller, depth) in &*self.0.queues.lock() {
            let labels = vec![("controller", (*controller).to_owned())];
            self.0.busy.get_or_create(&labels).set(depth() as i64);
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.0.registry.lock())?;
        Ok(text.split_inclusive('\n').map(with_go_bounds).collect())
    }

    /// Adds an API's own metrics.
    pub fn register(&self, add: impl FnOnce(&mut Registry)) {
        add(&mut self.0.registry.lock());
    }

    pub fn lead(&self) {
        self.0.leader.set(1);
    }

    pub(crate) fn watch_queue(
        &self,
        controller: &'static str,
        depth: impl Fn() -> usize + Send + 'static,
    ) {
        self.0.queues.lock().push((controller, Box::new(depth)));
    }

    pub(crate) fn count_module_call(&self, module: &str, succeeded: bool, took: Duration) {
        let module = ("module", module.to_owned());
        self.0.module_seconds.get_or_create(&vec![module.clone()]).inc_by(took.as_secs_f64());
        self.0.module_calls.get_or_create(&vec![module, result(succeeded)]).inc();
    }

    pub(crate) fn count_write(&self, kind: &Kind, verb: &str, succeeded: bool) {
        let labels = vec![("kind", kind.to_string()), ("verb", verb.to_owned()), result(succeeded)];
        self.0.writes.get_or_create(&labels).inc();
    }

    pub(crate) fn count_reconcile(&self, controller: &str, failed: bool, took: Duration) {
        let controller = ("controller", controller.to_owned());
        self.0
            .reconcile_seconds
            .get_or_create(&vec![controller.clone()])
            .inc_by(took.as_secs_f64());
        self.0.reconciles.get_or_create(&vec![controller, result(!failed)]).inc();
    }
}

/// Dashboards ask for a bucket as Go writes it: `le="10"`, not `le="10.0"`.
fn with_go_bounds(line: &str) -> Cow<'_, str> {
    let bound = line
        .split_once("_bucket{le=\"")
        .and_then(|(name, rest)| Some((name, rest.split_once('"')?)));
    match bound.and_then(|(name, (bound, rest))| Some((name, bound.strip_suffix(".0")?, rest))) {
        Some((name, whole, rest)) => format!("{name}_bucket{{le=\"{whole}\"{rest}").into(),
        None => line.into(),
    }
}

fn result(succeeded: bool) -> (&'static str, String) {
    ("result", if succeeded { "success" } else { "error" }.to_owned())
}
