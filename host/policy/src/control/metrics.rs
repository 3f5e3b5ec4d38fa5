//! Upstream's metrics, written as Go's client writes them: dashboards match on `le="10"`.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Write};
use std::time::Duration;

use parking_lot::Mutex;
use strew_engine::Key;

use super::Operator;
use crate::cache::{self, Compliance};
use crate::names::root_of;

const BOUNDS: [f64; 12] =
    [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, f64::INFINITY];

#[derive(Default)]
pub struct RootMetrics(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    /// Cumulative, so the last is the count of all.
    buckets: [u64; BOUNDS.len()],
    seconds: f64,
    failures: BTreeMap<Key, u64>,
}

impl RootMetrics {
    pub fn observe(&self, root: &Key, took: Duration, succeeded: bool) {
        let (mut counts, seconds) = (self.0.lock(), took.as_secs_f64());
        counts.seconds += seconds;
        let buckets = counts.buckets.iter_mut().zip(BOUNDS);
        buckets.for_each(|(count, bound)| *count += u64::from(seconds <= bound));
        if !succeeded {
            *counts.failures.entry(root.clone()).or_default() += 1;
        }
    }

    pub fn forget(&self, root: &Key) {
        self.0.lock().failures.remove(root);
    }
}

impl Operator {
    /// The controller's own series.
    pub fn write_metrics(&self, out: &mut String) -> fmt::Result {
        let name = heading(
            out,
            "hub_templates_active_watches",
            "gauge",
            "Distinct queries that hub templates depend on",
        )?;
        writeln!(out, "{name} {}", self.replicator.identities.queries())?;

        let counts = self.root_metrics.0.lock();
        let name = heading(
            out,
            "policy_propagation_failure",
            "counter",
            "Failed attempts to place a root policy",
        )?;
        for (Key { namespace, name: root }, count) in &counts.failures {
            writeln!(out, "{name}_total{{name={root:?},namespace={namespace:?}}} {count}")?;
        }
        let name = heading(
            out,
            "ocm_handle_root_policy_duration_seconds_bucket",
            "histogram",
            "Time to place a root policy",
        )?;
        for (bound, count) in BOUNDS.iter().zip(counts.buckets) {
            let bound = if bound.is_finite() { bound.to_string() } else { "+Inf".to_owned() };
            writeln!(out, "{name}_bucket{{le={bound:?}}} {count}")?;
        }
        writeln!(
            out,
            "{name}_sum {}\n{name}_count {}",
            counts.seconds,
            counts.buckets[BOUNDS.len() - 1]
        )
    }

    /// A series for each Policy. They are made from the cache at each scrape, and never kept.
    pub fn write_compliance(&self, out: &mut String) -> fmt::Result {
        let help = "A policy's compliance: 0 is Compliant, 1 NonCompliant, -1 Pending or unknown";
        let name = heading(out, "policy_governance_info", "gauge", help)?;
        let clusters = self.engine.store.open(&cache::clusters()).peek();
        let clusters: HashSet<_> = clusters.iter().map(|cluster| cluster.name()).collect();
        for policy in self.engine.store.open(&cache::policies()).peek() {
            let (kind, cluster, root) = match policy.namespace() {
                _ if cache::is_disabled(&policy) => continue,
                cluster if clusters.contains(cluster) => {
                    ("propagated", cluster, root_of(policy.name()))
                }
                _ => ("root", "<null>", Some(policy.key())),
            };
            let Some(Key { namespace, name: root }) = root else { continue };
            let value = match cache::compliance(&policy) {
                Ok(Some(Compliance::Compliant)) => 0,
                Ok(Some(Compliance::NonCompliant)) => 1,
                Ok(Some(Compliance::Pending) | None) | Err(_) => -1,
            };
            writeln!(
                out,
                "{name}{{cluster_namespace={cluster:?},policy={root:?},policy_namespace={namespace:?},type={kind:?}}} {value}"
            )?;
        }
        Ok(())
    }
}

fn heading<'a>(
    out: &mut String,
    name: &'a str,
    kind: &str,
    help: &str,
) -> Result<&'a str, fmt::Error> {
    writeln!(out, "# HELP {name} {help}.\n# TYPE {name} {kind}").map(|()| name)
}
