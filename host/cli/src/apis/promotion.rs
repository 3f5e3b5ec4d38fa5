//! In place of Kargo's controller.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use axum::Router;
use clap::Args;
use serde_json::Value;
use strew_engine::{ApiServer, Kind, Object, RateLimiter, Review, Source, WriteOptions};
use strew_promotion::{CLUSTER_TASK, FREIGHT, PROMOTION, STAGE, TASK, WAREHOUSE};

use super::run::{Apis, Launch, Tls};
use super::{Api, Kinds, Manager, ParentStatus};
use crate::connect::Connection;
use crate::logging::{self, Format};
use crate::serve::{
    self, Endpoint, Endpoints, Identity, Process, ProcessOptions, Profile, Profiler,
};

pub struct Promotions;

static KINDS: Kinds = Kinds {
    main: WAREHOUSE,
    parents: &[],
    children: &[],
    gated: &["Stage"],
    staged: &[],
    deployers: &[],
    templates: &[],
    inputs: &[],
    cluster_scoped: &[],
    extended: &[WAREHOUSE, STAGE, TASK, CLUSTER_TASK],
    short_names: &[],
    keywords: &[],
};

pub struct Settings {
    pub options: strew_promotion::Settings,
    pub argocd: ArgoCdCluster,
    /// Whether the process can serve the webhooks that standalone mode needs.
    pub has_webhooks: bool,
}

/// The cluster that has the Applications.
pub enum ArgoCdCluster {
    ControlPlane,
    /// The one that strew's pod is in, or else the control plane.
    Own,
    Kubeconfig(PathBuf),
}

impl Api for Promotions {
    type Settings = Settings;

    fn name(&self) -> &'static str {
        "promotion"
    }

    fn kinds(&self) -> &'static Kinds {
        &KINDS
    }

    fn crds(&self) -> Vec<Value> {
        strew_promotion::crds()
    }

    async fn manager(settings: Settings, process: &Process) -> Result<Arc<dyn Manager>> {
        let Process { engine, api, writer, .. } = process;
        ensure!(
            engine.shard().is_none(),
            "--shard does not split promotions, which have Kargo's own label: give --shard-name"
        );
        ensure!(
            settings.has_webhooks || !settings.options.is_standalone(),
            "--standalone needs the webhooks of `strew run promotion`"
        );
        let argocd = settings.argocd.connect().await?;
        let (engine, writer) = (engine.clone(), writer.clone());
        Ok(strew_promotion::Operator::new(engine, api, writer, argocd, settings.options).await?)
    }

    fn shareable_sources(settings: &Settings, _: &Process) -> Vec<Source> {
        let is_watched_here = settings.options.wants_argocd()
            && matches!(settings.argocd, ArgoCdCluster::ControlPlane);
        is_watched_here.then(|| settings.options.application_source()).into_iter().collect()
    }

    fn reported(&self, namespace: Option<&str>) -> Vec<Source> {
        vec![Source::new(WAREHOUSE, namespace)]
    }

    fn parent_status(&self, object: &Object) -> Result<ParentStatus, strew_sandbox::Error> {
        Ok(ParentStatus { error: strew_promotion::error_of(object)?, ..ParentStatus::of(object) })
    }

    fn annotations(&self) -> &'static [(&'static str, &'static str)] {
        &[(strew_promotion::GATES, "no gate would hold a Promotion, or verify Freight")]
    }

    fn custom_modules(&self, spec: &Value, _config_maps: &HashSet<&str>) -> Vec<String> {
        let lists = ["/steps", "/promotionTemplate/spec/steps"].into_iter();
        let steps = lists.filter_map(|pointer| spec.pointer(pointer)?.as_array()).flatten();
        let names = steps.filter_map(|step| step["uses"].as_str());
        let custom = names.filter(|name| !strew_builtins::STEPS.contains(name));
        custom.map(|name| format!("step {name}")).collect()
    }
}

impl Manager for strew_promotion::Operator {
    fn is_synced(&self) -> bool {
        self.is_ready()
    }

    fn start(self: Arc<Self>) -> io::Result<()> {
        Self::start(self)
    }

    fn receivers(self: Arc<Self>) -> Option<Router> {
        Some(serve::receivers(Self::receivers(&self)))
    }

    fn stop(&self) {
        Self::stop(self);
    }

    fn webhooks(self: Arc<Self>) -> io::Result<Router> {
        let path = |verb: &str, kind: &Kind| {
            format!("/{verb}-kargo-akuity-io-v1alpha1-{}", kind.name.to_lowercase())
        };
        let mut routes = Router::new();
        for kind in [FREIGHT, PROMOTION, STAGE, WAREHOUSE] {
            let admission = self.admission();
            let mutate = move |review: &Review| admission.mutate(review).map_err(|it| it.message);
            routes = routes.route(&path("mutate", &kind), serve::admission(kind, mutate));
        }
        for kind in strew_promotion::KINDS {
            let admission = self.admission();
            let validate = move |review: &Review| {
                admission.validate(review).map(|()| None).map_err(|it| it.message)
            };
            routes = routes.route(&path("validate", &kind), serve::admission(kind, validate));
        }
        let admission = self.admission();
        let guard = move |review: &Review| {
            admission.guard_replica(review).map(|()| None).map_err(|it| it.message)
        };
        Ok(routes.route("/validate-v1-replicated-resource", serve::admission(Kind::SECRET, guard)))
    }
}

impl ArgoCdCluster {
    /// Gives the cluster's server, unless it is the control plane.
    async fn connect(self) -> Result<Option<ApiServer>> {
        Ok(match self {
            Self::ControlPlane => None,
            Self::Own => kube::Config::incluster().ok().map(ApiServer::new).transpose()?,
            Self::Kubeconfig(path) => {
                Some(Connection::to(path).connect().await.context("--argocd-kubeconfig")?)
            }
        })
    }
}

#[derive(Args)]
pub struct Flags {
    /// The kubeconfig of Argo CD's cluster [default: the pod's cluster, or else the control plane]
    #[arg(long, value_name = "FILE", env = "ARGOCD_KUBECONFIG")]
    argocd_kubeconfig: Option<PathBuf>,

    /// Where /metrics is served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = "0", env = "METRICS_BIND_ADDRESS")]
    metrics_bind_address: String,

    /// Where /healthz and /readyz are served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = "0", env = "HEALTH_PROBE_BIND_ADDRESS")]
    health_probe_bind_address: String,

    /// Where /debug/pprof is served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = "0", env = "PPROF_BIND_ADDRESS")]
    pprof_bind_address: String,

    /// Standalone: where the admission webhooks are served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":9443")]
    webhook_bind_address: String,

    /// Standalone: where the webhook receivers are served, once they have a base URL; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":8080")]
    receivers_bind_address: String,

    /// The folder with the admission webhooks' tls.crt and tls.key
    #[arg(long, value_name = "DIR", default_value = "/tmp/k8s-webhook-server/serving-certs")]
    webhook_cert_path: PathBuf,

    /// Write only while holding the Lease of this name, so that a shard can have several replicas
    #[arg(long, value_name = "NAME")]
    leader_election_id: Option<String>,

    /// Writes a second
    #[arg(long, value_name = "N", default_value_t = 50.0, env = "KUBE_API_QPS")]
    kube_api_qps: f64,

    /// Writes at once, after a lull
    #[arg(long, value_name = "N", default_value_t = 300, env = "KUBE_API_BURST")]
    kube_api_burst: u32,

    /// How each line of the log is written: console or json
    #[arg(long, value_name = "FORMAT", default_value = "console", env = "LOG_FORMAT", value_parser = format)]
    log_format: Format,

    /// One of trace, debug, info, error and discard
    #[arg(long, value_name = "LEVEL", default_value = "info", env = "LOG_LEVEL", value_parser = level)]
    log_level: Verbosity,

    #[command(flatten)]
    options: strew_promotion::Settings,

    #[command(flatten)]
    process: ProcessOptions,
}

/// The finest level that is logged, if any is.
#[derive(Clone)]
struct Verbosity(Option<tracing::Level>);

impl Flags {
    pub fn into_launch(self) -> Launch {
        if let Verbosity(Some(level)) = self.log_level {
            logging::install(self.log_format, level);
        }
        let is_control_plane_elsewhere = self.process.connection.is_given()
            || std::env::var_os("KUBECONFIG").is_some_and(|path| !path.is_empty());
        let argocd = match self.argocd_kubeconfig {
            Some(path) => ArgoCdCluster::Kubeconfig(path),
            None if is_control_plane_elsewhere => ArgoCdCluster::Own,
            None => ArgoCdCluster::ControlPlane,
        };
        let webhooks = if self.options.is_standalone() {
            Endpoint::secure(
                self.webhook_bind_address,
                Identity::in_folder(&self.webhook_cert_path),
            )
        } else {
            Endpoint::off()
        };
        let has_receivers =
            self.options.is_standalone() && self.options.external_webhook_server_base_url.is_some();
        let receivers = if has_receivers {
            Endpoint::plain(self.receivers_bind_address)
        } else {
            Endpoint::off()
        };
        let namespace = Some(self.options.kargo_namespace.clone());
        let settings = Settings { options: self.options, argocd, has_webhooks: true };
        Launch {
            process: self.process,
            namespace,
            apis: Apis::only(Promotions.with(settings)),
            writes: WriteOptions {
                rate_limiter: RateLimiter::new(self.kube_api_qps, self.kube_api_burst),
                dry_run: false,
            },
            lease: self.leader_election_id,
            endpoints: Endpoints {
                metrics: Endpoint::plain(self.metrics_bind_address),
                webhooks,
                receivers,
                profiler: Profiler::At(Endpoint::plain(self.pprof_bind_address)),
                ..Endpoints::probes_at(self.health_probe_bind_address)
            },
            tls: Tls::Given(Profile::default()),
        }
    }
}

fn format(text: &str) -> Result<Format, &'static str> {
    match text.trim().to_lowercase().as_str() {
        "console" | "text" => Ok(Format::Text),
        "json" => Ok(Format::Json),
        _ => Err("expected console or json"),
    }
}

fn level(text: &str) -> Result<Verbosity, tracing::metadata::ParseLevelError> {
    (!text.eq_ignore_ascii_case("discard")).then(|| text.parse()).transpose().map(Verbosity)
}
