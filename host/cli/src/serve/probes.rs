use std::fmt;
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::routing::get;
use strew_engine::{ApiServer, Metrics, supervisor};
use tokio::sync::Semaphore;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// `/metrics`, with `more` series that are written at each scrape, for at most `concurrency` scrapes
/// at once.
pub fn metrics(
    metrics: Metrics,
    concurrency: Option<u16>,
    more: impl Fn(&mut String) -> fmt::Result + Send + Sync + 'static,
) -> Router {
    let (permits, more) =
        (Arc::new(Semaphore::new(concurrency.unwrap_or(u16::MAX).into())), Arc::new(more));
    let scrape = move || async move {
        let _permit = permits.acquire().await;
        let write = move || {
            let mut text = String::new();
            more(&mut text).and_then(|()| metrics.encode()).map(|own| text + &own).ok()
        };
        let text = tokio::task::spawn_blocking(write).await.ok().flatten();
        text.map(|text| ([(header::CONTENT_TYPE, OPEN_METRICS)], text))
            .ok_or(StatusCode::INTERNAL_SERVER_ERROR)
    };
    Router::new().route("/metrics", get(scrape))
}

/// Lets in only those whose bearer token the API server would let get the same path.
pub fn under_rbac(routes: Router, api: ApiServer) -> Router {
    routes.route_layer(from_fn(move |request: Request, next: Next| {
        let api = api.clone();
        async move {
            let authorization = request.headers().get(header::AUTHORIZATION);
            let token =
                authorization.and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
            let token = token.ok_or(StatusCode::UNAUTHORIZED)?;
            let unchecked = |error| {
                tracing::warn!("cannot check a client of the metrics: {error}");
                StatusCode::INTERNAL_SERVER_ERROR
            };
            let user = api.authenticate(token).await.map_err(unchecked)?;
            let user = user.ok_or(StatusCode::UNAUTHORIZED)?;
            match api.may_get(&user, request.uri().path()).await.map_err(unchecked)? {
                true => Ok(next.run(request).await),
                false => Err(StatusCode::FORBIDDEN),
            }
        }
    }))
}

/// `/healthz` passes while all background work runs, and `/readyz` while the caches are synced too.
pub fn probes(is_synced: impl Fn() -> bool + Send + Sync + 'static) -> Router {
    let is_synced = Arc::new(is_synced);
    let ready = move || async move {
        let healthy = health()?;
        let unsynced = || (StatusCode::SERVICE_UNAVAILABLE, "caches are not synced".to_owned());
        is_synced().then_some(healthy).ok_or_else(unsynced)
    };
    Router::new().route("/healthz", get(async || health())).route("/readyz", get(ready))
}

fn health() -> Result<&'static str, (StatusCode, String)> {
    let failures: Vec<_> = supervisor::failures().iter().map(ToString::to_string).collect();
    if failures.is_empty() {
        Ok("ok")
    } else {
        Err((StatusCode::INTERNAL_SERVER_ERROR, failures.join("\n")))
    }
}
