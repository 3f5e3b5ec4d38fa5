use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use kube::Config;
use kube::config::{KubeConfigOptions, Kubeconfig};
use strew_engine::ApiServer;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;

/// How to reach the API server. With neither flag: KUBECONFIG, ~/.kube/config, or the pod's account.
#[derive(Args, Clone)]
#[command(next_help_heading = "Cluster")]
pub struct Connection {
    /// The kubeconfig file to use
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig context to use
    #[arg(long, value_name = "NAME")]
    context: Option<String>,

    #[arg(skip)]
    pub overrides: Overrides,
}

/// kubectl's other flags, for the commands whose upstream has them.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Cluster")]
pub struct Overrides {
    /// The kubeconfig cluster to use
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,

    /// The kubeconfig user to use
    #[arg(long, value_name = "NAME")]
    user: Option<String>,

    /// The API server's address
    #[arg(long, value_name = "URL")]
    server: Option<http::Uri>,

    /// The name that its certificate must have
    #[arg(long, value_name = "NAME")]
    tls_server_name: Option<String>,

    /// Certificates to verify it against
    #[arg(long, value_name = "FILE")]
    certificate_authority: Option<PathBuf>,

    /// Do not verify it
    #[arg(long)]
    insecure_skip_tls_verify: Option<bool>,

    /// A proxy to reach it through
    #[arg(long, value_name = "URL")]
    proxy_url: Option<http::Uri>,

    /// Never ask it to compress a reply
    #[arg(long)]
    disable_compression: Option<bool>,

    /// How long it may stay silent in a request; 0 is the default
    #[arg(long, value_name = "DURATION", value_parser = seconds_or_duration)]
    request_timeout: Option<Duration>,

    /// A bearer token to log in with
    #[arg(long)]
    token: Option<String>,

    /// A name to log in with
    #[arg(long, requires = "password")]
    username: Option<String>,

    /// Its password
    #[arg(long, requires = "username")]
    password: Option<String>,

    /// A certificate to log in with
    #[arg(long, value_name = "FILE", requires = "client_key")]
    client_certificate: Option<String>,

    /// Its key
    #[arg(long, value_name = "FILE", requires = "client_certificate")]
    client_key: Option<String>,

    /// A user to impersonate
    #[arg(long = "as", value_name = "USER")]
    as_user: Option<String>,

    /// One of that user's groups
    #[arg(long, value_name = "GROUP")]
    as_group: Vec<String>,

    /// That user's UID
    #[arg(long, value_name = "UID")]
    as_uid: Option<http::HeaderValue>,
}

impl Connection {
    pub fn to(kubeconfig: PathBuf) -> Self {
        Self { kubeconfig: Some(kubeconfig), context: None, overrides: Overrides::default() }
    }

    /// Another context of the same kubeconfig.
    pub fn with_context(&self, context: &str) -> Self {
        Self { context: Some(context.to_owned()), ..self.clone() }
    }

    pub fn is_given(&self) -> bool {
        self.kubeconfig.is_some() || self.context.is_some()
    }

    pub async fn connect(&self) -> Result<ApiServer> {
        let mut config = self.config().await.context("cannot tell how to reach the cluster")?;
        self.overrides.apply(&mut config)?;
        Ok(ApiServer::new(config)?)
    }

    async fn config(&self) -> Result<Config> {
        let Overrides { cluster, user, server, .. } = &self.overrides;
        let options = KubeConfigOptions {
            context: self.context.clone(),
            cluster: cluster.clone(),
            user: user.clone(),
        };
        Ok(match &self.kubeconfig {
            Some(path) => {
                Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options).await?
            }
            None if [&self.context, cluster, user].iter().any(|name| name.is_some()) => {
                Config::from_kubeconfig(&options).await?
            }
            None => Config::infer()
                .await
                .or_else(|error| server.clone().map(Config::new).ok_or(error))?,
        })
    }
}

impl Overrides {
    fn apply(&self, config: &mut Config) -> Result<()> {
        config.cluster_url = self.server.clone().unwrap_or(config.cluster_url.clone());
        config.tls_server_name = self.tls_server_name.clone().or(config.tls_server_name.take());
        config.proxy_url = self.proxy_url.clone().or(config.proxy_url.take());
        config.read_timeout =
            self.request_timeout.filter(|limit| !limit.is_zero()).or(config.read_timeout);
        config.accept_invalid_certs |= self.insecure_skip_tls_verify == Some(true);
        config.disable_compression |= self.disable_compression == Some(true);
        if let Some(path) = &self.certificate_authority {
            let certificates = CertificateDer::pem_file_iter(path)
                .and_then(|all| all.map(|each| Ok(each?.to_vec())).collect());
            config.root_cert = Some(certificates.with_context(|| path.display().to_string())?);
            config.root_cert_file = None;
        }

        let login = &mut config.auth_info;
        if self.token.is_some() || self.username.is_some() || self.client_certificate.is_some() {
            *login = kube::config::AuthInfo {
                token: self.token.clone().map(Into::into),
                username: self.username.clone(),
                password: self.password.clone().map(Into::into),
                client_certificate: self.client_certificate.clone(),
                client_key: self.client_key.clone(),
                ..Default::default()
            };
        }
        if self.as_user.is_some() {
            (login.impersonate, login.impersonate_groups) =
                (self.as_user.clone(), Some(self.as_group.clone()));
        }
        config.headers.extend(
            self.as_uid.clone().map(|uid| (http::HeaderName::from_static("impersonate-uid"), uid)),
        );
        Ok(())
    }
}

fn seconds_or_duration(text: &str) -> Result<Duration, humantime::DurationError> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))
}
