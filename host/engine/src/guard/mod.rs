//! The guards, which stand between a plan and its sink.
//!
//! Each is a function of the plan, of what it has seen before and of the time. Together they give
//! the part of the plan that may go now, the reason for the rest, and when to ask again.

mod brake;
mod budget;
mod damper;
mod freeze;
mod pause;

use std::sync::Arc;
use std::time::{Duration, Instant};

use self::brake::{Brake, Decision};
pub use self::brake::{THRESHOLD_ANNOTATION, Threshold};
pub use self::budget::Budget;
use self::damper::Damper;
pub use self::freeze::FROZEN;
use self::freeze::Freeze;
pub use self::pause::{PAUSE_ANNOTATION, is_paused};
use crate::metrics::Series;
use crate::rollout::{RECORD_ANNOTATION, ROLLOUT_ANNOTATION, Request};
use crate::{Engine, Object, Plan};

/// The annotations by which people steer a parent. They are no part of what it makes.
pub const CONTROLS: [&str; 8] = [
    THRESHOLD_ANNOTATION,
    brake::RELEASE_ANNOTATION,
    PAUSE_ANNOTATION,
    ROLLOUT_ANNOTATION,
    RECORD_ANNOTATION,
    Request::Approve.annotation(),
    Request::Retry.annotation(),
    Request::Rollback.annotation(),
];

/// What the operator has set for the deletions of all parents.
#[derive(Default)]
pub struct DeletionLimits {
    /// How long the unwanted children must stay the same before any is deleted.
    pub settle: Duration,
    /// How long a deletion goes on counting against its parent's threshold.
    pub window: Duration,
    pub budget: Option<Budget>,
}

/// What the guards remember of one parent. Across a restart, its status stands in for the hold.
#[derive(Default)]
pub struct Guards {
    brake: Brake,
    pub(crate) damper: Damper,
    freeze: Freeze,
    gauge: Option<Series>,
}

/// A plan that the guards have checked. Only they can make one, and sinks take nothing else.
pub struct Guarded {
    pub(crate) plan: Plan,
    pub(crate) prunes: Prunes,
    /// When the guards should be asked again, whether or not anything changes.
    pub(crate) recheck: Option<Instant>,
    /// A child that keeps changing back. Its update may have been taken out of the plan.
    pub(crate) contested: Option<Arc<Object>>,
}

/// What becomes of a plan's prunes.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Prunes {
    Go,
    /// They are not certain yet.
    Wait,
    /// They wait for a person, who is told this.
    Held(String),
}

impl Guards {
    /// `recorded` is the message of the hold in the parent's status.
    pub(crate) fn check(
        &mut self,
        engine: &Engine,
        plan: Plan,
        recorded: Option<&str>,
        now: Instant,
    ) -> Guarded {
        if self.freeze().is_some() {
            // The brake is not asked, since what it lets through counts as deleted.
            return self.check_changes(plan, now);
        }
        let pruning = plan.pruning.as_ref();
        let decision = self.brake.check(&plan.parent, pruning, recorded, &engine.deletions, now);
        // The old gauge goes first, since a new one is the same series.
        self.gauge = None;
        let (prunes, settles) = match decision {
            Decision::Go => (Prunes::Go, None),
            Decision::Wait(until) => (Prunes::Wait, until),
            Decision::Hold { message, count } => {
                self.gauge = Some(engine.metrics.hold(&plan.parent, count));
                (Prunes::Held(message), None)
            }
        };
        let guarded = self.check_changes(plan, now);
        Guarded { prunes, recheck: settles.into_iter().chain(guarded.recheck).min(), ..guarded }
    }

    /// Lets no prune through, and leaves the brake as it is.
    pub(crate) fn check_changes(&mut self, mut plan: Plan, now: Instant) -> Guarded {
        if self.freeze().is_some() {
            plan.changes.clear();
        }
        let (contested, recheck) = self.damper.slow(&mut plan.changes, now);
        Guarded { plan, prunes: Prunes::Wait, recheck, contested }
    }

    /// The hold that the parent's status should record, given the one that it does.
    pub fn hold<'a>(&'a self, recorded: Option<&'a str>) -> Option<&'a str> {
        self.brake.hold(recorded)
    }
}
