//! CDPipelines and Stages, with as much of their specs as the host acts on.

use std::sync::Arc;

use serde::Deserialize;
use strew_engine::{Key, Object};
use strew_sandbox::Error;

const IN_CLUSTER: &str = "in-cluster";

pub struct Pipeline {
    pub object: Arc<Object>,
    pub spec: PipelineSpec,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PipelineSpec {
    pub applications: Vec<String>,
    pub applications_to_promote: Option<Vec<String>>,
    /// Names of CodebaseBranches, by which image streams are labelled.
    pub input_docker_streams: Vec<String>,
}

pub struct Stage {
    pub object: Arc<Object>,
    pub spec: StageSpec,
}

/// The defaults are the CRD's, for Stages that come from files.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StageSpec {
    pub name: String,
    pub cd_pipeline: String,
    pub order: i64,
    /// Where it deploys to.
    pub namespace: String,
    #[serde(default = "in_cluster")]
    pub cluster_name: String,
    #[serde(default)]
    pub trigger_type: Trigger,
}

#[derive(Default, Deserialize, PartialEq, Eq)]
pub enum Trigger {
    #[default]
    Manual,
    Auto,
    #[serde(rename = "Auto-stable")]
    AutoStable,
}

fn in_cluster() -> String {
    IN_CLUSTER.to_owned()
}

impl Pipeline {
    pub fn parse(object: Arc<Object>) -> Result<Self, Error> {
        Ok(Self { spec: object.spec()?, object })
    }

    pub fn promotes(&self, codebase: &str) -> bool {
        self.spec.applications_to_promote.iter().flatten().any(|each| each == codebase)
    }
}

impl Stage {
    pub fn parse(object: Arc<Object>) -> Result<Self, Error> {
        // The pointer would be taken for one into the pipeline.
        let named = |error: Error| Error::invalid(error.message).context(&object);
        Ok(Self { spec: object.spec().map_err(named)?, object })
    }

    /// The namespace that it is in, which is not the one that it deploys to.
    pub fn tenant(&self) -> &str {
        self.object.namespace()
    }

    /// The key of its pipeline, and so of its ApplicationSet.
    pub fn pipeline(&self) -> Key {
        Key::new(self.tenant(), &self.spec.cd_pipeline)
    }

    /// The name of the Secret that describes its cluster, unless that is this one.
    pub fn remote_cluster(&self) -> Option<&str> {
        Some(&*self.spec.cluster_name).filter(|name| !["", IN_CLUSTER].contains(name))
    }

    pub fn shares_target_with(&self, other: &Self) -> bool {
        self.object.name() != other.object.name()
            && self.spec.namespace == other.spec.namespace
            && self.remote_cluster() == other.remote_cluster()
    }
}
