use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow};
use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use clap::Args;
use strew_applicationset::{APPLICATION_SET, Operator, Options, RepoServer, Tuning, Webhook};
use strew_engine::{Key, Kind, Object, RateLimiter, Source, WriteOptions};
use tracing::Level;

use super::{Api, Renderer, Stage};
use crate::connect::Overrides;
use crate::logging::{self, Format};
use crate::serve::{self, Process, ProcessOptions};

pub static API: Api = Api {
    name: "applicationset",
    sign: APPLICATION_SET,
    parents: &[APPLICATION_SET],
    reads: &["AppProject", "Secret", "ConfigMap"],
    crds: strew_applicationset::crds,
    summary: strew_applicationset::summary,
    cluster_of: strew_applicationset::cluster_of,
    takes_workloads: strew_applicationset::takes_workloads,
    steered: &[APPLICATION_SET],
    holds_deletions: strew_applicationset::holds_deletions,
    fleet: strew_applicationset::fleet,
};

#[derive(Args, Clone)]
#[group(id = "applicationset rendering")]
pub struct RenderOptions {
    #[command(flatten)]
    options: Options,
}

impl RenderOptions {
    pub fn renderer(self, Stage { engine, namespace, .. }: &Stage) -> Result<Renderer> {
        let source = Source::new(Kind::CONFIG_MAP, Some(namespace)).named(Options::CONFIG_MAP);
        let reader = engine.untracked_reader(Instant::now());
        let parameters =
            reader.get(&source, Key::new(namespace, Options::CONFIG_MAP), Object::same_content);
        let parameters = parameters.map_err(|error| anyhow!(error.message))?;
        let (engine, settings) =
            (engine.clone(), Arc::new(self.options.resolve(namespace, parameters.as_deref())?));
        Ok(Box::new(move |set, since| strew_applicationset::render(&engine, &settings, set, since)))
    }
}

#[derive(Args)]
pub struct Run {
    /// Argo CD's namespace [default: the pod's, or the kubeconfig context's]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,

    /// Where /metrics is served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":8080")]
    metrics_addr: String,

    /// Where /healthz and /readyz are served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":8081")]
    probe_addr: String,

    /// Where git servers' webhooks are taken, at /api/webhook; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":7000")]
    webhook_addr: String,

    /// Profiles are served at /debug/pprof/ while this file says `true`
    #[arg(long, value_name = "FILE", default_value = "/home/argocd/params/profiler.enabled")]
    #[arg(env = "ARGOCD_ENABLE_PROFILER_FILE_PATH")]
    profiler_switch: PathBuf,

    /// Have the API server check each write, and keep none
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_DRY_RUN")]
    dry_run: Option<bool>,

    /// Writes a second; 0 is no limit
    #[arg(long, value_name = "N", default_value_t = 50.0, env = "ARGOCD_K8S_CLIENT_QPS")]
    client_qps: f64,

    /// Writes that may be made at once, beyond that rate [default: twice the rate]
    #[arg(long, value_name = "N", env = "ARGOCD_K8S_CLIENT_BURST")]
    client_burst: Option<u32>,

    /// Set when strew is started as argocd-applicationset-controller
    #[arg(long, hide = true)]
    as_upstream: bool,

    /// Write only while holding a Lease, so that there can be several replicas
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_LEADER_ELECTION")]
    enable_leader_election: Option<bool>,

    /// The name of that Lease
    #[arg(long, value_name = "NAME", default_value = strew_applicationset::LEASE)]
    leader_election_id: String,

    /// How each line of the log is written
    #[arg(
        long,
        default_value = "json",
        env = "ARGOCD_APPLICATIONSET_CONTROLLER_LOGFORMAT",
        ignore_case = true
    )]
    logformat: Format,

    /// One of trace, debug, info, warn and error
    #[arg(long, default_value = "info", env = "ARGOCD_APPLICATIONSET_CONTROLLER_LOGLEVEL")]
    loglevel: Level,

    /// Log at the debug level, whatever --loglevel says
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_DEBUG")]
    debug: Option<bool>,

    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    repo_server: RepoServer,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    process: ProcessOptions,
}

impl Run {
    pub async fn run(mut self) -> Result<ExitCode> {
        logging::install(
            self.logformat,
            if self.debug == Some(true) { Level::DEBUG } else { self.loglevel },
        );
        self.process.connection.overrides = self.overrides;
        let process = Process::start(self.process, self.namespace).await?;
        let Process { engine, writer, namespace, .. } = &process;
        let burst = self.client_burst.unwrap_or((2.0 * self.client_qps) as u32);
        writer.set_options(WriteOptions {
            rate_limiter: RateLimiter::new(self.client_qps, burst),
            dry_run: self.dry_run == Some(true),
        });
        let mut settings = self.options.resolve(namespace, None)?;
        settings.repo_server =
            Some(self.repo_server).filter(|server| self.as_upstream || server.is_given());
        let operator = Operator::new(engine.clone(), writer.clone(), settings, self.tuning)?;

        let probed = operator.clone();
        let metrics = serve::metrics(engine.metrics.clone())
            .merge(serve::profiles(Some(self.profiler_switch)));
        serve::plain("metrics", &self.metrics_addr, metrics).await?;
        if self.webhook_addr != "0" {
            serve::plain(
                "webhooks",
                &self.webhook_addr,
                webhooks(Webhook::start(operator.clone())?),
            )
            .await?;
        }
        serve::plain("probes", &self.probe_addr, serve::probes(move || probed.is_ready())).await?;
        let lease = (self.enable_leader_election == Some(true))
            .then(|| Key::new(namespace, &self.leader_election_id));
        process.lead(lease, || operator.start()).await
    }
}

fn webhooks(webhook: Arc<Webhook>) -> Router {
    let receive = move |headers: HeaderMap, body: Bytes| async move {
        let reply = tokio::task::spawn_blocking(move || webhook.receive(&headers, &body));
        reply.await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
    };
    Router::new()
        .route("/api/webhook", post(receive))
        .layer(DefaultBodyLimit::max(Webhook::BODY_LIMIT))
}
