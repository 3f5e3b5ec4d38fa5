//! Kubernetes' status conditions, and the types that Kargo gives them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strew_engine::Object;

use crate::model::Time;

/// strew's own, while a gate keeps a Stage's next Promotion from starting.
pub const GATED: &str = "Gated";
pub const HEALTHY: &str = "Healthy";
pub const PROMOTING: &str = "Promoting";
pub const READY: &str = "Ready";
pub const RECONCILING: &str = "Reconciling";
pub const VERIFIED: &str = "Verified";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conditions(Vec<Condition>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    r#type: String,
    pub status: ConditionStatus,
    pub reason: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_transition_time: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    observed_generation: Option<i64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ConditionStatus {
    True,
    False,
    #[default]
    Unknown,
}

/// The longest message that the CRDs allow.
const MESSAGE_BYTES: usize = 32768;

impl Conditions {
    pub fn get(&self, name: &str) -> Option<&Condition> {
        self.0.iter().find(|condition| condition.r#type == name)
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.get(name).is_some_and(|condition| condition.status == ConditionStatus::True)
    }

    pub fn is_false(&self, name: &str) -> bool {
        self.get(name).is_some_and(|it| it.status == ConditionStatus::False)
    }

    pub fn set(&mut self, name: &str, status: ConditionStatus, reason: &str, message: &str) {
        let (reason, message) =
            (reason.to_owned(), message[..message.floor_char_boundary(MESSAGE_BYTES)].to_owned());
        let new =
            Condition { r#type: name.to_owned(), status, reason, message, ..Condition::default() };
        match self.0.iter_mut().find(|condition| condition.r#type == name) {
            Some(old) => *old = new,
            None => self.0.push(new),
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|condition| condition.r#type != name);
    }

    /// Dates what has been set. Whatever is as it was `before` keeps its time, and so needs no write.
    pub fn stamp(&mut self, before: &Self, object: &Object, now: Timestamp) {
        for new in self.0.iter_mut().filter(|condition| condition.last_transition_time.is_none()) {
            let old = before.get(&new.r#type).filter(|old| old.status == new.status);
            new.last_transition_time =
                old.and_then(|old| old.last_transition_time).or(Some(now.into()));
            new.observed_generation = object.metadata.generation;
        }
    }
}

/// Why one of Kargo's objects is not healthy, if its status says that it is not.
pub fn error_of(object: &Object) -> crate::Result<Option<String>> {
    #[derive(Default, Deserialize)]
    struct Status {
        #[serde(default)]
        conditions: Conditions,
    }
    let Status { conditions } = object.status()?;
    Ok(conditions
        .get(HEALTHY)
        .filter(|_| conditions.is_false(HEALTHY))
        .map(|it| it.message.clone()))
}
