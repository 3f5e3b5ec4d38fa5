use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use strew_engine::{ApiServer, Engine, Key, Lease, Store, Writer};
use strew_sources::git::User;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::timeout;

use crate::connect::Connection;
use crate::engine::EngineOptions;

/// How long each step of a shutdown may take. The kubelet allows 30 s for all.
const GRACE: Duration = Duration::from_secs(4);

/// What a controller of any API runs on.
pub struct Process {
    pub api: ApiServer,
    pub engine: Arc<Engine>,
    pub writer: Arc<Writer>,
    /// strew's own, which holds the operator's modules.
    pub namespace: String,
    signals: [Signal; 2],
}

impl Process {
    /// Without a namespace, it is the pod's or the kubeconfig context's.
    pub async fn start(
        connection: &Connection,
        namespace: Option<String>,
        engine: EngineOptions,
    ) -> Result<Self> {
        forgo_huge_pages();
        let signals = [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?];
        let api = connection.connect().await?;
        let namespace = namespace.unwrap_or_else(|| api.default_namespace().to_owned());
        tracing::info!(namespace, version = env!("CARGO_PKG_VERSION"), "starting");
        let engine =
            engine.build(Store::watching(api.clone()), &namespace, User::Tenants, Vec::new())?;
        let writer =
            Arc::new(Writer::new(api.clone(), engine.store.clone(), engine.metrics.clone()));
        Ok(Self { api, engine, writer, namespace, signals })
    }

    /// Calls `start` once it holds the Lease, if there is one, and runs until it is told to stop.
    pub async fn lead(
        self,
        lease: Option<Key>,
        start: impl FnOnce() -> std::io::Result<()>,
    ) -> Result<ExitCode> {
        let [mut terminate, mut interrupt] = self.signals;
        let mut lease = lease.map(|key| Lease::new(self.api, key));
        let lead = async {
            if let Some(lease) = &mut lease {
                lease.acquire().await;
            }
            self.engine.metrics.lead();
            start()?;
            match &mut lease {
                Some(lease) => anyhow::Ok(lease.hold().await),
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            lost = lead => {
                tracing::error!("{}, so stopping", lost?);
                return Ok(ExitCode::FAILURE);
            }
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }

        tracing::info!("shutting down");
        // While a write may still land, the Lease must run out by itself.
        if let (Ok(()), Some(lease)) = (timeout(GRACE, self.writer.close()).await, lease)
            && let Ok(Err(error)) = timeout(GRACE, lease.release()).await
        {
            tracing::warn!("could not release the Lease: {error}");
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// With them, each worker's heap takes megabytes that it never uses.
#[allow(unsafe_code)]
fn forgo_huge_pages() {
    // SAFETY: this option takes only integers.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::prctl(libc::PR_SET_THP_DISABLE, 1_usize, 0_usize, 0_usize, 0_usize);
    }
}
