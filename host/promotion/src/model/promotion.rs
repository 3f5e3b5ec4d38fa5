use std::collections::BTreeMap;

use go_kargo::{FreightReference, Origin, go_structs};
use serde_json::Value;

use super::{
    FreightCollection, GoDuration, PromotionPhase, Reference, StepStatus, Time, Typed, Variable,
};
use crate::keys;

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
        phase: PromotionPhase,
        message: String,
        freight: Option<FreightReference>,
        freight_collection: Option<FreightCollection>,
        health_checks: Vec<HealthCheck>,
        started_at: Option<Time>,
        finished_at: Option<Time>,
        current_step: usize,
        step_execution_metadata: Vec<StepRecord>,
        /// The steps' outputs, by alias.
        state: BTreeMap<String, Value>,
    }
    /// What has become of one step so far.
    pub struct StepRecord {
        alias: String,
        started_at: Option<Time>,
        finished_at: Option<Time>,
        error_count: u32,
        status: StepStatus,
        message: String,
        continue_on_error: bool,
    }
    /// What a step asks its Stage to watch once the Promotion has succeeded.
    pub struct HealthCheck { uses: String, config: HealthCheckConfig }
    pub struct HealthCheckConfig { apps: Vec<ApplicationCheck> }
    pub struct ApplicationCheck { name: String, namespace: String, desired_revisions: Vec<String> }
}

impl Promotion {
    /// Who or what asked for it, in a word or two.
    pub fn cause(&self) -> &str {
        let actor = self.annotation(keys::CREATE_ACTOR);
        actor.or(self.annotation(keys::ROLLBACK).map(|_| "rollback")).unwrap_or("auto-promotion")
    }
}

impl HealthCheck {
    /// The one kind of check that Kargo has.
    pub const ARGOCD: &str = "argocd-update";
}

impl Step {
    /// The name by which the step at this index is known.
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

    /// The Freight that the Stage will have if the Promotion succeeds.
    pub(crate) fn collected_freight(&self) -> impl Iterator<Item = &FreightReference> {
        self.freight_collection.iter().flat_map(|collection| collection.items.values())
    }

    pub(crate) fn has_failures(&self) -> bool {
        self.decisive_steps()
            .any(|step| matches!(step.status, StepStatus::Failed | StepStatus::Errored))
    }
}
