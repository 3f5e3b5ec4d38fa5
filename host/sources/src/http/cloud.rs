//! Passwords for the registries of AWS, Google and Azure.
//!
//! Each is one or two requests. The clouds' own crates would each bring another HTTP client, which
//! would not keep to the policy here.

use std::fs;
use std::time::Duration;

use base64::prelude::*;
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::leases::Lease;
use super::{Aws, Error, Http, Login, Request, Service, jwt, origin, variable};
use crate::{Fingerprint, Window};

const GOOGLE_USER: &str = "oauth2accesstoken";
const AZURE_USER: &str = "00000000-0000-0000-0000-000000000000";
/// How long a token is kept if its reply does not say. ACR's last three hours.
const UNSTATED_LIFETIME: Duration = Duration::from_secs(45 * 60);

/// Who to be, at a registry.
#[derive(Hash)]
pub enum CloudIdentity {
    Aws(Aws),
    /// The role of this name in the process's own account, or else the process itself.
    AwsRole {
        region: String,
        role: String,
    },
    /// A service account's key file.
    GoogleKey(Vec<u8>),
    /// The service account of this name in the machine's project, or else the machine's own.
    GoogleAccount(String),
    /// The pod's workload identity, at the registry with this URL.
    Azure(String),
}

#[derive(Deserialize)]
struct GoogleKey {
    client_email: String,
    private_key: String,
    token_uri: Option<String>,
}

/// OAuth's reply, or that of Google's IAM in its own words.
#[derive(Deserialize)]
struct Token {
    #[serde(alias = "accessToken", alias = "refresh_token")]
    access_token: String,
    expires_in: Option<u32>,
    #[serde(rename = "expireTime")]
    expire_time: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EcrReply {
    authorization_data: [EcrToken; 1],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EcrToken {
    authorization_token: String,
    /// In seconds since 1970.
    expires_at: Option<f64>,
}

impl Token {
    fn as_password_of(&self, user: &str) -> Lease<(String, String)> {
        let lifetime = self.expires_in.map(|seconds| Duration::from_secs(seconds.into()));
        let end = self.expire_time.as_ref().and_then(|text| text.parse().ok());
        let end = end.unwrap_or_else(|| Timestamp::now() + lifetime.unwrap_or(UNSTATED_LIFETIME));
        ((user.into(), self.access_token.clone()), end)
    }
}

impl CloudIdentity {
    /// Whether the process has such an identity. Nothing is asked over the network.
    pub fn is_available(&self) -> bool {
        let has = |name| variable(name).is_some();
        match self {
            Self::Aws(_) | Self::GoogleKey(_) => true,
            Self::AwsRole { .. } => {
                has("AWS_CONTAINER_CREDENTIALS_FULL_URI") || has("AWS_WEB_IDENTITY_TOKEN_FILE")
            }
            Self::GoogleAccount(_) => {
                has("GCE_METADATA_HOST")
                    || fs::read_to_string("/sys/class/dmi/id/product_name")
                        .is_ok_and(|name| name.starts_with("Google"))
            }
            Self::Azure(_) => has("AZURE_FEDERATED_TOKEN_FILE"),
        }
    }
}

impl Http {
    /// A user name and a password.
    pub fn registry_login(
        &self,
        identity: &CloudIdentity,
        window: Window,
    ) -> Result<(String, String), Error> {
        self.registry_logins.get(Fingerprint::of(identity), window, || match identity {
            CloudIdentity::Aws(aws) => self.ecr(aws, window),
            CloudIdentity::AwsRole { region, role } => {
                let own = Aws::new("ecr", Some(region.clone()), None)?;
                let role = format!("arn:aws:iam::{}:role/{role}", self.aws_account(&own, window)?);
                // An outage must not lend a Project the controller's rights.
                match self.ecr(&Aws { role: Some(role), ..own.clone() }, window) {
                    Err(Error::LoginDenied(_)) => self.ecr(&own, window),
                    outcome => outcome,
                }
            }
            CloudIdentity::GoogleKey(file) => {
                Ok(self.google_by_key(file, window)?.as_password_of(GOOGLE_USER))
            }
            CloudIdentity::GoogleAccount(name) => {
                Ok(self.google_as(name, window)?.as_password_of(GOOGLE_USER))
            }
            CloudIdentity::Azure(registry) => {
                Ok(self.azure(registry, window)?.as_password_of(AZURE_USER))
            }
        })
    }

    fn ecr(&self, aws: &Aws, window: Window) -> Result<Lease<(String, String)>, Error> {
        let request = Request { body: b"{}".into(), ..Request::new("POST", aws.endpoint()) }
            .with("content-type", "application/x-amz-json-1.1")
            .with("x-amz-target", "AmazonEC2ContainerRegistry_V20150921.GetAuthorizationToken");
        let request =
            self.authorize(&Login::Aws(aws.clone()), &Service::default(), request, window)?;
        let EcrReply { authorization_data: [reply] } = self.ask_json(&request, window)?;
        let token = BASE64_STANDARD.decode(reply.authorization_token);
        let pair = String::from_utf8(token.unwrap_or_default()).unwrap_or_default();
        let (user, password) =
            pair.split_once(':').ok_or_else(|| Error::Login("ECR's token is malformed".into()))?;
        let end = reply.expires_at.and_then(|end| Timestamp::from_second(end as i64).ok());
        Ok(((user.into(), password.into()), end.unwrap_or(Timestamp::now() + UNSTATED_LIFETIME)))
    }

    fn aws_account(&self, own: &Aws, window: Window) -> Result<String, Error> {
        let sts = Aws { service: "sts", ..own.clone() };
        let request =
            form(sts.endpoint(), &[("Action", "GetCallerIdentity"), ("Version", "2011-06-15")])
                .with("accept", "application/json");
        let request = self.authorize(&Login::Aws(sts), &Service::default(), request, window)?;
        let reply: serde_json::Value = self.ask_json(&request, window)?;
        let account = &reply["GetCallerIdentityResponse"]["GetCallerIdentityResult"]["Account"];
        account.as_str().map(Into::into).ok_or_else(|| Error::Login("STS names no account".into()))
    }

    fn google_by_key(&self, file: &[u8], window: Window) -> Result<Token, Error> {
        let unusable =
            || Error::Login("gcpServiceAccountKey is not a service account's key file".into());
        let key: GoogleKey = serde_json::from_slice(file).map_err(|_| unusable())?;
        let (url, now) = (
            key.token_uri.unwrap_or("https://oauth2.googleapis.com/token".into()),
            Timestamp::now().as_second(),
        );
        let scope = "https://www.googleapis.com/auth/devstorage.read_only";
        let claims = json!({"iss": key.client_email, "scope": scope, "aud": url, "iat": now - 10, "exp": now + 3590});
        let assertion = jwt::sign(&claims, &key.private_key).ok_or_else(unusable)?;
        let grant = [
            ("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"),
            ("assertion", &assertion),
        ];
        self.ask_json(&form(url, &grant), window)
    }

    fn google_as(&self, name: &str, window: Window) -> Result<Token, Error> {
        let host = variable("GCE_METADATA_HOST").unwrap_or("metadata.google.internal".into());
        let metadata = |path| {
            Request::new("GET", format!("http://{host}/computeMetadata/v1/{path}"))
                .with("metadata-flavor", "Google")
        };
        let own: Token =
            self.ask_json(&metadata("instance/service-accounts/default/token"), window)?;
        let project = self.ask_for_login(&metadata("project/project-id"), window)?;
        let project = String::from_utf8_lossy(project.trim_ascii());
        let url = format!(
            "https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/{name}@{project}.iam.gserviceaccount.com:generateAccessToken"
        );
        let body =
            json!({"scope": ["https://www.googleapis.com/auth/cloud-platform"]}).to_string().into();
        let request =
            Request { body, ..Request::new("POST", url) }.with("content-type", "application/json");
        let request = request.with("authorization", &format!("Bearer {}", own.access_token));
        // As in Kargo, the machine's own account stands in whatever has gone wrong.
        Ok(self.ask_json(&request, window).unwrap_or(own))
    }

    fn azure(&self, registry: &str, window: Window) -> Result<Token, Error> {
        let setting =
            |name| variable(name).ok_or_else(|| Error::Login(format!("{name} is not set")));
        let assertion = fs::read_to_string(setting("AZURE_FEDERATED_TOKEN_FILE")?);
        let assertion = assertion
            .map_err(|error| Error::Login(format!("AZURE_FEDERATED_TOKEN_FILE: {error}")))?;
        let authority =
            variable("AZURE_AUTHORITY_HOST").unwrap_or("https://login.microsoftonline.com".into());
        let url = format!(
            "{}/{}/oauth2/v2.0/token",
            authority.trim_end_matches('/'),
            setting("AZURE_TENANT_ID")?
        );
        let grant = [
            ("grant_type", "client_credentials"),
            ("client_id", &setting("AZURE_CLIENT_ID")?),
            ("scope", "https://containerregistry.azure.net/.default"),
            ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"),
            ("client_assertion", assertion.trim()),
        ];
        let Token { access_token: token, .. } = self.ask_json(&form(url, &grant), window)?;
        let service = registry.rsplit('/').next().unwrap_or_default();
        let exchange =
            [("grant_type", "access_token"), ("service", service), ("access_token", &token)];
        self.ask_json(&form(format!("{registry}/oauth2/exchange"), &exchange), window)
    }

    fn ask_json<T: DeserializeOwned>(&self, request: &Request, window: Window) -> Result<T, Error> {
        serde_json::from_slice(&self.ask_for_login(request, window)?).map_err(|_| {
            Error::Login(format!("the reply of {} is malformed", origin(&request.url)))
        })
    }

    /// The body of a successful reply from a cloud's token service.
    pub(super) fn ask_for_login(
        &self,
        request: &Request,
        window: Window,
    ) -> Result<Vec<u8>, Error> {
        let service = Service { timeout: Some(Duration::from_secs(30)), ..Service::default() };
        let server = origin(&request.url);
        let failed = |error| Error::Login(format!("{server} gave no credentials: {error}"));
        let response = self.exchange(&service, request, window).map_err(failed)?;
        match response.status {
            200 => Ok(response.body),
            403 => Err(Error::LoginDenied(server)),
            status => Err(Error::Login(format!("{server} replied {status}"))),
        }
    }
}

fn form(url: String, fields: &[(&str, &str)]) -> Request {
    let body =
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish().into();
    Request { body, ..Request::new("POST", url) }
        .with("content-type", "application/x-www-form-urlencoded")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_kept_for_as_long_as_its_reply_says() {
        let end = |json| serde_json::from_str::<Token>(json).unwrap().as_password_of("user").1;
        let soon = end(r#"{"access_token": "a", "expires_in": 299, "token_type": "Bearer"}"#);
        assert!(soon < Timestamp::now() + Duration::from_secs(300));
        let dated = end(r#"{"accessToken": "a", "expireTime": "2020-04-07T15:01:23.045123456Z"}"#);
        assert_eq!(dated.as_second(), 1586271683);
    }
}
