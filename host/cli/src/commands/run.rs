use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, Subcommand};
use strew_applicationset::{Operator, Options, Tuning};
use strew_engine::{Key, Lease, Store, Writer};
use strew_sources::git::User;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::timeout;

use super::probes;
use crate::connect::Connection;
use crate::engine::EngineOptions;
use crate::logging::LogOptions;

/// How long each step of a shutdown may take. The kubelet allows 30 s for all.
const GRACE: Duration = Duration::from_secs(4);

#[derive(Subcommand)]
pub enum Run {
    /// In place of Argo CD's ApplicationSet controller
    Applicationset(ApplicationSets),
}

#[derive(Args)]
pub struct ApplicationSets {
    /// Argo CD's namespace [default: the pod's, or the kubeconfig context's]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,

    /// Where /metrics is served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":8080")]
    metrics_addr: String,

    /// Where /healthz and /readyz are served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":8081")]
    probe_addr: String,

    /// Write only while holding a Lease, so that there can be several replicas
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_LEADER_ELECTION")]
    enable_leader_election: Option<bool>,

    /// The name of that Lease
    #[arg(long, value_name = "NAME", default_value = strew_applicationset::LEASE)]
    leader_election_id: String,

    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    engine: EngineOptions,
    #[command(flatten)]
    logging: LogOptions,
}

impl Run {
    pub fn run(self) -> Result<ExitCode> {
        let Self::Applicationset(command) = self;
        command.logging.install();
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let outcome = runtime.block_on(command.run());
        // Workers may still be waiting on it, with nothing left that they may write.
        std::mem::forget(runtime);
        outcome
    }
}

impl ApplicationSets {
    async fn run(self) -> Result<ExitCode> {
        let (mut terminate, mut interrupt) =
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let api = self.connection.connect().await?;
        let namespace = self.namespace.unwrap_or_else(|| api.default_namespace().to_owned());
        tracing::info!(namespace, version = env!("CARGO_PKG_VERSION"), "starting");

        let engine = self.engine.build(
            Store::watching(api.clone()),
            &namespace,
            User::Tenants,
            Vec::new(),
        )?;
        let metrics = engine.metrics.clone();
        let writer = Arc::new(Writer::new(api.clone(), engine.store.clone(), metrics.clone()));
        let settings = self.options.resolve(&namespace, None)?;
        let operator =
            Arc::new(Operator::new(engine, api.clone(), writer.clone(), settings, self.tuning));
        probes::serve_metrics(&self.metrics_addr, metrics.clone()).await?;
        let probed = operator.clone();
        probes::serve_probes(&self.probe_addr, move || probed.is_ready()).await?;

        let mut lease = (self.enable_leader_election == Some(true))
            .then(|| Lease::new(api, Key::new(&namespace, &self.leader_election_id)));
        let lead = async {
            if let Some(lease) = &mut lease {
                lease.acquire().await;
            }
            metrics.lead();
            operator.start()?;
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
        if let (Ok(()), Some(lease)) = (timeout(GRACE, writer.close()).await, lease)
            && let Ok(Err(error)) = timeout(GRACE, lease.release()).await
        {
            tracing::warn!("could not release the Lease: {error}");
        }
        Ok(ExitCode::SUCCESS)
    }
}
