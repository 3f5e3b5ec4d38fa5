//! An Argo CD Application, as far as Kargo reads it.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Value, json};

use crate::{self as go_kargo, go_structs};

/// Among an operation's `info`, names the Promotion that asked for it.
pub const PROMOTION_INFO: &str = "kargo.akuity.io/promotion";

go_structs! {
    pub struct Application { metadata: Metadata, spec: Spec, operation: Option<Operation>, status: Status }
    pub struct Metadata { name: String, namespace: String, annotations: BTreeMap<String, String> }
    pub struct Spec { source: Option<Value>, sources: Vec<Value>, sync_policy: Value }
    pub struct Operation { initiated_by: Initiator, info: Vec<Info> }
    pub struct Initiator { username: String }
    pub struct Info { name: String, value: String }
    pub struct Status {
        health: Health,
        sync: Revisions,
        conditions: Vec<Condition>,
        operation_state: Option<OperationState>,
        reconciled_at: Option<String>,
    }
    pub struct Health { status: String, message: String }
    /// Of a comparison, or of a sync.
    pub struct Revisions { status: String, revision: String, revisions: Vec<String> }
    pub struct Condition { r#type: String, message: String }
    pub struct OperationState {
        operation: Operation,
        phase: String,
        message: String,
        sync_result: Option<Revisions>,
        finished_at: Option<String>,
    }
}

/// Asks Argo CD to look at an Application again.
pub fn refresh_patch() -> Value {
    json!({"metadata": {"annotations": {"argocd.argoproj.io/refresh": "hard"}}})
}

impl Application {
    pub fn sources(&self) -> &[Value] {
        if self.spec.sources.is_empty() { self.spec.source.as_slice() } else { &self.spec.sources }
    }

    /// Whether it lets this Stage change it. One malformed entry spoils the list.
    pub fn authorizes(&self, project: &str, stage: &str) -> bool {
        let list = self
            .metadata
            .annotations
            .get("kargo.akuity.io/authorized-stage")
            .map_or("", String::as_str);
        let entries = list.split(',').map(str::trim).filter(|entry| !entry.is_empty());
        let pairs: Option<Vec<_>> = entries
            .map(|entry| {
                entry
                    .split_once(':')
                    .filter(|_| !entry.contains('*'))
                    .map(|(project, stage)| (project.trim(), stage.trim()))
            })
            .collect();
        pairs.is_some_and(|pairs| pairs.contains(&(project, stage)))
    }

    /// The conditions that no waiting will cure.
    pub fn faults(&self) -> impl Iterator<Item = String> {
        let faults = self
            .status
            .conditions
            .iter()
            .filter(|it| matches!(&*it.r#type, "ComparisonError" | "InvalidSpecError"));
        faults.map(move |Condition { r#type, message }| {
            format!("{self} has {type:?} condition: {message}")
        })
    }

    /// Whether its health was judged before its last operation ended. The times are in UTC.
    pub fn has_stale_health(&self) -> bool {
        self.status
            .operation_state
            .as_ref()
            .is_some_and(|state| self.status.reconciled_at < state.finished_at)
    }
}

impl fmt::Display for Application {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "Argo CD Application {:?} in namespace {:?}",
            self.metadata.name, self.metadata.namespace
        )
    }
}

impl Operation {
    pub fn promotion(&self) -> Option<&String> {
        self.info.iter().find(|info| info.name == PROMOTION_INFO).map(|info| &info.value)
    }
}

impl OperationState {
    pub fn is_complete(&self) -> bool {
        matches!(&*self.phase, "Succeeded" | "Failed" | "Error")
    }
}

impl Revisions {
    /// The first source that is not at its desired revision, and where it is.
    pub fn mismatch(&self, desired: &[String]) -> Option<(usize, &str)> {
        let observed = if self.revisions.is_empty() {
            std::slice::from_ref(&self.revision)
        } else {
            &self.revisions
        };
        let mut pairs = observed.iter().zip(desired).enumerate();
        pairs
            .find(|(_, (observed, desired))| !desired.is_empty() && observed != desired)
            .map(|(index, (observed, _))| (index, observed.as_str()))
    }
}
