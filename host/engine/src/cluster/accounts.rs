//! Other identities than strew's own: acting as a ServiceAccount, and vetting a client's token.

use std::sync::Arc;
use std::time::Duration;

use http::header::AUTHORIZATION;
use http::{HeaderValue, Method};
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::{ApiError, ApiServer, request};
use crate::{Key, Kind};

const TOKEN_LIFE: Duration = Duration::from_secs(7200);
/// A token is renewed this long before it ends, so that it outlasts any watch that it starts.
const MARGIN: Duration = Duration::from_secs(480);

pub(super) struct Account {
    issuer: ApiServer,
    key: Key,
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
    user: Value,
    allowed: bool,
}

impl ApiServer {
    /// The same server, as a ServiceAccount. It blocks until the account has a token.
    pub fn as_account(&self, key: Key) -> Result<Self, ApiError> {
        self.runtime.block_on(async {
            let account = Account { issuer: self.clone(), key, token: Mutex::default() };
            account.authorization().await?;
            let client = kube::Config::clone(&self.anonymous).try_into()?;
            Ok(Self { client, account: Some(Arc::new(account)), ..self.clone() })
        })
    }

    /// Whether a token's holder may `GET` a path that is no resource. None if it is nobody's.
    pub async fn may_get(&self, token: &str, path: &str) -> Result<Option<bool>, ApiError> {
        let identity: Review = self
            .ask("/apis/authentication.k8s.io/v1/tokenreviews", json!({"token": token}))
            .await?;
        let Review { authenticated: true, user, .. } = identity else { return Ok(None) };
        let question = json!({
            "user": user["username"], "uid": user["uid"], "groups": user["groups"], "extra": user["extra"],
            "nonResourceAttributes": {"verb": "get", "path": path},
        });
        let access: Review =
            self.ask("/apis/authorization.k8s.io/v1/subjectaccessreviews", question).await?;
        Ok(Some(access.allowed))
    }

    pub(super) async fn request(
        &self,
        method: Method,
        path: &str,
        body: &str,
    ) -> Result<http::Request<Vec<u8>>, ApiError> {
        let mut request = request(method, path, body)?;
        if let Some(account) = &self.account {
            request.headers_mut().insert(AUTHORIZATION, account.authorization().await?);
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
    fn authorization(&self) -> futures::future::BoxFuture<'_, Result<HeaderValue, ApiError>> {
        Box::pin(async {
            let mut kept = self.token.lock().await;
            if let Some((header, _)) = kept.as_ref().filter(|(_, due)| Timestamp::now() < *due) {
                return Ok(header.clone());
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
            Ok(kept.insert((header, end - MARGIN)).0.clone())
        })
    }
}
