//! Which TLS versions and ciphers strew's servers offer.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Deserialize;
use strew_engine::Object;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, SupportedCipherSuite, version};

/// As OpenShift's custom profiles spell it. The default is all that rustls has.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Profile {
    #[serde(rename = "minTLSVersion")]
    pub min_version: String,
    /// By IANA's or OpenSSL's names. As in Go, they do not limit TLS 1.3.
    pub ciphers: Vec<String>,
}

/// The files of a certificate and its key, and the profile to serve them under.
pub struct Identity(pub [PathBuf; 2], pub Profile);

impl Profile {
    /// That of OpenShift's `APIServer` object.
    pub fn of_openshift(server: Option<&Object>) -> Self {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Spec {
            tls_security_profile: Choice,
        }
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Choice {
            r#type: String,
            custom: Profile,
        }
        let spec: Spec = server.and_then(|server| server.get("spec").ok()).unwrap_or_default();
        match &*spec.tls_security_profile.r#type {
            "Modern" => Self { min_version: "VersionTLS13".into(), ..Self::default() },
            "Custom" => spec.tls_security_profile.custom,
            _ => Self::default(),
        }
    }

    pub fn with_identity(&self, folder: &Path) -> Identity {
        Identity(["tls.crt", "tls.key"].map(|name| folder.join(name)), self.clone())
    }

    /// The settings that have no effect.
    pub fn unknown(&self) -> impl Iterator<Item = &String> {
        let versions = ["", "VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"];
        let version = Some(&self.min_version).filter(|own| !versions.contains(&own.as_str()));
        let is_known =
            |name: &str| aws_lc_rs::ALL_CIPHER_SUITES.iter().any(|suite| is_named(*suite, name));
        version.into_iter().chain(self.ciphers.iter().filter(move |name| !is_known(name)))
    }

    fn allows(&self, suite: SupportedCipherSuite) -> bool {
        let is_listed = |suite| self.ciphers.iter().any(|name| is_named(suite, name));
        suite.version() == &version::TLS13
            || (self.min_version != "VersionTLS13"
                && (is_listed(suite)
                    || !aws_lc_rs::ALL_CIPHER_SUITES.iter().copied().any(is_listed)))
    }
}

/// `ECDHE-RSA-CHACHA20-POLY1305` and `TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256` are one suite.
fn is_named(suite: SupportedCipherSuite, name: &str) -> bool {
    let bare = |name: &str| {
        ["TLS13_", "TLS_", "WITH", "SHA256", "_", "-"]
            .iter()
            .fold(name.trim().to_owned(), |name, part| name.replace(part, ""))
    };
    suite.suite().as_str().is_some_and(|own| bare(own) == bare(name))
}

impl Identity {
    pub(super) fn acceptor(&self) -> Result<TlsAcceptor> {
        let [certificate, key] = &self.0;
        let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect);
        let chain = chain.with_context(|| certificate.display().to_string())?;
        let key = PrivateKeyDer::from_pem_file(key).with_context(|| key.display().to_string())?;
        let mut provider = aws_lc_rs::default_provider();
        provider.cipher_suites.retain(|suite| self.1.allows(*suite));
        let config = ServerConfig::builder_with_provider(provider.into());
        let config = config.with_safe_default_protocol_versions()?.with_no_client_auth();
        Ok(Arc::new(config.with_single_cert(chain, key)?).into())
    }
}
