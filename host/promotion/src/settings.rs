//! The operator's choices. Each variable is the one that Kargo reads.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use go_regexp::Regexp;
use strew_engine::Object;

use crate::keys;
use crate::model::parse_duration;

#[derive(Args, Clone)]
#[command(next_help_heading = "Promotions")]
#[group(id = "promotion")]
pub struct Settings {
    /// Also do the work of Kargo's webhooks server, management controller and garbage collector
    #[arg(long, env = "STREW_STANDALONE")]
    standalone: Option<bool>,

    /// Serve the objects that are labelled with this shard
    #[arg(
        long,
        value_name = "NAME",
        default_value = "",
        hide_default_value = true,
        env = "SHARD_NAME"
    )]
    pub(crate) shard_name: String,

    /// With a shard's name, also serve the objects that have no shard
    #[arg(long, env = "IS_DEFAULT_CONTROLLER")]
    is_default_controller: Option<bool>,

    /// Where Kargo is installed, and heartbeats go
    #[arg(long, value_name = "NS", default_value = "kargo", env = "KARGO_NAMESPACE")]
    pub kargo_namespace: String,

    /// Where ClusterConfig's Secrets are
    #[arg(
        long,
        value_name = "NS",
        default_value = "kargo-system-resources",
        env = "SYSTEM_RESOURCES_NAMESPACE"
    )]
    pub(crate) system_resources_namespace: String,

    /// Where the credentials and settings that all Projects share are [default: nowhere]
    #[arg(long, value_name = "NS", env = "SHARED_RESOURCES_NAMESPACE")]
    pub(crate) shared_resources_namespace: Option<String>,

    /// The root of Kargo's web interface, for links
    #[arg(
        long,
        value_name = "URL",
        default_value = "",
        hide_default_value = true,
        env = "API_SERVER_BASE_URL"
    )]
    pub(crate) api_server_base_url: String,

    /// Standalone: the URL at which senders reach the webhook receivers, which it turns on
    #[arg(long, value_name = "URL", env = "EXTERNAL_WEBHOOK_SERVER_BASE_URL")]
    pub external_webhook_server_base_url: Option<url::Url>,

    /// Give credentials to http:// repositories too
    #[arg(long, env = "ALLOW_CREDENTIALS_OVER_HTTP")]
    pub(crate) allow_credentials_over_http: Option<bool>,

    /// Also look for credentials on Argo CD's cluster, if that is not the control plane
    #[arg(long, env = "LOCAL_CLUSTER_CREDS_FALLBACK")]
    pub local_cluster_creds_fallback: Option<bool>,

    /// Sync Applications, and take Stages' health from them [default: true]
    #[arg(long, env = "ARGOCD_INTEGRATION_ENABLED")]
    pub(crate) argocd_integration_enabled: Option<bool>,

    /// The namespace of an Application for which a step names none
    #[arg(
        id = "applications_namespace",
        long = "applications-namespace",
        value_name = "NS",
        default_value = "argocd",
        env = "ARGOCD_NAMESPACE"
    )]
    pub(crate) argocd_namespace: String,

    /// Watch Applications in that namespace only
    #[arg(long, env = "ARGOCD_WATCH_ARGOCD_NAMESPACE_ONLY")]
    pub(crate) watch_applications_namespace_only: Option<bool>,

    /// Verify Freight with Argo Rollouts' AnalysisRuns
    #[arg(long, env = "ROLLOUTS_INTEGRATION_ENABLED")]
    pub(crate) rollouts_integration_enabled: Option<bool>,

    /// The Rollouts controller that is to run them
    #[arg(long, value_name = "ID", env = "ROLLOUTS_CONTROLLER_INSTANCE_ID")]
    pub(crate) rollouts_controller_instance_id: Option<String>,

    /// No Warehouse polls more often than this
    #[arg(long, value_name = "DURATION", default_value = "0s", env = "MIN_WAREHOUSE_RECONCILIATION_INTERVAL", value_parser = parse_duration)]
    pub(crate) min_warehouse_interval: Duration,

    /// Whether a subscription may take it that tags never move
    #[arg(long, default_value = "Allow", env = "CACHE_BY_TAG_POLICY")]
    pub(crate) cache_by_tag_policy: CacheByTag,

    /// How many images' descriptions are remembered
    #[arg(long, value_name = "N", default_value_t = 100_000, env = "MAX_IMAGE_CACHE_ENTRIES")]
    pub(crate) max_image_cache_entries: usize,

    /// Requests a second to each registry
    #[arg(long, value_name = "N", default_value_t = 20.0, env = "IMAGE_REGISTRY_RATE_LIMIT")]
    pub(crate) image_registry_rate_limit: f64,

    /// The most bytes that oci-push copies to another repository; -1 is any number
    #[arg(long, value_name = "N", default_value_t = 1 << 30, env = "MAX_OCI_PUSH_ARTIFACT_SIZE", allow_negative_numbers = true)]
    pub(crate) max_oci_push_artifact_size: i64,

    /// Who commits, unless a step or ClusterConfig says
    #[arg(long, value_name = "NAME", default_value = "Kargo", env = "GITCLIENT_NAME")]
    pub(crate) git_name: String,

    /// That committer's address
    #[arg(
        long,
        value_name = "ADDRESS",
        default_value = "no-reply@kargo.io",
        env = "GITCLIENT_EMAIL"
    )]
    pub(crate) git_email: String,

    /// A GPG private key to sign commits with
    #[arg(long, value_name = "FILE", env = "GITCLIENT_SIGNING_KEY_PATH")]
    pub(crate) git_signing_key_path: Option<PathBuf>,

    /// The type of that key, of which Kargo has one
    #[arg(long, value_name = "TYPE", default_value = "gpg", value_parser = ["gpg", ""], hide_possible_values = true, env = "GITCLIENT_SIGNING_KEY_TYPE")]
    git_signing_key_type: String,

    /// How a push takes in commits that the remote has gained
    #[arg(long, default_value = "AlwaysRebase", env = "GIT_PUSH_INTEGRATION_POLICY")]
    pub(crate) git_push_integration_policy: IntegrationPolicy,

    /// The most commits that github-push replays
    #[arg(long, value_name = "N", default_value_t = 10, env = "GITHUB_PUSH_MAX_REVISIONS")]
    pub(crate) github_push_max_revisions: usize,

    /// Let GitHub vouch for commits that strew did not sign too
    #[arg(long, env = "GITHUB_PUSH_VERIFY_UNTRUSTED_COMMITS")]
    pub(crate) github_push_verify_untrusted_commits: Option<bool>,

    /// Keep Helm and Kustomize inside the work directory, which needs Linux's Landlock [default: true]
    #[arg(long, env = "STREW_CONFINE_TOOLS")]
    pub(crate) confine_tools: Option<bool>,

    /// How many Warehouses poll at once
    #[arg(
        long,
        value_name = "N",
        default_value = "4",
        env = "MAX_CONCURRENT_WAREHOUSE_RECONCILES"
    )]
    pub(crate) concurrent_warehouses: NonZeroUsize,

    /// How many Stages, control-flow ones included, are reconciled at once
    #[arg(long, value_name = "N", default_value = "4", env = "MAX_CONCURRENT_STAGE_RECONCILES")]
    pub(crate) concurrent_stages: NonZeroUsize,

    /// How many Promotions run steps at once
    #[arg(
        long,
        value_name = "N",
        default_value = "4",
        env = "MAX_CONCURRENT_PROMOTION_RECONCILES"
    )]
    pub(crate) concurrent_promotions: NonZeroUsize,

    /// Standalone: the users whose writes are Kargo's own [default: Kargo's namespace's ServiceAccounts]
    #[arg(long, value_name = "REGEX", env = "CONTROLPLANE_USER_REGEX", value_parser = |text: &str| Regexp::new(text).map(|_| text.to_owned()))]
    controlplane_user_regex: Option<String>,

    /// Standalone: how many Promotions a Stage keeps beyond its oldest unfinished one
    #[arg(long, value_name = "N", default_value_t = 20, env = "MAX_RETAINED_PROMOTIONS")]
    pub(crate) max_retained_promotions: usize,

    /// Standalone: how much Freight a Warehouse keeps beyond its oldest in use
    #[arg(long, value_name = "N", default_value_t = 20, env = "MAX_RETAINED_FREIGHT")]
    pub(crate) max_retained_freight: usize,

    /// Standalone: no younger Promotion is pruned
    #[arg(long, value_name = "DURATION", default_value = "336h", env = "MIN_PROMOTION_DELETION_AGE", value_parser = parse_duration)]
    pub(crate) min_promotion_deletion_age: Duration,

    /// Standalone: no younger Freight is pruned
    #[arg(long, value_name = "DURATION", default_value = "336h", env = "MIN_FREIGHT_DELETION_AGE", value_parser = parse_duration)]
    pub(crate) min_freight_deletion_age: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "verbatim")]
pub(crate) enum CacheByTag {
    Forbid,
    Allow,
    Require,
    Force,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "verbatim")]
pub(crate) enum IntegrationPolicy {
    AlwaysRebase,
    RebaseOrMerge,
    RebaseOrFail,
    AlwaysMerge,
}

impl Settings {
    pub fn is_standalone(&self) -> bool {
        self.standalone == Some(true)
    }

    pub(crate) fn serves(&self, object: &Object) -> bool {
        let shard = object.label(keys::SHARD).unwrap_or_default();
        shard == self.shard_name || (shard.is_empty() && self.is_default_controller == Some(true))
    }

    /// Whether this is the one shard that manages Projects.
    pub(crate) fn manages(&self) -> bool {
        self.is_standalone()
            && (self.shard_name.is_empty() || self.is_default_controller == Some(true))
    }

    pub(crate) fn is_control_plane(&self, user: &str) -> bool {
        match &self.controlplane_user_regex {
            Some(pattern) => Regexp::new(pattern).is_ok_and(|regexp| regexp.is_match(user)),
            None => user.starts_with(&format!("system:serviceaccount:{}:", self.kargo_namespace)),
        }
    }

    /// How Kargo's controller of a kind signs its events.
    pub(crate) fn actor(&self, kind: &str) -> String {
        let joint = if self.shard_name.is_empty() { "" } else { "-" };
        format!("controller:{kind}-controller{joint}{}", self.shard_name)
    }
}
