//! Open Cluster Management's Policies.
//!
//! A *root* Policy lives in a user's namespace. PlacementBindings tie it, directly or through a
//! PolicySet, to a Placement or PlacementRule, whose decisions name clusters. Each such cluster's
//! namespace gets a *replica*, with the root's hub templates filled in for that cluster. Agents
//! report compliance on the replicas, and it is summed up on roots and sets, where it may set off
//! a PolicyAutomation.

mod admission;
mod cache;
mod cipher;
mod control;
mod crds;
mod lookups;
mod names;
mod placement;
mod plan;
mod preview;
mod replica;
mod rollout;
mod root;
mod set;

use clap::Args;
use strew_engine::{Kind, Source, Threshold};

pub use crate::admission::{validate_new_policy, validate_policy, validate_set};
pub use crate::cache::roots;
pub use crate::control::{LEASE, Operator, Rules, Subject, Tuning, notices_of};
pub use crate::crds::{crds, schemas};
pub use crate::names::KEEP_LAST_GOOD;
pub use crate::preview::{
    Clusters, Comparing, Preview, cluster_of, export, forecast, generator_inputs, prunes, summary,
    takes_workloads,
};

pub const POLICY: Kind = Kind::known("policy.open-cluster-management.io/v1", "Policy");
pub const POLICY_SET: Kind = Kind::known("policy.open-cluster-management.io/v1beta1", "PolicySet");
const BINDING: Kind = Kind::known("policy.open-cluster-management.io/v1", "PlacementBinding");
const AUTOMATION: Kind =
    Kind::known("policy.open-cluster-management.io/v1beta1", "PolicyAutomation");
const CLUSTER: Kind = Kind::known("cluster.open-cluster-management.io/v1", "ManagedCluster");
const PLACEMENT: Kind = Kind::known("cluster.open-cluster-management.io/v1beta1", "Placement");
const DECISION: Kind =
    Kind::known("cluster.open-cluster-management.io/v1beta1", "PlacementDecision");
const RULE: Kind = Kind::known("apps.open-cluster-management.io/v1", "PlacementRule");
const CLUSTER_SET: Kind =
    Kind::known("cluster.open-cluster-management.io/v1beta2", "ManagedClusterSet");
const SET_BINDING: Kind =
    Kind::known("cluster.open-cluster-management.io/v1beta2", "ManagedClusterSetBinding");
const SCORE: Kind =
    Kind::known("cluster.open-cluster-management.io/v1alpha1", "AddOnPlacementScore");

/// The kinds of OCM and OpenShift that hub templates read and that have no namespace, for when
/// there is no server to ask.
pub const CLUSTER_SCOPED: [&str; 5] =
    ["ClusterClaim", "ClusterVersion", "Infrastructure", "ManagedCluster", "ManagedClusterSet"];

/// The settings that change what replicas hold.
#[derive(Args, Clone)]
#[group(id = "policy options")]
#[command(next_help_heading = "Policies")]
pub struct Options {
    /// Functions that hub templates may not call, besides env and expandenv
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    template_function_denylist: Vec<String>,

    /// Hold a policy's deletions if they are more than this many and this share, as in 10,50%
    #[arg(
        long,
        value_name = "COUNT,PERCENT%",
        default_value = "off",
        env = "STREW_POLICY_DELETION_BRAKE"
    )]
    policy_deletion_brake: Threshold,

    /// Leave a working replica as it is while its hub templates fail, unless its Policy says otherwise
    #[arg(long, env = "STREW_KEEP_LAST_GOOD_REPLICAS")]
    keep_last_good_replicas: Option<bool>,
}

impl Options {
    fn keeps_last_good(&self, root: &root::Root) -> bool {
        root.keeps_last_good.or(self.keep_last_good_replicas).unwrap_or(false)
    }
}

/// What decides where policies go, besides their bindings.
pub fn fleet() -> Vec<Source> {
    [CLUSTER, PLACEMENT, DECISION, RULE].map(cache::everywhere).into()
}

/// What else Placements are predicted by.
pub fn scheduling() -> Vec<Source> {
    [CLUSTER_SET, SET_BINDING, SCORE].map(cache::everywhere).into()
}
