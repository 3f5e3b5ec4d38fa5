//! A set's side of a staged rollout: its steps as waves, and its Applications as their members.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use strew_engine::Object;
use strew_engine::rollout::{self, MemberState, Record, Strategy, Wave};
use strew_sandbox::Error;

use super::commits::Pins;
use super::{ApplicationStatus, ConfigError, Observed, Rollout, Step, Steps};
use crate::application::Wanted;

/// The set's live Applications, sorted by name, each measured against the revision's commits.
pub struct Staged<'a> {
    steps: &'a Steps<'a>,
    members: Vec<(Observed, ApplicationStatus)>,
    now: &'a str,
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
    let empty = |number: usize| Wave {
        name: number.to_string(),
        is_declared: true,
        limit: 0,
        members: Vec::new(),
    };
    let mut waves = Vec::from_iter((1..=steps.iter().count()).map(empty));
    for Wanted { object, .. } in wanted {
        let Some(index) = steps.step_of(object.name()) else { continue };
        waves[index].members.push(rollout::Member {
            name: object.name().to_owned(),
            is_ignored: strategy.ignores(|key| object.label(key)),
            state: state(object.name()),
        });
    }
    for (wave, step) in waves.iter_mut().zip(steps.iter()) {
        wave.limit = step.limit(wave.members.len());
    }
    waves
}

impl<'a> Staged<'a> {
    pub fn new(
        steps: &'a Steps,
        recorded: &[ApplicationStatus],
        applications: Vec<Observed>,
        pins: &Pins,
        now: &'a str,
    ) -> Self {
        let recorded: HashMap<_, _> = recorded.iter().map(|it| (&*it.application, it)).collect();
        let members = applications.into_iter().map(|mut observed| {
            // One that has yet to see the commit is synced to something else.
            let pinned = pins.of(&observed);
            observed.is_synced &= observed.progress.revisions == pinned;
            observed.progress.revisions = pinned;
            let (earlier, step) =
                (recorded.get(&*observed.name).copied(), steps.step_of(&observed.name));
            let mut status = ApplicationStatus::advance(earlier, &observed, step, now);
            status.notice_rollback(&observed, now);
            (observed, status)
        });
        Self { steps, members: members.collect(), now }
    }

    /// `planned` names the Applications whose specs are as wanted, or are about to be.
    pub fn state(&self, name: &str, planned: &HashSet<&str>) -> MemberState {
        match self.find(name).map(|place| &self.members[place]) {
            Some((observed, status)) if planned.contains(name) => status.state(observed),
            _ => MemberState::Updating {
                since: Timestamp::UNIX_EPOCH,
                has_relapsed: false,
                lack: "has not been written".into(),
            },
        }
    }

    /// Has the failed syncs tried again.
    pub fn retry(&mut self) {
        self.members.iter_mut().for_each(|(observed, status)| status.retry(observed, self.now));
    }

    /// Starts these Applications, and gives the statuses and the syncs that follow.
    pub fn conclude(&mut self, record: &Record, start: &[String]) -> Rollout {
        for place in Vec::from_iter(start.iter().filter_map(|name| self.find(name))) {
            self.members[place].1.start(self.now);
        }
        if record.phase == rollout::Phase::RolledBack {
            self.members
                .iter_mut()
                .for_each(|(observed, status)| status.withdraw(observed, self.now));
        }
        // Times are in whole seconds. A sync that started in the second of its grant could not be told
        // from one of the last revision's.
        let is_due = |(observed, status): &&(Observed, ApplicationStatus)| {
            status.needs_sync(observed)
                && *status.last_transition_time < *self.now
                && !observed.spec_changes
                && !status.target_revisions.is_empty()
        };
        Rollout {
            statuses: self.members.iter().map(|(_, status)| status.clone()).collect(),
            syncs: self.members.iter().filter(is_due).map(|(it, _)| it.name.clone()).collect(),
            current: (!record.phase.is_settled()).then(|| record.wave.parse().unwrap_or(1)),
            config_error: ConfigError::of(self.steps),
        }
    }

    /// Whether a sync has been granted in this very second, and is asked for in the next.
    pub fn has_fresh_grants(&self) -> bool {
        self.members
            .iter()
            .any(|(observed, it)| it.needs_sync(observed) && *it.last_transition_time >= *self.now)
    }

    pub fn commits_of(&self, name: &str) -> &[String] {
        self.find(name).map_or(&[], |place| &self.members[place].1.target_revisions)
    }

    /// Those that have been synced after this time, and not back. One that is syncing has to finish.
    pub fn to_roll_back(&self, since: &str) -> impl Iterator<Item = &str> {
        let is_due = move |it: &&Observed| {
            let last = it.progress.operation.as_ref();
            self.steps.step_of(&it.name).is_some()
                && !it.progress.syncing
                && last.is_some_and(|last| *last.started_at > *since && !last.is_rollback)
        };
        self.members.iter().map(|(observed, _)| observed).filter(is_due).map(|it| &*it.name)
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.members.binary_search_by(|(observed, _)| observed.name.as_str().cmp(name)).ok()
    }
}
