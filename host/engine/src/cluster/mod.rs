//! The conversation with the API server.

mod access;
mod accounts;
mod awaited;
mod by_hand;
mod client;
mod discovery;
mod election;
mod events;
mod lease;
mod paths;
mod reading;
mod scope;
mod watching;
mod writer;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use http::Method;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResource;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::runtime::Handle;
use tokio::time::{Instant, sleep};

pub use self::awaited::Awaited;
use self::client::Client;
pub use self::discovery::Discovery;
pub use self::election::Election;
pub use self::events::{EventApi, Events};
pub(crate) use self::lease::Lease;
pub use self::lease::LeaseLost;
pub(crate) use self::scope::WriteScope;
pub(crate) use self::watching::{EventType, WatchEvent};
pub use self::writer::{WriteOptions, Writer};
use crate::Kind;
pub use strew_sources::RateLimiter;

/// The API server gives up on a request after a minute itself.
const TIMEOUT: Duration = Duration::from_secs(65);
/// As in client-go, a request that the server turns away for now is repeated this often.
const THROTTLED_TRIES: u32 = 10;

#[derive(Clone)]
pub struct ApiServer {
    client: Arc<Client>,
    runtime: Handle,
    /// What discovery has said of each kind.
    resources: Arc<Mutex<HashMap<Kind, Arc<APIResource>>>>,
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
    /// The server has too many requests, and answered 429.
    #[error("{message}")]
    Throttled { message: String, retry_after: Option<Duration> },
    #[error("the API server has no kind {} in {}: is its CRD installed?", .0.name, .0.api_version)]
    NoSuchKind(Kind),
    #[error("{0:?} cannot be part of a request's path")]
    Path(String),
    #[error("the API server could not be reached: {0}")]
    Unreachable(String),
    #[error("the API server could not be reached: its connection has gone silent")]
    TimedOut,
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
            Self::Unreachable(_) | Self::Reply(_) | Self::Stopped | Self::Guarded => true,
            Self::Refused { code, .. } => matches!(code, 409 | 500..),
            Self::Throttled { .. } | Self::TimedOut => true,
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
            kube::Error::Api(status) if status.code == 429 => {
                let seconds = status.details.map_or(0, |details| details.retry_after_seconds);
                let retry_after = (seconds > 0).then(|| Duration::from_secs(seconds.into()));
                Self::Throttled { message: status.message, retry_after }
            }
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
        Ok(Self {
            account: None,
            lease_deadline: Arc::default(),
            client: Client::new(config)?,
            runtime: Handle::current(),
            resources: Arc::default(),
        })
    }

    /// The same server, identity and fencing, over connections that another runtime carries.
    fn on_runtime(&self, runtime: &Handle) -> Result<Self, ApiError> {
        let _context = runtime.enter();
        let client = Client::new(self.client.config.clone())?;
        Ok(Self { client, runtime: runtime.clone(), resources: Arc::default(), ..self.clone() })
    }

    pub fn default_namespace(&self) -> &str {
        &self.client.config.default_namespace
    }

    pub(crate) fn runtime(&self) -> &Handle {
        &self.runtime
    }

    /// Sends a review or a request, which the server gives back with its status filled in.
    async fn post<T: Serialize + DeserializeOwned>(
        &self,
        path: &str,
        body: &T,
    ) -> Result<T, ApiError> {
        let reply = self.send(Method::POST, path, &serde_json::to_string(body)?).await?;
        Ok(serde_json::from_str(&reply)?)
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
            let pool = self.client.pool();
            let reply = async { Ok(pool.send(request).await?.into_body().collect_bytes().await?) };
            match pool.within(TIMEOUT, reply).await {
                Err(ApiError::Throttled { retry_after, .. }) if tries.next().is_some() => {
                    let wait = retry_after.unwrap_or_default();
                    sleep(wait.clamp(Duration::from_secs(1), Duration::from_secs(30))).await;
                }
                reply => return as_text(&reply?).map(str::to_owned),
            }
        }
    }
}

/// Checking a reply as a whole is quicker than having the parser check each of its strings.
fn as_text(reply: &[u8]) -> Result<&str, ApiError> {
    str::from_utf8(reply).map_err(|_| ApiError::Reply("it is not UTF-8".into()))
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
