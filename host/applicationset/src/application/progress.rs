//! What a rollout needs to know of a live Application.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strew_engine::Object;
use strew_sandbox::Error;

use super::{normalize, schema};

/// The parts of an Application's status that a rollout follows.
///
/// Times are as Kubernetes writes them, and so compare as text.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub revisions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reconciled: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<Operation>,
    /// A sync has been asked for, and is not over.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub syncing: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cannot_sync: bool,
    /// Its sync status is that of an earlier spec.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lagging: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Operation {
    pub phase: OperationPhase,
    pub started_at: String,
    /// Whether a staged rollout asked for it, to take the Application back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_rollback: bool,
}

/// The name of an entry in a rollback's `operation.info`.
pub const ROLLBACK_INFO: &str = "strew.dev/rollback";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OperationState {
    phase: OperationPhase,
    started_at: String,
    operation: Request,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    info: Vec<Info>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Info {
    name: String,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum OperationPhase {
    Succeeded,
    Failed,
    Error,
    /// Any phase in which the sync is not over, such as `Terminating`.
    #[default]
    #[serde(other)]
    Running,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    sync: Sync,
    reconciled_at: Option<String>,
    operation_state: Option<OperationState>,
    conditions: Vec<Condition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Sync {
    revision: Option<String>,
    revisions: Vec<String>,
    compared_to: Option<Value>,
}

#[derive(Deserialize)]
struct Condition {
    r#type: String,
}

impl Progress {
    /// Reads an Application as the API server has it. `spec` is its own, normalised.
    pub(super) fn observe(application: &Object, spec: &Value) -> Result<Self, Error> {
        let Status { sync, reconciled_at, operation_state, conditions } = application.status()?;
        let single = sync.revision.filter(|revision| !revision.is_empty());
        Ok(Self {
            revisions: if sync.revisions.is_empty() {
                Vec::from_iter(single)
            } else {
                sync.revisions
            },
            reconciled: reconciled_at,
            operation: operation_state.map(|OperationState { phase, started_at, operation }| {
                let is_rollback = operation.info.iter().any(|info| info.name == ROLLBACK_INFO);
                Operation { phase, started_at, is_rollback }
            }),
            syncing: matches!(application.get::<Option<IgnoredAny>>("operation"), Ok(Some(_))),
            cannot_sync: conditions
                .iter()
                .any(|each| matches!(&*each.r#type, "InvalidSpecError" | "UnknownError")),
            lagging: sync.compared_to.is_some_and(|compared| lags(compared, spec)),
        })
    }

    /// Reads an Application in the cache.
    pub fn of(application: &Object) -> Result<Self, Error> {
        match application.get("progress").map_err(Error::invalid)? {
            Some(progress) => Ok(progress),
            // The cache has kept a status that does not parse. Reading it gives the error.
            None => Self::observe(application, &application.spec()?),
        }
    }
}

fn lags(mut compared: Value, spec: &Value) -> bool {
    if schema::SPEC.conform(&mut compared).is_err() {
        return false;
    }
    normalize(&mut compared);
    let field = if spec.get("sources").is_some() { "sources" } else { "source" };
    let said = |value: &&Value| **value != json!({"repoURL": ""});
    compared
        .get(field)
        .filter(said)
        .zip(spec.get(field))
        .is_some_and(|(compared, own)| compared != own)
}
