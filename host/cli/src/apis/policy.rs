//! In place of Open Cluster Management's policy propagator.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, io};

use anyhow::Result;
use axum::Router;
use clap::{Args, value_parser};
use serde_json::Value;
use strew_engine::{
    ControllerMetrics, Engine, Forecast, Object, RateLimiter, Review, Source, WriteOptions,
};
use strew_policy::{Comparing, Options, POLICY, POLICY_SET, Preview, Rules, Subject, Tuning};
use tracing::Level;

use super::render::{PairRenderer, RenderContext, Renderer};
use super::run::{Apis, Fatal, Launch, Tls};
use super::{Api, Kinds, Manager, ParentStatus};
use crate::logging::{self, Format, Klog};
use crate::serve::{self, Endpoint, Endpoints, Identity, Process, ProcessOptions, Profile};

pub struct Policies;

static KINDS: Kinds = Kinds {
    main: POLICY,
    parents: &[POLICY],
    children: &["Policy"],
    gated: &["Policy"],
    staged: &[POLICY],
    deployers: &["Policy"],
    templates: &["spec.policy-templates", "spec.remediationAction"],
    inputs: &[
        "PlacementBinding",
        "PolicySet",
        "Placement",
        "PlacementDecision",
        "PlacementRule",
        "ManagedCluster",
        "ManagedClusterSet",
        "ManagedClusterSetBinding",
        "AddOnPlacementScore",
    ],
    cluster_scoped: &strew_policy::CLUSTER_SCOPED,
    extended: &[POLICY],
    short_names: &[
        ("Policy", &["policies", "plc"]),
        ("Placement", &["placements"]),
        ("PlacementRule", &["placementrules", "plr"]),
    ],
    keywords: &["open-cluster-management.io"],
};

pub struct Settings {
    pub options: Options,
    pub tuning: Tuning,
    /// If this is not given, PlacementRules are watched where their CRD exists.
    pub rules: Option<Rules>,
    pub compliance: ComplianceMetric,
}

/// Whether each scrape writes `policy_governance_info`, which has a series for each Policy.
pub enum ComplianceMetric {
    Off,
    On,
    /// The scrapes also count as the reconciles of upstream's controller for it.
    AsController {
        workers: u16,
    },
}

/// The operator, and what its scrapes need.
struct Propagator {
    operator: Arc<strew_policy::Operator>,
    reports_compliance: bool,
    scrapes: Option<ControllerMetrics>,
}

impl Api for Policies {
    type Settings = Settings;

    fn name(&self) -> &'static str {
        "policy"
    }

    fn kinds(&self) -> &'static Kinds {
        &KINDS
    }

    fn crds(&self) -> Vec<Value> {
        strew_policy::crds()
    }

    async fn manager(settings: Settings, process: &Process) -> Result<Arc<dyn Manager>> {
        let Process { engine, api, writer, .. } = process;
        let rules = match settings.rules {
            Some(rules) => rules,
            None => strew_policy::Operator::detect_rules(engine, api).await?,
        };
        let operator = Arc::new(strew_policy::Operator::new(
            engine.clone(),
            api.clone(),
            writer.clone(),
            settings.options,
            settings.tuning,
            rules,
        ));
        let scrapes = match settings.compliance {
            ComplianceMetric::AsController { workers } => {
                Some(engine.metrics.controller("policy", "policy-metrics", workers.into(), || 0))
            }
            ComplianceMetric::On | ComplianceMetric::Off => None,
        };
        let reports_compliance = !matches!(settings.compliance, ComplianceMetric::Off);
        Ok(Arc::new(Propagator { operator, reports_compliance, scrapes }))
    }

    fn fleet(&self, _namespace: &str) -> Vec<Source> {
        strew_policy::fleet()
    }

    fn optional_fleet(&self) -> Vec<Source> {
        strew_policy::scheduling()
    }

    fn summary(&self, child: &Object) -> Option<[String; 2]> {
        strew_policy::summary(child)
    }

    fn cluster_of(&self, child: &Object) -> Option<String> {
        strew_policy::cluster_of(child)
    }

    fn takes_workloads(&self, child: &Object) -> bool {
        strew_policy::takes_workloads(child)
    }

    fn reported(&self, namespace: Option<&str>) -> Vec<Source> {
        vec![strew_policy::roots(namespace)]
    }

    fn parent_status(&self, root: &Object) -> Result<ParentStatus, strew_sandbox::Error> {
        let mut reported = ParentStatus::of(root);
        for (subject, message) in strew_policy::notices_of(root)? {
            match subject {
                Subject::Brake => reported.held_deletions = Some(message),
                Subject::Freeze => reported.freeze = Some(message),
                Subject::Rollout => {}
                Subject::RolloutError => reported.error = Some(message),
                Subject::Cluster(name) => {
                    _ = reported.error.get_or_insert(format!("cluster {name}: {message}"))
                }
            }
        }
        Ok(reported)
    }

    fn generator_inputs(&self, document: &Value) -> Option<Vec<String>> {
        strew_policy::generator_inputs(document)
    }

    fn schemas(&self) -> Vec<Value> {
        strew_policy::schemas()
    }

    fn forecast(&self, engine: &Arc<Engine>, earlier: &[Forecast]) -> Vec<Forecast> {
        strew_policy::forecast(engine, earlier)
    }

    fn prunes(&self, before: &Object, after: &Object) -> Vec<String> {
        strew_policy::prunes(before, after)
    }

    fn export(&self, live: &Object, exported: &mut Object) {
        strew_policy::export(live, exported);
    }

    fn annotations(&self) -> &'static [(&'static str, &'static str)] {
        &[(strew_policy::KEEP_LAST_GOOD, "a template that fails would overwrite its replica")]
    }
}

impl Manager for Propagator {
    fn is_synced(&self) -> bool {
        self.operator.is_ready()
    }

    fn start(self: Arc<Self>) -> io::Result<()> {
        self.operator.clone().start()
    }

    fn webhooks(self: Arc<Self>) -> io::Result<Router> {
        let policies =
            serve::admission(POLICY, |review: &Review| match (&review.object, &review.old) {
                (Some(policy), None) => strew_policy::validate_new_policy(policy).map(|()| None),
                (Some(policy), Some(_)) => strew_policy::validate_policy(policy).map(|()| None),
                (None, _) => Ok(None),
            });
        let sets = serve::admission(POLICY_SET, |review: &Review| {
            review.object.iter().try_for_each(strew_policy::validate_set).map(|()| None)
        });
        Ok(Router::new()
            .route("/validate-policy-open-cluster-management-io-v1-policy", policies)
            .route("/validate-policy-open-cluster-management-io-v1beta1-policyset", sets))
    }

    fn write_metrics(&self, text: &mut String) -> fmt::Result {
        if let Some(scrapes) = &self.scrapes {
            scrapes.measure(|| self.operator.write_compliance(text))?;
        } else if self.reports_compliance {
            self.operator.write_compliance(text)?;
        }
        self.operator.write_metrics(text)
    }
}

#[derive(Args, Clone)]
#[group(id = "policy rendering")]
pub struct RenderOptions {
    #[command(flatten)]
    options: Options,
}

impl RenderOptions {
    pub fn renderer(self, context: &RenderContext) -> Result<Renderer> {
        let preview = self.preview(context);
        Ok(Box::new(move |policy, since| preview.render(policy, since)))
    }

    pub fn pair_renderer(&self, contexts: [&RenderContext; 2]) -> PairRenderer {
        let comparing = Comparing::new(contexts.map(|context| self.preview(context)));
        Box::new(move |roots, since| comparing.render(roots, since))
    }

    fn preview(
        &self,
        RenderContext { engine, forecasts, clusters, .. }: &RenderContext,
    ) -> Preview {
        Preview::new(engine.clone(), self.options.clone(), forecasts.clone(), clusters.clone())
    }
}

#[derive(Args)]
pub struct Flags {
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

impl Flags {
    pub fn into_launch(self) -> Result<Launch> {
        logging::install(self.log_encoder, self.klog.raise(self.log_level));
        self.klog.warn_of_moot_flags();
        self.tuning.check().map_err(Fatal)?;
        if std::env::var_os("WATCH_NAMESPACE").is_some_and(|names| !names.is_empty()) {
            tracing::warn!(
                "every namespace is watched, whatever WATCH_NAMESPACE says, as by the Go propagator"
            );
        }
        let (endpoints, tls) = (self.endpoints(), self.tls());
        let settings = Settings {
            options: self.options,
            tuning: self.tuning,
            rules: self.disable_placementrule.map(|is_disabled| match is_disabled {
                true => Rules::Unwatched,
                false => Rules::Watched,
            }),
            compliance: match self.disable_report_metrics {
                Some(true) => ComplianceMetric::Off,
                _ => {
                    ComplianceMetric::AsController { workers: self.policy_metrics_max_concurrency }
                }
            },
        };
        Ok(Launch {
            process: self.process,
            namespace: None,
            apis: Apis::only(Policies.with(settings)),
            writes: WriteOptions {
                rate_limiter: RateLimiter::new(self.client_qps, self.client_burst),
                dry_run: false,
            },
            lease: (self.leader_elect != Some(false)).then_some(self.leader_election_id),
            endpoints,
            tls,
        })
    }

    fn endpoints(&self) -> Endpoints {
        let metrics = Endpoint {
            address: self.metrics_bind_address.clone(),
            identity: (self.secure_metrics == Some(true))
                .then(|| Identity::in_folder(&self.metrics_cert_dir).or_self_signed()),
        };
        let webhooks = match self.enable_webhooks {
            Some(false) => Endpoint::off(),
            _ => Endpoint::secure(
                self.webhook_bind_address.clone(),
                Identity::in_folder(&self.webhook_cert_dir),
            ),
        };
        Endpoints {
            metrics,
            max_scrapes: Some(self.policy_metrics_max_concurrency),
            webhooks,
            ..Endpoints::probes_at(self.health_probe_bind_address.clone())
        }
    }

    fn tls(&self) -> Tls {
        let min_version = self.tls_min_version.clone().unwrap_or_default();
        if min_version.is_empty() && self.tls_cipher_suites.is_empty() {
            return Tls::OpenShift;
        }
        let ciphers = self.tls_cipher_suites.clone();
        Tls::Given(Profile { min_version, ciphers, groups: Vec::new(), http2: true })
    }
}
