use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use strew_sources::http::{Service, Transport};

const DEFAULT_ADDRESS: &str = "argocd-repo-server:8081";

/// How to reach Argo CD's repo-server.
#[derive(Args, Clone)]
#[command(next_help_heading = "Repo-server")]
pub struct RepoServer {
    /// Read git through this repo-server, not directly
    #[arg(long, value_name = "HOST:PORT", env = "ARGOCD_APPLICATIONSET_CONTROLLER_REPO_SERVER")]
    argocd_repo_server: Option<String>,

    /// How long a call to it may take; 0 leaves that to --max-time
    #[arg(long, value_name = "N", default_value_t = 60)]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_REPO_SERVER_TIMEOUT_SECONDS")]
    repo_server_timeout_seconds: u64,

    /// Speak to it without TLS
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_REPO_SERVER_PLAINTEXT")]
    repo_server_plaintext: Option<bool>,

    /// Verify it against the certificates in /app/config/reposerver/tls
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_REPO_SERVER_STRICT_TLS")]
    repo_server_strict_tls: Option<bool>,

    /// Verify it against these certificates [default: it is not verified]
    #[arg(
        long,
        value_name = "FILE",
        env = "ARGOCD_APPLICATIONSET_CONTROLLER_REPO_SERVER_CA_CERT_PATH"
    )]
    repo_server_ca_cert_path: Option<PathBuf>,

    /// A certificate to show it, if the file exists
    #[arg(long, value_name = "FILE", default_value = "/app/config/reposerver/mtls/client.crt")]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_REPO_SERVER_CLIENT_CERT_PATH")]
    repo_server_client_cert_path: PathBuf,

    /// That certificate's key
    #[arg(long, value_name = "FILE", default_value = "/app/config/reposerver/mtls/client.key")]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_REPO_SERVER_CLIENT_CERT_KEY_PATH")]
    repo_server_client_cert_key_path: PathBuf,
}

impl RepoServer {
    pub fn is_given(&self) -> bool {
        self.argocd_repo_server.is_some()
    }

    /// The files are read each time, so that renewed certificates take effect.
    pub(super) fn service(&self) -> Result<Service, String> {
        let address = self.argocd_repo_server.as_deref().unwrap_or(DEFAULT_ADDRESS);
        let (scheme, transport) = match self.repo_server_plaintext {
            Some(true) => ("http", Transport::default()),
            _ => ("https", self.tls()?),
        };
        Ok(Service {
            url: format!("{scheme}://{}", address.trim_start_matches("dns:///")),
            transport: Transport { http2: true, ..transport },
            timeout: Some(Duration::from_secs(self.repo_server_timeout_seconds))
                .filter(|limit| !limit.is_zero()),
            ..Service::default()
        })
    }

    fn tls(&self) -> Result<Transport, String> {
        let authorities = match &self.repo_server_ca_cert_path {
            Some(path) => Some(read(&[path])?),
            None if self.repo_server_strict_tls == Some(true) => {
                let config =
                    std::env::var_os("ARGOCD_APP_CONF_PATH").unwrap_or("/app/config".into());
                let [own, issuer] = ["tls.crt", "ca.crt"]
                    .map(|name| Path::new(&config).join("reposerver/tls").join(name));
                Some(if issuer.exists() { read(&[&own, &issuer]) } else { read(&[&own]) }?)
            }
            None => None,
        };
        let (certificate, key) =
            (&self.repo_server_client_cert_path, &self.repo_server_client_cert_key_path);
        let identity = certificate.exists().then(|| read(&[certificate, key])).transpose()?;
        Ok(Transport {
            insecure: authorities.is_none(),
            authorities,
            identity,
            ..Transport::default()
        })
    }
}

fn read(files: &[&Path]) -> Result<String, String> {
    let read = |path: &&Path| match std::fs::read_to_string(path) {
        Ok(pem) => Ok(pem + "\n"),
        Err(error) => Err(format!("cannot read {}: {error}", path.display())),
    };
    files.iter().map(read).collect()
}
