//! An ApplicationSet's status, in Argo CD's form and words.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strew_engine::Object;

use crate::APPLICATION;
use crate::application::dotted;
use crate::application::live::State;
use crate::expand::Failure;

const ERROR_OCCURRED: &str = "ErrorOccurred";
const PARAMETERS_GENERATED: &str = "ParametersGenerated";
const RESOURCES_UP_TO_DATE: &str = "ResourcesUpToDate";
const ROLLOUT_CONDITIONS: [&str; 2] = ["RolloutProgressing", "InvalidRolloutConfig"];

/// How a pass over a set ended.
pub enum Outcome {
    UpToDate,
    Failed(Reason, String),
}

#[derive(Clone, Copy)]
pub enum Reason {
    Generating,
    Rendering,
    Validating,
    Creating,
    Updating,
    Deleting,
    Refreshing,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    conditions: Vec<Condition>,
    health: Health,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resources: Vec<Resource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resources_count: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    application_status: Vec<Value>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Condition {
    r#type: String,
    status: String,
    reason: String,
    message: String,
    last_transition_time: Option<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Health {
    #[serde(skip_serializing_if = "String::is_empty")]
    status: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    message: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Resource {
    group: String,
    version: String,
    kind: String,
    namespace: String,
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    status: String,
    health: Health,
}

impl Outcome {
    /// A status has no line to show, so it names the field.
    pub fn of(failure: &Failure) -> Self {
        let reason = match failure {
            Failure::Generating(_) => Reason::Generating,
            Failure::Rendering(_) => Reason::Rendering,
        };
        let (message, field) =
            (&failure.error().message, dotted(failure.error().pointer.as_deref()));
        let named = message.starts_with(&field);
        Self::Failed(
            reason,
            if named { message.clone() } else { format!("{message} (at {field})") },
        )
    }
}

impl Status {
    /// The status that follows this one. A `cap` of 0 lists every Application.
    pub fn after(
        &self,
        outcome: &Outcome,
        owned: &[Arc<Object>],
        cap: usize,
        rolling: bool,
    ) -> Self {
        let mut conditions = Vec::from(conditions(outcome));
        for condition in &mut conditions {
            let unchanged = self.conditions.iter().find(|old| {
                Condition { last_transition_time: None, ..(*old).clone() } == *condition
            });
            let since = unchanged.and_then(|old| old.last_transition_time.clone());
            condition.last_transition_time = since.or_else(|| Some(strew_engine::now()));
        }
        let is_replaced = |old: &Condition| {
            [ERROR_OCCURRED, PARAMETERS_GENERATED, RESOURCES_UP_TO_DATE].contains(&&*old.r#type)
                || (!rolling && ROLLOUT_CONDITIONS.contains(&&*old.r#type))
        };
        conditions.extend(self.conditions.iter().filter(|old| !is_replaced(old)).cloned());
        conditions.sort_by(|left, right| left.r#type.cmp(&right.r#type));

        let listed = owned.iter().take(if cap == 0 { usize::MAX } else { cap });
        Self {
            health: health(&conditions),
            conditions,
            resources: listed.map(|application| resource(application)).collect(),
            resources_count: Some(owned.len()).filter(|&count| count > 0),
            application_status: Vec::new(),
        }
    }
}

fn conditions(outcome: &Outcome) -> [Condition; 3] {
    let condition = |r#type: &str, holds, reason: &str, message: &str| Condition {
        r#type: r#type.into(),
        status: if holds { "True" } else { "False" }.into(),
        reason: reason.into(),
        message: message.into(),
        last_transition_time: None,
    };
    let generated = "Successfully generated parameters for all Applications";
    let generated = condition(PARAMETERS_GENERATED, true, PARAMETERS_GENERATED, generated);
    match outcome {
        Outcome::UpToDate => {
            let (reason, message) =
                ("ApplicationSetUpToDate", "All applications have been generated successfully");
            [
                condition(ERROR_OCCURRED, false, reason, message),
                generated,
                condition(RESOURCES_UP_TO_DATE, true, reason, message),
            ]
        }
        Outcome::Failed(reason, message) => {
            let failed = |r#type| condition(r#type, false, ERROR_OCCURRED, message);
            let generated = match reason {
                Reason::Generating | Reason::Rendering => failed(PARAMETERS_GENERATED),
                _ => generated,
            };
            [
                condition(ERROR_OCCURRED, true, reason.name(), message),
                generated,
                failed(RESOURCES_UP_TO_DATE),
            ]
        }
    }
}

fn health(conditions: &[Condition]) -> Health {
    let ranking = [
        (ERROR_OCCURRED, "Degraded"),
        (ROLLOUT_CONDITIONS[0], "Progressing"),
        (RESOURCES_UP_TO_DATE, "Healthy"),
    ];
    let verdict = ranking.into_iter().find_map(|(r#type, status)| {
        let holding =
            conditions.iter().find(|each| each.r#type == r#type && each.status == "True")?;
        Some(Health { status: status.into(), message: holding.message.clone() })
    });
    verdict.unwrap_or_default()
}

fn resource(application: &Object) -> Resource {
    let State { sync, health } = State::of(application);
    Resource {
        group: APPLICATION.group().into(),
        version: "v1alpha1".into(),
        kind: APPLICATION.name.into(),
        namespace: application.namespace().into(),
        name: application.name().into(),
        status: sync.status,
        health: Health { status: health.status, message: String::new() },
    }
}

impl Reason {
    fn name(self) -> &'static str {
        match self {
            Self::Generating => "ApplicationGenerationFromParamsError",
            Self::Rendering => "RenderTemplateParamsError",
            Self::Validating => "ApplicationValidationError",
            Self::Creating => "CreateApplicationError",
            Self::Updating => "UpdateApplicationError",
            Self::Deleting => "DeleteApplicationError",
            Self::Refreshing => "RefreshApplicationError",
        }
    }
}
