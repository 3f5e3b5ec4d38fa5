//! The metrics of Argo CD's controller, under its names.

mod github;

use std::collections::HashMap;
use std::fmt;
use std::sync::Weak;
use std::time::Duration;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::DescriptorEncoder;
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use strew_engine::{Key, Metrics, Object};

pub use self::github::GitHubMetrics;
use crate::Operator;
use crate::reconcile::Status;

/// The `resource_update_status` of a set whose status does not parse. It has no count of Applications.
const UNREADABLE: &str = "StatusUnreadable";

type Labels = Vec<(String, String)>;
type Histograms = Family<Labels, Histogram>;

/// How long each set's reconciles take.
pub struct Timings(Histograms);

/// Describes the sets as they are at each scrape.
pub struct SetCollector {
    pub operator: Weak<Operator>,
    /// The keys of the sets' labels that become series' labels.
    pub labels: Vec<String>,
}

impl Timings {
    pub fn register(metrics: &Metrics) -> Self {
        let timings = histograms();
        metrics.register(|registry| {
            registry.register(
                "argocd_appset_reconcile",
                "How long a set's reconcile takes, in seconds",
                timings.clone(),
            )
        });
        Self(timings)
    }

    pub fn observe(&self, set: &Key, took: Duration) {
        self.0.get_or_create(&of_set(set)).observe(took.as_secs_f64());
    }

    pub fn forget(&self, set: &Key) {
        self.0.remove(&of_set(set));
    }
}

impl Collector for SetCollector {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let sets = self.operator.upgrade().map(|operator| operator.all_sets()).unwrap_or_default();
        let mut gauge = |name, help, measure: &dyn Fn(&Object) -> Option<(Labels, usize)>| {
            let mut family = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
            let mut series = sets.iter().filter_map(|set| Some((set.key(), measure(set)?)));
            series.try_for_each(|(set, (labels, value))| {
                family
                    .encode_family(&[of_set(&set), labels].concat())?
                    .encode_gauge(&(value as i64))
            })
        };
        let statuses: HashMap<_, _> =
            sets.iter().map(|set| (set.key(), set.status::<Status>())).collect();
        gauge(
            "argocd_appset_info",
            "A set, and whether its Applications are up to date",
            &|set| {
                let reason =
                    statuses[&set.key()].as_ref().map_or(UNREADABLE, Status::update_reason);
                Some((labels([("resource_update_status", reason)]), 1))
            },
        )?;
        gauge("argocd_appset_owned_applications", "How many Applications a set owns", &|set| {
            Some((Vec::new(), statuses[&set.key()].as_ref().ok()?.owned()))
        })?;
        if self.labels.is_empty() {
            return Ok(());
        }
        gauge("argocd_appset_labels", "A set's labels", &|set| {
            let pair = |key: &String| {
                let name = format!(
                    "label_{}",
                    key.replace(|each: char| !each.is_ascii_alphanumeric(), "_")
                );
                (name, set.metadata.labels.get(key).unwrap_or_default().to_owned())
            };
            Some((self.labels.iter().map(pair).collect(), 1))
        })
    }
}

impl fmt::Debug for SetCollector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("SetCollector")
    }
}

/// With the default buckets of Prometheus's Go client.
fn histograms() -> Histograms {
    Family::new_with_constructor(|| {
        Histogram::new([0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0])
    })
}

fn of_set(set: &Key) -> Labels {
    labels([("name", &set.name), ("namespace", &set.namespace)])
}

/// The encoder escapes nothing.
fn labels<const N: usize>(pairs: [(&str, &str); N]) -> Labels {
    let escaped =
        |value: &str| value.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n");
    pairs.map(|(name, value)| (name.to_owned(), escaped(value))).into()
}
