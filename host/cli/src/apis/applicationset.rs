use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow};
use clap::Args;
use strew_applicationset::{APPLICATION_SET, Operator, Options, Tuning};
use strew_engine::{Key, Kind, Object, Source};
use tracing::Level;

use super::{Api, Renderer, Stage};
use crate::connect::Connection;
use crate::engine::EngineOptions;
use crate::logging::{self, Format};
use crate::serve::{self, Process};

pub static API: Api = Api {
    name: "applicationset",
    parents: &[APPLICATION_SET],
    reads: &["AppProject", "Secret", "ConfigMap"],
    crds: strew_applicationset::crds,
    summary: strew_applicationset::summary,
};

#[derive(Args)]
#[group(id = "applicationset rendering")]
pub struct RenderOptions {
    #[command(flatten)]
    options: Options,
}

impl RenderOptions {
    pub fn renderer(self, &Stage { engine, namespace }: &Stage) -> Result<Renderer> {
        let source = Source::new(Kind::CONFIG_MAP, Some(namespace)).named(Options::CONFIG_MAP);
        let reader = engine.reader(Instant::now(), Arc::new(|| {}));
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
    connection: Connection,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    engine: EngineOptions,
}

impl Run {
    pub async fn run(self) -> Result<ExitCode> {
        logging::install(
            self.logformat,
            if self.debug == Some(true) { Level::DEBUG } else { self.loglevel },
        );
        let process = Process::start(&self.connection, self.namespace, self.engine).await?;
        let Process { engine, api, writer, namespace, .. } = &process;
        let settings = self.options.resolve(namespace, None)?;
        let operator = Arc::new(Operator::new(
            engine.clone(),
            api.clone(),
            writer.clone(),
            settings,
            self.tuning,
        ));

        let probed = operator.clone();
        serve::plain("metrics", &self.metrics_addr, serve::metrics(engine.metrics.clone())).await?;
        serve::plain("probes", &self.probe_addr, serve::probes(move || probed.is_ready())).await?;
        let lease = (self.enable_leader_election == Some(true))
            .then(|| Key::new(namespace, &self.leader_election_id));
        process.lead(lease, || operator.start()).await
    }
}
