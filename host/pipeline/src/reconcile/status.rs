//! The status that CDPipelines and Stages share.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strew_engine::{Object, ReconcileError, Write, now};

use super::context::Context;
use crate::STAGE;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    status: String,
    available: bool,
    result: String,
    value: String,
    action: String,
    username: String,
    last_time_updated: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detailed_message: Option<String>,
    /// Set on a Stage by whoever wants it reconciled again.
    #[serde(rename = "shouldBeHandled", skip_serializing_if = "Option::is_none")]
    pub should_be_handled: Option<bool>,
}

impl Status {
    fn succeeded(object: &Object) -> Self {
        let action = if object.kind == STAGE {
            "accept_cd_stage_registration"
        } else {
            "setup_initial_structure"
        };
        Self {
            status: "created".into(),
            available: true,
            result: "success".into(),
            value: "active".into(),
            action: action.into(),
            username: "system".into(),
            ..Self::default()
        }
    }

    fn failed(object: &Object, old: &Self, message: &str) -> Self {
        Self {
            status: "failed".into(),
            result: "error".into(),
            value: "failed".into(),
            username: if object.kind == STAGE { old.username.clone() } else { "system".into() },
            detailed_message: Some(message.to_owned()),
            ..Self::default()
        }
    }
}

/// Writes the status that an outcome calls for, unless only its time would differ.
pub fn report(
    context: &Context,
    object: &Arc<Object>,
    outcome: Result<(), ReconcileError>,
) -> Result<(), ReconcileError> {
    let outcome = outcome.map_err(|error| context.classify(error));
    let written = object.status::<Option<Status>>()?;
    let old = written.clone().unwrap_or_default();
    let mut new = match &outcome {
        Ok(()) if !object.metadata.is_terminating() => Status::succeeded(object),
        Err(ReconcileError::Failed(error)) => Status::failed(object, &old, &error.to_string()),
        _ => return outcome,
    };
    new.last_time_updated.clone_from(&old.last_time_updated);
    if new == old {
        return outcome;
    }
    new.last_time_updated = now();
    let write = Write::status(object, &written, &Some(new));
    write.map_or(Ok(()), |write| context.write(&write))?;
    outcome
}

/// What the status of a CDPipeline or a Stage says has gone wrong.
pub fn error_of(object: &Object) -> Result<Option<String>, strew_sandbox::Error> {
    let status = object.status::<Option<Status>>()?;
    Ok(status
        .filter(|status| status.result == "error")
        .map(|it| it.detailed_message.unwrap_or_default()))
}
