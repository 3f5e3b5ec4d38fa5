use std::collections::BTreeMap;

use go_kargo::{FreightReference, Origin, go_structs};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    GoDuration, HealthState, PromotionStatus, Reference, TemplateSpec, Time, Typed, Variable,
    VerificationPhase,
};
use crate::conditions::Conditions;

pub type Stage = Typed<StageSpec, StageStatus>;

/// How many collections a Stage remembers, and how many verifications of each.
pub const HISTORY: usize = 10;

go_structs! {
    pub struct StageSpec {
        shard: String,
        vars: Vec<Variable>,
        requested_freight: Vec<FreightRequest>,
        promotion_template: Template,
        verification: Option<VerificationSpec>,
    }
    pub struct Template { spec: TemplateSpec }
    pub struct FreightRequest { origin: Origin, sources: Sources }
    pub struct Sources {
        direct: bool,
        stages: Vec<String>,
        required_soak_time: GoDuration,
        availability_strategy: AvailabilityStrategy,
        auto_promotion_options: AutoPromotionOptions,
    }
    pub struct AutoPromotionOptions { selection_policy: SelectionPolicy }
    pub struct VerificationSpec { analysis_templates: Vec<Reference>, analysis_run_metadata: RunMetadata, args: Vec<Variable> }
    pub struct RunMetadata { labels: BTreeMap<String, String>, annotations: BTreeMap<String, String> }

    pub struct StageStatus {
        conditions: Conditions,
        last_handled_refresh: String,
        /// The collections that the Stage has had, the current one first.
        freight_history: Vec<FreightCollection>,
        freight_summary: String,
        health: Option<Health>,
        observed_generation: Option<i64>,
        current_promotion: Option<PromotionReference>,
        last_promotion: Option<PromotionReference>,
        auto_promotion_enabled: bool,
        /// The holds that finished Promotions have left, by origin.
        auto_promotion_holds: BTreeMap<String, Hold>,
        /// The same, with those of unfinished Promotions.
        effective_auto_promotion_holds: BTreeMap<String, Hold>,
        metadata: StageMetadata,
    }
    /// The part of `status.metadata` that is not the steps'. It is never emptied, since the patch
    /// for that would take theirs too.
    pub struct StageMetadata { stable_freight: Value }
    /// One piece of Freight for each origin.
    pub struct FreightCollection { id: String, items: BTreeMap<String, FreightReference>, verification_history: Vec<Verification> }
    pub struct Verification {
        id: String,
        actor: String,
        start_time: Option<Time>,
        finish_time: Option<Time>,
        phase: VerificationPhase,
        message: String,
        analysis_run: Option<RunReference>,
    }
    pub struct AnalysisRunStatus { phase: VerificationPhase, message: String, completed_at: Option<Time> }
    pub struct Health { status: HealthState, issues: Vec<String>, output: Value }
    pub struct PromotionReference { name: String, freight: Option<FreightReference>, status: PromotionStatus, finished_at: Option<Time> }
    /// A person's choice of older Freight, which auto-promotion must not undo.
    pub struct Hold { freight_name: String, origin: Origin, promotion_name: String, actor: String, created_at: Option<Time> }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunReference {
    pub namespace: String,
    pub name: String,
    pub phase: VerificationPhase,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum AvailabilityStrategy {
    All,
    #[default]
    #[serde(alias = "")]
    OneOf,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SelectionPolicy {
    #[default]
    NewestFreight,
    MatchUpstream,
}

impl Stage {
    /// Whether the Stage has no steps, and so only passes Freight on.
    pub fn is_control_flow(&self) -> bool {
        self.spec.promotion_template.spec.steps.is_empty()
    }

    /// What the Stage requests from an origin, if anything.
    pub fn request_for(&self, origin: &Origin) -> Option<&FreightRequest> {
        self.spec.requested_freight.iter().find(|request| request.origin == *origin)
    }
}

impl StageMetadata {
    /// The name of the last Freight of an origin that passed verification.
    pub fn stable_freight(&self, origin: &str) -> Option<&str> {
        self.stable_freight.get(origin)?.as_str()
    }

    pub fn all_stable_freight(&self) -> impl Iterator<Item = &str> {
        self.stable_freight.as_object().into_iter().flatten().filter_map(|(_, name)| name.as_str())
    }

    pub(crate) fn set_stable_freight(&mut self, by_origin: BTreeMap<String, String>) {
        self.stable_freight = by_origin.into_iter().collect();
    }
}

impl StageStatus {
    /// The Freight that the Stage has now.
    pub fn freight(&self) -> impl Iterator<Item = &FreightReference> {
        self.freight_history.iter().take(1).flat_map(|current| current.items.values())
    }

    /// The latest verification of that Freight.
    pub fn verification(&self) -> Option<&Verification> {
        self.freight_history.first()?.verification_history.first()
    }

    pub(crate) fn is_verifying(&self) -> bool {
        self.verification().is_some_and(|verification| !verification.phase.is_terminal())
    }

    pub(crate) fn is_running(&self, promotion: &str) -> bool {
        self.current_promotion.as_ref().is_some_and(|current| current.name == promotion)
    }

    pub(crate) fn has(&self, freight: &str) -> bool {
        self.freight().any(|held| held.name == freight)
    }

    pub(crate) fn is_healthy(&self) -> bool {
        self.health.as_ref().is_some_and(|health| health.status == HealthState::Healthy)
    }
}
