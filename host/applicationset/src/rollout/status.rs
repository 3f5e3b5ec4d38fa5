//! The state machine that each Application of a rollout goes through.
//!
//! ```text
//! Waiting --> Pending --> Progressing --> Healthy
//! ```
//!
//! A new revision or spec leads back to `Waiting` from any phase. An Application that something
//! else has synced skips `Pending`.

use serde::{Deserialize, Serialize};

use strew_engine::rollout::MemberState;

use super::Observed;
use crate::application::progress::OperationPhase;

/// An entry of a set's `status.applicationStatus`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ApplicationStatus {
    pub(super) application: String,
    #[serde(rename = "status")]
    pub(super) phase: Phase,
    /// The step's number from 1, or `-1` if no step selects the Application.
    pub(super) step: String,
    pub(super) message: String,
    pub(super) target_revisions: Vec<String>,
    pub(super) last_transition_time: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Phase {
    /// A sync has been asked for, and has yet to start.
    Pending,
    /// A sync has started, and the Application is not yet synced and healthy.
    Progressing,
    Healthy,
    /// It has changes, and its step is closed or full. A phase that strew does not know reads as
    /// this one, from which the true one is worked out again.
    #[default]
    #[serde(other)]
    Waiting,
}

/// Why an Application changes its phase.
#[derive(Clone, Copy)]
enum Transition {
    RevisionChanged,
    SpecChanged,
    RevisionAndSpecChanged,
    StepOpened,
    FoundSynced,
    FoundHealthy,
    SyncStarted,
    SyncSucceeded,
    SyncFailed,
    CannotSync,
    BecameHealthy,
    Retried,
    RolledBack,
}

impl ApplicationStatus {
    /// An Application's status now, given the one that was recorded and the index of its step.
    pub(super) fn advance(
        recorded: Option<&Self>,
        observed: &Observed,
        step: Option<usize>,
        now: &str,
    ) -> Self {
        let revisions = &observed.progress.revisions;
        let mut status = recorded.cloned().unwrap_or_else(|| Self {
            application: observed.name.clone(),
            message: "No Application status found, defaulting status to Waiting".into(),
            target_revisions: revisions.clone(),
            last_transition_time: now.into(),
            ..Self::default()
        });
        status.step = step.map_or("-1".into(), |index| (index + 1).to_string());

        let restart = match (status.target_revisions != *revisions, observed.spec_changes) {
            (true, true) => Some(Transition::RevisionAndSpecChanged),
            (true, false) => Some(Transition::RevisionChanged),
            (false, true) => Some(Transition::SpecChanged),
            (false, false) => None,
        };
        if let Some(transition) = restart {
            status.target_revisions.clone_from(revisions);
            status.take(transition, now);
        }
        // Argo CD takes one transition in a reconcile, and the next in the one that its write wakes.
        while let Some(transition) = status.next(observed) {
            status.take(transition, now);
        }
        status
    }

    /// Lets a waiting Application go, since its step is open and has room.
    pub(super) fn start(&mut self, now: &str) {
        self.take(Transition::StepOpened, now);
    }

    /// Whether it has been let go, and no sync has been asked for or started since.
    pub(super) fn needs_sync(&self, observed: &Observed) -> bool {
        self.phase == Phase::Pending
            && !observed.progress.syncing
            && self.own_sync(observed).is_none()
    }

    /// The transition that the Application's state calls for. Each leads to a later phase.
    fn next(&self, observed: &Observed) -> Option<Transition> {
        let Observed { is_synced, is_healthy, spec_changes, ref progress, .. } = *observed;
        let is_stale =
            progress.reconciled.as_ref().is_some_and(|at| *at <= self.last_transition_time);
        match self.phase {
            // "Synced" says nothing of a spec that Argo CD has yet to compare.
            Phase::Waiting if !is_synced || spec_changes || progress.lagging => None,
            Phase::Waiting if is_healthy => Some(Transition::FoundHealthy),
            Phase::Waiting => Some(Transition::FoundSynced),
            Phase::Pending if is_stale => None,
            Phase::Pending => match self.own_sync(observed) {
                Some(OperationPhase::Succeeded) => Some(Transition::SyncSucceeded),
                Some(OperationPhase::Failed | OperationPhase::Error) => {
                    Some(Transition::SyncFailed)
                }
                Some(OperationPhase::Running) => Some(Transition::SyncStarted),
                None => progress.cannot_sync.then_some(Transition::CannotSync),
            },
            Phase::Progressing => (is_synced && is_healthy).then_some(Transition::BecameHealthy),
            Phase::Healthy => None,
        }
    }

    /// The phase of a sync that started after the last transition.
    fn own_sync(&self, observed: &Observed) -> Option<OperationPhase> {
        let operation = observed.progress.operation.as_ref()?;
        (operation.started_at > self.last_transition_time).then_some(operation.phase)
    }

    /// Taking the same transition again changes nothing, so that it causes no write.
    fn take(&mut self, transition: Transition, now: &str) {
        let (phase, message) = (transition.target(), transition.message());
        if (self.phase, &*self.message) != (phase, message) {
            (self.phase, self.message, self.last_transition_time) =
                (phase, message.into(), now.into());
        }
    }
}

/// What a staged rollout adds.
impl ApplicationStatus {
    pub(super) fn state(&self, observed: &Observed) -> MemberState {
        let progress = &observed.progress;
        let lack = match self.phase {
            Phase::Waiting => return MemberState::Old,
            Phase::Healthy if observed.is_healthy => return MemberState::Healthy,
            Phase::Pending => "has not begun to sync",
            _ if progress.syncing => "is still syncing",
            _ if progress.cannot_sync => return MemberState::Failed("cannot sync".into()),
            _ if self.has_failed_to_sync(observed) => {
                return MemberState::Failed("failed to sync".into());
            }
            _ if observed.is_degraded && (observed.is_synced || self.phase == Phase::Healthy) => {
                return MemberState::Failed("is Degraded".into());
            }
            _ if observed.is_healthy => "is not Synced",
            _ => "is not Healthy",
        };
        MemberState::Updating {
            since: self.last_transition_time.parse().unwrap_or_default(),
            has_relapsed: self.phase == Phase::Healthy,
            lack: lack.into(),
        }
    }

    pub(super) fn retry(&mut self, observed: &Observed, now: &str) {
        if self.has_failed_to_sync(observed) {
            self.take(Transition::Retried, now);
        }
    }

    /// Calls off a sync that has been granted, and not yet asked for.
    pub(super) fn withdraw(&mut self, observed: &Observed, now: &str) {
        if self.needs_sync(observed) {
            self.take(Transition::RolledBack, now);
        }
    }

    /// One that has been taken back has the revision still to get, whatever it had reached.
    pub(super) fn notice_rollback(&mut self, observed: &Observed, now: &str) {
        let was_taken_back = observed.progress.operation.as_ref().is_some_and(|it| it.is_rollback);
        if was_taken_back
            && !observed.is_synced
            && matches!(self.phase, Phase::Progressing | Phase::Healthy)
        {
            self.take(Transition::RolledBack, now);
        }
    }

    fn has_failed_to_sync(&self, observed: &Observed) -> bool {
        let phase = observed.progress.operation.as_ref().map(|operation| operation.phase);
        self.phase == Phase::Progressing
            && !observed.is_synced
            && matches!(phase, Some(OperationPhase::Failed | OperationPhase::Error))
    }
}

impl Transition {
    fn target(self) -> Phase {
        match self {
            Self::RevisionChanged
            | Self::SpecChanged
            | Self::RevisionAndSpecChanged
            | Self::Retried
            | Self::RolledBack => Phase::Waiting,
            Self::StepOpened => Phase::Pending,
            Self::FoundSynced
            | Self::SyncStarted
            | Self::SyncSucceeded
            | Self::SyncFailed
            | Self::CannotSync => Phase::Progressing,
            Self::FoundHealthy | Self::BecameHealthy => Phase::Healthy,
        }
    }

    /// The status's message, which is Argo CD's wherever that has the transition.
    fn message(self) -> &'static str {
        match self {
            Self::RevisionChanged => "Application has pending changes, setting status to Waiting",
            Self::SpecChanged => {
                "Application has pending changes (spec differs), setting status to Waiting"
            }
            Self::RevisionAndSpecChanged => {
                "Application has pending changes (revision and spec differ), setting status to Waiting"
            }
            Self::StepOpened => {
                "Application moved to Pending status, watching for the Application resource to start Progressing"
            }
            Self::Retried => {
                "Application's failed sync is to be tried again, setting status to Waiting"
            }
            Self::RolledBack => "Application's revision was rolled back, setting status to Waiting",
            Self::FoundSynced => "Application resource has synced, updating status to Progressing",
            Self::FoundHealthy => "Application resource has synced, updating status to Healthy",
            Self::SyncStarted => {
                "Application resource became Progressing, updating status from Pending to Progressing"
            }
            Self::SyncSucceeded => {
                "Application resource completed a sync successfully, updating status from Pending to Progressing"
            }
            Self::SyncFailed => {
                "Application resource completed a sync, updating status from Pending to Progressing"
            }
            Self::CannotSync => {
                "Application resource has error and cannot sync, updating status to Progressing"
            }
            Self::BecameHealthy => {
                "Application resource became Healthy, updating status from Progressing to Healthy"
            }
        }
    }
}
