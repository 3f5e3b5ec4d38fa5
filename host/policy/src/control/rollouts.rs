//! Takes each staged root's rollout further, and wakes the replicas whose turn has come.

use std::collections::btree_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::Value;
use strew_engine::rollout::{
    MemberState, Observation, RECORD_ANNOTATION, Record, RolloutState, Step, Strategy, Wave,
};
use strew_engine::{
    Action, ApiError, Key, Object, Reader, ReconcileError, Reconciler, ShardAssignment, Write,
};
use strew_sandbox::Error;

use super::staging::Staging;
use super::{Context, Distribution, Operator};
use crate::POLICY;
use crate::cache;
use crate::names::replica_name;
use crate::rollout::{GatedRoot, Progress, Revision, Revisions, STAMP, Stamp, waves};

/// Reports are gathered for a time that grows with the fleet, since a look counts all of it.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);
const INTERVAL_PER_CLUSTER: Duration = Duration::from_micros(500);

pub struct Rollouts;

#[derive(Default)]
pub struct Memory {
    rollout: RolloutState,
    /// The revision and the count of retries that `started` and `healthy` are about.
    attempt: (String, u32),
    started: HashMap<String, Timestamp>,
    healthy: HashSet<String>,
}

/// One look at a staged root.
struct Look<'a> {
    context: &'a Context<'a>,
    policy: &'a Arc<Object>,
    distribution: &'a Distribution,
}

impl Reconciler for Rollouts {
    const NAME: &str = "policy-rollout";

    type Operator = Operator;
    type Key = Key;
    type State = Memory;

    fn reconcile(&self, context: &Context, memory: &mut Memory) -> Result<Action, ReconcileError> {
        let (operator, key) = (context.operator, context.key);
        let policy = context.object(&cache::policies(), cache::same_blueprint)?;
        let Some((policy, distribution)) = policy.zip(operator.distribution(key)) else {
            return Ok(Action::Forget);
        };
        // The root is about to be placed again, which wakes this.
        if !cache::same_blueprint(&policy, &distribution.written) {
            return Ok(Action::AwaitChange);
        }
        let look = Look { context, policy: &policy, distribution: &distribution };
        if !distribution.root.is_staged {
            return look.clean_up(memory).map(|()| Action::Forget);
        }
        let staging = look.advance(memory).map_err(|error| error.because("RolloutFailed"));
        match staging.map_err(|error| context.classify(error)) {
            Ok(staging) => look.publish(staging),
            Err(error) => {
                if let Some(failure) = error.failure() {
                    let notice = format!("every replica is held: {failure}");
                    let basis = distribution.root.revision;
                    look.publish(Staging { basis, notice, is_error: true, ..Staging::default() });
                }
                return Err(error);
            }
        }
        Ok(Action::AwaitChange)
    }

    fn shard_assignment(_: &Operator, key: &Key, _: &Reader) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::With(POLICY, key.clone()))
    }

    fn forget(operator: &Operator, key: &Key) {
        operator.stagings.forget(key);
    }
}

impl Look<'_> {
    fn advance(&self, memory: &mut Memory) -> Result<Staging, ReconcileError> {
        let Self { context, policy, distribution } = *self;
        let (strategy, last) = (Strategy::of(policy)?.unwrap_or_default(), Record::of(policy)?);
        let revision = Revision::of(policy)?;
        let unstaged = distribution.unstaged.as_ref().filter(|_| last.is_none());
        let unstaged = unstaged.map(|earlier| Revision::of(earlier)).transpose()?;
        let stored = self.store(unstaged.iter().chain([&revision]))?;

        let (current, unstaged) = (revision.name(), unstaged.map(|it| it.name()));
        let last = last.filter(|last| last.revision == current);
        let attempt = (current.clone(), last.as_ref().map_or(0, |last| last.retries));
        if memory.attempt != attempt {
            (memory.attempt, memory.started, memory.healthy) = (attempt, [].into(), [].into());
        }
        let replicas = self.replicas(last.is_some_and(|last| last.phase.is_settled()))?;
        let waves = self.waves(&strategy, &current, &replicas, memory)?;
        let seen = Observation {
            parent: policy,
            revision: &current,
            waves: &waves,
            hold: distribution.freeze.as_deref(),
            unstaged: unstaged.as_deref(),
            members_keep_history: false,
            basis: Value::Null,
        };
        let gated = GatedRoot { engine: &context.operator.engine, policy };
        let Step { record, start, .. } =
            context.roll_out(&mut memory.rollout, &strategy, &seen, &gated)?;

        let is_settled = record.phase.is_settled();
        if is_settled || record.retries != memory.attempt.1 {
            memory.started.clear();
            memory.attempt.1 = record.retries;
        }
        let now = Timestamp::now();
        memory.started.extend(start.into_iter().filter(|_| !is_settled).map(|it| (it, now)));
        let stored = self.prune(stored, &record, &replicas)?;
        let roots = stored.0.iter().map(|(name, stored)| {
            Ok((name.clone(), Arc::new(Revision::stored_in(stored).applied_to(policy)?)))
        });
        let roots = roots.collect::<Result<HashMap<_, _>, Error>>()?;
        let lost = record.good.iter().find(|good| !roots.contains_key(*good));
        let is_error = lost.is_some();
        let notice = match lost {
            Some(good) => format!(
                "{}; the ControllerRevision of the good revision {good} is gone, so no cluster can be given that",
                record.message
            ),
            None => record.message,
        };
        let (basis, started) = (distribution.root.revision, memory.started.clone());
        Ok(Staging {
            basis,
            current,
            good: record.good,
            is_settled,
            started,
            roots,
            notice,
            is_error,
        })
    }

    /// Sorted by cluster. Their reports no longer matter to a rollout that is over.
    fn replicas(&self, is_settled: bool) -> Result<Vec<Arc<Object>>, Error> {
        let clusters = self.distribution.placed.clusters.len() as u32;
        let due = Instant::now() + SHORTEST_INTERVAL.max(INTERVAL_PER_CLUSTER * clusters);
        let reader = self.context.slow_reader(move || due.max(Instant::now()));
        let own = cache::replicas_of(self.context.key);
        Ok(reader.list(
            &cache::policies(),
            own,
            if is_settled { same_stamp } else { same_progress },
        )?)
    }

    fn waves(
        &self,
        strategy: &Strategy,
        current: &str,
        replicas: &[Arc<Object>],
        Memory { started, healthy, .. }: &mut Memory,
    ) -> Result<Vec<Wave>, Error> {
        let (operator, key) = (self.context.operator, self.context.key);
        let (dropped, lapses) = (operator.drops.dropped(key), operator.stagings.take_lapses(key));
        if !lapses.is_empty() {
            self.context.requeue_after(SHORTEST_INTERVAL);
        }
        started.retain(|cluster, _| self.distribution.placed.delivery(cluster).is_some());
        let mut state = |cluster: &str| {
            let replica = replicas.binary_search_by(|it| it.namespace().cmp(cluster)).ok();
            let stamped = replica.and_then(|at| Some((Stamp::of(&replicas[at])?, &replicas[at])));
            let Some((stamp, replica)) = stamped.filter(|(stamp, _)| stamp.revision == current)
            else {
                let unwritten = |since: &Timestamp| MemberState::Updating {
                    since: *since,
                    has_relapsed: false,
                    lack: match operator.refusals.get(key, cluster) {
                        Some(why) => format!("cannot be written ({why})"),
                        None => "has not been written".into(),
                    },
                };
                return started.get(cluster).map_or(MemberState::Old, unwritten);
            };
            started.remove(cluster);
            match stamp.state(replica, healthy.contains(cluster)) {
                MemberState::Healthy if lapses.contains(cluster) => MemberState::Updating {
                    since: Timestamp::now(),
                    has_relapsed: false,
                    lack: "was NonCompliant for a moment".into(),
                },
                MemberState::Healthy => {
                    healthy.insert(cluster.to_owned());
                    MemberState::Healthy
                }
                state => state,
            }
        };
        let state = |cluster: &str| (!dropped.contains(cluster)).then(|| state(cluster));
        waves(strategy, &self.distribution.placed, &self.context.reader, state)
    }

    /// Gives the root's stored revisions, once these are among them.
    fn store<'r>(
        &self,
        needed: impl Iterator<Item = &'r Revision>,
    ) -> Result<Revisions, ReconcileError> {
        let mut stored = self.stored()?;
        for revision in needed {
            let (name, number) = (revision.name(), stored.next_number());
            if let Entry::Vacant(place) = stored.0.entry(name) {
                let write = Write::Create(revision.to_stored(self.policy, number).into());
                place.insert(self.context.write_and_read(&write).map_err(with_rule)?);
            }
        }
        Ok(stored)
    }

    fn stored(&self) -> Result<Revisions, ReconcileError> {
        Revisions::of(self.policy, &self.context.reader).map_err(|error| {
            match error.is_forbidden() {
                true => lacks_rule(&error),
                false => error.into(),
            }
        })
    }

    /// Deletes the revisions that no replica has, and none may be given.
    fn prune(
        &self,
        mut stored: Revisions,
        record: &Record,
        replicas: &[Arc<Object>],
    ) -> Result<Revisions, ReconcileError> {
        let mut unused = HashSet::<_>::from_iter(stored.0.keys().cloned());
        for needed in record.good.iter().chain(&record.previous).chain([&record.revision]) {
            unused.remove(needed);
        }
        if !unused.is_empty() {
            replicas
                .iter()
                .filter_map(|it| Stamp::of(it))
                .for_each(|it| _ = unused.remove(&it.revision));
        }
        let mut deletions =
            unused.iter().filter_map(|name| stored.0.remove(name).map(Write::Delete));
        deletions.try_for_each(|write| self.context.write(&write)).map_err(with_rule)?;
        Ok(stored)
    }

    /// The record goes last, since it is the sign that there is something to clean up.
    fn clean_up(&self, memory: &mut Memory) -> Result<(), ReconcileError> {
        if self.policy.annotation(RECORD_ANNOTATION).is_some() {
            let mut deletions = self.stored()?.0.into_values().map(Write::Delete);
            deletions.try_for_each(|write| self.context.write(&write)).map_err(with_rule)?;
        }
        self.context.forget_rollout(&mut memory.rollout, self.policy)
    }

    fn publish(&self, staging: Staging) {
        let (operator, key, new) = (self.context.operator, self.context.key, Arc::new(staging));
        let (old, name) = (operator.stagings.publish(key, new.clone()), replica_name(key));
        let wake = |cluster: &str| operator.replica_queue.wake(&Key::new(cluster, &name));
        match old.as_ref().filter(|old| new.is_like(old)) {
            Some(old) => new
                .started
                .keys()
                .filter(|it| !old.started.contains_key(*it))
                .for_each(|it| wake(it)),
            None => self.distribution.placed.deliveries().for_each(|(cluster, _)| wake(cluster)),
        }
        if old.is_none_or(|old| old.notice != new.notice) {
            operator.status_queue.wake(key);
        }
    }
}

fn same_stamp(old: &Object, new: &Object) -> bool {
    old.annotation(STAMP) == new.annotation(STAMP)
}

fn same_progress(old: &Object, new: &Object) -> bool {
    cache::same_status(old, new)
        && old.raw(Progress::FIELD) == new.raw(Progress::FIELD)
        && same_stamp(old, new)
        && cache::has_template_error(old) == cache::has_template_error(new)
}

fn with_rule(error: ReconcileError) -> ReconcileError {
    match error.failure().and_then(|failure| failure.refusal()) {
        Some(ApiError::Refused { code: 403, .. }) => lacks_rule(&error),
        _ => error,
    }
}

fn lacks_rule(cause: &impl std::fmt::Display) -> ReconcileError {
    let rule = Revisions::RULE;
    Error::unavailable(format_args!("a staged rollout needs the RBAC rule {rule}: {cause}")).into()
}
