//! Passwords for the registries of AWS, Google and Azure, which last for an hour or more.

use std::fs;
use std::time::Duration;

use base64::prelude::*;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::aws::variable;
use super::{Aws, Error, Http, Login, Request, Service, jwt, origin};
use crate::{Fingerprint, Window};

const GOOGLE_USER: &str = "oauth2accesstoken";
const AZURE_USER: &str = "00000000-0000-0000-0000-000000000000";
/// No service's tokens last less.
const LIFETIME: Duration = Duration::from_secs(45 * 60);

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
        self.registry_logins.get(Fingerprint::of(identity), window, || {
            let login = match identity {
                CloudIdentity::Aws(aws) => self.ecr(aws, window)?,
                CloudIdentity::AwsRole { region, role } => {
                    let own = Aws::new("ecr", Some(region.clone()), None)?;
                    let role = Some(format!(
                        "arn:aws:iam::{}:role/{role}",
                        self.aws_account(&own, window)?
                    ));
                    self.ecr(&Aws { role, ..own.clone() }, window)
                        .or_else(|_| self.ecr(&own, window))?
                }
                CloudIdentity::GoogleKey(file) => {
                    (GOOGLE_USER.into(), self.google_by_key(file, window)?)
                }
                CloudIdentity::GoogleAccount(name) => {
                    (GOOGLE_USER.into(), self.google_as(name, window)?)
                }
                CloudIdentity::Azure(registry) => {
                    (AZURE_USER.into(), self.azure(registry, window)?)
                }
            };
            Ok((login, Timestamp::now() + LIFETIME))
        })
    }

    fn ecr(&self, aws: &Aws, window: Window) -> Result<(String, String), Error> {
        let request = Request { body: b"{}".into(), ..Request::new("POST", aws.endpoint()) }
            .with("content-type", "application/x-amz-json-1.1")
            .with("x-amz-target", "AmazonEC2ContainerRegistry_V20150921.GetAuthorizationToken");
        let request =
            self.authorize(&Login::Aws(aws.clone()), &Service::default(), request, window)?;
        let token = BASE64_STANDARD.decode(self.field(
            &request,
            "/authorizationData/0/authorizationToken",
            window,
        )?);
        let pair = String::from_utf8(token.unwrap_or_default()).unwrap_or_default();
        let (user, password) =
            pair.split_once(':').ok_or_else(|| Error::Login("ECR's token is malformed".into()))?;
        Ok((user.into(), password.into()))
    }

    fn aws_account(&self, own: &Aws, window: Window) -> Result<String, Error> {
        let sts = Aws { service: "sts", ..own.clone() };
        let request =
            form(sts.endpoint(), &[("Action", "GetCallerIdentity"), ("Version", "2011-06-15")])
                .with("accept", "application/json");
        let request = self.authorize(&Login::Aws(sts), &Service::default(), request, window)?;
        self.field(&request, "/GetCallerIdentityResponse/GetCallerIdentityResult/Account", window)
    }

    fn google_by_key(&self, file: &[u8], window: Window) -> Result<String, Error> {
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
        self.field(&form(url, &grant), "/access_token", window)
    }

    fn google_as(&self, name: &str, window: Window) -> Result<String, Error> {
        let host = variable("GCE_METADATA_HOST").unwrap_or("metadata.google.internal".into());
        let metadata = |path| {
            Request::new("GET", format!("http://{host}/computeMetadata/v1/{path}"))
                .with("metadata-flavor", "Google")
        };
        let own = self.field(
            &metadata("instance/service-accounts/default/token"),
            "/access_token",
            window,
        )?;
        let project = self.field(&metadata("project/?recursive=true"), "/projectId", window)?;
        let url = format!(
            "https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/{name}@{project}.iam.gserviceaccount.com:generateAccessToken"
        );
        let body =
            json!({"scope": ["https://www.googleapis.com/auth/cloud-platform"]}).to_string().into();
        let request =
            Request { body, ..Request::new("POST", url) }.with("content-type", "application/json");
        Ok(self
            .field(&request.with("authorization", &format!("Bearer {own}")), "/accessToken", window)
            .unwrap_or(own))
    }

    fn azure(&self, registry: &str, window: Window) -> Result<String, Error> {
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
        let token = self.field(&form(url, &grant), "/access_token", window)?;
        let service = registry.rsplit('/').next().unwrap_or_default();
        let exchange =
            [("grant_type", "access_token"), ("service", service), ("access_token", &token)];
        self.field(
            &form(format!("{registry}/oauth2/exchange"), &exchange),
            "/refresh_token",
            window,
        )
    }

    /// The string at a pointer into a JSON reply.
    fn field(&self, request: &Request, pointer: &str, window: Window) -> Result<String, Error> {
        let response = self.exchange(
            &Service { timeout: Some(Duration::from_secs(30)), ..Service::default() },
            request,
            window,
        )?;
        let body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        let refused =
            || Error::Login(format!("{} replied {}", origin(&request.url), response.status));
        body.pointer(pointer).and_then(Value::as_str).map(Into::into).ok_or_else(refused)
    }
}

fn form(url: String, fields: &[(&str, &str)]) -> Request {
    let body =
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish().into();
    Request { body, ..Request::new("POST", url) }
        .with("content-type", "application/x-www-form-urlencoded")
}
