//! `strew run`. Each form of it turns its upstream's flags into a [`Launch`], and all run alike.

use std::fmt;
use std::pin::Pin;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use strew_engine::{Key, Source, WriteOptions};

use super::{Api, Manager, applicationset, pipeline, policy, promotion, together};
use crate::logging::traces;
use crate::serve::{Endpoints, Process, ProcessOptions, Profile, openshift};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Run {
    #[command(subcommand)]
    alone: Option<Alone>,
    #[command(flatten)]
    together: Box<together::Flags>,
}

#[derive(Subcommand)]
enum Alone {
    /// In place of Argo CD's ApplicationSet controller
    Applicationset(Box<applicationset::Flags>),
    /// In place of Open Cluster Management's policy propagator
    Policy(Box<policy::Flags>),
    /// In place of KubeRocketCI's CD pipeline operator
    Pipeline(Box<pipeline::Flags>),
    /// In place of Kargo's controller
    #[command(alias = "controller")]
    Promotion(Box<promotion::Flags>),
}

/// All that the flags say about a controller's process.
pub struct Launch {
    pub process: ProcessOptions,
    /// strew's own namespace, if it is not the pod's or the kubeconfig context's.
    pub namespace: Option<String>,
    pub apis: Apis,
    pub writes: WriteOptions,
    /// The name of the Lease that it must hold to write, if there is leader election.
    pub lease: Option<String>,
    pub endpoints: Endpoints,
    pub tls: Tls,
}

/// The APIs that a process runs.
pub enum Apis {
    These(Vec<Box<dyn Configured>>),
    /// Those of these whose CRDs the cluster has.
    Installed(Vec<Box<dyn Configured>>),
}

/// Where the TLS versions and ciphers of a process's servers come from.
pub enum Tls {
    Given(Profile),
    /// From OpenShift's `APIServer` object. HTTP/2 is offered.
    OpenShift,
}

/// An [`Api`] with its settings, whose type differs from one API to the next.
pub trait Configured {
    fn api(&self) -> &dyn Api;
    fn shareable_sources(&self, process: &Process) -> Vec<Source>;
    fn into_manager(self: Box<Self>, process: &Process) -> PendingManager<'_>;
}

type PendingManager<'a> = Pin<Box<dyn Future<Output = Result<Arc<dyn Manager>>> + 'a>>;

/// Bad settings that end the process as they end upstream's: in its log, and with exit code 1.
#[derive(Debug)]
pub struct Fatal(pub &'static str);

impl Run {
    pub fn run(self) -> Result<ExitCode> {
        traces::connect().context("cannot send traces")?;
        // It only carries requests. A second thread spends a fifth more CPU on waking the first.
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let outcome = runtime.block_on(async { self.into_launch()?.run().await });
        // Workers may still be waiting on it, with nothing left that they may write.
        std::mem::forget(runtime);
        traces::flush();
        outcome.or_else(|error| {
            tracing::error!("{}", error.downcast::<Fatal>()?);
            Ok(ExitCode::FAILURE)
        })
    }

    /// Also installs the log, whose format is upstream's.
    fn into_launch(self) -> Result<Launch> {
        match self.alone {
            Some(Alone::Applicationset(flags)) => Ok(flags.into_launch()),
            Some(Alone::Policy(flags)) => flags.into_launch(),
            Some(Alone::Pipeline(flags)) => Ok(flags.into_launch()),
            Some(Alone::Promotion(flags)) => Ok(flags.into_launch()),
            None => self.together.into_launch(),
        }
    }
}

impl Launch {
    async fn run(self) -> Result<ExitCode> {
        let mut process = Process::start(self.process, self.namespace).await?;
        process.writer.set_options(self.writes);
        let apis = self.apis.select(&process).await?;

        let sources = apis.iter().flat_map(|api| api.shareable_sources(&process)).collect();
        process.informers.extend(process.engine.store.share_watches(sources));
        let mut managers = Vec::new();
        for api in apis {
            managers.push(api.into_manager(&process).await?);
        }

        let tls = match self.tls {
            Tls::Given(profile) => profile,
            Tls::OpenShift => {
                Profile { http2: true, ..openshift::follow_tls_profile(&mut process).await }
            }
        };
        for setting in tls.unknown() {
            tracing::warn!("the TLS setting {setting:?} is not supported");
        }
        self.endpoints.serve(&process, &tls, &managers).await?;

        let lease = self.lease.map(|name| Key::new(&process.namespace, &name));
        let stopped = managers.clone();
        let start = || managers.iter().try_for_each(|it| it.clone().start());
        process.lead(lease, start, move || stopped.iter().for_each(|it| it.stop())).await
    }
}

impl Apis {
    pub fn only(api: Box<dyn Configured>) -> Self {
        Self::These(vec![api])
    }

    async fn select(self, process: &Process) -> Result<Vec<Box<dyn Configured>>> {
        let selected = match self {
            Self::These(all) => all,
            Self::Installed(candidates) => {
                let mut installed = Vec::new();
                for candidate in candidates {
                    let kind = &candidate.api().kinds().main;
                    if process.engine.awaited.is_offered(&process.api, kind).await? {
                        installed.push(candidate);
                    }
                }
                installed
            }
        };
        ensure!(!selected.is_empty(), "the cluster has none of strew's CRDs: see `strew crds`");
        let names: Vec<_> = selected.iter().map(|it| it.api().name()).collect();
        tracing::info!("running {}", names.join(", "));
        Ok(selected)
    }
}

impl<A: Api + 'static> Configured for (A, A::Settings) {
    fn api(&self) -> &dyn Api {
        &self.0
    }

    fn shareable_sources(&self, process: &Process) -> Vec<Source> {
        A::shareable_sources(&self.1, process)
    }

    fn into_manager(self: Box<Self>, process: &Process) -> PendingManager<'_> {
        Box::pin(A::manager(self.1, process))
    }
}

impl fmt::Display for Fatal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for Fatal {}
