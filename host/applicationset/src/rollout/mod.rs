//! Progressive syncs: a pure function from a set's status and Applications to what happens next.
//!
//! - [`Steps`] says which step each Application is in, and [`ConfigError`] what is wrong with them.
//! - [`Observed`] is what the rollout knows of one live Application.
//! - [`ApplicationStatus`] is the state machine that each Application goes through.
//! - [`Rollout::advance`] moves them all on, and opens the steps in order.
//! - [`Staged`] leaves the opening to the engine's machine, for a set with `strew.dev/rollout`.

mod commits;
mod config_error;
mod observed;
mod operation;
mod staged;
mod status;
mod steps;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

pub use self::commits::Basis;
pub use self::config_error::ConfigError;
pub use self::observed::Observed;
use self::observed::TrackedSource;
pub use self::operation::{pinned_sync, rollback_sync, sync_operation};
pub use self::staged::{Staged, Survey, check, waves};
pub use self::status::ApplicationStatus;
use self::status::Phase;
pub use self::steps::{Step, Steps};

/// The state of a set's rollout, and the syncs that it asks for.
pub struct Rollout {
    /// The set's `status.applicationStatus`, sorted by name.
    pub statuses: Vec<ApplicationStatus>,
    /// The names of the Applications that are to be synced now.
    pub syncs: HashSet<String>,
    /// The first step that is not finished, counted from 1.
    pub current: Option<usize>,
    pub config_error: Option<ConfigError>,
}

/// A live Application, and how far the rollout has brought it.
struct Member<'a> {
    observed: &'a Observed,
    status: ApplicationStatus,
    /// The index of its step. None if no step selects it.
    step: Option<usize>,
}

/// The revisions of each source at which the finished steps are healthy.
#[derive(Default)]
struct VerifiedRevisions<'a>(HashMap<&'a TrackedSource, HashSet<&'a str>>);

impl Rollout {
    /// Moves a rollout on from the statuses that the set has recorded. `applications` are the
    /// set's live ones, sorted by name.
    pub fn advance(
        steps: &Steps,
        recorded: &[ApplicationStatus],
        applications: &[Observed],
        now: &str,
    ) -> Self {
        let recorded: HashMap<_, _> = recorded.iter().map(|it| (&*it.application, it)).collect();
        let members = applications.iter().map(|observed| {
            let earlier = recorded.get(observed.name.as_str()).copied();
            let step = steps.step_of(&observed.name);
            Member {
                observed,
                status: ApplicationStatus::advance(earlier, observed, step, now),
                step,
            }
        });
        let mut members: Vec<_> = members.collect();
        let syncs = open_steps(steps, &mut members, now);
        let unfinished = members.iter().filter(|it| it.status.phase != Phase::Healthy);
        Self {
            current: unfinished.filter_map(|it| it.step).min().map(|index| index + 1),
            statuses: members.into_iter().map(|it| it.status).collect(),
            syncs,
            config_error: ConfigError::of(steps),
        }
    }
}

/// Starts the waiting Applications of each step, up to the first step that is not finished, and
/// gives the names of those that need a sync.
fn open_steps(steps: &Steps, members: &mut [Member], now: &str) -> HashSet<String> {
    let (mut syncs, mut verified) = (HashSet::new(), VerifiedRevisions::default());
    for (index, step) in steps.iter().enumerate() {
        let (mut room, mut is_finished) = (room_in(step, index, members), true);
        for name in steps.selected_by(index) {
            let Ok(at) = members.binary_search_by_key(&name, |it| &it.observed.name) else {
                // It has yet to be created.
                is_finished = false;
                continue;
            };
            let Member { observed, status, step } = &mut members[at];
            let is_due = status.phase == Phase::Waiting && *step == Some(index);
            if is_due && room > 0 && verified.allow(observed) {
                status.start(now);
                room -= 1;
            }
            if status.needs_sync(observed) {
                syncs.insert(name.to_owned());
            }
            is_finished &= status.phase == Phase::Healthy;
        }
        if !is_finished {
            break;
        }
        members.iter().filter(|it| it.step == Some(index)).for_each(|it| verified.add(it.observed));
    }
    syncs
}

/// How many more of a step's Applications may start.
fn room_in(step: &Step, index: usize, members: &[Member]) -> usize {
    // Argo CD counts an Application that no step selects towards the first step's limit.
    let counted = members.iter().filter(|it| it.step.unwrap_or(0) == index);
    let updating =
        counted.clone().filter(|it| matches!(it.status.phase, Phase::Pending | Phase::Progressing));
    step.limit(counted.count()).saturating_sub(updating.count())
}

impl<'a> VerifiedRevisions<'a> {
    fn add(&mut self, application: &'a Observed) {
        for (source, revision) in application.revisions() {
            self.0.entry(source).or_default().insert(revision);
        }
    }

    /// Whether a sync would deploy only what the finished steps already run. A later step's
    /// Application can see a new commit before an earlier step's does.
    fn allow(&self, application: &Observed) -> bool {
        application.revisions().all(|(source, revision)| {
            self.0.get(source).is_none_or(|verified| verified.iter().all(|it| *it == revision))
        })
    }
}
