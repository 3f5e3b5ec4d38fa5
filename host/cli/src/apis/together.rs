//! `strew run` without an API: several of them in one process, over one cache.

use std::io;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Args;
use strew_engine::{ApiServer, Engine, Key};
use tracing::Level;

use super::{APIS, applicationset, pipeline, policy};
use crate::logging::{self, Format};
use crate::serve::{self, Process, ProcessOptions};

#[derive(Args)]
pub struct Together {
    /// The APIs to run [default: all whose CRDs exist]
    #[arg(long, value_delimiter = ',', value_parser = super::names())]
    apis: Vec<String>,

    /// The namespace of ApplicationSets and pipelines [default: the pod's, or the kubeconfig context's]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,

    /// Where /metrics is served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":8080")]
    metrics_addr: String,

    /// Where /healthz and /readyz are served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":8081")]
    probe_addr: String,

    /// Write only while holding the Lease of this name
    #[arg(long, value_name = "NAME")]
    leader_election_id: Option<String>,

    /// How each line of the log is written
    #[arg(long, default_value = "json")]
    log_format: Format,

    /// One of trace, debug, info, warn and error
    #[arg(long, default_value = "info")]
    log_level: Level,

    #[command(flatten)]
    set_options: strew_applicationset::Options,
    #[command(flatten)]
    set_tuning: strew_applicationset::Tuning,
    #[command(flatten)]
    policy_options: strew_policy::Options,
    #[command(flatten)]
    policy_tuning: strew_policy::Tuning,
    #[command(flatten)]
    pipeline_options: strew_pipeline::Options,
    #[command(flatten)]
    provisioning: strew_pipeline::Provisioning,

    #[command(flatten)]
    promotion_settings: strew_promotion::Settings,
    #[command(flatten)]
    process: ProcessOptions,
}

/// An API's operator.
struct Member {
    is_ready: Box<dyn Fn() -> bool + Send + Sync>,
    start: Box<dyn FnOnce() -> io::Result<()>>,
}

impl Member {
    fn new<T: Send + Sync + 'static>(
        operator: Arc<T>,
        is_ready: fn(&T) -> bool,
        start: fn(Arc<T>) -> io::Result<()>,
    ) -> Self {
        let probed = operator.clone();
        Self {
            is_ready: Box::new(move || is_ready(&probed)),
            start: Box::new(move || start(operator)),
        }
    }
}

impl Together {
    pub async fn run(self) -> Result<ExitCode> {
        logging::install(self.log_format, self.log_level);
        let process = Process::start(self.process, self.namespace).await?;
        let Process { engine, api, writer, namespace, .. } = &process;
        let names = if self.apis.is_empty() { installed(engine, api).await? } else { self.apis };
        ensure!(!names.is_empty(), "the cluster has none of strew's CRDs: see `strew crds`");
        tracing::info!("running {}", names.join(", "));
        let runs = |api: &super::Api| names.iter().any(|name| name == api.name);

        let (mut members, mut policies) = (Vec::new(), None);
        if runs(&applicationset::API) {
            use strew_applicationset::Operator;
            let settings = self.set_options.resolve(namespace, None)?;
            let operator =
                Operator::new(engine.clone(), writer.clone(), settings, self.set_tuning)?;
            members.push(Member::new(operator, Operator::is_ready, Operator::start));
        }
        if runs(&policy::API) {
            use strew_policy::Operator;
            self.policy_tuning.check().map_err(anyhow::Error::msg)?;
            let rules = Operator::detect_rules(engine, api).await?;
            let operator = Operator::new(
                engine.clone(),
                api.clone(),
                writer.clone(),
                self.policy_options,
                self.policy_tuning,
                rules,
            );
            members.push(Member::new(
                policies.insert(Arc::new(operator)).clone(),
                Operator::is_ready,
                Operator::start,
            ));
        }
        if runs(&pipeline::API) {
            use strew_pipeline::Operator;
            let operator = Operator::new(
                engine.clone(),
                writer.clone(),
                Some(namespace.clone()),
                self.pipeline_options,
                self.provisioning,
            );
            members.push(Member::new(Arc::new(operator), Operator::is_ready, Operator::start));
        }

        if runs(&super::promotion::API) {
            use strew_promotion::Operator;
            super::promotion::refuse_shards(engine)?;
            ensure!(
                !self.promotion_settings.is_standalone(),
                "--standalone needs the webhooks of `strew run promotion`"
            );
            let operator = Operator::new(
                engine.clone(),
                api,
                writer.clone(),
                Default::default(),
                self.promotion_settings,
            )
            .await?;
            members.push(Member::new(operator, Operator::is_ready, Operator::start));
        }

        let metrics = serve::metrics_with(engine.metrics.clone(), None, move |text| {
            policies
                .iter()
                .try_for_each(|each| each.write_metrics(text).and(each.write_compliance(text)))
        });
        serve::plain("metrics", &self.metrics_addr, metrics).await?;
        let (probes, starts): (Vec<_>, Vec<_>) =
            members.into_iter().map(|each| (each.is_ready, each.start)).unzip();
        serve::plain(
            "probes",
            &self.probe_addr,
            serve::probes(move || probes.iter().all(|is_ready| is_ready())),
        )
        .await?;
        let lease = self.leader_election_id.map(|name| Key::new(namespace, &name));
        process.lead(lease, || starts.into_iter().try_for_each(|start| start())).await
    }
}

async fn installed(engine: &Engine, server: &ApiServer) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for api in APIS {
        if engine.awaited.is_offered(server, &api.sign).await? {
            names.push(api.name.to_owned());
        }
    }
    Ok(names)
}
