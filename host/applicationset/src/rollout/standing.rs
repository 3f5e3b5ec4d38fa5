//! Where one Application stands in a rollout. The words are Argo CD's.

use serde::{Deserialize, Serialize};

use super::Member;

/// An entry of a set's `status.applicationStatus`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Standing {
    pub application: String,
    pub status: Phase,
    pub step: String,
    message: String,
    target_revisions: Vec<String>,
    last_transition_time: String,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    /// A sync is being asked for.
    Pending,
    Progressing,
    Healthy,
    /// It has changes, and its turn has not come.
    #[default]
    #[serde(other)]
    Waiting,
}

impl Standing {
    /// Where an Application stands, given where it stood.
    pub(super) fn after(earlier: Option<&Self>, member: &Member, now: &str) -> Self {
        let revisions = &member.progress.revisions;
        let mut standing = earlier.cloned().unwrap_or_else(|| Self {
            application: member.live.name().into(),
            message: "No Application status found, defaulting status to Waiting".into(),
            target_revisions: revisions.clone(),
            last_transition_time: now.into(),
            ..Self::default()
        });
        let change = match (standing.target_revisions != *revisions, member.respecified) {
            (true, true) => Some(" (revision and spec differ)"),
            (true, false) => Some(""),
            (false, true) => Some(" (spec differs)"),
            (false, false) => None,
        };
        if let Some(change) = change {
            standing.target_revisions.clone_from(revisions);
            standing.enter(
                Phase::Waiting,
                &format!("Application has pending changes{change}, setting status to Waiting"),
                now,
            );
        }
        if let Some((phase, message)) = standing.next(member) {
            standing.enter(phase, &format!("Application resource {message}"), now);
        }
        // Upstream takes this step in the pass that its own write wakes.
        if let Some((phase @ Phase::Healthy, message)) = standing.next(member) {
            standing.enter(phase, &format!("Application resource {message}"), now);
        }
        standing
    }

    fn next(&self, member: &Member) -> Option<(Phase, &'static str)> {
        let Member { state, progress, respecified, .. } = member;
        let (synced, healthy) = (state.sync.status == "Synced", state.health.status == "Healthy");
        match self.status {
            // "Synced" says nothing of a spec that Argo CD has yet to compare.
            Phase::Waiting if !synced || *respecified || progress.lagging => None,
            Phase::Waiting if healthy => {
                Some((Phase::Healthy, "has synced, updating status to Healthy"))
            }
            Phase::Waiting => {
                Some((Phase::Progressing, "has synced, updating status to Progressing"))
            }
            Phase::Pending
                if progress
                    .reconciled
                    .as_ref()
                    .is_some_and(|at| *at <= self.last_transition_time) =>
            {
                None
            }
            Phase::Pending => {
                let message = match self.own_sync(member) {
                    Some("Succeeded") => {
                        "completed a sync successfully, updating status from Pending to Progressing"
                    }
                    Some("Failed" | "Error") => {
                        "completed a sync, updating status from Pending to Progressing"
                    }
                    Some(_) => "became Progressing, updating status from Pending to Progressing",
                    None if progress.cannot_sync => {
                        "has error and cannot sync, updating status to Progressing"
                    }
                    None => return None,
                };
                Some((Phase::Progressing, message))
            }
            Phase::Progressing if synced && healthy => Some((
                Phase::Healthy,
                "became Healthy, updating status from Progressing to Healthy",
            )),
            Phase::Progressing | Phase::Healthy => None,
        }
    }

    pub(super) fn admit(&mut self, now: &str) {
        let message = "Application moved to Pending status, watching for the Application resource to start Progressing";
        self.enter(Phase::Pending, message, now);
    }

    pub(super) fn needs_sync(&self, member: &Member) -> bool {
        self.status == Phase::Pending && !member.progress.syncing && self.own_sync(member).is_none()
    }

    /// The phase of a sync that started after the last transition.
    fn own_sync<'a>(&self, member: &'a Member) -> Option<&'a str> {
        let operation = member.progress.operation.as_ref()?;
        (operation.started_at > self.last_transition_time).then_some(&operation.phase)
    }

    fn enter(&mut self, phase: Phase, message: &str, now: &str) {
        if (self.status, &*self.message) != (phase, message) {
            (self.status, self.message, self.last_transition_time) =
                (phase, message.into(), now.into());
        }
    }
}
