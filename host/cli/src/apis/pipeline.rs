//! In place of KubeRocketCI's CD pipeline operator.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use clap::Args;
use serde_json::Value;
use strew_engine::{Object, Review, Source, WriteOptions};
use strew_pipeline::{CD_PIPELINE, Options, Provisioning, STAGE};

use super::render::{RenderContext, Renderer};
use super::run::{Apis, Launch, Tls};
use super::{Api, Kinds, Manager, ParentStatus};
use crate::logging::Zap;
use crate::serve::{self, Endpoint, Endpoints, Identity, Process, ProcessOptions, Profile};

/// Where controller-runtime looks if it is not told.
const DEFAULT_METRICS_CERTIFICATES: &str = "/tmp/k8s-metrics-server/serving-certs";

pub struct Pipelines;

static KINDS: Kinds = Kinds {
    main: CD_PIPELINE,
    parents: &[CD_PIPELINE],
    children: &["ApplicationSet", "Namespace", "ProjectRequest"],
    gated: &[],
    staged: &[],
    deployers: &[],
    templates: &[],
    inputs: &["Codebase", "CodebaseImageStream", "GitServer"],
    cluster_scoped: &[],
    extended: &[CD_PIPELINE, STAGE],
    short_names: &[("CDPipeline", &["cdpipelines", "pipeline"])],
    keywords: &["edp.epam.com"],
};

pub struct Settings {
    /// The namespace to serve, if not strew's own. Empty is all.
    pub namespace: Option<String>,
    pub options: Options,
    pub provisioning: Provisioning,
}

impl Api for Pipelines {
    type Settings = Settings;

    fn name(&self) -> &'static str {
        "pipeline"
    }

    fn kinds(&self) -> &'static Kinds {
        &KINDS
    }

    fn crds(&self) -> Vec<Value> {
        strew_pipeline::crds()
    }

    fn reported(&self, namespace: Option<&str>) -> Vec<Source> {
        [CD_PIPELINE, STAGE].map(|kind| Source::new(kind, namespace)).into()
    }

    fn parent_status(&self, parent: &Object) -> Result<ParentStatus, strew_sandbox::Error> {
        Ok(ParentStatus { error: strew_pipeline::error_of(parent)?, ..ParentStatus::of(parent) })
    }

    async fn manager(settings: Settings, process: &Process) -> Result<Arc<dyn Manager>> {
        let namespace = settings.namespace.unwrap_or_else(|| process.namespace.clone());
        Ok(Arc::new(strew_pipeline::Operator::new(
            process.engine.clone(),
            process.writer.clone(),
            Some(namespace).filter(|name| !name.is_empty()),
            settings.options,
            settings.provisioning,
        )))
    }

    fn fleet(&self, _namespace: &str) -> Vec<Source> {
        strew_pipeline::fleet()
    }
}

impl Manager for strew_pipeline::Operator {
    fn is_synced(&self) -> bool {
        self.is_ready()
    }

    fn start(self: Arc<Self>) -> io::Result<()> {
        Self::start(self)
    }

    fn webhooks(self: Arc<Self>) -> io::Result<Router> {
        let admission = self.admission();
        let validate = move |review: &Review| {
            admission.review(review.old.as_ref(), review.object.as_ref()).map(|()| None)
        };
        let pipelines = serve::admission(CD_PIPELINE, validate.clone());
        Ok(Router::new()
            .route("/validate-v2-edp-epam-com-v1-cdpipeline", pipelines)
            .route("/validate-v2-edp-epam-com-v1-stage", serve::admission(STAGE, validate)))
    }
}

#[derive(Args, Clone)]
#[group(id = "pipeline rendering")]
pub struct RenderOptions {
    #[command(flatten)]
    options: Options,
}

impl RenderOptions {
    pub fn renderer(self, context: &RenderContext) -> Result<Renderer> {
        let engine = context.engine.clone();
        Ok(Box::new(move |pipeline, since| {
            strew_pipeline::render(&engine, &self.options, pipeline, since)
        }))
    }
}

#[derive(Args)]
pub struct Flags {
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

impl Flags {
    pub fn into_launch(self) -> Launch {
        self.zap.install();
        let endpoints = Endpoints {
            metrics: self.metrics(),
            webhooks: self.webhooks(),
            ..Endpoints::probes_at(self.health_probe_bind_address)
        };
        let settings = Settings {
            // Unlike other variables, this one means something when it is empty.
            namespace: self.namespace.or(std::env::var("WATCH_NAMESPACE").ok()),
            options: self.options,
            provisioning: self.provisioning,
        };
        Launch {
            process: self.process,
            namespace: None,
            apis: Apis::only(Pipelines.with(settings)),
            writes: WriteOptions::default(),
            lease: (self.leader_elect == Some(true)).then_some(self.leader_election_id),
            endpoints,
            tls: Tls::Given(Profile {
                http2: self.enable_http2 == Some(true),
                ..Profile::default()
            }),
        }
    }

    fn metrics(&self) -> Endpoint {
        let address = self.metrics_bind_address.clone();
        let in_folder = |folder: &Path| {
            Identity::of_files(folder, &self.metrics_cert_name, &self.metrics_cert_key)
        };
        match &self.metrics_cert_path {
            _ if self.metrics_secure == Some(false) => Endpoint::plain(address),
            Some(folder) => Endpoint::secure(address, in_folder(folder)),
            None => {
                let identity = in_folder(Path::new(DEFAULT_METRICS_CERTIFICATES));
                Endpoint::secure(address, identity.or_self_signed())
            }
        }
    }

    fn webhooks(&self) -> Endpoint {
        if self.enable_webhooks == Some(false) {
            return Endpoint::off();
        }
        let (certificate, key) = (&self.webhook_cert_name, &self.webhook_cert_key);
        let identity = Identity::of_files(&self.webhook_cert_path, certificate, key);
        Endpoint::secure(self.webhook_bind_address.clone(), identity)
    }
}
