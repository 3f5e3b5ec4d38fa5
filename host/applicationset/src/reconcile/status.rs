//! An ApplicationSet's status, in Argo CD's form and words.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strew_engine::rollout::{Phase, Record};
use strew_engine::{DELETIONS_HELD, FROZEN, Object};

use crate::APPLICATION;
use crate::application::live::State;
use crate::rollout::{ApplicationStatus, Rollout};

const ERROR_OCCURRED: &str = "ErrorOccurred";
const PARAMETERS_GENERATED: &str = "ParametersGenerated";
const RESOURCES_UP_TO_DATE: &str = "ResourcesUpToDate";
const ROLLED_OUT: &str = "RolledOut";
const ROLLOUT_CONDITIONS: [&str; 2] = ["RolloutProgressing", "InvalidRolloutConfig"];

/// Argo CD's reasons for the condition `ErrorOccurred`.
pub mod reason {
    pub const GENERATING: &str = "ApplicationGenerationFromParamsError";
    pub const RENDERING: &str = "RenderTemplateParamsError";
    pub const VALIDATING: &str = "ApplicationValidationError";
    pub const CREATING: &str = "CreateApplicationError";
    pub const UPDATING: &str = "UpdateApplicationError";
    pub const DELETING: &str = "DeleteApplicationError";
    pub const REFRESHING: &str = "RefreshApplicationError";
    pub const ROLLING_OUT: &str = "ApplicationSetRolloutError";
}

/// How a set's reconcile ended.
pub enum Outcome {
    UpToDate,
    /// A reason and a message.
    Failed(&'static str, String),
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
    pub application_status: Vec<ApplicationStatus>,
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

impl Status {
    /// The status that follows this one. A `cap` of 0 lists every Application.
    pub fn after(self, outcome: &Outcome, owned: &[Arc<Object>], cap: usize) -> Self {
        let listed = owned.iter().take(if cap == 0 { usize::MAX } else { cap });
        Self {
            resources: listed.map(|application| resource(application)).collect(),
            resources_count: Some(owned.len()).filter(|&count| count > 0),
            ..self.with(&conditions(outcome))
        }
    }

    pub fn rolled(&self, Rollout { statuses, current, config_error, .. }: Rollout) -> Self {
        let [progressing, invalid] = ROLLOUT_CONDITIONS;
        let progressing = match current {
            Some(step) => condition(
                progressing,
                true,
                "ApplicationSetModified",
                &format!("ApplicationSet is performing rollout of step {step}"),
            ),
            None => condition(
                progressing,
                false,
                "ApplicationSetRolloutComplete",
                "ApplicationSet Rollout has completed",
            ),
        };
        let invalid = match config_error {
            Some(error) => {
                condition(invalid, true, "ApplicationSetInvalidRolloutConfig", &error.to_string())
            }
            None => condition(
                invalid,
                false,
                "ApplicationSetValidRolloutConfig",
                "Rolling Sync Configured correctly",
            ),
        };
        Self { application_status: statuses, ..self.clone().with(&[progressing, invalid]) }
    }

    pub fn without_rollout(mut self) -> Self {
        self.conditions.retain(|each| !ROLLOUT_CONDITIONS.contains(&&*each.r#type));
        Self { application_status: Vec::new(), ..self }
    }

    /// What the deletion brake has said, if it is holding. This condition is strew's own, and is how
    /// a hold outlasts a restart, whatever else goes wrong meanwhile.
    pub fn hold(&self) -> Option<&str> {
        self.message_if(DELETIONS_HELD)
    }

    pub fn holding(self, message: Option<&str>) -> Self {
        self.noting(DELETIONS_HELD, message.map(|message| (true, DELETIONS_HELD, message)))
    }

    /// Why a gate holds the set's writes, if one does.
    pub fn freeze(&self) -> Option<&str> {
        self.message_if(FROZEN)
    }

    pub fn frozen(self, message: Option<&str>) -> Self {
        self.noting(FROZEN, message.map(|message| (true, FROZEN, message)))
    }

    /// The condition is true once the revision has reached every wave, for `kubectl wait`.
    pub fn staged(self, record: Option<&Record>) -> Self {
        let reason = record.map(|record| record.phase.to_string()).unwrap_or_default();
        self.noting(
            ROLLED_OUT,
            record.map(|it| (it.phase == Phase::Complete, &*reason, &*it.message)),
        )
    }

    /// What went wrong in the last reconcile, if anything did.
    pub fn error(&self) -> Option<&str> {
        self.message_if(ERROR_OCCURRED)
    }

    fn message_if(&self, r#type: &str) -> Option<&str> {
        let found = self.conditions.iter().find(|it| it.r#type == r#type && it.status == "True");
        found.map(|condition| &*condition.message)
    }

    /// Sets one of strew's own conditions to a truth, a reason and a message, or removes it.
    fn noting(mut self, r#type: &str, state: Option<(bool, &str, &str)>) -> Self {
        let Some((holds, reason, message)) = state else {
            self.conditions.retain(|each| each.r#type != r#type);
            return self.with(&[]);
        };
        self.with(&[condition(r#type, holds, reason, message)])
    }

    pub fn update_reason(&self) -> &str {
        self.conditions
            .iter()
            .find(|each| each.r#type == RESOURCES_UP_TO_DATE)
            .map_or("Unknown", |each| &each.reason)
    }

    pub fn owned(&self) -> usize {
        self.resources_count.unwrap_or(self.resources.len())
    }

    /// A condition that says what it said before keeps its time.
    fn with(self, news: &[Condition]) -> Self {
        let mut conditions = self.conditions;
        for new in news {
            if !conditions
                .iter()
                .any(|old| Condition { last_transition_time: None, ..old.clone() } == *new)
            {
                conditions.retain(|old| old.r#type != new.r#type);
                conditions.push(Condition {
                    last_transition_time: Some(strew_engine::now()),
                    ..new.clone()
                });
            }
        }
        conditions.sort_by(|left, right| left.r#type.cmp(&right.r#type));
        Self { health: health(&conditions), conditions, ..self }
    }
}

fn condition(r#type: &str, holds: bool, reason: &str, message: &str) -> Condition {
    Condition {
        r#type: r#type.into(),
        status: if holds { "True" } else { "False" }.into(),
        reason: reason.into(),
        message: message.into(),
        last_transition_time: None,
    }
}

fn conditions(outcome: &Outcome) -> [Condition; 3] {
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
            let generated = match *reason {
                reason::GENERATING | reason::RENDERING => failed(PARAMETERS_GENERATED),
                _ => generated,
            };
            [
                condition(ERROR_OCCURRED, true, reason, message),
                generated,
                failed(RESOURCES_UP_TO_DATE),
            ]
        }
    }
}

fn health(conditions: &[Condition]) -> Health {
    let has_failed = |each: &&Condition| {
        each.r#type == ROLLED_OUT
            && [Phase::Halted, Phase::RolledBack].iter().any(|it| it.to_string() == each.reason)
    };
    if let Some(failed) = conditions.iter().find(has_failed) {
        return Health { status: "Degraded".into(), message: failed.message.clone() };
    }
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
    let (status, health) = match State::of(application) {
        Ok(State { sync, health }) => {
            (sync.status, Health { status: health.status, message: String::new() })
        }
        Err(error) => {
            ("Unknown".into(), Health { status: "Unknown".into(), message: error.message })
        }
    };
    Resource {
        group: APPLICATION.group().into(),
        version: "v1alpha1".into(),
        kind: APPLICATION.name.into(),
        namespace: application.namespace().into(),
        name: application.name().into(),
        status,
        health,
    }
}
