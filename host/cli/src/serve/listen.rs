//! Addresses are Go's: `:8080` is every interface, and `0` is none.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::serve::Listener;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::server::TlsStream;

const HANDSHAKE: Duration = Duration::from_secs(10);

pub async fn plain(what: &str, address: &str, routes: Router) -> Result<()> {
    if let Some(listener) = bind(what, address).await? {
        tokio::spawn(axum::serve(listener, routes).into_future());
    }
    Ok(())
}

/// `identity` holds `tls.crt` and `tls.key`. They are read for each connection, and so may be renewed.
pub async fn secure(what: &str, address: &str, identity: &Path, routes: Router) -> Result<()> {
    if let Some(listener) = bind(what, address).await? {
        let acceptor = acceptor(identity).with_context(|| format!("cannot serve {what}"))?;
        let listener =
            Tls { listener, identity: identity.into(), acceptor, handshakes: JoinSet::new() };
        tokio::spawn(axum::serve(listener, routes).into_future());
    }
    Ok(())
}

async fn bind(what: &str, address: &str) -> Result<Option<TcpListener>> {
    let listener = match address.strip_prefix(':') {
        _ if address == "0" => return Ok(None),
        Some(port) => match TcpListener::bind(format!("[::]:{port}")).await {
            Err(_) => TcpListener::bind(format!("0.0.0.0:{port}")).await,
            dual_stack => dual_stack,
        },
        None => TcpListener::bind(address).await,
    };
    let listener = listener.with_context(|| format!("cannot serve {what} on {address}"))?;
    tracing::info!(address = %listener.local_addr()?, "serving {what}");
    Ok(Some(listener))
}

fn acceptor(identity: &Path) -> Result<TlsAcceptor> {
    let [certificate, key] = ["tls.crt", "tls.key"].map(|name| identity.join(name));
    let chain = CertificateDer::pem_file_iter(&certificate).and_then(Iterator::collect);
    let chain = chain.with_context(|| certificate.display().to_string())?;
    let key = PrivateKeyDer::from_pem_file(&key).with_context(|| key.display().to_string())?;
    let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into());
    let config = config.with_safe_default_protocol_versions()?.with_no_client_auth();
    Ok(Arc::new(config.with_single_cert(chain, key)?).into())
}

struct Tls {
    listener: TcpListener,
    identity: Box<Path>,
    /// The last that could be read, since the two files do not change at the same instant.
    acceptor: TlsAcceptor,
    /// They run side by side, so that a silent client holds up no other.
    handshakes: JoinSet<Option<(TlsStream<TcpStream>, SocketAddr)>>,
}

impl Listener for Tls {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            tokio::select! {
                (stream, peer) = Listener::accept(&mut self.listener) => {
                    if let Ok(renewed) = acceptor(&self.identity) {
                        self.acceptor = renewed;
                    }
                    let handshake = tokio::time::timeout(HANDSHAKE, self.acceptor.accept(stream));
                    self.handshakes.spawn(async move { Some((handshake.await.ok()?.ok()?, peer)) });
                }
                Some(finished) = self.handshakes.join_next() => {
                    if let Ok(Some(connection)) = finished {
                        return connection;
                    }
                }
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}
