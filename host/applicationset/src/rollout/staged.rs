//! A set's side of a staged rollout: its steps as waves, and its Applications as their members.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use strew_engine::Object;
use strew_engine::rollout::{self, MemberState, Record, Strategy, Wave};
use strew_sandbox::Error;

use super::commits::Pins;
use super::{ApplicationStatus, ConfigError, Observed, Rollout, Step, Steps};
use crate::application::Wanted;

/// The set's live Applications, each measured against the revision's commits, and their waves.
pub struct Staged {
    /// Sorted by name.
    members: Vec<Member>,
    waves: Vec<Wave>,
    pins: Pins,
    config_error: Option<ConfigError>,
}

struct Member {
    /// As it was when it was last observed.
    live: Arc<Object>,
    observed: Observed,
    status: ApplicationStatus,
    /// The index of its step. None if no step selects it.
    step: Option<usize>,
    /// Whether its spec is as wanted, or is about to be.
    is_planned: bool,
}

/// What a whole plan has shown of a set.
pub struct Survey<'a> {
    pub strategy: &'a Strategy,
    pub steps: &'a Steps<'a>,
    pub wanted: &'a [Wanted],
    /// The Applications whose specs are as wanted, or are about to be.
    pub planned: HashSet<&'a str>,
    pub recorded: &'a [ApplicationStatus],
    pub pins: Pins,
}

/// A set's strategy, if it has one that can be followed. `steps` are those that are in force.
pub fn check(
    set: &Object,
    steps: Option<&[Step]>,
    may_update: bool,
    wanted: &[Wanted],
) -> Result<Option<Strategy>, Error> {
    let Some(strategy) = Strategy::of(set)? else { return Ok(None) };
    let is_hydrated = |it: &Wanted| {
        it.object.raw("spec").is_some_and(|spec| spec.contains("\"sourceHydrator\":{"))
    };
    let fault = if steps.is_none_or(<[Step]>::is_empty) {
        "a set's waves are the steps of its strategy RollingSync, which also needs --enable-progressive-syncs"
    } else if strategy.waves.is_some() {
        "waves: a set's waves are the steps of its rollingSync"
    } else if strategy.max_concurrency.is_some() {
        "maxConcurrency: a set goes by its steps' maxUpdate"
    } else if !may_update {
        "a set that may not update its Applications cannot sync them either"
    } else if wanted.iter().any(is_hydrated) {
        "the syncs of an Application with a sourceHydrator cannot be pinned to a commit"
    } else {
        return Ok(Some(strategy));
    };
    Err(Strategy::refusal(fault))
}

/// A set's steps as waves. The Applications that no step selects are left to be synced by hand.
pub fn waves(
    strategy: &Strategy,
    steps: &Steps,
    wanted: &[Wanted],
    state: impl Fn(&str) -> MemberState,
) -> Vec<Wave> {
    let mut members = vec![Vec::new(); steps.iter().count()];
    for Wanted { object, .. } in wanted {
        let Some(index) = steps.step_of(object.name()) else { continue };
        members[index].push(rollout::Member {
            name: object.name().to_owned(),
            is_ignored: strategy.ignores(|key| object.label(key)),
            state: state(object.name()),
        });
    }
    let waves =
        (1..).zip(steps.iter()).zip(members).map(|((number, step), members): ((usize, _), _)| {
            Wave::new(number.to_string(), true, step.limit(members.len()), members)
        });
    waves.collect()
}

impl Staged {
    /// `applications` are sorted by name.
    pub fn new(
        Survey { strategy, steps, wanted, planned, recorded, pins }: Survey,
        applications: impl Iterator<Item = (Arc<Object>, Observed)>,
        now: &str,
    ) -> Self {
        let recorded: HashMap<_, _> = recorded.iter().map(|it| (&*it.application, it)).collect();
        let members = applications.map(|(live, observed)| {
            let (earlier, step) = (recorded.get(live.name()).copied(), steps.step_of(live.name()));
            let (observed, status) = measure(observed, &pins, earlier, step, now);
            Member { is_planned: planned.contains(live.name()), live, observed, status, step }
        });
        let (members, config_error) = (members.collect(), ConfigError::of(steps));
        let staged = Self { members, waves: Vec::new(), pins, config_error };
        let state = |name: &str| staged.member(name).map_or_else(unwritten, Member::state);
        Self { waves: waves(strategy, steps, wanted, state), ..staged }
    }

    /// Takes in one Application's new status. False if that may begin a revision, which only a new
    /// survey can tell.
    pub fn report(&mut self, live: Arc<Object>, now: &str) -> Result<bool, Error> {
        let Some(at) = self.position(live.name()) else { return Ok(false) };
        let member = &mut self.members[at];
        let [before, after] =
            [&member.live, &live].map(|it| Observed::new(it, member.observed.spec_changes));
        let (before, after) = (before?, after?);
        let (commits, is_compared) = (&after.progress.revisions, after.is_compared());
        let are_pinned = is_compared && !commits.is_empty() && *commits == self.pins.of(&after);
        if !are_pinned
            && (commits, is_compared) != (&before.progress.revisions, before.is_compared())
        {
            return Ok(false);
        }
        (member.observed, member.status) =
            measure(after, &self.pins, Some(&member.status), member.step, now);
        member.live = live;
        self.change(at, |_, _| ());
        Ok(true)
    }

    pub fn waves(&self) -> &[Wave] {
        &self.waves
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Has the failed syncs tried again.
    pub fn retry(&mut self, now: &str) {
        (0..self.len()).for_each(|at| self.change(at, |status, it| status.retry(it, now)));
    }

    /// Starts these Applications, and gives the statuses and the syncs that follow.
    pub fn conclude(&mut self, record: &Record, start: &[String], now: &str) -> Rollout {
        for at in Vec::from_iter(start.iter().filter_map(|name| self.position(name))) {
            self.change(at, |status, _| status.start(now));
        }
        if record.phase == rollout::Phase::RolledBack {
            (0..self.len()).for_each(|at| self.change(at, |status, it| status.withdraw(it, now)));
        }
        // Times are in whole seconds. A sync that started in the second of its grant could not be told
        // from one of the last revision's.
        let is_due = |Member { observed, status, .. }: &&Member| {
            status.needs_sync(observed)
                && *status.last_transition_time < *now
                && !observed.spec_changes
                && !status.target_revisions.is_empty()
        };
        Rollout {
            statuses: self.members.iter().map(|member| member.status.clone()).collect(),
            syncs: self.members.iter().filter(is_due).map(|it| it.observed.name.clone()).collect(),
            current: (!record.phase.is_settled()).then(|| record.wave.parse().unwrap_or(1)),
            config_error: self.config_error.clone(),
        }
    }

    /// Whether these are the statuses that it holds.
    pub fn has_statuses(&self, recorded: &[ApplicationStatus]) -> bool {
        self.members.iter().map(|member| &member.status).eq(recorded)
    }

    /// Whether a sync has been granted in this very second, and is asked for in the next.
    pub fn has_fresh_grants(&self, now: &str) -> bool {
        self.members.iter().any(|Member { observed, status, .. }| {
            status.needs_sync(observed) && *status.last_transition_time >= *now
        })
    }

    pub fn commits_of(&self, name: &str) -> &[String] {
        self.member(name).map_or(&[], |member| &member.status.target_revisions)
    }

    /// An Application as it was last observed, if the plan lets it be synced.
    pub fn syncable(&self, name: &str) -> Option<&Arc<Object>> {
        self.member(name).filter(|member| member.is_planned).map(|member| &member.live)
    }

    /// Those that have been synced after this time, and not back. One that is syncing has to finish.
    pub fn to_roll_back(&self, since: &str) -> impl Iterator<Item = &str> {
        let is_due = move |Member { observed: Observed { progress, .. }, step, .. }: &&Member| {
            let last = progress.operation.as_ref();
            step.is_some()
                && !progress.syncing
                && last.is_some_and(|last| *last.started_at > *since && !last.is_rollback)
        };
        self.members.iter().filter(is_due).map(|member| member.live.name())
    }

    /// Changes one member's status, and tells its wave.
    fn change(&mut self, at: usize, change: impl FnOnce(&mut ApplicationStatus, &Observed)) {
        let member = &mut self.members[at];
        change(&mut member.status, &member.observed);
        Wave::report(&mut self.waves, member.live.name(), member.state());
    }

    fn member(&self, name: &str) -> Option<&Member> {
        self.position(name).map(|at| &self.members[at])
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.members.binary_search_by(|member| member.live.name().cmp(name)).ok()
    }
}

impl Member {
    fn state(&self) -> MemberState {
        if self.is_planned { self.status.state(&self.observed) } else { unwritten() }
    }
}

fn unwritten() -> MemberState {
    let lack = "has not been written".into();
    MemberState::Updating { since: Timestamp::UNIX_EPOCH, has_relapsed: false, lack }
}

/// An Application as the revision's commits make it look, and the status that follows.
fn measure(
    mut observed: Observed,
    pins: &Pins,
    earlier: Option<&ApplicationStatus>,
    step: Option<usize>,
    now: &str,
) -> (Observed, ApplicationStatus) {
    // One that has yet to see the commit is synced to something else.
    let pinned = pins.of(&observed);
    observed.is_synced &= observed.progress.revisions == pinned;
    observed.progress.revisions = pinned;
    let mut status = ApplicationStatus::advance(earlier, &observed, step, now);
    status.notice_rollback(&observed, now);
    (observed, status)
}
