//! Where a rollout stands. It is kept on the parent, so that a restart changes nothing.

use std::collections::BTreeMap;
use std::fmt;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strew_sandbox::Error;

use super::fingerprint;
use crate::Object;

/// On a parent: its [`Record`], as JSON. Only strew writes it.
pub const RECORD_ANNOTATION: &str = "strew.dev/rollout-status";

/// A gate may open and close for ever, and the annotation has to fit.
const MOST_PAUSES: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    /// The parent's UID. A copy of the parent has a rollout of its own.
    pub(super) uid: String,
    /// The parent's generation at the last reconcile.
    pub observed_generation: Option<i64>,
    pub revision: String,
    pub phase: Phase,
    /// The wave that the phase is about.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub wave: String,
    pub message: String,
    pub waves: Vec<WaveRecord>,
    pub started: Timestamp,
    /// When the phase or the wave last changed.
    pub changed: Timestamp,
    /// The last revision that reached every wave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub good: Option<String>,
    /// Once this revision is the good one: the one that was before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous: Option<String>,
    /// When the fleet began to leave the last good revision.
    pub unstable_since: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub soaking_since: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retried: Option<Timestamp>,
    pub retries: u32,
    pub(super) was_rolled_back: bool,
    /// When gates and approvals have blocked it. The last has no end while they do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) pauses: Vec<(Timestamp, Option<Timestamp>)>,
    /// When members that had been healthy ceased to be.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) relapses: BTreeMap<String, Timestamp>,
    /// What the API needs to tell the next revision from this one.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub basis: Value,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// A wave's members are being updated.
    #[default]
    Progressing,
    /// They are healthy, and have to stay so.
    Soaking,
    AwaitingApproval,
    /// A gate is closed, or cannot be asked.
    Blocked,
    /// Too many members have failed, or a gate has. Nothing more is started.
    Halted,
    RolledBack,
    Complete,
}

/// One wave's part in a rollout. The counts leave out its ignored members.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct WaveRecord {
    pub name: String,
    pub reached: bool,
    pub approved: bool,
    pub passed: bool,
    pub waiting: usize,
    pub updating: usize,
    pub healthy: usize,
    pub failed: usize,
}

/// What a person can ask of a rollout, by an annotation that holds a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Approve,
    Retry,
    Rollback,
}

impl Record {
    /// One that cannot be read is an error: taken for none, it would start the rollout again.
    pub fn of(parent: &Object) -> Result<Option<Self>, Error> {
        let record = parent.annotation(RECORD_ANNOTATION).map(serde_json::from_str::<Self>);
        let record = record.transpose().map_err(|cause| {
            Error::invalid(format_args!(
                "{RECORD_ANNOTATION} is damaged ({cause}): remove it to stage the revision anew"
            ))
        })?;
        Ok(record.filter(|record| parent.metadata.uid.as_deref() == Some(&record.uid)))
    }

    /// The token that makes a request of this attempt at this revision, and of no other. An
    /// approval is for one wave.
    pub fn token(&self, request: Request, wave: &str) -> String {
        let subject = match request {
            Request::Approve => (wave, 0),
            Request::Retry | Request::Rollback => ("", self.retries),
        };
        fingerprint(&(request.annotation(), &self.uid, &self.revision, self.started, subject))
    }

    /// Whether the parent bears the token of this request.
    pub fn is_asked(&self, parent: &Object, request: Request, wave: &str) -> bool {
        let given = parent.annotation(request.annotation());
        given.is_some_and(|token| token.trim() == self.token(request, wave))
    }

    /// Whether the two differ only in their account of single members, and in no decision.
    pub(super) fn decides_like(&self, other: &Self) -> bool {
        let decisions = |record: &Self| {
            let waves = record.waves.iter().cloned();
            let waves =
                waves.map(|it| WaveRecord { waiting: 0, updating: 0, healthy: 0, failed: 0, ..it });
            let (message, relapses) = Default::default();
            Self { waves: waves.collect(), message, relapses, ..record.clone() }
        };
        decisions(self) == decisions(other)
    }

    /// The revision that a rollback returns to.
    pub fn rollback_target(&self) -> Option<&str> {
        if self.phase == Phase::Complete { &self.previous } else { &self.good }.as_deref()
    }

    /// When a member's time is up, if it has this long from `since`. None while it is blocked.
    pub(super) fn deadline(&self, since: Timestamp, time: SignedDuration) -> Option<Timestamp> {
        let since = since.max(self.retried.unwrap_or(self.started));
        self.pauses.iter().try_fold(
            since.checked_add(time).ok()?,
            |due, &(from, until)| match until {
                _ if from >= due => Some(due),
                Some(until) if until <= since => Some(due),
                Some(until) => due.checked_add(until.duration_since(from.max(since))).ok(),
                None => None,
            },
        )
    }

    /// Stops the members' clocks, or lets them run.
    pub(super) fn set_blocked(&mut self, is_blocked: bool, now: Timestamp) {
        match (self.pauses.last_mut(), is_blocked) {
            (Some((_, until @ None)), false) => *until = Some(now),
            (Some((_, None)), true) | (_, false) => {}
            (_, true) => self.pauses.push((now, None)),
        }
        if self.pauses.len() > MOST_PAUSES {
            let (from, _) = self.pauses.remove(0);
            self.pauses[0].0 = from;
        }
    }
}

/// Whether a parent is the same but for its status and its record.
pub fn same_but_for_record(old: &Object, new: &Object) -> bool {
    let written = |parent: &Object| {
        let mut metadata = parent.metadata.clone();
        metadata.annotations.remove(RECORD_ANNOTATION);
        metadata
    };
    old.raw("spec") == new.raw("spec")
        && (old.metadata.same_content(&new.metadata) || written(old).same_content(&written(new)))
}

impl WaveRecord {
    pub fn size(&self) -> usize {
        self.waiting + self.updating + self.healthy + self.failed
    }
}

impl Phase {
    /// Whether the fleet has been told to be on the good revision.
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Complete | Self::RolledBack)
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Halted | Self::RolledBack)
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Request {
    pub const ALL: [Self; 3] = [Self::Approve, Self::Retry, Self::Rollback];

    pub const fn annotation(self) -> &'static str {
        match self {
            Self::Approve => "strew.dev/approve-wave",
            Self::Retry => "strew.dev/retry-rollout",
            Self::Rollback => "strew.dev/roll-back",
        }
    }
}
