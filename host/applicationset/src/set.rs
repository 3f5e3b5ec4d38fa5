//! An ApplicationSet's spec.

use serde::Deserialize;
use serde_json::{Map, Value};
use strew_engine::Object;
use strew_sandbox::{Dialect, Error};

use crate::settings::SyncPolicy;

pub const REFRESH_ANNOTATION: &str = "argocd.argoproj.io/application-set-refresh";

/// The kinds of generator, in the order in which those of one entry run.
pub const GENERATORS: [&str; 9] = [
    "list",
    "clusters",
    "git",
    "scmProvider",
    "clusterDecisionResource",
    "pullRequest",
    "matrix",
    "merge",
    "plugin",
];

/// What decides which Applications there are.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Blueprint {
    pub generators: Vec<Option<Map<String, Value>>>,
    pub template: Value,
    pub template_patch: Option<String>,
    go_template: Option<bool>,
    go_template_options: Option<Vec<String>>,
}

/// What decides how they are written.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Handling {
    sync_policy: Option<Syncing>,
    preserved_fields: Option<Preserved>,
    strategy: Option<Strategy>,
    ignore_application_differences: Option<Vec<Value>>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Syncing {
    preserve_resources_on_deletion: Option<bool>,
    applications_sync: Option<SyncPolicy>,
}

#[derive(Clone, Deserialize)]
struct Preserved {
    annotations: Option<Vec<String>>,
    labels: Option<Vec<String>>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Strategy {
    r#type: Option<String>,
    rolling_sync: Option<Value>,
}

impl Blueprint {
    pub fn of(set: &Object) -> Result<Self, Error> {
        set.spec()
    }

    pub fn dialect(&self) -> Dialect {
        match self.go_template {
            Some(true) => Dialect::Go(self.go_template_options.clone().unwrap_or_default()),
            _ => Dialect::Legacy,
        }
    }
}

impl Handling {
    pub fn of(set: &Object) -> Result<Self, Error> {
        set.spec()
    }

    pub fn policy(&self) -> Option<SyncPolicy> {
        self.sync_policy.as_ref()?.applications_sync
    }

    pub fn preserves_resources(&self) -> bool {
        self.sync_policy
            .as_ref()
            .is_some_and(|policy| policy.preserve_resources_on_deletion == Some(true))
    }

    pub fn preserved_annotations(&self) -> impl Iterator<Item = &String> {
        self.preserved_fields.iter().flat_map(|fields| fields.annotations.iter().flatten())
    }

    pub fn preserved_labels(&self) -> impl Iterator<Item = &String> {
        self.preserved_fields.iter().flat_map(|fields| fields.labels.iter().flatten())
    }

    pub fn is_rolling(&self) -> bool {
        self.strategy.as_ref().is_some_and(|strategy| {
            strategy.r#type.as_deref() == Some("RollingSync") && strategy.rolling_sync.is_some()
        })
    }

    pub fn ignores_differences(&self) -> bool {
        self.ignore_application_differences.as_ref().is_some_and(|rules| !rules.is_empty())
    }
}
