//! HTTP servers. Addresses are Go's, so `:8080` is every interface.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::serve::Listener;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto::Builder;
use hyper_util::service::TowerToHyperService;
use strew_engine::supervisor::{self, Restart};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::Mutex;

use super::tls::{Identity, Profile};

const HANDSHAKE: Duration = Duration::from_secs(10);

pub async fn plain(what: &str, address: &str, routes: Router) -> Result<()> {
    let listener = bind(what, address).await?;
    accept_forever(what, listener, move |stream| answer(stream, false, routes.clone()));
    Ok(())
}

/// The identity's files are read for each connection, and so may be renewed.
pub async fn secure(
    what: &str,
    address: &str,
    identity: Identity,
    profile: Profile,
    routes: Router,
) -> Result<()> {
    let listener = bind(what, address).await?;
    let mut acceptor =
        identity.first_acceptor(what, &profile).with_context(|| format!("cannot serve {what}"))?;
    accept_forever(what, listener, move |stream| {
        // The two files do not change at the same instant, so the last good pair stays.
        if let Ok(renewed) = identity.acceptor(&profile) {
            acceptor = renewed;
        }
        let (handshake, routes) = (acceptor.accept(stream), routes.clone());
        async move {
            if let Ok(Ok(stream)) = tokio::time::timeout(HANDSHAKE, handshake).await {
                let is_http2 = stream.get_ref().1.alpn_protocol() == Some(b"h2");
                answer(stream, is_http2, routes).await;
            }
        }
    });
    Ok(())
}

/// Serves each connection in a task of its own, whose panic ends only that connection.
fn accept_forever<F: Future<Output = ()> + Send + 'static>(
    what: &str,
    listener: TcpListener,
    serve: impl FnMut(TcpStream) -> F + Send + 'static,
) {
    let server = Arc::new(Mutex::new((listener, serve)));
    let name = format!("the server of {what}");
    supervisor::spawn_task(name, Restart::Always, &Handle::current(), move || {
        let server = server.clone();
        async move {
            let (listener, serve) = &mut *server.lock().await;
            loop {
                let (stream, _) = Listener::accept(listener).await;
                tokio::spawn(serve(stream));
            }
        }
    });
}

async fn bind(what: &str, address: &str) -> Result<TcpListener> {
    let listener = match address.strip_prefix(':') {
        Some(port) => match TcpListener::bind(format!("[::]:{port}")).await {
            Err(_) => TcpListener::bind(format!("0.0.0.0:{port}")).await,
            dual_stack => dual_stack,
        },
        None => TcpListener::bind(address).await,
    };
    let listener = listener.with_context(|| format!("cannot serve {what} on {address}"))?;
    tracing::info!(address = %listener.local_addr()?, "serving {what}");
    Ok(listener)
}

async fn answer(
    stream: impl AsyncRead + AsyncWrite + Unpin + 'static,
    is_http2: bool,
    routes: Router,
) {
    let server = Builder::new(TokioExecutor::new());
    let server = if is_http2 { server.http2_only() } else { server.http1_only() };
    server.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes)).await.ok();
}
