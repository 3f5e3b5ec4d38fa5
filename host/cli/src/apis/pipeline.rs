use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use clap::Args;
use strew_engine::{Key, Review};
use strew_pipeline::{Admission, CD_PIPELINE, Operator, Options, Provisioning, STAGE};

use super::{Api, Renderer, Stage};
use crate::logging::Zap;
use crate::serve::{self, Identity, Process, ProcessOptions, Profile};

/// Where controller-runtime looks if it is not told.
const USUAL_METRICS_CERTIFICATES: &str = "/tmp/k8s-metrics-server/serving-certs";

pub static API: Api = Api {
    name: "pipeline",
    sign: CD_PIPELINE,
    parents: &[CD_PIPELINE],
    reads: &["Codebase", "CodebaseImageStream", "GitServer"],
    crds: strew_pipeline::crds,
    summary: |_| None,
    cluster_of: |_| None,
    takes_workloads: |_| false,
    steered: &[CD_PIPELINE, STAGE],
    holds_deletions: |_| false,
    fleet: |_| strew_pipeline::fleet(),
};

#[derive(Args, Clone)]
#[group(id = "pipeline rendering")]
pub struct RenderOptions {
    #[command(flatten)]
    options: Options,
}

impl RenderOptions {
    pub fn renderer(self, stage: &Stage) -> Result<Renderer> {
        let engine = stage.engine.clone();
        Ok(Box::new(move |pipeline, since| {
            strew_pipeline::render(&engine, &self.options, pipeline, since)
        }))
    }
}

#[derive(Args)]
pub struct Run {
    /// The namespace to serve; empty is all [env: WATCH_NAMESPACE] [default: the pod's]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,

    /// Where /metrics is served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = "0")]
    metrics_bind_address: String,

    /// Serve them over TLS, to those whom RBAC allows to get /metrics [default: true]
    #[arg(long)]
    metrics_secure: Option<bool>,

    /// The folder with the certificate for that [default: a self-signed one]
    #[arg(long, value_name = "DIR")]
    metrics_cert_path: Option<PathBuf>,

    /// The certificate's file in it
    #[arg(long, value_name = "NAME", default_value = "tls.crt")]
    metrics_cert_name: String,

    /// The key's file in it
    #[arg(long, value_name = "NAME", default_value = "tls.key")]
    metrics_cert_key: String,

    /// Where /healthz and /readyz are served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":8081")]
    health_probe_bind_address: String,

    /// Serve the admission webhooks [default: true]
    #[arg(long, env = "ENABLE_WEBHOOKS")]
    enable_webhooks: Option<bool>,

    /// Where they are served
    #[arg(long, value_name = "ADDRESS", default_value = ":9443")]
    webhook_bind_address: String,

    /// The folder with their certificate
    #[arg(long, value_name = "DIR", default_value = "/tmp/k8s-webhook-server/serving-certs")]
    webhook_cert_path: PathBuf,

    /// The certificate's file in it
    #[arg(long, value_name = "NAME", default_value = "tls.crt")]
    webhook_cert_name: String,

    /// The key's file in it
    #[arg(long, value_name = "NAME", default_value = "tls.key")]
    webhook_cert_key: String,

    /// Offer HTTP/2 over TLS, for metrics and webhooks
    #[arg(long)]
    enable_http2: Option<bool>,

    /// Write only while holding a Lease, so that there can be several replicas
    #[arg(long)]
    leader_elect: Option<bool>,

    /// The name of that Lease
    #[arg(long, value_name = "NAME", default_value = strew_pipeline::LEASE)]
    leader_election_id: String,

    #[command(flatten)]
    zap: Zap,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    provisioning: Provisioning,
    #[command(flatten)]
    process: ProcessOptions,
}

impl Run {
    pub async fn run(self) -> Result<ExitCode> {
        self.zap.install();
        let process = Process::start(self.process, None).await?;
        let Process { engine, api, writer, namespace, .. } = &process;
        // Unlike other variables, this one means something when it is empty.
        let served = self.namespace.or(std::env::var("WATCH_NAMESPACE").ok());
        let served =
            Some(served.unwrap_or_else(|| namespace.clone())).filter(|name| !name.is_empty());
        let operator = Arc::new(Operator::new(
            engine.clone(),
            writer.clone(),
            served,
            self.options,
            self.provisioning,
        ));

        let identity = |folder: &Path, files: [&String; 2]| Identity {
            files: Some(files.map(|name| folder.join(name))),
            profile: Profile { http2: self.enable_http2 == Some(true), ..Profile::default() },
        };
        let metrics = serve::metrics(engine.metrics.clone());
        if self.metrics_secure == Some(false) {
            serve::plain("metrics", &self.metrics_bind_address, metrics).await?;
        } else if self.metrics_bind_address != "0" {
            let files = [&self.metrics_cert_name, &self.metrics_cert_key];
            let identity = match &self.metrics_cert_path {
                Some(folder) => identity(folder, files),
                None => identity(Path::new(USUAL_METRICS_CERTIFICATES), files).or_self_signed(),
            };
            serve::secure(
                "metrics",
                &self.metrics_bind_address,
                identity,
                serve::under_rbac(metrics, api.clone()),
            )
            .await?;
        }
        if self.enable_webhooks != Some(false) {
            let identity = identity(
                &self.webhook_cert_path,
                [&self.webhook_cert_name, &self.webhook_cert_key],
            );
            serve::secure(
                "webhooks",
                &self.webhook_bind_address,
                identity,
                webhooks(operator.admission()),
            )
            .await?;
        }
        let probed = operator.clone();
        serve::plain(
            "probes",
            &self.health_probe_bind_address,
            serve::probes(move || probed.is_ready()),
        )
        .await?;
        let lease = (self.leader_elect == Some(true))
            .then(|| Key::new(namespace, &self.leader_election_id));
        process.lead(lease, || operator.start()).await
    }
}

fn webhooks(admission: Admission) -> Router {
    let review = move |review: &Review| {
        admission.review(review.old.as_ref(), review.object.as_ref()).map(|()| None)
    };
    Router::new()
        .route(
            "/validate-v2-edp-epam-com-v1-cdpipeline",
            serve::admission(CD_PIPELINE, review.clone()),
        )
        .route("/validate-v2-edp-epam-com-v1-stage", serve::admission(STAGE, review))
}
