//! Writes one set's Applications.

use std::sync::Arc;

use strew_engine::{ApiError, Brake, Change, Object, Plan, Pruning, Reader, Reads, Source, Write};
use strew_sandbox::Error;

use super::Operator;
use super::status::{DELETIONS_HELD, Reason, Status};
use crate::RESOURCES_FINALIZER;
use crate::application::Target;
use crate::application::ignore::{Ignorer, Tolerated};
use crate::application::live::{self, Reviser};
use crate::argocd::{SetScope, clusters};
use crate::expand::Expansion;
use crate::set::{Handling, REFRESH_ANNOTATION};
use crate::validate::Invalid;

/// Why a pass stopped short.
#[derive(Clone)]
pub enum Halt {
    /// The cache was behind. That is nobody's fault, and the next pass will see more.
    Outdated,
    Failed(Reason, String),
}

/// One pass over one set.
pub struct Pass<'a> {
    pub operator: &'a Operator,
    pub reader: &'a Arc<Reader>,
    pub set: &'a Arc<Object>,
}

impl Pass<'_> {
    /// `evidence` is what the expansion rests on. Nothing is pruned if that has changed since.
    pub fn apply(
        &self,
        expansion: &Expansion,
        invalid: &Invalid,
        evidence: &Reads,
        tolerated: &Tolerated,
        brake: &mut Brake,
    ) -> Result<(), Halt> {
        let Expansion { wanted, skipped, handling } = expansion;
        let Operator { engine, settings, .. } = self.operator;
        let policy = settings.policy_for(handling.policy());
        let reason = if policy.update { Reason::Updating } else { Reason::Creating };
        let source = self.applications();
        let evaluation = SetScope::evaluation(engine, settings, self.reader, self.set, "");
        let ignorer = Ignorer { rules: handling.ignored(), evaluation, tolerated };
        let reviser = Reviser::new(self.set, handling, settings, ignorer);
        let owned = self.owned().map_err(unreadable(reason))?;
        let plan = Plan::new(
            wanted.iter().filter(|wanted| !invalid.includes(wanted)).map(|wanted| &wanted.object),
            wanted.iter().filter(|wanted| invalid.includes(wanted)).map(|wanted| &wanted.object),
            &owned,
            policy,
            |wanted| self.reader.get(&source, wanted.key(), live::same_definition),
            |wanted, live| reviser.revise(wanted, live),
        );
        let mut plan = plan.map_err(unreadable(reason))?;
        if !skipped.is_empty() {
            plan.prunes.clear();
        } else if !plan.prunes.is_empty() && evidence.is_stale() {
            return Err(Halt::Outdated);
        } else if self.is_held(&owned, &plan.prunes, brake)? {
            plan.prunes.clear();
        }
        if let Some(steps) = handling.steps().filter(|_| settings.progressive) {
            self.roll(steps, wanted, &mut plan, |name| {
                policy.update && !invalid.0.contains_key(name)
            })?;
        }
        self.change(plan.changes, reason)?;
        if !plan.prunes.is_empty() && evidence.is_stale() {
            return Err(Halt::Outdated);
        }
        self.prune(plan.prunes)?;
        self.acknowledge_refresh()
    }

    /// A new hold is in the status before anything is created, which would hide the need for it.
    fn is_held(
        &self,
        children: &[Arc<Object>],
        prunes: &[Arc<Object>],
        brake: &mut Brake,
    ) -> Result<bool, Halt> {
        let Operator { engine, settings, events, .. } = self.operator;
        let old: Status = self.set.get("status").unwrap_or_default();
        let (threshold, recorded) = (settings.brake, old.hold());
        let pruning = Pruning { parent: self.set, children, prunes, threshold, recorded };
        let Some(message) = brake.check(engine, &pruning) else { return Ok(false) };
        if recorded != Some(message) {
            let write = Write::status(self.set, &old, &old.clone().holding(Some(message)));
            self.write_all(Vec::from_iter(write), Reason::Holding, |_| None)?;
            events.warning(self.set, DELETIONS_HELD, message.to_owned());
        }
        Ok(true)
    }

    /// Keeps a set whose Applications must go in order from going before them.
    pub fn hold(&self) -> Result<(), Halt> {
        let ordered =
            || Handling::of(self.set).is_ok_and(|handling| handling.deletion_steps().is_some());
        let held = self.set.metadata.finalizers.iter().any(|name| name == RESOURCES_FINALIZER);
        if held || !self.operator.settings.progressive || !ordered() {
            return Ok(());
        }
        let hold =
            Write::edit(self.set, |set| set.metadata.finalizers.push(RESOURCES_FINALIZER.into()));
        self.write_all(Vec::from_iter(hold), Reason::Updating, |_| None)
    }

    /// Lets a set that is being deleted go. The garbage collector takes what it still owns.
    pub fn finalize(&self) -> Result<(), Halt> {
        let handling = Handling::of(self.set).map_err(unreadable(Reason::Deleting))?;
        if !self.operator.settings.policy_for(handling.policy()).delete {
            let owned = self.owned().map_err(unreadable(Reason::Deleting))?;
            let disown = |live| {
                Write::edit(live, |application| application.metadata.owner_references.clear())
            };
            self.write_all(owned.iter().filter_map(disown).collect(), Reason::Updating, |_| None)?;
        } else if let Some(steps) = handling.deletion_steps().filter(|_| !orphans(self.set))
            && self.delete_in_reverse(steps)?
        {
            return Ok(());
        }
        self.write_all(without_finalizer(self.set).into_iter().collect(), Reason::Deleting, |_| {
            None
        })
    }

    pub fn applications(&self) -> Source {
        live::source(self.operator.sets.namespace.as_deref())
    }

    pub fn owned(&self) -> Result<Vec<Arc<Object>>, Error> {
        self.reader.list(&self.applications(), live::owned_by(self.set), live::same_definition)
    }

    /// A change that fails does not stop the others.
    fn change(&self, changes: Vec<Change>, reason: Reason) -> Result<(), Halt> {
        let (mut writes, mut conflict, mut claims) = (Vec::new(), None, false);
        for change in changes {
            match change {
                Change::Create(wanted) => {
                    claims = true;
                    writes.push(Write::Create(wanted));
                }
                Change::Update { live, revised } => {
                    claims |= live.metadata.owner_references != revised.metadata.owner_references;
                    writes.push(Write::update(live, &revised));
                }
                Change::Conflict(message) => conflict = conflict.or(Some(message)),
            }
        }
        // The garbage collector may be deleting or orphaning them for a set that the cache still has.
        if claims
            && !self
                .operator
                .writer
                .confirm_alive(self.set)
                .map_err(|error| halt(&error, reason))?
        {
            return Err(Halt::Outdated);
        }
        self.write_all(writes, reason, |write| {
            let verb = if matches!(write, Write::Create(_)) { "created" } else { "updated" };
            Some((verb, format!("{verb} Application {:?}", write.object().name())))
        })?;
        conflict.map_or(Ok(()), |message| Err(Halt::Failed(reason, message)))
    }

    fn prune(&self, prunes: Vec<Arc<Object>>) -> Result<(), Halt> {
        let namespace = &self.operator.settings.namespace;
        let (mut releases, mut deletions) = (Vec::new(), Vec::new());
        for application in prunes {
            let target: Target = application.get("spec").unwrap_or_default();
            let fault = clusters::fault(self.reader, namespace, &target.destination);
            // Argo CD would wait for ever to delete workloads from a cluster that is gone.
            match fault
                .map_err(unreadable(Reason::Deleting))?
                .and_then(|_| without_finalizer(&application))
            {
                Some(release) => releases.push(release),
                None if application.metadata.is_terminating() => {}
                None => deletions.push(Write::Delete(application)),
            }
        }
        let deletes_next_pass = !releases.is_empty();
        let released = self.write_all(releases, Reason::Deleting, |write| {
            let name = write.object().name();
            let why = "because application has an invalid destination";
            Some((
                "Updated",
                format!("Updated Application {name:?} finalizer before deletion, {why}"),
            ))
        });
        let deleted = self.write_all(deletions, Reason::Deleting, |write| {
            Some(("Deleted", format!("Deleted Application {:?}", write.object().name())))
        });
        released.and(deleted).and(if deletes_next_pass { Err(Halt::Outdated) } else { Ok(()) })
    }

    fn acknowledge_refresh(&self) -> Result<(), Halt> {
        if self.set.metadata.annotations.get(REFRESH_ANNOTATION).is_none() {
            return Ok(());
        }
        let removal =
            Write::edit(self.set, |set| set.metadata.annotations.remove(REFRESH_ANNOTATION));
        self.write_all(removal.into_iter().collect(), Reason::Refreshing, |_| None)
    }

    /// Records the event that `describe` gives for each success, and returns the first failure.
    pub(super) fn write_all(
        &self,
        writes: Vec<Write>,
        reason: Reason,
        describe: impl Fn(&Write) -> Option<(&'static str, String)>,
    ) -> Result<(), Halt> {
        let Operator { writer, events, tuning, .. } = self.operator;
        let mut outcome = Ok(());
        for (write, result) in writes
            .iter()
            .zip(writer.write_all(&writes, tuning.concurrent_application_updates.into()))
        {
            match (result, describe(write)) {
                (Ok(()), Some((event, message))) => {
                    writer.log(&message);
                    events.normal(self.set, event, message);
                }
                (Ok(()), None) if matches!(write, Write::PatchStatus { .. }) => {}
                (Ok(()), None) => writer.log(format_args!("wrote {}", write.object())),
                (Err(_), _) if matches!(outcome, Err(Halt::Failed(..))) => {}
                (Err(error), _) => outcome = Err(halt(&error, reason)),
            }
        }
        outcome
    }
}

/// Whether it was deleted with `--cascade=orphan`.
fn orphans(set: &Object) -> bool {
    set.metadata.finalizers.iter().any(|name| name == "orphan")
}

fn without_finalizer(live: &Arc<Object>) -> Option<Write> {
    Write::edit(live, |object| {
        object.metadata.finalizers.retain(|name| name != RESOURCES_FINALIZER)
    })
}

fn halt(error: &ApiError, reason: Reason) -> Halt {
    match error {
        ApiError::Stopped => Halt::Outdated,
        _ if error.is_stale_view() => Halt::Outdated,
        _ => Halt::Failed(reason, error.to_string()),
    }
}

pub(super) fn unreadable(reason: Reason) -> impl Fn(Error) -> Halt {
    move |error| Halt::Failed(reason, error.message)
}
