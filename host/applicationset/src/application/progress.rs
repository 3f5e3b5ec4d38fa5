//! What a rollout needs to know of a live Application.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strew_engine::Object;

use super::{normalize, schema};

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
    pub phase: String,
    pub started_at: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    sync: Sync,
    reconciled_at: Option<String>,
    operation_state: Option<Operation>,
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
    /// From an Application as the API server has it. `spec` is its own, normalised.
    pub(super) fn observe(application: &Object, spec: &Value) -> Self {
        let Status { sync, reconciled_at, operation_state, conditions } =
            application.get("status").unwrap_or_default();
        let single = sync.revision.filter(|revision| !revision.is_empty());
        Self {
            revisions: if sync.revisions.is_empty() {
                Vec::from_iter(single)
            } else {
                sync.revisions
            },
            reconciled: reconciled_at,
            operation: operation_state,
            syncing: matches!(application.get::<Option<IgnoredAny>>("operation"), Ok(Some(_))),
            cannot_sync: conditions
                .iter()
                .any(|each| matches!(&*each.r#type, "InvalidSpecError" | "UnknownError")),
            lagging: sync.compared_to.is_some_and(|compared| lags(compared, spec)),
        }
    }

    /// From an Application in the cache.
    pub fn of(application: &Object) -> Self {
        application.get("progress").unwrap_or_default()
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
