//! What the driver makes of how a reconcile ended.

use std::time::{Duration, Instant};

use super::{Action, LONGEST_BACKOFF, Operator, ReconcileError, Requeue};
use crate::cluster::WriteScope;

/// After this many reconciles in a row that met conflicts, a lagging cache is no explanation.
const CONFLICTS_EXCUSED: u32 = 8;

pub(super) struct Outcome {
    pub(super) result: Result<Action, ReconcileError>,
    /// When it has asked to run again.
    pub(super) due: Option<Instant>,
    pub(super) wants_retry: bool,
}

/// What has gone wrong for a work item since it last succeeded.
#[derive(Default)]
pub(super) struct Trouble {
    conflicts: u32,
    /// The failure that people were last told of.
    reported: Option<String>,
}

impl Trouble {
    pub(super) fn keeps_conflicting(&self) -> bool {
        self.conflicts >= CONFLICTS_EXCUSED
    }
}

impl Outcome {
    /// Tells people of a failure once, however often it repeats, and of its end.
    pub(super) fn report(
        &self,
        operator: &impl Operator,
        scope: &WriteScope,
        trouble: &mut Option<Box<Trouble>>,
    ) {
        match &self.result {
            Ok(action) => {
                let reported = trouble.take().and_then(|trouble| trouble.reported);
                if let Some(message) = reported.filter(|_| *action != Action::Forget) {
                    tracing::info!(from = message, "recovered");
                }
            }
            Err(ReconcileError::Conflict) if scope.met_conflict() => {
                trouble.get_or_insert_default().conflicts += 1;
            }
            Err(ReconcileError::Failed(failure)) => {
                let (message, trouble) = (failure.to_string(), trouble.get_or_insert_default());
                if trouble.reported.as_ref() != Some(&message) {
                    tracing::error!("{message}");
                    if let Some((events, subject)) = operator.events().zip(scope.subject()) {
                        events.warning(&subject, failure.reason(), message.clone());
                    }
                    trouble.reported = Some(message);
                }
            }
            Err(ReconcileError::Conflict | ReconcileError::Waiting | ReconcileError::Paused) => {}
        }
    }

    pub(super) fn requeue(&self, outage_backoff: Duration) -> Requeue {
        let longest = match &self.result {
            Ok(Action::Forget) => return Requeue::Forget,
            Ok(Action::AwaitChange) if self.wants_retry => outage_backoff,
            Ok(Action::AwaitChange) | Err(ReconcileError::Waiting) => return Requeue::At(self.due),
            Err(ReconcileError::Paused) => return Requeue::At(None),
            Err(ReconcileError::Failed(failure)) if !failure.is_transient() => LONGEST_BACKOFF,
            Err(ReconcileError::Failed(_) | ReconcileError::Conflict) => outage_backoff,
        };
        Requeue::Backoff { longest, due: self.due }
    }
}
