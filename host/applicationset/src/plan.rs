//! From the Applications that a set wants, and those that it has, to a plan. `run` applies that
//! plan, and `render` and `diff` show it.

use std::sync::Arc;

use strew_engine::{
    Change, Conventions, Engine, Evidence, Object, Plan, Prune, Pruning, Purpose, Reader, Source,
    Write,
};
use strew_sandbox::Error;

use crate::application::Target;
use crate::application::ignore::{Ignorer, Tolerated};
use crate::application::live::{self, Reviser};
use crate::argocd::{SetScope, clusters};
use crate::expand::Expansion;
use crate::reconcile::{Status, reason};
use crate::validate::Invalid;
use crate::{RESOURCES_FINALIZER, Settings};

pub struct Planner<'a> {
    pub engine: &'a Arc<Engine>,
    pub settings: &'a Arc<Settings>,
    pub reader: &'a Arc<Reader>,
    pub set: &'a Arc<Object>,
    pub applications: Source,
}

/// Argo CD's Events, and where a set's status keeps a hold.
pub struct ArgoCd;

impl Planner<'_> {
    /// `evidence` is what the expansion rests on. An invalid Application is left as it is.
    pub fn plan(
        &self,
        Expansion { wanted, certainty, handling, .. }: &Expansion,
        invalid: &Invalid,
        tolerated: &Tolerated,
        evidence: Evidence,
    ) -> Result<Plan, Error> {
        let Self { engine, settings, reader, set, applications } = self;
        let allowed = settings.policy_for(handling.policy());
        let evaluation = SetScope::evaluation(engine, settings, reader, set, "");
        let ignorer = Ignorer { rules: handling.ignored(), evaluation, tolerated };
        let reviser = Reviser::new(set, handling, settings, ignorer);
        let (owned, any_exist) = (self.owned()?, reader.describes(applications));

        let mut changes = Vec::with_capacity(wanted.len());
        for wanted in wanted.iter().filter(|it| !invalid.includes(it)).map(|it| &it.object) {
            let own = owned.binary_search_by(|own| own.name().cmp(wanted.name()));
            changes.push(match own.map(|place| owned[place].clone()) {
                Ok(live) if !allowed.update => Change::Keep(live),
                Ok(live) => self.revise(&reviser, wanted, live),
                Err(_) => match any_exist.then(|| self.namesake(wanted)).transpose()?.flatten() {
                    Some(live) => self.revise(&reviser, wanted, live),
                    None => Change::Create(wanted.clone()),
                },
            });
        }
        let mut plan = Plan::of(set, &ArgoCd, changes);
        if allowed.delete {
            let names = wanted.iter().map(|it| (it.object.namespace(), it.object.name()));
            let mut pruning = Pruning::of_unwanted(&owned, names, settings.brake, evidence);
            pruning.prunes.iter_mut().try_for_each(|prune| self.spare_workloads(prune))?;
            plan.pruning = Some(Pruning { certainty: *certainty, ..pruning });
        }
        Ok(plan)
    }

    /// Sorted by name.
    pub fn owned(&self) -> Result<Vec<Arc<Object>>, Error> {
        Ok(self.reader.list(&self.applications, live::owned_by(self.set), live::same_definition)?)
    }

    /// An Application of this name that the set does not own.
    fn namesake(&self, wanted: &Object) -> Result<Option<Arc<Object>>, Error> {
        let found = self.reader.get(&self.applications, wanted.key(), live::same_definition)?;
        // What another set made on the other side of a comparison, it now prunes or contests.
        let is_of_other_side = |it: &Object| {
            self.reader.purpose() == Purpose::Compare
                && it.metadata.uid.is_none()
                && it.metadata.controller().is_some()
        };
        Ok(found.filter(|live| !is_of_other_side(live)))
    }

    fn revise(&self, reviser: &Reviser, wanted: &Object, live: Arc<Object>) -> Change {
        let mut revised = match reviser.revise(wanted, &live) {
            Ok(revised) => revised,
            Err(objection) => return Change::Conflict(objection),
        };
        // A preview's Applications name no owner, so their adoption has to be added.
        if revised.as_ref().unwrap_or(&live).metadata.controller().is_none() {
            let adopted = revised.get_or_insert_with(|| Object::clone(&live));
            adopted.metadata.owner_references.push(self.set.as_controller());
        }
        Change::between(live, revised)
    }

    /// Argo CD would wait for ever to delete workloads from a cluster that is gone.
    fn spare_workloads(&self, Prune { live, revised }: &mut Prune) -> Result<(), Error> {
        if !live.metadata.has_finalizer(RESOURCES_FINALIZER) {
            return Ok(());
        }
        let Target { destination, .. } =
            live.spec().map_err(|error| Error::invalid(error.message).context(&live))?;
        if clusters::fault(self.reader, &self.settings.namespace, &destination)?.is_some() {
            let mut released = Object::clone(live);
            released.metadata.remove_finalizer(RESOURCES_FINALIZER);
            *revised = Some(Arc::new(released));
        }
        Ok(())
    }
}

impl Conventions for ArgoCd {
    fn recorded_hold(&self, set: &Object) -> Result<Option<String>, Error> {
        Ok(set.status::<Status>()?.hold().map(str::to_owned))
    }

    fn record_hold(&self, set: &Arc<Object>, message: &str) -> Result<Option<Write>, Error> {
        let old: Status = set.status()?;
        Ok(Write::status(set, &old, &old.clone().holding(Some(message))))
    }

    fn event(&self, write: &Write, is_prune: bool) -> Option<(&'static str, String)> {
        let name = write.object().name();
        Some(match write {
            Write::Create(_) => ("created", format!("created Application {name:?}")),
            Write::Delete(_) => ("Deleted", format!("Deleted Application {name:?}")),
            _ if is_prune => (
                "Updated",
                format!(
                    "Updated Application {name:?} finalizer before deletion, because application \
                     has an invalid destination"
                ),
            ),
            _ => ("updated", format!("updated Application {name:?}")),
        })
    }

    fn pruning_failed(&self) -> &'static str {
        reason::DELETING
    }

    fn definition(&self, application: &Object) -> Object {
        live::definition(application)
    }
}
