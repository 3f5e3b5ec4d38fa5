//! The connections to one API server, as one identity.

use std::sync::Arc;
use std::time::Duration;

use http::header::RETRY_AFTER;
use http::{Request, Response};
use kube::client::Body;
use kube::core::Status;
use parking_lot::Mutex;

use super::ApiError;

/// A kube client that is replaced when its connections are found dead.
///
/// kube speaks only HTTP/1.1, so there are no pings. Silence is the one sign of a half-open
/// connection, and whatever cut that one has most likely cut the idle ones of its pool too.
pub(super) struct Client {
    pub(super) config: kube::Config,
    current: Mutex<Arc<kube::Client>>,
}

/// The pool of connections that one request is made through.
pub(super) struct Pool<'a> {
    owner: &'a Client,
    client: Arc<kube::Client>,
}

impl Client {
    /// Must be called within the runtime that is to carry its connections.
    pub(super) fn new(config: kube::Config) -> Result<Arc<Self>, ApiError> {
        let current = Mutex::new(Arc::new(config.clone().try_into()?));
        Ok(Arc::new(Self { config, current }))
    }

    pub(super) fn pool(&self) -> Pool<'_> {
        Pool { owner: self, client: self.current.lock().clone() }
    }
}

impl Pool<'_> {
    /// Gives the response once its head has arrived, unless it is a refusal.
    pub(super) async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Body>, ApiError> {
        let response = self.client.send(request.map(Body::from)).await?;
        if response.status().as_u16() < 400 {
            return Ok(response);
        }
        let (head, body) = response.into_parts();
        Err(refusal(&head, &body.collect_bytes().await?))
    }

    /// Waits for the server. If it is silent for too long, later requests get a new pool.
    pub(super) async fn within<T>(
        &self,
        timeout: Duration,
        reply: impl Future<Output = Result<T, ApiError>>,
    ) -> Result<T, ApiError> {
        match tokio::time::timeout(timeout, reply).await {
            Ok(reply) => reply,
            Err(_) => {
                self.retire().await;
                Err(ApiError::TimedOut)
            }
        }
    }

    async fn retire(&self) {
        if !Arc::ptr_eq(&self.client, &self.owner.current.lock()) {
            return;
        }
        // Making a client can run a kubeconfig's login program.
        let config = self.owner.config.clone();
        let make = move || kube::Client::try_from(config).map_err(ApiError::from);
        match tokio::task::spawn_blocking(make).await {
            Ok(Ok(client)) => *self.owner.current.lock() = Arc::new(client),
            Ok(Err(error)) => tracing::warn!("cannot make new connections: {error}"),
            Err(error) => tracing::warn!("cannot make new connections: {error}"),
        }
    }
}

/// Reads an error response. One from a proxy, or from the server's own throttling, is plain text.
fn refusal(head: &http::response::Parts, body: &[u8]) -> ApiError {
    let status = serde_json::from_slice(body)
        .unwrap_or_else(|_| Status::failure(String::from_utf8_lossy(body).trim(), ""));
    let mut error = kube::Error::Api(status.with_code(head.status.as_u16()).boxed()).into();
    if let ApiError::Throttled { retry_after, .. } = &mut error {
        let seconds = head.headers.get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        *retry_after = seconds.map(Duration::from_secs).or(*retry_after);
    }
    error
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_after_a_429_comes_from_its_header_or_else_from_its_status() {
        let status = r#"{"code": 429, "details": {"retryAfterSeconds": 7}}"#;
        for (header, body, expected) in [
            (Some("10"), "Too many requests, please try again later.\n", Some(10)),
            (Some("10"), status, Some(10)),
            (None, status, Some(7)),
            (Some("soon"), status, Some(7)),
            (None, r#"{"code": 429, "details": {}}"#, None),
        ] {
            let (mut head, ()) = Response::builder().status(429).body(()).unwrap().into_parts();
            head.headers.extend(header.map(|text| (RETRY_AFTER, text.parse().unwrap())));
            let ApiError::Throttled { retry_after, .. } = refusal(&head, body.as_bytes()) else {
                panic!("{body} was not read as throttling");
            };
            assert_eq!(retry_after, expected.map(Duration::from_secs), "{header:?} {body}");
        }
    }
}
