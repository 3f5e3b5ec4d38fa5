//! Other identities than strew's own: acting as a ServiceAccount, and vetting a client's token.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use http::header::AUTHORIZATION;
use http::{HeaderValue, Method};
use jiff::Timestamp;
use kube::config::AuthInfo;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::{ApiError, ApiServer, Client, request};
use crate::{Key, Kind, User};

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

#[derive(Deserialize)]
struct Reply<T> {
    status: T,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Token {
    token: String,
    expiration_timestamp: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Review {
    authenticated: bool,
    user: User,
    allowed: bool,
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

    /// Whether a token's holder may `GET` a path that is no resource. None if it is nobody's.
    pub async fn may_get(&self, token: &str, path: &str) -> Result<Option<bool>, ApiError> {
        let identity: Review = self
            .ask("/apis/authentication.k8s.io/v1/tokenreviews", json!({"token": token}))
            .await?;
        let Review { authenticated: true, user, .. } = identity else { return Ok(None) };
        self.permits(&user, "nonResourceAttributes", json!({"verb": "get", "path": path}))
            .await
            .map(Some)
    }

    pub(super) async fn permits(
        &self,
        user: &User,
        field: &str,
        action: Value,
    ) -> Result<bool, ApiError> {
        let mut question = json!(user);
        question[field] = action;
        let access: Review =
            self.ask("/apis/authorization.k8s.io/v1/subjectaccessreviews", question).await?;
        Ok(access.allowed)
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

    async fn ask<T: DeserializeOwned>(&self, path: &str, spec: Value) -> Result<T, ApiError> {
        let reply = self.send(Method::POST, path, &json!({"spec": spec}).to_string()).await?;
        Ok(serde_json::from_str::<Reply<T>>(&reply)?.status)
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
            let Token { token, expiration_timestamp } =
                self.issuer.ask(&path, json!({"expirationSeconds": TOKEN_LIFE.as_secs()})).await?;
            let header = HeaderValue::try_from(format!("Bearer {token}")).ok();
            let (mut header, end) = (header.zip(expiration_timestamp.parse::<Timestamp>().ok()))
                .ok_or_else(|| ApiError::Reply("the token is malformed".into()))?;
            header.set_sensitive(true);
            let due = (end - MARGIN).min(Timestamp::now() + self.renew_after.min(TOKEN_LIFE));
            Ok(kept.insert((header, due)).clone())
        })
    }
}
