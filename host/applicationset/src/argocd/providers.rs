//! Where each SCM provider's API is, and how a set logs in to it.

use std::path::PathBuf;

use clap::Args;
use serde::Deserialize;
use strew_engine::Reader;
use strew_sandbox::Error;
use strew_sources::http::{self, Aws, Login, Proxy, Service, Transport};

use super::{Data, SECRET_TYPE, SetScope, repositories, secret, setting};

/// What sets may ask of SCM providers.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "SCM providers")]
pub struct Providers {
    /// Allow the scmProvider and pullRequest generators [default: true]
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_SCM_PROVIDERS")]
    pub(crate) enable_scm_providers: Option<bool>,

    /// The only values that a generator's `api` may have [default: any]
    #[arg(long, value_name = "URLS", value_delimiter = ',')]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_ALLOWED_SCM_PROVIDERS")]
    pub(crate) allowed_scm_providers: Vec<String>,

    /// Read tokens only from Secrets of the type scm-creds
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_TOKENREF_STRICT_MODE")]
    token_ref_strict_mode: Option<bool>,

    /// Certificates to trust for GitLab and Bitbucket Server
    #[arg(long, value_name = "FILE", env = "ARGOCD_APPLICATIONSET_CONTROLLER_SCM_ROOT_CA_PATH")]
    scm_root_ca_path: Option<PathBuf>,

    /// The proxy for requests to providers [default: the environment's]
    #[arg(long, value_name = "URL", env = "ARGOCD_APPLICATIONSET_CONTROLLER_SCM_PROXY_URL")]
    scm_proxy_url: Option<String>,

    /// Hosts that are reached without that proxy
    #[arg(long, value_name = "HOSTS", env = "ARGOCD_APPLICATIONSET_CONTROLLER_SCM_NO_PROXY")]
    scm_no_proxy: Option<String>,
}

/// The fields of any provider's block that say how to get in.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Access {
    api: Option<String>,
    #[serde(alias = "owner")]
    organization: String,
    #[serde(alias = "accessTokenRef")]
    token_ref: Option<SecretRef>,
    app_secret_name: String,
    bearer_token: Option<BearerToken>,
    basic_auth: Option<BasicAuth>,
    user: String,
    app_password_ref: Option<SecretRef>,
    insecure: bool,
    ca_ref: Option<ConfigMapRef>,
    region: Option<String>,
    role: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SecretRef {
    secret_name: String,
    key: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConfigMapRef {
    config_map_name: String,
    key: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BearerToken {
    token_ref: Option<SecretRef>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BasicAuth {
    username: String,
    password_ref: Option<SecretRef>,
}

struct Opener<'a> {
    scope: &'a SetScope,
    providers: &'a Providers,
    reader: &'a Reader,
    access: &'a Access,
    /// Without a final slash. None is the provider's own host.
    api: Option<&'a str>,
}

pub fn service(
    scope: &SetScope,
    reader: &Reader,
    provider: &str,
    access: &Access,
) -> Result<Service, Error> {
    let (providers, api) =
        (&scope.settings.providers, access.api.as_deref().filter(|api| !api.is_empty()));
    providers.admit(api)?;
    let opener =
        Opener { scope, providers, reader, access, api: api.map(|api| api.trim_end_matches('/')) };
    let (url, login) = opener.entrance(provider)?;
    let proxy = Proxy::of(providers.scm_proxy_url.clone(), providers.scm_no_proxy.clone());
    let authorities =
        if matches!(provider, "gitlab" | "bitbucketServer") { opener.authorities()? } else { None };
    let metrics = scope.settings.github_metrics.as_ref().filter(|_| provider == "github");
    Ok(Service {
        url,
        login,
        transport: Transport {
            authorities,
            insecure: access.insecure,
            proxy,
            ..Transport::default()
        },
        timeout: None,
        observer: metrics.map(|metrics| metrics.observer(&scope.set)),
    })
}

impl Providers {
    fn admit(&self, api: Option<&str>) -> Result<(), Error> {
        let allowed = &self.allowed_scm_providers;
        match api {
            _ if self.enable_scm_providers == Some(false) => {
                Err(Error::invalid("scm providers are disabled"))
            }
            Some(api) if !allowed.is_empty() && !allowed.iter().any(|each| each.trim() == api) => {
                let allowed = allowed.join(", ");
                Err(Error::invalid(format_args!(
                    "scm provider {api:?} not allowed, must use one of the following: {allowed}"
                )))
            }
            _ => Ok(()),
        }
    }
}

impl Opener<'_> {
    fn entrance(&self, provider: &str) -> Result<(String, Login), Error> {
        let access = self.access;
        let required =
            || self.api.ok_or_else(|| Error::invalid(format_args!("{provider} needs an api")));
        Ok(match provider {
            "github" => self.github()?,
            "gitlab" => (
                ending_in(self.api.unwrap_or("https://gitlab.com"), "/api/v4"),
                Login::token(
                    "private-token",
                    "",
                    &self.token_or_variable("GITLAB_TOKEN", "https://gitlab.com")?,
                ),
            ),
            "gitea" => (
                format!("{}/api/v1", required()?),
                Login::token(
                    "authorization",
                    "token ",
                    &self.token_or_variable("GITEA_TOKEN", "https://gitea.com")?,
                ),
            ),
            "bitbucketServer" => (ending_in(required()?, "/rest"), self.bitbucket_login()?),
            "bitbucket" => {
                let own = std::env::var("BITBUCKET_API_BASE_URL")
                    .unwrap_or("https://api.bitbucket.org/2.0".into());
                (self.api.map_or(own, str::to_owned), self.bitbucket_login()?)
            }
            "azureDevOps" => (
                self.api.unwrap_or("https://dev.azure.com").into(),
                basic("", &self.secret(&access.token_ref)?),
            ),
            "awsCodeCommit" => self.aws("codecommit")?,
            "awsTagging" => self.aws("tagging")?,
            _ => return Err(Error::invalid(format_args!("{provider:?} is not a known provider"))),
        })
    }

    fn github(&self) -> Result<(String, Login), Error> {
        const PUBLIC: &str = "https://api.github.com";
        let Access { app_secret_name: name, organization, .. } = self.access;
        let root = |api: Option<&str>| api.map_or(PUBLIC.into(), github_root);
        if name.is_empty() {
            let token = self.token_or_variable("GITHUB_TOKEN", PUBLIC)?;
            return Ok((root(self.api), Login::bearer(&token)));
        }
        let namespace = &self.scope.settings.namespace;
        let missing = || {
            Error::invalid(format_args!(
                "there is no Secret {namespace}/{name} that holds a GitHub App"
            ))
        };
        let data = Data::of(&*secret(self.reader, namespace, name)?.ok_or_else(missing)?);
        let app = repositories::github_app(&data, organization)?.ok_or_else(missing)?;
        // An enterprise App's proof must not be sent to the public service.
        let own = data.given("githubAppEnterpriseBaseUrl");
        let own = own.as_deref().map(|url| url.trim_end_matches('/'));
        Ok((root(self.api.or(own)), Login::GitHubApp(app)))
    }

    fn bitbucket_login(&self) -> Result<Login, Error> {
        Ok(match self.access {
            Access { bearer_token: Some(bearer), .. } => {
                Login::bearer(&self.secret(&bearer.token_ref)?)
            }
            Access { basic_auth: Some(pair), .. } => {
                basic(&pair.username, &self.secret(&pair.password_ref)?)
            }
            Access { user, app_password_ref, .. } => basic(user, &self.secret(app_password_ref)?),
        })
    }

    fn aws(&self, service: &'static str) -> Result<(String, Login), Error> {
        let given = |field: &Option<String>| field.clone().filter(|text| !text.is_empty());
        let aws = Aws::new(service, given(&self.access.region), given(&self.access.role))
            .map_err(Error::invalid)?;
        Ok((aws.endpoint(), Login::Aws(aws)))
    }

    /// A controller's token goes to any provider that is allowed, as it does in Argo CD. A
    /// person's does not go to a host just because a file names it.
    fn token_or_variable(&self, variable: &str, home: &str) -> Result<String, Error> {
        let token = self.secret(&self.access.token_ref)?;
        let (true, Ok(ambient)) = (token.is_empty(), std::env::var(variable)) else {
            return Ok(token);
        };
        let named = self.scope.engine.store.is_watching()
            || !self.providers.allowed_scm_providers.is_empty();
        match self.api.map(http::origin) {
            Some(origin) if origin != home && !named => {
                tracing::warn!(
                    "{variable} is not sent to {origin}: name its api with --allowed-scm-providers"
                );
                Ok(token)
            }
            _ => Ok(ambient),
        }
    }

    fn secret(&self, reference: &Option<SecretRef>) -> Result<String, Error> {
        let Some(SecretRef { secret_name: name, key }) = reference else {
            return Ok(String::new());
        };
        let namespace = &self.scope.set.namespace;
        let faulty =
            |what: &str| Err(Error::invalid(format_args!("Secret {namespace}/{name} {what}")));
        let strict = self.providers.token_ref_strict_mode == Some(true);
        match secret(self.reader, namespace, name)? {
            None if self.reader.is_offline() => {
                tracing::warn!(
                    "the files hold no Secret {name}, so the provider may list less than the controller sees: add it, or use --live"
                );
                Ok(String::new())
            }
            None => faulty("does not exist"),
            Some(secret)
                if strict && secret.metadata.labels.get(SECRET_TYPE) != Some("scm-creds") =>
            {
                faulty(&format!("must have the label {SECRET_TYPE}: scm-creds"))
            }
            Some(secret) => match Data::of(&secret) {
                data if data.0.contains_key(key) => Ok(data.text(key)),
                _ => faulty(&format!("has no key {key:?}")),
            },
        }
    }

    fn authorities(&self) -> Result<Option<String>, Error> {
        let own = self.access.ca_ref.as_ref().map(|ConfigMapRef { config_map_name: name, key }| {
            setting(self.reader, &self.scope.set.namespace, name, key)?.ok_or_else(|| {
                Error::invalid(format_args!(
                    "caRef: there is no ConfigMap {name} with a key {key:?}"
                ))
            })
        });
        let operators = self.providers.scm_root_ca_path.as_ref().map(|path| {
            std::fs::read_to_string(path).map_err(|error| {
                Error::unavailable(format_args!("cannot read {}: {error}", path.display()))
            })
        });
        let all: Vec<_> = own.into_iter().chain(operators).collect::<Result<_, _>>()?;
        Ok(Some(all.join("\n")).filter(|pem| !pem.trim().is_empty()))
    }
}

/// GitHub Enterprise Server has its API under a path, and GitHub's own hosts at the root.
fn github_root(api: &str) -> String {
    let origin = http::origin(api);
    if origin.contains("://api.") || origin.contains(".api.") {
        api.into()
    } else {
        ending_in(api, "/api/v3")
    }
}

fn ending_in(url: &str, path: &str) -> String {
    format!("{}{path}", url.strip_suffix(path).unwrap_or(url))
}

fn basic(user: &str, password: &str) -> Login {
    if password.is_empty() { Login::Anonymous } else { Login::basic(user, password) }
}
