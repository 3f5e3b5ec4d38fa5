//! The status that CDPipelines and Stages share.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strew_engine::{Object, Write, now};

use super::pass::{Halt, Pass};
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
    pub fn of(object: &Object) -> Option<Self> {
        object.get("status").ok().flatten()
    }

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
pub fn report(pass: &Pass, object: &Arc<Object>, outcome: Result<(), Halt>) -> Result<(), Halt> {
    let written = Status::of(object);
    let old = written.clone().unwrap_or_default();
    let mut new = match &outcome {
        Ok(()) if !object.metadata.is_terminating() => Status::succeeded(object),
        Err(Halt::Failed(error)) => Status::failed(object, &old, &error.message),
        _ => return outcome,
    };
    new.last_time_updated.clone_from(&old.last_time_updated);
    if new == old {
        return outcome;
    }
    if let Some(message) = &new.detailed_message {
        tracing::error!("{message}");
    }
    new.last_time_updated = now();
    let write = Write::status(object, &written, &Some(new));
    write.map_or(Ok(()), |write| pass.write(&write)).inspect_err(|halt| {
        if let Halt::Failed(error) = halt {
            tracing::warn!("{}", error.message);
        }
    })?;
    outcome
}
