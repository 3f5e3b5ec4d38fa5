//! Which certificates, TLS versions and ciphers strew's servers offer.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Deserialize;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{NamedGroup, ServerConfig, SupportedCipherSuite, version};

/// The TLS settings of a server, as OpenShift's custom profiles spell them.
/// The default is all that rustls has.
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

/// The files of a server's certificate and key.
pub struct Identity {
    certificate: PathBuf,
    key: PathBuf,
    /// Whether a certificate is made up if the files are missing at the start.
    may_self_sign: bool,
}

impl Profile {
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

    fn acceptor(
        &self,
        chain: Vec<CertificateDer<'static>>,
        key: PrivateKeyDer<'static>,
    ) -> Result<TlsAcceptor> {
        let mut provider = aws_lc_rs::default_provider();
        provider.cipher_suites.retain(|suite| self.allows(*suite));
        let mut groups = aws_lc_rs::ALL_KX_GROUPS.to_vec();
        groups.retain(|group| self.groups.iter().any(|name| is_group(group.name(), name)));
        if !groups.is_empty() {
            provider.kx_groups = groups;
        }
        let config = ServerConfig::builder_with_provider(provider.into());
        let config = config.with_safe_default_protocol_versions()?.with_no_client_auth();
        let mut config = config.with_single_cert(chain, key)?;
        config.alpn_protocols.extend(self.http2.then(|| b"h2".to_vec()));
        config.alpn_protocols.push(b"http/1.1".to_vec());
        Ok(Arc::new(config).into())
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
    /// The files that a TLS Secret has when it is mounted.
    pub fn in_folder(folder: &Path) -> Self {
        Self::of_files(folder, "tls.crt", "tls.key")
    }

    pub fn of_files(folder: &Path, certificate: &str, key: &str) -> Self {
        Self { certificate: folder.join(certificate), key: folder.join(key), may_self_sign: false }
    }

    /// As controller-runtime serves metrics: with a self-signed certificate if there is no file.
    pub fn or_self_signed(self) -> Self {
        Self { may_self_sign: true, ..self }
    }

    /// What a server starts with.
    pub(super) fn first_acceptor(&self, what: &str, profile: &Profile) -> Result<TlsAcceptor> {
        if !self.may_self_sign || (self.certificate.exists() && self.key.exists()) {
            return self.acceptor(profile);
        }
        tracing::warn!("the {what} have no certificate, so a self-signed one is used");
        let made = rcgen::generate_simple_self_signed(["localhost".into(), "127.0.0.1".into()])?;
        profile.acceptor(vec![made.cert.into()], made.signing_key.into())
    }

    /// Reads the files as they are now.
    pub(super) fn acceptor(&self, profile: &Profile) -> Result<TlsAcceptor> {
        let Self { certificate, key, .. } = self;
        let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect);
        profile.acceptor(
            chain.with_context(|| certificate.display().to_string())?,
            PrivateKeyDer::from_pem_file(key).with_context(|| key.display().to_string())?,
        )
    }
}
