use go_labels::LabelSelector;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProjectConfigSpec {
    pub promotion_policies: Vec<PromotionPolicy>,
}

/// Turns auto-promotion on or off for the Stages that it selects.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PromotionPolicy {
    stage: String,
    stage_selector: Option<StageSelector>,
    pub auto_promotion_enabled: bool,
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
