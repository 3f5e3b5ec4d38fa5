use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use axum::Router;
use clap::Args;
use strew_engine::{ApiServer, Engine, Key, Kind, RateLimiter, WriteOptions};
use strew_promotion::{
    Admission, FREIGHT, KINDS, Neighbours, Operator, PROMOTION, STAGE, Settings, WAREHOUSE,
};

use super::Api;
use crate::connect::Connection;
use crate::logging::{self, Format};
use crate::serve::{self, Identity, Process, ProcessOptions, Profile};

pub static API: Api = Api {
    name: "promotion",
    sign: WAREHOUSE,
    parents: &[],
    reads: &[],
    crds: strew_promotion::crds,
    summary: |_| None,
    cluster_of: |_| None,
    takes_workloads: |_| false,
    steered: &[WAREHOUSE, STAGE, strew_promotion::TASK, strew_promotion::CLUSTER_TASK],
    holds_deletions: |_| false,
    fleet: |_| Vec::new(),
};

#[derive(Args)]
pub struct Run {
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

    /// The folder with their tls.crt and tls.key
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
    settings: Settings,

    #[command(flatten)]
    process: ProcessOptions,
}

/// None logs nothing.
#[derive(Clone)]
struct Verbosity(Option<tracing::Level>);

impl Run {
    pub async fn run(self) -> Result<ExitCode> {
        self.log_level.0.into_iter().for_each(|level| logging::install(self.log_format, level));
        let is_elsewhere = self.process.connection.is_given()
            || std::env::var_os("KUBECONFIG").is_some_and(|path| !path.is_empty());
        let argocd = match self.argocd_kubeconfig {
            Some(path) => {
                Some(Connection::to(path).connect().await.context("--argocd-kubeconfig")?)
            }
            None => kube::Config::incluster()
                .ok()
                .filter(|_| is_elsewhere)
                .map(ApiServer::new)
                .transpose()?,
        };
        let (is_standalone, home) =
            (self.settings.is_standalone(), self.settings.kargo_namespace.clone());
        let process = Process::start(self.process, Some(home)).await?;
        let Process { engine, api, writer, namespace, .. } = &process;
        refuse_shards(engine)?;
        writer.set_options(WriteOptions {
            rate_limiter: RateLimiter::new(self.kube_api_qps, self.kube_api_burst),
            dry_run: false,
        });
        let operator = Operator::new(
            engine.clone(),
            api,
            writer.clone(),
            Neighbours { argocd },
            self.settings,
        )
        .await?;

        serve::plain("metrics", &self.metrics_bind_address, serve::metrics(engine.metrics.clone()))
            .await?;
        if self.pprof_bind_address != "0" {
            serve::plain("profiles", &self.pprof_bind_address, serve::profiles(None)).await?;
        }
        if is_standalone {
            let identity: Identity = Profile::default().with_identity(&self.webhook_cert_path);
            serve::secure(
                "webhooks",
                &self.webhook_bind_address,
                identity,
                webhooks(&operator.admission()),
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
        let lease = self.leader_election_id.map(|name| Key::new(namespace, &name));
        process.lead(lease, || operator.start()).await
    }
}

pub(super) fn refuse_shards(engine: &Engine) -> Result<()> {
    ensure!(
        engine.shard().is_none(),
        "--shard does not split promotions, which have Kargo's own label: give --shard-name"
    );
    Ok(())
}

/// At the paths of Kargo's own.
fn webhooks(admission: &Admission) -> Router {
    let route =
        |router: Router,
         verb: &str,
         kind: Kind,
         judge: fn(&Admission, &strew_engine::Review) -> Result<_, strew_sandbox::Error>| {
            let (admission, path) = (
                admission.clone(),
                format!("/{verb}-kargo-akuity-io-v1alpha1-{}", kind.name.to_lowercase()),
            );
            router.route(
                &path,
                serve::admission(kind, move |review| {
                    judge(&admission, review).map_err(|error| error.message)
                }),
            )
        };
    let guard = admission.clone();
    let guard = serve::admission(Kind::SECRET, move |review| {
        guard.guard_replica(review).map(|()| None).map_err(|error| error.message)
    });
    let router = Router::new().route("/validate-v1-replicated-resource", guard);
    let router = [FREIGHT, PROMOTION, STAGE, WAREHOUSE]
        .into_iter()
        .fold(router, |router, kind| route(router, "mutate", kind, Admission::mutate));
    KINDS.into_iter().fold(router, |router, kind| {
        route(router, "validate", kind, |admission, review| {
            admission.validate(review).map(|()| None)
        })
    })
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
