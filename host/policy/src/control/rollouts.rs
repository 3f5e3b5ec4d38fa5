//! Takes each staged root's rollout further, and wakes the replicas whose turn has come.

use std::collections::HashMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use serde_json::Value;
use strew_engine::rollout::{
    Observation, RECORD_ANNOTATION, Record, RolloutState, Step, Strategy, same_but_for_record,
};
use strew_engine::{
    Action, ApiError, Key, Object, Reader, ReconcileError, Reconciler, ShardAssignment, Write,
};
use strew_sandbox::Error;

use super::fleet::{Fleet, Premises};
use super::staging::Staging;
use super::{Context, Distribution, Operator};
use crate::POLICY;
use crate::cache;
use crate::names::replica_name;
use crate::rollout::{GatedRoot, Revision, Revisions};

pub struct Rollouts;

#[derive(Default)]
pub struct Memory {
    rollout: RolloutState,
    fleet: Fleet,
}

/// One reconcile of a staged root.
struct StagedRoot<'a> {
    context: &'a Context<'a>,
    policy: &'a Arc<Object>,
    distribution: &'a Arc<Distribution>,
}

impl Reconciler for Rollouts {
    const NAME: &str = "policy-rollout";

    type Operator = Operator;
    type Key = Key;
    type State = Memory;

    fn reconcile(&self, context: &Context, memory: &mut Memory) -> Result<Action, ReconcileError> {
        let (operator, key) = (context.operator, context.key);
        let policy = context.object(&cache::policies(), same_but_for_record)?;
        let Some((policy, distribution)) = policy.zip(operator.distribution(key)) else {
            return Ok(Action::Forget);
        };
        // The root is about to be placed again, which wakes this.
        if !same_but_for_record(&policy, &distribution.written) {
            return Ok(Action::AwaitChange);
        }
        let root = StagedRoot { context, policy: &policy, distribution: &distribution };
        if !distribution.root.is_staged {
            return root.clean_up(memory).map(|()| Action::Forget);
        }
        let staging = root.advance(memory).map_err(|error| error.because("RolloutFailed"));
        match staging.map_err(|error| context.classify(error)) {
            Ok(staging) => root.publish(staging),
            Err(error) => {
                if let Some(failure) = error.failure() {
                    let notice = format!("every replica is held: {failure}");
                    let basis = distribution.root.revision;
                    root.publish(Staging { basis, notice, is_error: true, ..Staging::default() });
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

impl StagedRoot<'_> {
    fn advance(&self, memory: &mut Memory) -> Result<Staging, ReconcileError> {
        let Self { context, policy, distribution } = *self;
        let (strategy, last) = (Strategy::of(policy)?.unwrap_or_default(), Record::of(policy)?);
        let revision = Revision::of(policy)?;
        let unstaged = distribution.unstaged.as_ref().filter(|_| last.is_none());
        let unstaged = unstaged.map(|earlier| Revision::of(earlier)).transpose()?;
        let stored = self.store(unstaged.iter().chain([&revision]))?;

        let (current, unstaged) = (revision.name(), unstaged.map(|it| it.name()));
        let last = last.filter(|last| last.revision == current);
        let premises = Premises {
            distribution: distribution.clone(),
            revision: current.clone(),
            retries: last.as_ref().map_or(0, |last| last.retries),
            is_settled: last.is_some_and(|last| last.phase.is_settled()),
        };
        let seen = Observation {
            parent: policy,
            revision: &current,
            waves: memory.fleet.observe(context, &strategy, premises)?,
            hold: distribution.freeze.as_deref(),
            unstaged: unstaged.as_deref(),
            members_keep_history: false,
            basis: Value::Null,
        };
        let gated = GatedRoot { engine: &context.operator.engine, policy };
        let Step { record, start, .. } =
            context.roll_out(&mut memory.rollout, &strategy, &seen, &gated)?;

        let is_settled = record.phase.is_settled();
        let started = memory.fleet.start(start, record.retries, is_settled);
        let stored = self.prune(stored, &record, &memory.fleet)?;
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
        let basis = distribution.root.revision;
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
        fleet: &Fleet,
    ) -> Result<Revisions, ReconcileError> {
        let may_be_given = [record.good.as_ref(), record.previous.as_ref(), Some(&record.revision)];
        let is_unused = |name: &&String| !may_be_given.contains(&Some(name)) && !fleet.holds(name);
        let unused = Vec::from_iter(stored.0.keys().filter(is_unused).cloned());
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
            Some(old) => new.started.difference(&old.started).for_each(|it| wake(it)),
            None => self.distribution.placed.deliveries().for_each(|(cluster, _)| wake(cluster)),
        }
        if old.is_none_or(|old| old.notice != new.notice) {
            operator.status_queue.wake(key);
        }
    }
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
