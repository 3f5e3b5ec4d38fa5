//! Carries a plan out.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use strew_sandbox::Error;

use crate::driver::LastWrite;
use crate::guard::Prunes;
use crate::{
    Change, Context, Events, Evidence, Guarded, Guards, Object, Operator, Plan, Prune,
    ReconcileError, Write, Writer, is_paused,
};

/// The reason of the Event, and the type of the condition, that tell of a hold.
pub const DELETIONS_HELD: &str = "DeletionsHeld";

/// Between chunks, a plan that has been overtaken is given up for a new one. Planning costs as much
/// as the plan is long, so a long plan has longer chunks, and no more of them.
const SHORTEST_CHUNK: usize = 256;
const MOST_CHUNKS: usize = 16;

/// The deletions that the guards have let through, for the work items that carry them out.
#[derive(Default)]
pub struct Clearance {
    uids: HashSet<Box<str>>,
    evidence: Option<Evidence>,
}

impl Guarded {
    /// For a parent whose children are work items of their own.
    pub fn clearance(&self) -> Clearance {
        let pruning = self.plan.pruning.as_ref().filter(|_| self.prunes == Prunes::Go);
        let cleared = pruning.iter().flat_map(|pruning| pruning.deletions());
        Clearance {
            uids: cleared.filter_map(|prune| prune.live.metadata.uid.clone()).collect(),
            evidence: pruning.map(|pruning| pruning.evidence.clone()),
        }
    }
}

impl Clearance {
    pub fn covers(&self, child: &Object) -> bool {
        child.metadata.uid.as_ref().is_some_and(|uid| self.uids.contains(uid))
    }
}

impl<O: Operator, K> Context<'_, O, K> {
    /// Puts a plan before the guards. A new hold is in the parent's status before this returns,
    /// since the children that are created next would hide the need for it.
    pub fn guard(&self, guards: &mut Guards, mut plan: Plan) -> Result<Guarded, ReconcileError> {
        plan.parent = self.latest(&plan.parent);
        if is_paused(&plan.parent) {
            return Err(ReconcileError::Paused);
        }
        if plan.pruning.as_ref().is_some_and(|it| !it.prunes.is_empty() && it.evidence.is_stale()) {
            return Err(ReconcileError::Conflict);
        }
        let recorded = plan.conventions.recorded_hold(&plan.parent)?;
        let guarded =
            guards.check(self.operator.engine(), plan, recorded.as_deref(), Instant::now());
        let Plan { parent, conventions, .. } = &guarded.plan;
        if let Prunes::Held(message) = &guarded.prunes
            && recorded.as_ref() != Some(message)
        {
            conventions.record_hold(parent, message)?.iter().try_for_each(|it| self.write(it))?;
            tracing::error!("{message}");
            let events = self.operator.events().into_iter();
            events.for_each(|events| events.warning(parent, DELETIONS_HELD, message.clone()));
        }
        if guarded.prunes == Prunes::Wait && guarded.recheck.is_some() {
            tracing::info!("waiting for the unwanted objects to settle before pruning them");
        }
        guarded.recheck.into_iter().for_each(|due| self.requeue_at(due));
        Ok(guarded)
    }

    /// Makes the changes that the guards allow, `concurrency` at a time. One that fails does not
    /// stop the others, but nothing is pruned unless all have succeeded.
    pub fn apply(
        &self,
        guards: &mut Guards,
        plan: Plan,
        concurrency: usize,
    ) -> Result<(), ReconcileError> {
        let guarded = self.guard(guards, plan)?;
        self.carry_out(guards, guarded, concurrency)
    }

    /// As [`Self::apply`], for more changes to a parent whose last whole plan still holds. What the
    /// brake made of that one stands.
    pub fn amend(
        &self,
        guards: &mut Guards,
        plan: Plan,
        concurrency: usize,
    ) -> Result<(), ReconcileError> {
        let guarded = guards.check_changes(plan, Instant::now());
        guarded.recheck.into_iter().for_each(|due| self.requeue_at(due));
        self.carry_out(guards, guarded, concurrency)
    }

    fn carry_out(
        &self,
        guards: &mut Guards,
        Guarded { plan, prunes, contested, .. }: Guarded,
        concurrency: usize,
    ) -> Result<(), ReconcileError> {
        let mut sink = Apply { context: self, plan: &plan, concurrency, error: None };
        sink.change(guards)?;
        if prunes == Prunes::Go {
            sink.prune().map_err(|error| error.because(plan.conventions.pruning_failed()))?;
        }
        contested.map_or(Ok(()), |child| Err(ReconcileError::contested(&child)))
    }

    /// Ends the reconcile of one child with its change, which the worker does not wait for. As many
    /// are in flight as there are workers. `then` gets what was stored, and must not block.
    pub fn apply_last(&self, change: &Change, then: impl FnOnce(&Object) + Send + 'static) {
        if let Some(write) = change.write() {
            self.end_with(LastWrite { write, then: Box::new(then) });
        }
    }

    /// Deletes one child, if the guards have let it through for its parent as a whole. If the
    /// parent's plan has been overtaken, its next one decides.
    pub fn prune(&self, child: &Arc<Object>, clearance: &Clearance) -> Result<(), ReconcileError> {
        let is_current = clearance.evidence.as_ref().is_some_and(|it| !it.is_stale());
        if is_current && clearance.covers(child) {
            return self.write(&Write::Delete(child.clone()));
        }
        Ok(())
    }
}

struct Apply<'a, O, K> {
    context: &'a Context<'a, O, K>,
    plan: &'a Plan,
    concurrency: usize,
    /// The first failure, or else the first of any other error.
    error: Option<ReconcileError>,
}

impl<O: Operator, K> Apply<'_, O, K> {
    fn change(&mut self, guards: &mut Guards) -> Result<(), ReconcileError> {
        let (plan, writer) = (self.plan, self.context.writer());
        let is_write = |change: &&Change| !matches!(change, Change::Keep(_) | Change::Conflict(_));
        let changes: Vec<_> = plan.changes.iter().filter(is_write).collect();
        for (index, chunk) in chunks(&changes).enumerate() {
            if index > 0 && plan.pruning.as_ref().is_some_and(|it| it.evidence.is_stale()) {
                return Err(self.error.take().unwrap_or(ReconcileError::Conflict));
            }
            self.confirm_parent(chunk, &writer)?;
            let writes = chunk.iter().filter_map(|change| change.write()).collect();
            for (change, stored) in chunk.iter().zip(self.send(&writer, writes, false)?) {
                if let (Change::Update { revised, .. }, Some(_)) = (change, stored)
                    && !writer.is_dry_run()
                {
                    guards.damper.count(revised, Instant::now());
                }
            }
        }
        let conflict = plan.changes.iter().find_map(|change| match change {
            Change::Conflict(objection) => Some(Error::invalid(objection).into()),
            _ => None,
        });
        self.error.take().or(conflict).map_or(Ok(()), Err)
    }

    fn prune(&mut self) -> Result<(), ReconcileError> {
        let Some(pruning) = &self.plan.pruning else { return Ok(()) };
        let writer = self.context.writer().while_fresh(pruning.evidence.clone());
        for chunk in chunks(&pruning.prunes) {
            let revise = |Prune { live, revised }: &Prune| {
                Some(Write::update(live.clone(), revised.as_ref()?))
            };
            let revised = self.send(&writer, chunk.iter().filter_map(revise).collect(), true)?;
            let others = chunk.iter().filter(|it| it.revised.is_none()).map(|it| it.live.clone());
            let ready = revised.into_iter().flatten().chain(others);
            let deletions = ready.filter(|it| !it.metadata.is_terminating()).map(Write::Delete);
            self.send(&writer, deletions.collect(), true)?;
        }
        self.error.take().map_or(Ok(()), Err)
    }

    /// The garbage collector may be deleting or orphaning the children of a parent that the cache
    /// still has, so none is made its own without asking the API server.
    fn confirm_parent(&self, chunk: &[&Change], writer: &Writer) -> Result<(), ReconcileError> {
        let parent = &self.plan.parent;
        let is_owned = |child: Option<&Arc<Object>>| {
            let mut owners = child.into_iter().flat_map(|child| &child.metadata.owner_references);
            owners.any(|owner| Some(&owner.uid) == parent.metadata.uid.as_ref())
        };
        if !chunk.iter().any(|change| is_owned(change.after()) && !is_owned(change.before())) {
            return Ok(());
        }
        match writer.confirm_alive(parent) {
            Ok(true) => Ok(()),
            Ok(false) => Err(ReconcileError::Conflict),
            Err(error) => Err(ReconcileError::request("read", parent, error)),
        }
    }

    /// Gives what each write stored, if it succeeded. Only a pause stops the plan here.
    fn send(
        &mut self,
        writer: &Writer,
        writes: Vec<Write>,
        is_prune: bool,
    ) -> Result<Vec<Option<Arc<Object>>>, ReconcileError> {
        let (scope, events) = (self.context.scope(), self.context.operator.events());
        let results = writes.iter().zip(writer.write_all(&writes, self.concurrency));
        let stored = results.map(|(write, result)| {
            match &result {
                Ok(_) => announce(self.plan, write, is_prune, writer, events),
                Err(_) if matches!(self.error, Some(ReconcileError::Failed(_))) => {}
                Err(error) => self.error = Some(scope.classify(write, error.clone())),
            }
            result.ok()
        });
        let stored = stored.collect();
        if scope.met_pause() { Err(ReconcileError::Paused) } else { Ok(stored) }
    }
}

fn announce(plan: &Plan, write: &Write, is_prune: bool, writer: &Writer, events: Option<&Events>) {
    match plan.conventions.event(write, is_prune).zip(events) {
        Some(((reason, message), events)) => {
            writer.log(&message);
            events.normal(&plan.parent, reason, message);
        }
        None => writer.log(format_args!("{}d {}", write.action(), write.object())),
    }
}

fn chunks<T>(all: &[T]) -> impl Iterator<Item = &[T]> {
    all.chunks(SHORTEST_CHUNK.max(all.len().div_ceil(MOST_CHUNKS)))
}
