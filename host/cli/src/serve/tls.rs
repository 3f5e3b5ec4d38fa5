//! Which certificates, TLS versions and ciphers strew's servers offer.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Deserialize;
use strew_engine::Object;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{NamedGroup, ServerConfig, SupportedCipherSuite, version};

/// As OpenShift's custom profiles spell it. The default is all that rustls has.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Profile {
    #[serde(rename = "minTLSVersion")]
    pub min_version: String,
    /// By IANA's or OpenSSL's names. As in Go, they do not limit TLS 1.3.
    pub ciphers: Vec<String>,
    /// Key exchanges, by IANA's names.
    pub groups: Vec<String>,
    #[serde(skip)]
    pub http2: bool,
}

/// A certificate and its key, and the profile to serve them under.
pub struct Identity {
    /// None to make up a certificate.
    pub files: Option<[PathBuf; 2]>,
    pub profile: Profile,
}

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
        let files = ["tls.crt", "tls.key"].map(|name| folder.join(name));
        Identity { files: Some(files), profile: self.clone() }
    }

    /// The settings that have no effect.
    pub fn unknown(&self) -> impl Iterator<Item = &String> {
        let versions = ["", "VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"];
        let version = Some(&self.min_version).filter(|own| !versions.contains(&own.as_str()));
        let is_known =
            |name: &str| aws_lc_rs::ALL_CIPHER_SUITES.iter().any(|suite| is_named(*suite, name));
        let groups = self.groups.iter().filter(|name| {
            !aws_lc_rs::ALL_KX_GROUPS.iter().any(|group| is_group(group.name(), name))
        });
        version
            .into_iter()
            .chain(self.ciphers.iter().filter(move |name| !is_known(name)))
            .chain(groups)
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

fn is_group(group: NamedGroup, name: &str) -> bool {
    group.as_str().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

impl Identity {
    /// As controller-runtime serves metrics: with a self-signed certificate if there is no file.
    pub fn or_self_signed(self) -> Self {
        let files = self.files.filter(|files| files.iter().all(|file| file.exists()));
        if files.is_none() {
            tracing::warn!("the metrics have no certificate, so a self-signed one is used");
        }
        Self { files, ..self }
    }

    pub(super) fn acceptor(&self) -> Result<TlsAcceptor> {
        let Self { files, profile } = self;
        let (chain, key) = match files {
            Some([certificate, key]) => (
                (CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect))
                    .with_context(|| certificate.display().to_string())?,
                PrivateKeyDer::from_pem_file(key).with_context(|| key.display().to_string())?,
            ),
            None => {
                let made =
                    rcgen::generate_simple_self_signed(["localhost".into(), "127.0.0.1".into()])?;
                (vec![made.cert.into()], made.signing_key.into())
            }
        };
        let mut provider = aws_lc_rs::default_provider();
        provider.cipher_suites.retain(|suite| profile.allows(*suite));
        let mut groups = aws_lc_rs::ALL_KX_GROUPS.to_vec();
        groups.retain(|group| profile.groups.iter().any(|name| is_group(group.name(), name)));
        if !groups.is_empty() {
            provider.kx_groups = groups;
        }
        let config = ServerConfig::builder_with_provider(provider.into());
        let config = config.with_safe_default_protocol_versions()?.with_no_client_auth();
        let mut config = config.with_single_cert(chain, key)?;
        config.alpn_protocols.extend(profile.http2.then(|| b"h2".to_vec()));
        config.alpn_protocols.push(b"http/1.1".to_vec());
        Ok(Arc::new(config).into())
    }
}
