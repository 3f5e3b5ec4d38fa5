use std::collections::BTreeMap;

use go_kargo::{FreightReference, Origin, go_structs};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{FreightCollection, GoDuration, Reference, Typed, Variable};

pub type Promotion = Typed<PromotionSpec, PromotionStatus>;

go_structs! {
    pub struct PromotionSpec { stage: String, freight: String, origin: Option<Origin>, vars: Vec<Variable>, steps: Vec<Step> }

    /// The spec of a Stage's template, or of a task.
    pub struct TemplateSpec { vars: Vec<Variable>, steps: Vec<Step> }
    pub struct Step {
        uses: String,
        task: Option<Reference>,
        r#as: String,
        r#if: String,
        continue_on_error: bool,
        retry: Option<Retry>,
        vars: Vec<Variable>,
        config: Option<Value>,
    }
    pub struct Retry { timeout: Option<GoDuration>, error_threshold: u32 }

    pub struct PromotionStatus {
        last_handled_refresh: String,
        phase: Phase,
        message: String,
        freight: Option<FreightReference>,
        freight_collection: Option<FreightCollection>,
        health_checks: Vec<HealthCheck>,
        started_at: String,
        finished_at: String,
        current_step: usize,
        step_execution_metadata: Vec<StepRecord>,
        /// The steps' outputs, by alias.
        state: BTreeMap<String, Value>,
    }
    pub struct StepRecord { alias: String, started_at: String, finished_at: String, error_count: u32, status: Phase, message: String, continue_on_error: bool }
    pub struct HealthCheck { uses: String, config: HealthCheckConfig }
    pub struct HealthCheckConfig { apps: Vec<ApplicationCheck> }
    pub struct ApplicationCheck { name: String, namespace: String, desired_revisions: Vec<String> }
}

/// Of a Promotion or a step. A later one is worse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Phase {
    #[default]
    #[serde(rename = "")]
    New,
    Pending,
    Succeeded,
    Skipped,
    Running,
    Aborted,
    Failed,
    Errored,
}

impl Phase {
    pub fn is_over(self) -> bool {
        !matches!(self, Self::New | Self::Pending | Self::Running)
    }
}

impl Step {
    pub fn alias(&self, index: usize) -> String {
        match (&*self.r#as, &self.task) {
            ("", Some(_)) => format!("task-{}", index + 1),
            ("", None) => format!("step-{}", index + 1),
            (given, _) => given.to_owned(),
        }
    }
}

impl PromotionStatus {
    /// The steps whose outcome is the Promotion's.
    pub(crate) fn decisive_steps(&self) -> impl Iterator<Item = &StepRecord> {
        self.step_execution_metadata.iter().filter(|step| !step.continue_on_error)
    }

    pub(crate) fn has_failures(&self) -> bool {
        self.decisive_steps().any(|step| step.status >= Phase::Failed)
    }
}
