use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use strew_engine::{
    ApiServer, Budget, DeletionLimits, Election, Engine, EventApi, Events, Informer, Key, Kind,
    Shard, Store, Writer, supervisor,
};
use strew_sources::git::User;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::SetOnce;
use tokio::time::{sleep, timeout};

use crate::connect::Connection;
use crate::engine::{EngineOptions, Setting};

/// How long each step of a shutdown may take. The kubelet allows 30 s for all.
const GRACE: Duration = Duration::from_secs(4);

/// How long a process stays up once it is unhealthy, so that its probe can say why.
const UNHEALTHY_GRACE: Duration = Duration::from_secs(60);

/// The flags that a controller of any API has.
#[derive(Args)]
#[command(next_help_heading = "Safety")]
pub struct ProcessOptions {
    /// Write nothing and take no Lease; report where the running controller's objects differ
    #[arg(long, env = "STREW_SHADOW")]
    shadow: Option<bool>,

    /// How long such a difference must last to be reported
    #[arg(long, value_name = "DURATION", default_value = "4m", env = "STREW_SHADOW_GRACE")]
    #[arg(value_parser = humantime::parse_duration)]
    shadow_grace: Duration,

    /// Hold deletions once all parents together have pruned this many in this time, as in 100/10m
    #[arg(long, value_name = "COUNT/DURATION", env = "STREW_DELETION_BUDGET")]
    deletion_budget: Option<Budget>,

    /// Where the brake could apply, prune only once the unwanted objects have stayed the same for this long
    #[arg(long, value_name = "DURATION", default_value = "5s", env = "STREW_DELETION_SETTLE")]
    #[arg(value_parser = crate::engine::up_to_a_day)]
    deletion_settle: Duration,

    /// How long a parent's deletions go on counting towards its brake
    #[arg(long, value_name = "DURATION", default_value = "10m", env = "STREW_DELETION_WINDOW")]
    #[arg(value_parser = humantime::parse_duration)]
    deletion_window: Duration,

    /// Serve the parents whose label strew.dev/shard is this; `default` also has those with none
    #[arg(long, value_name = "NAME", env = "STREW_SHARD", conflicts_with = "shadow")]
    #[arg(value_parser = |text: &str| text.parse::<Shard>().map(Arc::new))]
    shard: Option<Arc<Shard>>,

    /// How often a URL is read again for a module that names no interval; 0 is never
    #[arg(long, value_name = "DURATION", default_value = "30m", env = "STREW_HTTP_POLL_INTERVAL")]
    #[arg(value_parser = humantime::parse_duration, help_heading = "Modules")]
    http_poll_interval: Duration,

    #[command(flatten)]
    pub connection: Connection,
    #[command(flatten)]
    engine: EngineOptions,
}

/// What a controller of any API runs on.
pub struct Process {
    pub api: ApiServer,
    pub engine: Arc<Engine>,
    pub writer: Arc<Writer>,
    /// strew's own, which holds the operator's modules.
    pub namespace: String,
    /// Informers that stay open for as long as the process runs.
    pub informers: Vec<Arc<Informer>>,
    /// Is set to the reason, once something that was read at the start no longer holds.
    pub(super) outdated: Arc<SetOnce<&'static str>>,
    signals: [Signal; 2],
}

/// Why a process shuts down in good order.
enum Stop {
    Signal,
    /// It must be started anew, for this reason.
    Outdated(&'static str),
    /// Not every deployment has a liveness probe to end it.
    Unhealthy(supervisor::Failure),
    /// A CRD that it did without has been installed.
    NewKind(Kind),
}

impl Process {
    /// Without a namespace, it is the pod's or the kubeconfig context's.
    pub async fn start(options: ProcessOptions, namespace: Option<String>) -> Result<Self> {
        forgo_huge_pages();
        share_arenas();
        let signals = [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?];
        let api = options.connection.connect().await?;
        let namespace = namespace.unwrap_or_else(|| api.default_namespace().to_owned());
        tracing::info!(namespace, version = env!("CARGO_PKG_VERSION"), "starting");
        let engine = options.engine.build(Setting {
            deletions: DeletionLimits {
                settle: options.deletion_settle,
                window: options.deletion_window,
                budget: options.deletion_budget,
            },
            http_poll_interval: options.http_poll_interval,
            shadow: (options.shadow == Some(true)).then_some(options.shadow_grace),
            ..Setting::new(
                Store::watching_for(api.clone(), options.shard),
                &namespace,
                User::Tenants,
            )
        })?;
        let writer = Arc::new(Writer::new(api.clone(), &engine));
        let (informers, outdated) = Default::default();
        Ok(Self { api, engine, writer, namespace, informers, outdated, signals })
    }

    /// Calls `start` once it holds the Lease, if there is one, and runs until it is told to stop.
    pub async fn lead(
        self,
        lease: Option<Key>,
        start: impl FnOnce() -> std::io::Result<()>,
        finish: impl FnOnce() + Send + 'static,
    ) -> Result<ExitCode> {
        let [mut terminate, mut interrupt] = self.signals;
        let writes = self.engine.shadow.is_none();
        let usual = lease.filter(|_| writes);
        let lease = match self.engine.shard() {
            Some(shard) => {
                Some(shard.lease(usual.as_ref().context("--shard needs leader election")?))
            }
            None => usual.clone(),
        };
        let name = lease.as_ref().map(|key| key.name.clone());
        self.engine.metrics.set_leading(name.as_deref(), false);
        let election = lease.map(|key| Election::start(&self.api, key)).transpose()?;
        let lead = async {
            if let Some(election) = &election {
                election.won().await;
            }
            self.engine.metrics.set_leading(name.as_deref(), writes);
            let events = Events::start(self.writer.clone(), EventApi::Core, "strew");
            self.engine.modules.announce_through(events);
            if let Some((shard, usual)) = self.engine.shard().zip(usual) {
                shard.start_handovers(&self.engine, &self.writer, &usual)?;
            }
            start()?;
            match &election {
                Some(election) => anyhow::Ok(election.lost().await),
                None => std::future::pending().await,
            }
        };
        let unhealthy = async {
            let failure = supervisor::first_failure().await;
            sleep(UNHEALTHY_GRACE).await;
            failure
        };
        let stop = tokio::select! {
            lost = lead => {
                tracing::error!("{}, so stopping", lost?);
                return Ok(ExitCode::FAILURE);
            }
            kind = self.engine.awaited.arrival() => Stop::NewKind(kind),
            reason = self.outdated.wait() => Stop::Outdated(reason),
            failure = unhealthy => Stop::Unhealthy(failure),
            _ = terminate.recv() => Stop::Signal,
            _ = interrupt.recv() => Stop::Signal,
        };

        tracing::info!("shutting down");
        // On a thread of its own, which the process does not wait for if the API server hangs.
        let (finished, has_finished) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            finish();
            finished.send(()).ok();
        });
        timeout(GRACE, has_finished).await.ok();
        // While a write may still land, the Lease must run out by itself.
        if let (Ok(()), Some(election)) = (timeout(GRACE, self.writer.close()).await, election)
            && let Ok(Err(error)) = timeout(GRACE, election.resign()).await
        {
            tracing::warn!("could not release the Lease: {error}");
        }
        match stop {
            Stop::Signal => Ok(ExitCode::SUCCESS),
            Stop::Outdated(reason) => {
                tracing::info!("{reason}, so stopping to be started with it");
                Ok(ExitCode::SUCCESS)
            }
            Stop::Unhealthy(failure) => {
                tracing::error!("exiting, since {failure}");
                Ok(ExitCode::FAILURE)
            }
            Stop::NewKind(kind) => {
                tracing::info!("starting again, now that the cluster has a CRD for {kind}");
                start_again()
            }
        }
    }
}

/// Replaces this process with a new one, which keeps its ID, and so its container.
fn start_again() -> Result<ExitCode> {
    crate::logging::traces::flush();
    let (mut again, mut arguments) = (Command::new(std::env::current_exe()?), std::env::args_os());
    Err(again.arg0(arguments.next().unwrap_or_default()).args(arguments).exec().into())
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

/// glibc gives up to eight threads a core an arena of their own, and each arena keeps what its busiest
/// moment needed. Workers mostly wait, so they may as well share. `MALLOC_ARENA_MAX` overrides this.
#[allow(unsafe_code)]
fn share_arenas() {
    #[cfg(target_env = "gnu")]
    if std::env::var_os("MALLOC_ARENA_MAX").is_none() {
        // SAFETY: it takes only integers, and may be called from any thread.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 2) };
    }
}
