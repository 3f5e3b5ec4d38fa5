//! KubeRocketCI's CDPipelines and Stages.
//!
//! A CDPipeline names applications, and owns one ApplicationSet of its own name. Each of its Stages
//! puts one list element per application into that set, and prepares a namespace, on this cluster
//! or on one that a Secret describes. A module decides what the set and the elements hold. Other
//! tools then write image tags into the elements, so an element that exists is never replaced.
//!
//! [`render`] predicts the set. [`Operator`] writes all of it, and [`Admission`] validates edits.

mod admission;
mod blueprint;
mod cluster;
mod crds;
mod elements;
mod lookup;
mod plan;
mod reconcile;
mod render;
mod settings;
mod spec;

use strew_engine::{Kind, Source};

pub use crate::admission::Admission;
pub use crate::crds::crds;
pub use crate::reconcile::{LEASE, Operator, error_of};
pub use crate::render::render;
pub use crate::settings::{Options, Provisioning};

const API_VERSION: &str = "v2.edp.epam.com/v1";
pub const CD_PIPELINE: Kind = Kind::known(API_VERSION, "CDPipeline");
pub const STAGE: Kind = Kind::known(API_VERSION, "Stage");
const CODEBASE: Kind = Kind::known(API_VERSION, "Codebase");
const GIT_SERVER: Kind = Kind::known(API_VERSION, "GitServer");
const IMAGE_STREAM: Kind = Kind::known(API_VERSION, "CodebaseImageStream");
const APPLICATION_SET: Kind = Kind::known("argoproj.io/v1alpha1", "ApplicationSet");
const NAMESPACE: Kind = Kind::known("v1", "Namespace");

/// On a Stage, names its pipeline.
const PIPELINE_LABEL: &str = "app.edp.epam.com/cdPipelineName";
/// On a Stage's target namespace, names the namespace that the Stage is in.
const TENANT_LABEL: &str = "app.edp.epam.com/tenant";

/// What pipelines are made from, besides their Stages.
pub fn fleet() -> Vec<Source> {
    [CODEBASE, GIT_SERVER, IMAGE_STREAM].map(|kind| Source::new(kind, None)).into()
}
