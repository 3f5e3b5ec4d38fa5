//! The metrics and probe endpoints.

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Router;
use axum::http::{StatusCode, header};
use axum::routing::get;
use strew_engine::Metrics;
use tokio::net::TcpListener;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn serve_metrics(address: &str, metrics: Metrics) -> Result<()> {
    let scrape = move || async move {
        let text = metrics.encode().map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
        Ok::<_, StatusCode>(([(header::CONTENT_TYPE, OPEN_METRICS)], text))
    };
    serve("metrics", address, Router::new().route("/metrics", get(scrape))).await
}

pub async fn serve_probes(
    address: &str,
    is_ready: impl Fn() -> bool + Send + Sync + 'static,
) -> Result<()> {
    let is_ready = Arc::new(is_ready);
    let ready = move || async move {
        if is_ready() {
            Ok("ok")
        } else {
            Err((StatusCode::SERVICE_UNAVAILABLE, "caches are not synced"))
        }
    };
    serve(
        "probes",
        address,
        Router::new().route("/healthz", get(async || "ok")).route("/readyz", get(ready)),
    )
    .await
}

/// Addresses are Go's: `:8080` is every interface, and `0` is none.
async fn serve(what: &str, address: &str, routes: Router) -> Result<()> {
    let listener = match address.strip_prefix(':') {
        _ if address == "0" => return Ok(()),
        Some(port) => match TcpListener::bind(format!("[::]:{port}")).await {
            Err(_) => TcpListener::bind(format!("0.0.0.0:{port}")).await,
            dual_stack => dual_stack,
        },
        None => TcpListener::bind(address).await,
    };
    let listener = listener.with_context(|| format!("cannot serve {what} on {address}"))?;
    tracing::info!(address = %listener.local_addr()?, "serving {what}");
    tokio::spawn(async { axum::serve(listener, routes).await });
    Ok(())
}
