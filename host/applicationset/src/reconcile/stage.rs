//! Takes a set's staged rollout one step further.
//!
//! Whenever the set is planned, its Applications are surveyed. Between plans, the rollout follows
//! their reports one by one.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use strew_engine::rollout::{
    Observation, Phase, Record, Request, RolloutState, Step, Strategy, fingerprint, gathering_time,
};
use strew_engine::{
    Certainty, Change, Evidence, Guards, Object, Plan, ReconcileError, Tracker, Write,
};
use strew_sandbox::Error;

use super::roll::{add_operations, observe};
use super::{Context, Operator, Status};
use crate::APPLICATION;
use crate::application::{Wanted, live};
use crate::argocd::GatedSet;
use crate::plan::ArgoCd;
use crate::rollout::{Basis, Observed, Staged, Steps, Survey, pinned_sync, rollback_sync};

/// What is kept of a set's rollout between reconciles.
#[derive(Default)]
pub struct StagedRollout {
    state: RolloutState,
    fleet: Option<Fleet>,
}

/// One reconcile of a set whose changes go by waves.
#[derive(Clone, Copy)]
pub struct Staging<'a> {
    pub context: &'a Context<'a>,
    pub set: &'a Arc<Object>,
    /// Gives the wanted Applications, which are unpacked only if a gate or a sync needs them.
    pub wanted: &'a dyn Fn() -> &'a [Wanted],
}

/// What the last survey found, and the reports since.
struct Fleet {
    strategy: Strategy,
    revision: String,
    basis: Value,
    is_partial: bool,
    staged: Staged,
    reports: Tracker,
    /// Whether the plan still holds.
    plan: Evidence,
}

/// The operations that are due, by the names of their Applications.
type Operations = HashMap<String, Value>;

impl StagedRollout {
    pub fn has_reports(&self) -> bool {
        self.fleet.as_ref().is_some_and(|fleet| fleet.reports.has_changes())
    }

    /// Starts from a whole plan, and adds the syncs that are due to it.
    pub fn survey(
        &mut self,
        staging: &Staging,
        strategy: Strategy,
        steps: &Steps,
        certainty: Certainty,
        freeze: Option<&str>,
        plan: &mut Plan,
    ) -> Result<(), ReconcileError> {
        let (context, set) = (staging.context, staging.context.latest(staging.set));
        let (last, old) = (Record::of(&set)?, set.status::<Status>()?);
        self.fleet = None;
        if freeze.is_some() && last.as_ref().is_none_or(|last| last.phase.is_settled()) {
            return Ok(());
        }
        let (wanted, applications) = ((staging.wanted)(), context.operator.applications());
        let delay = gathering_time(wanted.len());
        let (owned, reports) =
            context.track(&applications, live::owned_by(&set), live::same_progress, delay)?;
        let observed = observe(&owned, plan)?;
        let is_awaited = |name: &str| {
            steps.step_of(name).is_some()
                && Wanted::named(wanted, name)
                    .is_some_and(|it| !strategy.ignores(|key| it.object.label(key)))
        };
        let (revision, basis) = match last {
            Some(last) if freeze.is_some() => (last.revision.clone(), basis_of(Some(&last))?),
            last => next_revision(last.as_ref(), &observed, wanted, is_awaited)?,
        };
        let (recorded, now) = (&old.application_status, strew_engine::now());
        let planned = plan.changes.iter().filter_map(Change::before).map(|it| it.name()).collect();
        let pins = basis.pins(&observed, recorded);
        let survey = Survey { strategy: &strategy, steps, wanted, planned, recorded, pins };
        let staged = Staged::new(survey, owned.into_iter().zip(observed), &now);
        let basis = serde_json::to_value(&basis).map_err(Error::invalid)?;
        let is_partial = certainty != Certainty::Complete;
        let fleet = self.fleet.insert(Fleet {
            strategy,
            revision,
            basis,
            is_partial,
            staged,
            reports,
            plan: context.reader.evidence(),
        });
        add_operations(plan, fleet.advance(staging, &mut self.state, &old, freeze)?, true);
        Ok(())
    }

    /// Goes on from the last survey, with the reports that have come since. False if those call for
    /// a new one, and then it has written nothing.
    pub fn follow_reports(
        &mut self,
        staging: &Staging,
        guards: &mut Guards,
    ) -> Result<bool, ReconcileError> {
        let (Some(fleet), Staging { context, set, .. }) = (&mut self.fleet, staging) else {
            return Ok(true);
        };
        let (old, now) = (set.status::<Status>()?, strew_engine::now());
        let reports = fleet.reports.take_changes();
        let Some(reports) = reports.filter(|_| fleet.staged.has_statuses(&old.application_status))
        else {
            return Ok(false);
        };
        let Operator { engine, .. } = &**context.operator;
        let (reader, applications) =
            (engine.untracked_reader(context.since()), context.operator.applications());
        let current = |key| reader.get(&applications, key, live::same_progress);
        for key in reports {
            if current(key)?.map(|live| fleet.staged.report(live, &now)).transpose()? != Some(true)
            {
                return Ok(false);
            }
        }
        if fleet.plan.is_stale() {
            return Ok(false);
        }
        let operations = fleet.advance(staging, &mut self.state, &old, guards.freeze())?;
        let mut changes = Vec::new();
        for observed in operations.keys().filter_map(|name| fleet.staged.syncable(name)) {
            // One that has changed meanwhile wakes the set again.
            let is_unchanged = |live: &Arc<Object>| {
                live::same_progress(observed, live) && live::same_definition(observed, live)
            };
            changes.extend(current(observed.key())?.filter(is_unchanged).map(Change::Keep));
        }
        let mut plan = Plan::of(set, &ArgoCd, changes);
        add_operations(&mut plan, operations, true);
        context.amend(guards, plan, context.operator.concurrency()).map(|()| true)
    }

    /// Removes what a rollout has left on a set whose changes are no longer staged.
    pub fn forget(&mut self, context: &Context, set: &Arc<Object>) -> Result<(), ReconcileError> {
        self.fleet = None;
        context.forget_rollout(&mut self.state, set)
    }
}

impl Fleet {
    /// Stores the rollout's record, then each Application's status, and only then gives the syncs
    /// that are due. A crash between any two leaves the next reconcile to do the rest.
    fn advance(
        &mut self,
        staging: &Staging,
        state: &mut RolloutState,
        old: &Status,
        freeze: Option<&str>,
    ) -> Result<Operations, ReconcileError> {
        let (Staging { context, set, wanted }, staged) = (*staging, &mut self.staged);
        let (set, now) = (&context.latest(set), strew_engine::now());
        let is_retried = Record::of(set)?.is_some_and(|it| it.is_asked(set, Request::Retry, ""));
        if is_retried && freeze.is_none() {
            staged.retry(&now);
        }
        let seen = Observation {
            parent: set,
            revision: &self.revision,
            waves: staged.waves(),
            // A row that is missing may be a canary's.
            hold: freeze.or(self.is_partial.then_some("some of the set's rows cannot be rendered")),
            unstaged: None,
            members_keep_history: true,
            basis: self.basis.clone(),
        };
        let Operator { engine, settings, .. } = &**context.operator;
        let gated = GatedSet { engine, settings, set, wanted: &|| wanted() };
        let Step { record, start, .. } = context.roll_out(state, &self.strategy, &seen, &gated)?;
        if freeze.is_some() {
            return Ok(Operations::new());
        }

        let mut rollout = staged.conclude(&record, &start, &now);
        if staged.has_fresh_grants(&now) {
            context.requeue_after(Duration::from_secs(1));
        }
        let syncs = std::mem::take(&mut rollout.syncs);
        let new = old.rolled(rollout).staged(Some(&record));
        Write::status(set, old, &new).iter().try_for_each(|it| context.write(it))?;
        let wanted = |name: &str| Wanted::named(wanted(), name);
        let sync = |name: &String| {
            Some((name.clone(), pinned_sync(wanted(name)?, staged.commits_of(name))))
        };
        let mut operations: Operations = syncs.iter().filter_map(sync).collect();
        if record.phase == Phase::RolledBack {
            let since = format!("{:.0}", record.unstable_since);
            for wanted in staged.to_roll_back(&since).filter_map(wanted) {
                let name = wanted.object.name().to_owned();
                operations.extend(staging.rollback(wanted, &since)?.map(|sync| (name, sync)));
            }
        }
        Ok(operations)
    }
}

impl Staging<'_> {
    /// The sync that takes an Application back to what it had at a time. If there is none, it says so.
    fn rollback(&self, wanted: &Wanted, time: &str) -> Result<Option<Value>, ReconcileError> {
        let (operator, application) = (self.context.operator, &wanted.object);
        // The cache keeps no history.
        let whole = operator.writer.get_live(&APPLICATION, &application.key());
        let whole = whole.map_err(|error| ReconcileError::request("read", application, error))?;
        let sync = whole.map(|whole| rollback_sync(wanted, &whole, time)).transpose()?.flatten();
        if sync.is_none() {
            let name = application.name();
            let message = format!(
                "Application {name} has no earlier sync in its history, and stays as it is"
            );
            tracing::warn!("{message}");
            operator.events.warning(self.set, "RollbackIncomplete", message);
        }
        Ok(sync)
    }
}

/// A new revision begins with a new spec or commit for an Application that exists. One that joins or
/// leaves begins none.
fn next_revision(
    last: Option<&Record>,
    observed: &[Observed],
    wanted: &[Wanted],
    is_awaited: impl Fn(&str) -> bool,
) -> Result<(String, Basis), Error> {
    let mut basis = basis_of(last)?;
    let mut is_new = basis.follow(observed);
    if observed.iter().filter_map(Observed::respecified).any(is_awaited) {
        let specs = fingerprint(&Vec::from_iter(wanted.iter().map(|it| it.object.raw("spec"))));
        is_new |= specs != basis.specs || last.is_some_and(|it| it.phase == Phase::Complete);
        basis.specs = specs;
    }
    // Each revision is new, since what a branch held when an old one was proved is not known.
    let earlier = last.map(|last| &last.revision);
    let revision =
        earlier.filter(|_| !is_new).cloned().unwrap_or_else(|| fingerprint(&(earlier, &basis)));
    Ok((revision, basis))
}

fn basis_of(record: Option<&Record>) -> Result<Basis, Error> {
    let basis = record.map(|record| serde_json::from_value(record.basis.clone())).transpose();
    Ok(basis.map_err(Error::invalid)?.unwrap_or_default())
}
