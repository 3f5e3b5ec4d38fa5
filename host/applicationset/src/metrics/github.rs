use std::time::{Duration, SystemTime};

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use strew_engine::{Key, Metrics};
use strew_sources::http::{Observer, Request, Response};

use super::{Histograms, Labels, histograms, labels};

/// Each is the end of a header's name, and of a metric's.
const LIMITS: [(&str, &str); 4] =
    [("remaining", "remaining"), ("limit", "limit"), ("used", "used"), ("reset", "reset_seconds")];

/// Requests to GitHub, and what is left of its rate limit.
#[derive(Clone)]
pub struct GitHubMetrics {
    requests: Family<Labels, Counter>,
    durations: Histograms,
    limits: [Family<Labels, Gauge>; 4],
}

impl GitHubMetrics {
    pub fn register(metrics: &Metrics) -> Self {
        let own = Self {
            requests: Family::default(),
            durations: histograms(),
            limits: Default::default(),
        };
        metrics.register(|registry| {
            let registry = registry.sub_registry_with_prefix("argocd_github_api");
            registry.register("requests", "Requests to GitHub", own.requests.clone());
            registry.register(
                "request_duration_seconds",
                "How long they take",
                own.durations.clone(),
            );
            for ((_, name), gauges) in LIMITS.iter().zip(&own.limits) {
                registry.register(
                    format!("rate_limit_{name}"),
                    "GitHub's rate limit, as of its last reply",
                    gauges.clone(),
                );
            }
        });
        own
    }

    pub fn observer(&self, set: &Key) -> Box<Observer> {
        let (own, set) = (self.clone(), set.clone());
        Box::new(move |request, response, took| own.observe(&set, request, response, took))
    }

    fn observe(&self, set: &Key, request: &Request, response: Option<&Response>, took: Duration) {
        let endpoint =
            url::Url::parse(&request.url).map(|url| url.path().to_owned()).unwrap_or_default();
        let common = labels([
            ("appset_name", &set.name),
            ("appset_namespace", &set.namespace),
            ("endpoint", &endpoint),
        ]);
        let with = |more: Labels| [common.clone(), more].concat();
        let status = response.map_or(0, |response| response.status).to_string();
        self.requests
            .get_or_create(&with(labels([("method", &request.method), ("status", &status)])))
            .inc();
        self.durations
            .get_or_create(&with(labels([("method", &request.method)])))
            .observe(took.as_secs_f64());

        let header = |name| response?.header(&format!("x-ratelimit-{name}"));
        let resource = with(labels([("resource", header("resource").unwrap_or_default())]));
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as i64;
        for ((name, _), gauges) in LIMITS.into_iter().zip(&self.limits) {
            if let Some(value) = header(name).and_then(|text| text.parse::<i64>().ok()) {
                gauges.get_or_create(&resource).set(if name == "reset" {
                    value.saturating_sub(now)
                } else {
                    value
                });
            }
        }
    }
}
