//! The server of Kargo's webhook receivers.

use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::routing::get;
use strew_promotion::{Delivery, Receivers};

pub fn receivers(receivers: Receivers) -> Router {
    let handler = move |uri: Uri, headers: HeaderMap, body: Bytes| async move {
        let receive = move || {
            let query = uri.query().unwrap_or_default();
            receivers.receive(uri.path(), &Delivery { headers: &headers, query, body: &body })
        };
        let reply = tokio::task::spawn_blocking(receive).await;
        let (status, body) = reply.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
        Ok::<_, StatusCode>((
            status,
            [(header::CONTENT_TYPE, "application/json")],
            body.to_string(),
        ))
    };
    let routes = Router::new().route("/healthz", get(async || ())).fallback(handler);
    routes.layer(DefaultBodyLimit::max(Receivers::BODY_LIMIT))
}
