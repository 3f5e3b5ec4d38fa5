//! The conversation with the API server.

mod accounts;
mod awaited;
mod by_hand;
mod events;
mod lease;
mod paths;
mod reading;
mod scope;
mod writer;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use http::Method;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::time::Instant;

pub use self::awaited::Awaited;
pub use self::events::{EventApi, Events};
pub use self::lease::{Lease, LeaseLost};
use self::paths::Resource;
pub(crate) use self::reading::WatchEvent;
pub(crate) use self::scope::WriteScope;
pub use self::writer::{WriteOptions, Writer};
use crate::Kind;
pub use strew_sources::RateLimiter;

/// The API server gives up on a request after a minute itself.
const TIMEOUT: Duration = Duration::from_secs(65);
/// As in client-go, a request that the server turns away for now is repeated this often.
const THROTTLED_TRIES: u32 = 10;

#[derive(Clone)]
pub struct ApiServer {
    client: kube::Client,
    runtime: Handle,
    resources: Arc<Mutex<HashMap<Kind, Resource>>>,
    /// How to reach the server, without strew's own credentials.
    anonymous: Arc<kube::Config>,
    /// Whom requests are made as, if not as strew.
    account: Option<Arc<accounts::Account>>,
    /// Once a Lease is taken: until when it is surely still held. A process that was frozen past
    /// this has workers that are ready to write before it finds out.
    lease_deadline: Arc<Mutex<Option<Instant>>>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ApiError {
    #[error("{message}")]
    Refused { code: u16, message: String },
    #[error("the API server has no kind {} in {}: is its CRD installed?", .0.name, .0.api_version)]
    NoSuchKind(Kind),
    #[error("{0:?} cannot be part of a request's path")]
    Path(String),
    #[error("the API server could not be reached: {0}")]
    Unreachable(String),
    #[error("the API server's reply could not be read: {0}")]
    Reply(String),
    #[error("strew is shutting down")]
    Stopped,
    #[error("its parent was paused, or changed, before the write could start")]
    Guarded,
}

impl ApiError {
    /// Whether the write was planned against a state that has since changed.
    pub fn is_stale_view(&self) -> bool {
        matches!(self, Self::Refused { code: 404 | 409, .. })
    }

    /// Whether it says more of the API server's state than of the request.
    pub fn is_outage(&self) -> bool {
        match self {
            Self::Refused { code, .. } => matches!(code, 409 | 429 | 500..),
            Self::Unreachable(_) | Self::Reply(_) | Self::Stopped | Self::Guarded => true,
            Self::NoSuchKind(_) | Self::Path(_) => false,
        }
    }

    fn unreachable(error: impl std::error::Error) -> Self {
        let mut cause: &dyn std::error::Error = &error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        Self::Unreachable(cause.to_string())
    }
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => {
                Self::Refused { code: status.code, message: status.message }
            }
            other => Self::unreachable(other),
        }
    }
}

impl From<serde_json::Error> for ApiError {
    /// Only the position is kept, since the message may quote a Secret.
    fn from(error: serde_json::Error) -> Self {
        Self::Reply(format!("{:?} error at byte {}", error.classify(), error.column()))
    }
}

impl ApiServer {
    /// Must be called within a runtime, which then carries its requests and watches.
    pub fn new(mut config: kube::Config) -> Result<Self, ApiError> {
        // kube's own retries can back off for a quarter of an hour.
        config.default_retry = false;
        let agent = http::HeaderValue::from_static(concat!("strew/", env!("CARGO_PKG_VERSION")));
        config.headers.push((http::header::USER_AGENT, agent));
        let mut anonymous = config.clone();
        anonymous.auth_info = kube::config::AuthInfo::default();
        Ok(Self {
            anonymous: Arc::new(anonymous),
            account: None,
            lease_deadline: Arc::default(),
            client: config.try_into()?,
            runtime: Handle::current(),
            resources: Arc::default(),
        })
    }

    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    pub(crate) fn runtime(&self) -> &Handle {
        &self.runtime
    }

    /// A body is JSON, and a merge patch if the method is `PATCH`.
    async fn send(&self, method: Method, path: &str, body: &str) -> Result<String, ApiError> {
        let mut tries = 1..THROTTLED_TRIES;
        loop {
            let request = self.request(method.clone(), path, body).await?;
            if method != Method::GET
                && self.lease_deadline.lock().is_some_and(|end| end <= Instant::now())
            {
                return Err(ApiError::Stopped);
            }
            let reply = self.client.request_text(request);
            match tokio::time::timeout(TIMEOUT, reply).await.map_err(ApiError::unreachable)? {
                Err(kube::Error::Api(status)) if status.code == 429 && tries.next().is_some() => {
                    let seconds = status.details.map_or(1, |details| details.retry_after_seconds);
                    tokio::time::sleep(Duration::from_secs(seconds.clamp(1, 30).into())).await;
                }
                reply => return Ok(reply?),
            }
        }
    }
}

fn request(method: Method, path: &str, body: &str) -> Result<http::Request<Vec<u8>>, ApiError> {
    let content_type =
        if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
    let request = http::Request::builder().method(method).uri(path);
    let request = request.header(http::header::CONTENT_TYPE, content_type);
    request.body(body.into()).map_err(|_| ApiError::Path(path.to_owned()))
}

/// The time, as Kubernetes writes it.
pub fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
