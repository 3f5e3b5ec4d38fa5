//! An ApplicationSet's spec.

use serde::Deserialize;
use serde_json::{Map, Value};
use strew_engine::Object;
use strew_sandbox::{Dialect, Error};

use crate::application::ignore::Rule;
use crate::rollout::Step;
use crate::settings::SyncPolicy;

pub const REFRESH_ANNOTATION: &str = "argocd.argoproj.io/application-set-refresh";

/// If it is `true`, a row that cannot be rendered holds back only its own Application, and pruning.
pub const SKIP_ANNOTATION: &str = "strew.dev/skip-bad-rows";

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
    ignore_application_differences: Option<Vec<Rule>>,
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
    rolling_sync: Option<RollingSync>,
    deletion_order: Option<String>,
}

#[derive(Clone, Deserialize)]
struct RollingSync {
    steps: Option<Vec<Step>>,
}

impl Blueprint {
    pub fn of(set: &Object) -> Result<Self, Error> {
        set.spec()
    }

    /// Empty if it is a template.
    pub fn project(&self) -> &str {
        self.template["spec"]["project"]
            .as_str()
            .filter(|name| !name.contains("{{"))
            .unwrap_or_default()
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

    /// None unless the strategy is RollingSync.
    pub fn steps(&self) -> Option<&[Step]> {
        let strategy = self
            .strategy
            .as_ref()
            .filter(|strategy| strategy.r#type.as_deref() == Some("RollingSync"))?;
        Some(strategy.rolling_sync.as_ref()?.steps.as_deref().unwrap_or_default())
    }

    /// The steps, if the set's Applications are to go in their reverse order.
    pub fn deletion_steps(&self) -> Option<&[Step]> {
        let reversed =
            self.strategy.as_ref()?.deletion_order.as_ref()?.eq_ignore_ascii_case("reverse");
        self.steps().filter(|steps| reversed && !steps.is_empty())
    }

    pub fn ignored(&self) -> &[Rule] {
        self.ignore_application_differences.as_deref().unwrap_or_default()
    }
}
