//! Addresses are Go's: `:8080` is every interface, and `0` is none.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::serve::Listener;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use super::tls::Identity;

const HANDSHAKE: Duration = Duration::from_secs(10);

pub async fn plain(what: &str, address: &str, routes: Router) -> Result<()> {
    if let Some(listener) = bind(what, address).await? {
        tokio::spawn(axum::serve(listener, routes).into_future());
    }
    Ok(())
}

/// The identity's files are read for each connection, and so may be renewed.
pub async fn secure(what: &str, address: &str, identity: Identity, routes: Router) -> Result<()> {
    if let Some(listener) = bind(what, address).await? {
        let acceptor = identity.acceptor().with_context(|| format!("cannot serve {what}"))?;
        let listener = Tls { listener, identity, acceptor, handshakes: JoinSet::new() };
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

struct Tls {
    listener: TcpListener,
    identity: Identity,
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
                    if let Ok(renewed) = self.identity.acceptor() {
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
