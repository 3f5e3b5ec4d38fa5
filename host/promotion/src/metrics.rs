//! What Promotions, Stages, Warehouses and receivers count.

use std::fmt;
use std::sync::Arc;

use http::StatusCode;
use jiff::Timestamp;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::DescriptorEncoder;
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use strew_engine::{Informer, Object};

use crate::Settings;
use crate::conditions::{HEALTHY, VERIFIED};
use crate::model::{Promotion, StageStatus, WarehouseStatus, age};

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    promotions: Family<Labels, Counter>,
    durations: Family<Labels, Histogram>,
    failed_polls: Family<Labels, Counter>,
    deliveries: Family<Labels, Counter>,
}

/// Describes this shard's Stages and Warehouses as they are at each scrape.
pub struct StatusCollector {
    pub stages: Arc<Informer>,
    pub warehouses: Arc<Informer>,
    pub settings: Settings,
}

impl Metrics {
    pub fn register(metrics: &strew_engine::Metrics, collector: StatusCollector) -> Self {
        // A step takes a second, and a pull request may wait for a day.
        let buckets = || Histogram::new([1.0, 5.0, 15.0, 60.0, 300.0, 900.0, 3600.0, 86400.0]);
        let (promotions, failed_polls, deliveries) = Default::default();
        let own = Self {
            promotions,
            durations: Family::new_with_constructor(buckets),
            failed_polls,
            deliveries,
        };
        metrics.register(|all| {
            all.register(
                "strew_promotions",
                "Promotions that have ended, by phase",
                own.promotions.clone(),
            );
            all.register(
                "strew_promotion_duration_seconds",
                "From a Promotion's first step to its end",
                own.durations.clone(),
            );
            all.register(
                "strew_warehouse_failures",
                "Polls that have failed",
                own.failed_polls.clone(),
            );
            all.register(
                "strew_webhook_deliveries",
                "Requests that reached a receiver",
                own.deliveries.clone(),
            );
            all.register_collector(Box::new(collector));
        });
        own
    }

    pub fn count_promotion(&self, promotion: &Promotion) {
        let Promotion { spec, status, .. } = promotion;
        let labels =
            vec![("project", promotion.namespace().to_owned()), ("stage", escaped(&spec.stage))];
        if status.started_at.is_some() {
            self.durations
                .get_or_create(&labels)
                .observe(age(status.started_at, Timestamp::now()).as_secs_f64());
        }
        self.promotions
            .get_or_create(&[labels, vec![("phase", status.phase.to_string())]].concat())
            .inc();
    }

    pub fn count_failed_poll(&self, warehouse: &Object) {
        self.failed_polls.get_or_create(&labels("warehouse", warehouse)).inc();
    }

    pub fn count_delivery(&self, kind: String, status: StatusCode) {
        self.deliveries
            .get_or_create(&vec![("kind", kind), ("code", status.as_str().into())])
            .inc();
    }
}

impl Collector for StatusCollector {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let served =
            |informer: &Informer| informer.peek().into_iter().filter(|it| self.settings.serves(it));
        let stages = served(&self.stages)
            .map(|it| (labels("stage", &it), it.status::<StageStatus>().unwrap_or_default()));
        let stages = Vec::from_iter(stages);
        let mut gauge = |name, help, series: &mut dyn Iterator<Item = (Labels, bool)>| {
            let mut family = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
            for (labels, holds) in series {
                family.encode_family(&labels)?.encode_gauge(&i64::from(holds))?;
            }
            Ok(())
        };
        let mut health = stages.iter().filter_map(|(labels, status)| {
            let health = ("health", escaped(&status.health.as_ref()?.status.to_string()));
            Some(([&labels[..], &[health]].concat(), true))
        });
        gauge("strew_stage_health", "1 for a Stage's health", &mut health)?;
        let mut failed =
            stages.iter().map(|(labels, it)| (labels.clone(), it.conditions.is_false(VERIFIED)));
        gauge(
            "strew_stage_verification_failed",
            "1 if a Stage's Freight has failed its verification",
            &mut failed,
        )?;
        let mut failing = served(&self.warehouses).map(|it| {
            let status = it.status::<WarehouseStatus>();
            (labels("warehouse", &it), status.map_or(true, |it| it.conditions.is_false(HEALTHY)))
        });
        gauge("strew_warehouse_failing", "1 while a Warehouse can make no Freight", &mut failing)
    }
}

impl fmt::Debug for StatusCollector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("StatusCollector")
    }
}

fn labels(kind: &'static str, object: &Object) -> Labels {
    vec![("project", object.namespace().to_owned()), (kind, object.name().to_owned())]
}

/// The encoder escapes nothing, and a CRD lets any text into some fields.
fn escaped(text: &str) -> String {
    text.replace(['\\', '"', '\n'], "_")
}
