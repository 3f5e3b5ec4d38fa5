mod controllers;
mod parents;
mod watches;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::{Metric, Registry};
use strew_sandbox::Usage;

pub use self::controllers::ControllerMetrics;
use self::controllers::Controllers;
use self::parents::Parents;
pub(crate) use self::parents::Series;
pub(crate) use self::watches::{WatchMetrics, WatchState};
use crate::Kind;

type Labels = Vec<(&'static str, String)>;
type Counts = Family<Labels, Counter>;
type Seconds = Family<Labels, Counter<f64>>;
type Gauges = Family<Labels, Gauge>;

/// What the engine counts, for every API alike.
#[derive(Clone)]
pub struct Metrics(Arc<Shared>);

struct Shared {
    registry: Mutex<Registry>,
    controllers: Arc<Controllers>,
    module_calls: Counts,
    module_seconds: Seconds,
    module_memory: Gauges,
    module_faults: Gauges,
    verdicts: Counts,
    parents: Parents,
    writes: Counts,
    leader: Gauge,
    elections: Gauges,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut registry = Registry::default();
        let all = &mut registry;
        crate::supervisor::register_metrics(all);
        watches::register(all);
        Self(Arc::new(Shared {
            controllers: Controllers::register(all),
            module_calls: added(all, "strew_module_calls", "Calls to modules"),
            module_seconds: added(all, "strew_module_seconds", "Time in modules"),
            module_memory: added(all, "strew_module_memory_bytes", "The most that one call used"),
            module_faults: added(all, "strew_module_load_failed", "1 if the latest version is bad"),
            verdicts: added(all, "strew_transform_verdicts", "What transforms made of objects"),
            parents: Parents::register(all),
            writes: added(all, "strew_writes", "Writes to the API server, but Events and Leases"),
            leader: added(all, "strew_leader", "Whether this process is the one that writes"),
            elections: added(all, "leader_election_master_status", "Whether it holds this Lease"),
            registry: registry.into(),
        }))
    }
}

impl Metrics {
    /// Every metric, in the OpenMetrics text format.
    pub fn encode(&self) -> Result<String, fmt::Error> {
        self.0.controllers.refresh();
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.0.registry.lock())?;
        Ok(text.split_inclusive('\n').map(with_go_bounds).collect())
    }

    /// Adds an API's own metrics.
    pub fn register(&self, add: impl FnOnce(&mut Registry)) {
        add(&mut self.0.registry.lock());
    }

    /// Adds a controller's series. `busy` counts its work items that are queued or running.
    pub fn controller(
        &self,
        api: &str,
        name: &str,
        workers: usize,
        busy: impl Fn() -> usize + Send + 'static,
    ) -> ControllerMetrics {
        self.0.controllers.add(api, name, workers, busy)
    }

    pub fn set_leading(&self, lease: Option<&str>, is_leading: bool) {
        self.0.leader.set(is_leading.into());
        if let Some(name) = lease {
            self.0.elections.get_or_create(&vec![("name", name.to_owned())]).set(is_leading.into());
        }
    }

    pub(crate) fn count_module_call(&self, usage: &Usage) {
        let module = vec![("module", usage.module.to_owned())];
        self.0.module_seconds.get_or_create(&module).inc_by(usage.time.as_secs_f64());
        let most = self.0.module_memory.get_or_create_owned(&module);
        most.inner().fetch_max(usage.memory as i64, std::sync::atomic::Ordering::Relaxed);
        self.0.module_calls.get_or_create(&[module, vec![result(usage.succeeded)]].concat()).inc();
    }

    /// None forgets a module that is gone.
    pub(crate) fn set_module_failed(&self, module: &str, has_failed: Option<bool>) {
        let labels = vec![("module", module.to_owned())];
        match has_failed {
            Some(failed) => _ = self.0.module_faults.get_or_create(&labels).set(failed.into()),
            None => _ = self.0.module_faults.remove(&labels),
        }
    }

    pub(crate) fn count_verdict(&self, module: &str, mode: &str, verdict: &str) {
        let labels = [("module", module), ("mode", mode), ("verdict", verdict)];
        self.0.verdicts.get_or_create(&labels.map(|(key, text)| (key, text.into())).into()).inc();
    }

    pub(crate) fn count_write(&self, kind: &Kind, verb: &str, succeeded: bool) {
        let labels = vec![("kind", kind.to_string()), ("verb", verb.to_owned()), result(succeeded)];
        self.0.writes.get_or_create(&labels).inc();
    }
}

fn added<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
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
