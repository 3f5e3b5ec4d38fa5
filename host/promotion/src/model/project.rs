use go_labels::LabelSelector;
use serde::Deserialize;

use super::{PromotionPhase, VerificationPhase};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProjectConfigSpec {
    pub promotion_policies: Vec<PromotionPolicy>,
}

/// Turns auto-promotion and rollback on or off for the Stages that it selects.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PromotionPolicy {
    stage: String,
    stage_selector: Option<StageSelector>,
    pub auto_promotion_enabled: bool,
    pub auto_rollback: Option<AutoRollback>,
}

/// The failures after which a Stage returns to its stable Freight.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AutoRollback {
    on_verification: Vec<VerificationPhase>,
    pub on_promotion: Vec<PromotionPhase>,
}

impl AutoRollback {
    pub fn covers(&self, phase: &VerificationPhase) -> bool {
        match &self.on_verification[..] {
            [] => *phase == VerificationPhase::Failed,
            listed => listed.contains(phase),
        }
    }

    /// The two lists spell an error differently, so a slip is likely, and would pass in silence.
    pub fn check(&self) -> crate::Result<()> {
        use {PromotionPhase as Promoting, VerificationPhase as Verifying};
        let fault = if !self
            .on_verification
            .iter()
            .all(|it| matches!(it, Verifying::Failed | Verifying::Error))
        {
            "onVerification takes Failed and Error"
        } else if !self
            .on_promotion
            .iter()
            .all(|it| matches!(it, Promoting::Failed | Promoting::Errored))
        {
            "onPromotion takes Failed and Errored"
        } else {
            return Ok(());
        };
        Err(strew_sandbox::Error::invalid(fault).context("autoRollback"))
    }
}

#[derive(Deserialize)]
struct StageSelector {
    #[serde(default)]
    name: String,
    #[serde(flatten)]
    labels: LabelSelector,
}

impl PromotionPolicy {
    /// The name or pattern that a Stage must match. An empty one matches any.
    pub fn name(&self) -> &str {
        self.stage_selector.as_ref().map_or(&self.stage, |selector| &selector.name)
    }

    /// The labels that a Stage must have.
    pub fn labels(&self) -> LabelSelector {
        self.stage_selector.as_ref().map(|selector| selector.labels.clone()).unwrap_or_default()
    }
}
