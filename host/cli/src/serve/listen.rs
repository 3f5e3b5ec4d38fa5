//! Addresses are Go's: `:8080` is every interface, and `0` is none.

use anyhow::{Context, Result};
use axum::Router;
use tokio::net::TcpListener;

pub async fn plain(what: &str, address: &str, routes: Router) -> Result<()> {
    if let Some(listener) = bind(what, address).await? {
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
