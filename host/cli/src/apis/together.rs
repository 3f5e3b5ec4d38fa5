//! `strew run` without an API: several of them in one process, over one cache.

use anyhow::Result;
use clap::Args;
use strew_engine::{RateLimiter, WriteOptions};
use tracing::Level;

use super::Api;
use super::applicationset::{self, ApplicationSets};
use super::pipeline::{self, Pipelines};
use super::policy::{self, ComplianceMetric, Policies};
use super::promotion::{self, ArgoCdCluster, Promotions};
use super::run::{Apis, Launch, Tls};
use crate::logging::{self, Format};
use crate::serve::{Endpoint, Endpoints, ProcessOptions, Profile};

#[derive(Args)]
pub struct Flags {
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

    /// Writes a second, for all APIs together; 0 is no limit
    #[arg(long, value_name = "N", default_value_t = 200.0)]
    client_qps: f64,

    /// Writes that may be made at once, beyond that rate
    #[arg(long, value_name = "N", default_value_t = 400)]
    client_burst: u32,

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

impl Flags {
    pub fn into_launch(self) -> Result<Launch> {
        logging::install(self.log_format, self.log_level);
        self.policy_tuning.check().map_err(anyhow::Error::msg)?;
        let mut all = vec![
            ApplicationSets.with(applicationset::Settings {
                options: self.set_options,
                tuning: self.set_tuning,
                repo_server: None,
            }),
            Policies.with(policy::Settings {
                options: self.policy_options,
                tuning: self.policy_tuning,
                rules: None,
                compliance: ComplianceMetric::On,
            }),
            Pipelines.with(pipeline::Settings {
                namespace: None,
                options: self.pipeline_options,
                provisioning: self.provisioning,
            }),
            Promotions.with(promotion::Settings {
                options: self.promotion_settings,
                argocd: ArgoCdCluster::ControlPlane,
                has_webhooks: false,
            }),
        ];
        let apis = if self.apis.is_empty() {
            Apis::Installed(all)
        } else {
            all.retain(|each| self.apis.iter().any(|name| name == each.api().name()));
            Apis::These(all)
        };
        Ok(Launch {
            process: self.process,
            namespace: self.namespace,
            apis,
            writes: WriteOptions {
                rate_limiter: RateLimiter::new(self.client_qps, self.client_burst),
                dry_run: false,
            },
            lease: self.leader_election_id,
            endpoints: Endpoints {
                metrics: Endpoint::plain(self.metrics_addr),
                ..Endpoints::probes_at(self.probe_addr)
            },
            tls: Tls::Given(Profile::default()),
        })
    }
}
