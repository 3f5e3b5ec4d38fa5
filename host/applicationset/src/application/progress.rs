//! What a rollout needs to know of a live Application.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use strew_engine::Object;
use strew_sandbox::Error;

use super::{normalize, schema};

/// The parts of an Application's status that a rollout follows.
///
/// Times are as Kubernetes writes them, and so compare as text.
#[derive(Default, PartialEq, Serialize, Deserialize)]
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

#[derive(Default, PartialEq, Serialize, Deserialize)]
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

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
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
struct Status<'a> {
    #[serde(borrow)]
    sync: Sync<'a>,
    reconciled_at: Option<String>,
    operation_state: Option<OperationState>,
    conditions: Vec<Condition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Sync<'a> {
    revision: Option<String>,
    revisions: Vec<String>,
    #[serde(borrow)]
    compared_to: Option<&'a RawValue>,
}

/// The sources of a spec, or those that Argo CD has compared, as JSON text.
#[derive(Default, Deserialize)]
struct Sources<'a> {
    #[serde(borrow)]
    source: Option<&'a RawValue>,
    #[serde(borrow)]
    sources: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Condition {
    r#type: String,
}

impl Progress {
    /// Reads an Application whose spec is normalised, and whose status is whole.
    pub(super) fn observe(application: &Object) -> Result<Self, Error> {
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
            lagging: sync.compared_to.is_some_and(|compared| lags(compared.get(), application)),
        })
    }

    /// Whether a later state says anything new. Argo CD reconciles each Application every few
    /// minutes, and the time of that matters only while an outcome waits to be confirmed by it.
    pub(super) fn is_like(&self, later: Self) -> bool {
        let is_unconfirmed =
            |it: &Operation| self.reconciled.as_ref().is_none_or(|at| *at < it.started_at);
        match self.cannot_sync || self.operation.as_ref().is_some_and(is_unconfirmed) {
            true => *self == later,
            false => *self == Self { reconciled: self.reconciled.clone(), ..later },
        }
    }

    /// Reads an Application in the cache.
    pub fn of(application: &Object) -> Result<Self, Error> {
        match application.get("progress").map_err(Error::invalid)? {
            Some(progress) => Ok(progress),
            // The cache has kept a status that does not parse. Reading it gives the error.
            None => Self::observe(application),
        }
    }
}

impl Sources<'_> {
    fn in_force(&self) -> Option<&str> {
        self.sources.or(self.source).map(RawValue::get)
    }
}

fn lags(compared: &str, application: &Object) -> bool {
    let own: Sources = application.get("spec").unwrap_or_default();
    if serde_json::from_str(compared).is_ok_and(|it: Sources| it.in_force() == own.in_force()) {
        return false;
    }
    let mut compared: Value = serde_json::from_str(compared).unwrap_or_default();
    let spec: Value = application.get("spec").unwrap_or_default();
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
