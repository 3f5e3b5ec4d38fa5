//! The writes by which people and webhooks ask something of the controllers, as Kargo's API does.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::json;
use strew_engine::{Object, Write};
use strew_sandbox::Error;

use crate::model::{Promotion, Stage};
use crate::{Result, keys};

/// Has an object looked at again. The token is finer than Kargo's, which loses the second of two
/// requests within one second.
pub fn refresh(object: &Arc<Object>) -> Write {
    annotate(object, keys::REFRESH, &Timestamp::now().to_string())
}

pub fn abort_promotion(promotion: &Promotion) -> Result<Write> {
    let (name, phase) = (promotion.name(), &promotion.status.phase);
    if phase.is_terminal() {
        return Err(Error::invalid(format_args!("Promotion {name} is over: it is {phase}")));
    }
    Ok(annotate(&promotion.object, keys::ABORT, &json!({"action": "terminate"}).to_string()))
}

pub fn abort_verification(stage: &Stage) -> Result<Write> {
    let running = stage.status.verification().filter(|it| !it.phase.is_terminal());
    let running = running
        .ok_or_else(|| Error::invalid(format_args!("Stage {} is not verifying", stage.name())))?;
    Ok(annotate(&stage.object, keys::ABORT, &json!({"id": running.id}).to_string()))
}

pub fn verify_again(stage: &Stage) -> Result<Write> {
    let refusal = match stage.status.verification() {
        Some(last) if last.phase.is_terminal() => {
            return Ok(annotate(
                &stage.object,
                keys::REVERIFY,
                &json!({"id": last.id}).to_string(),
            ));
        }
        Some(_) => "is still verifying its Freight",
        None => "has not verified its current Freight yet",
    };
    Err(Error::invalid(format_args!("Stage {} {refusal}", stage.name())))
}

fn annotate(object: &Arc<Object>, key: &str, value: &str) -> Write {
    let patch = json!({"metadata": {"uid": object.metadata.uid, "annotations": {key: value}}});
    Write::Patch { live: object.clone(), patch }
}
