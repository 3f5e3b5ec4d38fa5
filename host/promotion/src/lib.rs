//! Kargo's Warehouses, Stages and Promotions.
//!
//! A Warehouse polls repositories, and makes Freight of the newest artifacts. A Stage queues its
//! Promotions, checks and verifies what they brought, and marks the Freight for the Stages after
//! it. A Promotion runs steps, which are modules, in a work directory of its own.
//!
//! `model` has the objects' types, and `decisions` the rules, which need no cluster. `warehouse`,
//! `stage` and `promotion` are the reconcilers around them, and `step_host` is what steps act through.
//!
//! [`Operator`] runs all that. Standalone it also looks after Projects, and [`Admission`] does what
//! Kargo's webhooks do. [`Receivers`] hear of pushes before a poll would.

mod admission;
mod conditions;
mod crds;
mod credentials;
mod decisions;
mod events;
mod expressions;
mod heartbeat;
mod keys;
mod lookup;
mod malformed;
mod management;
mod metrics;
mod model;
mod names;
mod operator;
mod pattern;
mod promotion;
mod receivers;
pub mod requests;
mod scope;
mod services;
mod settings;
mod stage;
mod step_host;
mod trial;
mod warehouse;

use k8s_openapi::api::authorization::v1::ResourceAttributes;
use strew_engine::Kind;

pub use crate::admission::Admission;
pub use crate::conditions::error_of;
pub use crate::crds::crds;
pub use crate::model::{Freight, GATES, Promotion, PromotionPhase, Stage, Warehouse};
pub use crate::operator::Operator;
pub use crate::receivers::{Delivery, Receivers};
pub use crate::settings::Settings;
pub use crate::trial::Trial;

const API_VERSION: &str = "kargo.akuity.io/v1alpha1";
pub const WAREHOUSE: Kind = Kind::known(API_VERSION, "Warehouse");
pub const FREIGHT: Kind = Kind::known(API_VERSION, "Freight");
pub const STAGE: Kind = Kind::known(API_VERSION, "Stage");
pub const PROMOTION: Kind = Kind::known(API_VERSION, "Promotion");
pub const TASK: Kind = Kind::known(API_VERSION, "PromotionTask");
pub const CLUSTER_TASK: Kind = Kind::known(API_VERSION, "ClusterPromotionTask");
const PROJECT: Kind = Kind::known(API_VERSION, "Project");
pub const PROJECT_CONFIG: Kind = Kind::known(API_VERSION, "ProjectConfig");
pub const CLUSTER_CONFIG: Kind = Kind::known(API_VERSION, "ClusterConfig");
pub const KINDS: [Kind; 9] = [
    WAREHOUSE,
    FREIGHT,
    STAGE,
    PROMOTION,
    TASK,
    CLUSTER_TASK,
    PROJECT,
    PROJECT_CONFIG,
    CLUSTER_CONFIG,
];

const ARGO_VERSION: &str = "argoproj.io/v1alpha1";
const APPLICATION: Kind = Kind::known(ARGO_VERSION, "Application");
const ANALYSIS_RUN: Kind = Kind::known(ARGO_VERSION, "AnalysisRun");
const NAMESPACE: Kind = Kind::known("v1", "Namespace");

type Result<T, E = strew_sandbox::Error> = std::result::Result<T, E>;

/// Does work on every item and then gives the first error, so that one bad item spoils only itself.
fn try_all<T, E>(
    items: impl IntoIterator<Item = T>,
    work: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let results: Vec<_> = items.into_iter().map(work).collect();
    results.into_iter().collect()
}

/// What RBAC must allow whoever promotes to a Stage, or approves Freight for it.
pub fn promoting(project: &str, stage: &str) -> ResourceAttributes {
    ResourceAttributes {
        verb: Some("promote".into()),
        group: Some(STAGE.group().into()),
        resource: Some("stages".into()),
        namespace: Some(project.into()),
        name: Some(stage.into()),
        ..Default::default()
    }
}
