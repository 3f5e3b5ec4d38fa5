use std::collections::BTreeMap;
use std::time::Duration;

use go_kargo::{FreightReference, Origin, go_structs};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Freight, GoDuration, PromotionStatus, Reference, TemplateSpec, Typed, Variable};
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
        /// The current collection is the first.
        freight_history: Vec<FreightCollection>,
        freight_summary: String,
        health: Option<Health>,
        observed_generation: Option<i64>,
        current_promotion: Option<PromotionReference>,
        last_promotion: Option<PromotionReference>,
        auto_promotion_enabled: bool,
        /// By origin.
        auto_promotion_holds: BTreeMap<String, Hold>,
        /// With those of unfinished Promotions.
        effective_auto_promotion_holds: BTreeMap<String, Hold>,
    }
    /// One piece of Freight for each origin.
    pub struct FreightCollection { id: String, items: BTreeMap<String, FreightReference>, verification_history: Vec<Verification> }
    pub struct Verification {
        id: String,
        actor: String,
        start_time: String,
        finish_time: String,
        phase: VerificationPhase,
        message: String,
        analysis_run: Option<RunReference>,
    }
    pub struct Health { status: HealthState, issues: Vec<String>, output: Value }
    pub struct PromotionReference { name: String, freight: Option<FreightReference>, status: PromotionStatus, finished_at: String }
    pub struct Hold { freight_name: String, origin: Origin, promotion_name: String, actor: String, created_at: String }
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

/// The phase of a verification, or of its AnalysisRun.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum VerificationPhase {
    #[default]
    #[serde(rename = "")]
    New,
    Pending,
    Running,
    Successful,
    Failed,
    Error,
    Aborted,
    Inconclusive,
}

/// A later one is worse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum HealthState {
    #[default]
    #[serde(rename = "")]
    Unjudged,
    Healthy,
    NotApplicable,
    Progressing,
    Unknown,
    Unhealthy,
}

impl VerificationPhase {
    pub fn is_final(self) -> bool {
        !matches!(self, Self::New | Self::Pending | Self::Running)
    }
}

impl Stage {
    pub fn is_control_flow(&self) -> bool {
        self.spec.promotion_template.spec.steps.is_empty()
    }

    /// How long until Freight is available to it. None if that takes more than time.
    pub(crate) fn wait_for(&self, freight: &Freight) -> Option<Duration> {
        let FreightRequest { sources, .. } =
            self.spec.requested_freight.iter().find(|it| it.origin == freight.origin)?;
        if sources.direct || freight.status.approved_for.contains_key(self.name()) {
            return Some(Duration::ZERO);
        }
        let mut waits = sources
            .stages
            .iter()
            .map(|stage| freight.soak_left(stage, sources.required_soak_time.0));
        match sources.availability_strategy {
            AvailabilityStrategy::OneOf => waits.flatten().min(),
            AvailabilityStrategy::All => {
                waits.try_fold(Duration::ZERO, |longest, wait| Some(longest.max(wait?)))
            }
        }
    }

    /// Says why not.
    pub fn admits(&self, freight: &Freight) -> Result<(), String> {
        let request = self.spec.requested_freight.iter().find(|it| it.origin == freight.origin);
        let why = match (self.wait_for(freight), request) {
            (Some(Duration::ZERO), _) => return Ok(()),
            (Some(wait), _) => format!(
                "it must soak for {} more",
                String::from(GoDuration(Duration::from_secs(wait.as_secs() + 1)))
            ),
            (None, Some(request)) => format!(
                "it is neither approved, nor verified and soaked upstream ({})",
                request.sources.stages.join(", ")
            ),
            (None, None) => format!("the Stage requests nothing from {}", freight.origin),
        };
        Err(format!(
            "Freight {:?} is not available to Stage {:?} in namespace {:?}: {why}",
            freight.name(),
            self.name(),
            self.namespace()
        ))
    }
}

impl StageStatus {
    /// The Freight that the Stage has now.
    pub fn freight(&self) -> impl Iterator<Item = &FreightReference> {
        self.freight_history.iter().take(1).flat_map(|current| current.items.values())
    }

    /// The latest one of that Freight.
    pub fn verification(&self) -> Option<&Verification> {
        self.freight_history.first()?.verification_history.first()
    }

    pub(crate) fn has(&self, freight: &str) -> bool {
        self.freight().any(|held| held.name == freight)
    }

    pub(crate) fn is_healthy(&self) -> bool {
        self.health.as_ref().is_some_and(|health| health.status == HealthState::Healthy)
    }
}
