use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use clap::{Args, value_parser};
use strew_engine::{ApiError, Key, Kind, RateLimiter, Review, Source, WriteOptions};
use strew_policy::{Operator, Options, POLICY, POLICY_SET, Rules, Tuning};
use tokio::sync::SetOnce;
use tracing::Level;

use crate::logging::{self, Format, Klog};
use crate::serve::{self, Process, ProcessOptions, Profile};

const OPENSHIFT_SERVER: Kind = Kind::known("config.openshift.io/v1", "APIServer");

#[derive(Args)]
pub struct Run {
    /// Where /metrics is served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":8383")]
    metrics_bind_address: String,

    /// Serve metrics over TLS, to those whom RBAC allows to get /metrics
    #[arg(long)]
    secure_metrics: Option<bool>,

    /// The folder with tls.crt and tls.key for that
    #[arg(long, value_name = "DIR", default_value = "/var/run/metrics-cert")]
    metrics_cert_dir: PathBuf,

    /// How many scrapes are answered at once, each of which goes through every Policy
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u16).range(1..))]
    policy_metrics_max_concurrency: u16,

    /// Leave out policy_governance_info, which has a series for each Policy
    #[arg(long, env = "DISABLE_REPORT_METRICS")]
    disable_report_metrics: Option<bool>,

    /// Where /healthz and /readyz are served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":8081")]
    health_probe_bind_address: String,

    /// Serve the admission webhooks [default: true]
    #[arg(long)]
    enable_webhooks: Option<bool>,

    /// Where they are served
    #[arg(long, value_name = "ADDRESS", default_value = ":9443")]
    webhook_bind_address: String,

    /// The folder with their tls.crt and tls.key
    #[arg(long, value_name = "DIR", default_value = "/tmp/k8s-webhook-server/serving-certs")]
    webhook_cert_dir: PathBuf,

    /// VersionTLS12 or VersionTLS13 [default: as OpenShift's APIServer says]
    #[arg(long, value_name = "VERSION")]
    tls_min_version: Option<String>,

    /// The suites of TLS 1.2 to offer, by their IANA names
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    tls_cipher_suites: Vec<String>,

    /// Write only while holding a Lease [default: true]
    #[arg(long)]
    leader_elect: Option<bool>,

    /// The name of that Lease
    #[arg(long, value_name = "NAME", default_value = strew_policy::LEASE)]
    leader_election_id: String,

    /// Do not watch PlacementRules [default: only if their CRD is missing]
    #[arg(long)]
    disable_placementrule: Option<bool>,

    /// Writes a second; 0 is no limit
    #[arg(long, value_name = "N", default_value_t = 200.0, env = "CONTROLLER_CONFIG_QPS")]
    client_qps: f64,

    /// Writes that may be made at once, beyond that rate
    #[arg(long, value_name = "N", default_value_t = 400, env = "CONTROLLER_CONFIG_BURST")]
    client_burst: u32,

    /// One of debug, info, warn and error, or a number, of which 0 is info
    #[arg(long, value_name = "LEVEL", default_value = "info", value_parser = logging::level)]
    log_level: Level,

    /// How each line of the log is written
    #[arg(long, default_value = "console")]
    log_encoder: Format,

    #[command(flatten)]
    klog: Klog,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    process: ProcessOptions,
}

impl Run {
    pub async fn run(self) -> Result<ExitCode> {
        logging::install(self.log_encoder, self.klog.raise(self.log_level));
        self.klog.warn_of_moot_flags();
        if let Err(fault) = self.tuning.check() {
            tracing::error!("{fault}");
            return Ok(ExitCode::FAILURE);
        }
        if std::env::var_os("WATCH_NAMESPACE").is_some_and(|names| !names.is_empty()) {
            tracing::warn!(
                "every namespace is watched, whatever WATCH_NAMESPACE says, as by the Go propagator"
            );
        }
        let process = Process::start(self.process, None).await?;
        let Process { engine, api, writer, namespace, .. } = &process;
        writer.set_options(WriteOptions {
            rate_limiter: RateLimiter::new(self.client_qps, self.client_burst),
            dry_run: false,
        });
        let rules = match self.disable_placementrule {
            Some(true) => Rules::Unwatched,
            Some(false) => Rules::Watched,
            None => Operator::detect_rules(engine, api).await?,
        };
        let operator = Arc::new(Operator::new(
            engine.clone(),
            api.clone(),
            writer.clone(),
            self.options,
            self.tuning,
            rules,
        ));

        let given = Profile {
            min_version: self.tls_min_version.unwrap_or_default(),
            ciphers: self.tls_cipher_suites,
            ..Profile::default()
        };
        let (profile, outdated) = tls_profile(&process, given).await;
        let profile = Profile { http2: true, ..profile };
        let (scraped, turns) = (operator.clone(), self.policy_metrics_max_concurrency);
        // A scrape does the work of upstream's controller of this name.
        let reports = (self.disable_report_metrics != Some(true))
            .then(|| engine.metrics.controller("policy", "policy-metrics", turns.into(), || 0));
        let metrics = serve::metrics_with(engine.metrics.clone(), Some(turns), move |text| {
            if let Some(reports) = &reports {
                reports.measure(|| scraped.write_compliance(text))?;
            }
            scraped.write_metrics(text)
        });
        if self.secure_metrics == Some(true) {
            let (identity, metrics) = (
                profile.with_identity(&self.metrics_cert_dir).or_self_signed(),
                serve::under_rbac(metrics, api.clone()),
            );
            serve::secure("metrics", &self.metrics_bind_address, identity, metrics).await?;
        } else {
            serve::plain("metrics", &self.metrics_bind_address, metrics).await?;
        }
        if self.enable_webhooks != Some(false) {
            let identity = profile.with_identity(&self.webhook_cert_dir);
            serve::secure("webhooks", &self.webhook_bind_address, identity, webhooks()).await?;
        }
        let probed = operator.clone();
        serve::plain(
            "probes",
            &self.health_probe_bind_address,
            serve::probes(move || probed.is_ready()),
        )
        .await?;

        let lease = (self.leader_elect != Some(false))
            .then(|| Key::new(namespace, &self.leader_election_id));
        tokio::select! {
            code = process.lead(lease, || operator.start()) => code,
            () = outdated => {
                tracing::info!("OpenShift's TLS profile has changed, so stopping to be started with it");
                Ok(ExitCode::SUCCESS)
            }
        }
    }
}

/// The flags' profile or else OpenShift's, and a future that ends when OpenShift's is another.
async fn tls_profile(
    process: &Process,
    given: Profile,
) -> (Profile, impl Future<Output = ()> + use<>) {
    let (changed, mut watch, mut profile) = (Arc::new(SetOnce::new()), None, given);
    if profile == Profile::default() {
        let found = process.api.get(&OPENSHIFT_SERVER, &Key::new("", "cluster")).await;
        if !matches!(found, Err(ApiError::NoSuchKind(_))) {
            profile = Profile::of_openshift(found.ok().flatten().as_ref());
            let (first, changed) = (profile.clone(), changed.clone());
            let source = Source::new(OPENSHIFT_SERVER, None).named("cluster");
            watch.insert(process.engine.store.open(&source)).follow(move |_, server| {
                if Profile::of_openshift(server) != first {
                    changed.set(()).ok();
                }
            });
        }
    }
    profile
        .unknown()
        .for_each(|setting| tracing::warn!("the TLS setting {setting:?} is not supported"));
    let outdated = async move {
        changed.wait().await;
        drop(watch);
    };
    (profile, outdated)
}

fn webhooks() -> Router {
    let policy = |review: &Review| match review {
        Review { object: Some(policy), old: None, .. } => {
            strew_policy::validate_new_policy(policy).map(|()| None)
        }
        Review { object, .. } => {
            object.iter().try_for_each(strew_policy::validate_policy).map(|()| None)
        }
    };
    let set = |review: &Review| {
        review.object.iter().try_for_each(strew_policy::validate_set).map(|()| None)
    };
    Router::new()
        .route(
            "/validate-policy-open-cluster-management-io-v1-policy",
            serve::admission(POLICY, policy),
        )
        .route(
            "/validate-policy-open-cluster-management-io-v1beta1-policyset",
            serve::admission(POLICY_SET, set),
        )
}
