//! Argo CD's ApplicationSets.
//!
//! A set's generators yield rows, and each row fills the set's template to make one Application.
//! Generators read cluster Secrets, git and HTTP services, with credentials from other Secrets.
//! An Application must name an AppProject and a cluster that exist. All of these live in Argo CD's
//! namespace.
//!
//! One planner compares them with those that exist. [`render`] shows its plan. [`Operator`] applies
//! it, and writes the set's status. A [`Webhook`] hears of changes in git before a poll would.
//! A [`Deployer`] goes one step further, to the manifests of any Application.

mod application;
mod argocd;
mod crds;
mod deploy;
mod expand;
mod metrics;
mod plan;
mod reconcile;
mod render;
mod rollout;
mod set;
mod settings;
mod tuning;
mod validate;
mod webhook;

use strew_engine::Kind;

pub use crate::argocd::{RepoServer, SetScope, fleet, infer_namespace, lives_with_argocd};
pub use crate::crds::crds;
pub use crate::deploy::{
    Deployer, Surroundings, applications, applied_by_hand, as_written, capabilities_of,
    describe_cluster, is_application, is_project,
};
pub use crate::reconcile::{LEASE, Operator, Status};
pub use crate::render::{cluster_of, render, summary, takes_workloads};
pub use crate::set::SKIP_ANNOTATION;
pub use crate::settings::{Options, Settings};
pub use crate::tuning::Tuning;
pub use crate::webhook::Webhook;

const API_VERSION: &str = "argoproj.io/v1alpha1";
pub const APPLICATION_SET: Kind = Kind::known(API_VERSION, "ApplicationSet");
const APPLICATION: Kind = Kind::known(API_VERSION, "Application");
const APP_PROJECT: Kind = Kind::known(API_VERSION, "AppProject");

/// On an Application, makes Argo CD delete its workloads with it.
const RESOURCES_FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";
