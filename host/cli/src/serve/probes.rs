use std::sync::Arc;

use axum::Router;
use axum::http::{StatusCode, header};
use axum::routing::get;
use strew_engine::Metrics;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn metrics(metrics: Metrics) -> Router {
    let scrape = move || async move {
        let text = metrics.encode().map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
        Ok::<_, StatusCode>(([(header::CONTENT_TYPE, OPEN_METRICS)], text))
    };
    Router::new().route("/metrics", get(scrape))
}

pub fn probes(is_ready: impl Fn() -> bool + Send + Sync + 'static) -> Router {
    let is_ready = Arc::new(is_ready);
    let ready = move || async move {
        if is_ready() {
            Ok("ok")
        } else {
            Err((StatusCode::SERVICE_UNAVAILABLE, "caches are not synced"))
        }
    };
    Router::new().route("/healthz", get(async || "ok")).route("/readyz", get(ready))
}
