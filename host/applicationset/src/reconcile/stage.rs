//! Takes a set's staged rollout one step further.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use strew_engine::rollout::{
    Observation, Phase, Record, Request, RolloutState, Step, Strategy, fingerprint,
};
use strew_engine::{Certainty, Change, Plan, ReconcileError, Write};
use strew_sandbox::Error;

use super::roll::{add_operations, observe};
use super::{Context, Status};
use crate::APPLICATION;
use crate::application::Wanted;
use crate::argocd::GatedSet;
use crate::expand::Expansion;
use crate::rollout::{Basis, Observed, Staged, Steps, pinned_sync, rollback_sync, waves};

/// A set whose changes go by waves.
pub struct Staging<'a> {
    pub context: &'a Context<'a>,
    pub strategy: &'a Strategy,
    pub steps: &'a Steps<'a>,
    pub expansion: &'a Expansion,
    pub gated: &'a GatedSet<'a>,
    pub freeze: Option<&'a str>,
}

impl Staging<'_> {
    /// Stores the rollout's record, then each Application's status, and only then adds the syncs that
    /// are due to the plan. A crash between any two leaves the next reconcile to do the rest.
    pub fn advance(&self, state: &mut RolloutState, plan: &mut Plan) -> Result<(), ReconcileError> {
        let Self { context, strategy, steps, expansion, gated, freeze } = *self;
        let set = context.latest(&plan.parent);
        let (last, old, now) = (Record::of(&set)?, set.status::<Status>()?, strew_engine::now());
        if freeze.is_some() && last.as_ref().is_none_or(|last| last.phase.is_settled()) {
            return Ok(());
        }
        let observed = observe(context, plan)?;
        let (revision, basis) = self.revision(last.as_ref(), &observed)?;
        let pins = basis.pins(&observed, &old.application_status);
        let mut staged = Staged::new(steps, &old.application_status, observed, &pins, &now);
        let is_asked = |last: &Record| {
            set.annotation(Request::Retry.annotation()) == Some(&last.token(Request::Retry, ""))
        };
        if freeze.is_none() && last.as_ref().is_some_and(is_asked) {
            staged.retry();
        }

        let planned =
            HashSet::from_iter(plan.changes.iter().filter_map(Change::before).map(|it| it.name()));
        let waves = waves(strategy, steps, &expansion.wanted, |name| staged.state(name, &planned));
        // A row that is missing may be a canary's.
        let is_partial = expansion.certainty != Certainty::Complete;
        let seen = Observation {
            parent: &set,
            revision: &revision,
            waves: &waves,
            hold: freeze.or(is_partial.then_some("some of the set's rows cannot be rendered")),
            unstaged: None,
            members_keep_history: true,
            basis: serde_json::to_value(&basis).map_err(Error::invalid)?,
        };
        let Step { record, start, .. } = context.roll_out(state, strategy, &seen, gated)?;
        if freeze.is_some() {
            return Ok(());
        }

        let mut rollout = staged.conclude(&record, &start);
        if staged.has_fresh_grants() {
            context.requeue_after(Duration::from_secs(1));
        }
        let syncs = std::mem::take(&mut rollout.syncs);
        Write::status(&set, &old, &old.rolled(rollout).staged(Some(&record)))
            .iter()
            .try_for_each(|it| context.write(it))?;
        let wanted = |name: &str| Wanted::named(&expansion.wanted, name);
        let sync = |name: &String| {
            Some((name.clone(), pinned_sync(wanted(name)?, staged.commits_of(name))))
        };
        let mut operations: HashMap<_, _> = syncs.iter().filter_map(sync).collect();
        if record.phase == Phase::RolledBack {
            let since = format!("{:.0}", record.unstable_since);
            for wanted in staged.to_roll_back(&since).filter_map(wanted) {
                // The cache keeps no history.
                let whole = context.operator.writer.get_live(&APPLICATION, &wanted.object.key());
                let whole = whole
                    .map_err(|error| ReconcileError::request("read", &wanted.object, error))?;
                match whole
                    .map(|whole| rollback_sync(wanted, &whole, &since))
                    .transpose()?
                    .flatten()
                {
                    Some(operation) => {
                        _ = operations.insert(wanted.object.name().into(), operation)
                    }
                    None => self.regret(&set, wanted.object.name()),
                }
            }
        }
        add_operations(plan, operations, true);
        Ok(())
    }

    /// A new revision begins with a new spec or commit for an Application that exists. One that
    /// joins or leaves begins none.
    fn revision(
        &self,
        last: Option<&Record>,
        observed: &[Observed],
    ) -> Result<(String, Basis), Error> {
        let basis = last.map(|last| serde_json::from_value(last.basis.clone())).transpose();
        let mut basis: Basis = basis.map_err(Error::invalid)?.unwrap_or_default();
        if let Some(last) = last.filter(|_| self.freeze.is_some()) {
            return Ok((last.revision.clone(), basis));
        }
        let (mut is_new, wanted) = (basis.follow(observed), &self.expansion.wanted);
        let is_awaited = |name: &str| {
            self.steps.step_of(name).is_some()
                && Wanted::named(wanted, name)
                    .is_some_and(|it| !self.strategy.ignores(|key| it.object.label(key)))
        };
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

    fn regret(&self, set: &Arc<strew_engine::Object>, application: &str) {
        let message = format!(
            "Application {application} has no earlier sync in its history, and stays as it is"
        );
        tracing::warn!("{message}");
        self.context.operator.events.warning(set, "RollbackIncomplete", message);
    }
}
