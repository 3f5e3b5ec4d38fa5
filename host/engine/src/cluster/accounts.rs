//! Acting as a ServiceAccount.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use http::header::AUTHORIZATION;
use http::{HeaderValue, Method};
use jiff::Timestamp;
use k8s_openapi::api::authentication::v1::{TokenRequest, TokenRequestSpec};
use kube::config::AuthInfo;
use tokio::sync::Mutex;

use super::{ApiError, ApiServer, Client, request};
use crate::{Key, Kind};

const TOKEN_LIFE: Duration = Duration::from_secs(7200);
/// A token is renewed this long before it ends at the latest, so that it outlasts any watch.
const MARGIN: Duration = Duration::from_secs(480);
/// The wait after an outage has kept a token from being renewed.
const RETRY: Duration = Duration::from_secs(10);

pub(super) struct Account {
    issuer: ApiServer,
    key: Key,
    renew_after: Duration,
    /// The header, and when to renew it.
    token: Mutex<Option<(HeaderValue, Timestamp)>>,
}

impl ApiServer {
    /// The same server, as a ServiceAccount. It sends nothing yet.
    pub fn as_account(&self, key: Key, renew_after: Duration) -> Result<Self, ApiError> {
        let _runtime = self.runtime.enter();
        let account = Account { issuer: self.clone(), key, renew_after, token: Mutex::default() };
        let mut anonymous = self.client.config.clone();
        anonymous.auth_info = AuthInfo::default();
        let client = Client::new(anonymous)?;
        Ok(Self { client, account: Some(Arc::new(account)), ..self.clone() })
    }

    /// Blocks until the account, if this is one, has a token that is not due for renewal.
    pub fn log_in(&self) -> Result<(), ApiError> {
        self.account.iter().try_for_each(|account| self.runtime.block_on(account.token()).map(drop))
    }

    /// Renews the account's token whenever it is due, and returns once that is refused.
    pub(crate) async fn lapse(&self) -> ApiError {
        let Some(account) = &self.account else { return std::future::pending().await };
        loop {
            let wait = match account.token().await {
                Ok((_, due)) => due.duration_since(Timestamp::now()).try_into().unwrap_or_default(),
                Err(refusal @ ApiError::Refused { code: 401 | 403 | 404, .. }) => return refusal,
                Err(_) => RETRY,
            };
            tokio::time::sleep(wait.max(Duration::from_secs(1))).await;
        }
    }

    pub(super) async fn request(
        &self,
        method: Method,
        path: &str,
        body: &str,
    ) -> Result<http::Request<Vec<u8>>, ApiError> {
        let mut request = request(method, path, body)?;
        if let Some(account) = &self.account {
            request.headers_mut().insert(AUTHORIZATION, account.token().await?.0);
        }
        Ok(request)
    }
}

impl Account {
    /// Boxed, since asking for a token is itself a request.
    fn token(&self) -> BoxFuture<'_, Result<(HeaderValue, Timestamp), ApiError>> {
        Box::pin(async {
            let mut kept = self.token.lock().await;
            if let Some(current) = kept.as_ref().filter(|(_, due)| Timestamp::now() < *due) {
                return Ok(current.clone());
            }
            let path =
                self.issuer.object_path(&Kind::known("v1", "ServiceAccount"), &self.key).await?
                    + "/token";
            let spec = TokenRequestSpec {
                expiration_seconds: Some(TOKEN_LIFE.as_secs().cast_signed()),
                ..Default::default()
            };
            let request = TokenRequest { spec, ..Default::default() };
            let malformed = || ApiError::Reply("the token is malformed".into());
            let issued = self.issuer.post(&path, &request).await?.status.ok_or_else(malformed)?;
            let mut header = HeaderValue::try_from(format!("Bearer {}", issued.token))
                .map_err(|_| malformed())?;
            // k8s-openapi has another version of jiff.
            let end = Timestamp::from_second(issued.expiration_timestamp.0.as_second())
                .map_err(|_| malformed())?;
            header.set_sensitive(true);
            let due = (end - MARGIN).min(Timestamp::now() + self.renew_after.min(TOKEN_LIFE));
            Ok(kept.insert((header, due)).clone())
        })
    }
}
