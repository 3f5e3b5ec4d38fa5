//! Writes a Stage's marks on Freight.

use std::time::Duration;

use strew_engine::{Object, ReconcileError};

use super::StageReconcile;
use crate::decisions::marks;
use crate::lookup::Lookup;
use crate::model::{Freight, FreightStatus, Stage, Verification, VerificationPhase};
use crate::operator::Context;
use crate::{FREIGHT, Result, STAGE};

impl StageReconcile<'_> {
    /// Makes `currentlyIn` true of the Freight that the Stage has, and of what it had before.
    pub(super) fn mark_current(&self) -> Result<(), ReconcileError> {
        let name = self.stage.name();
        for freight in self.lookup.freight_in(name)? {
            if !self.status.has(freight.name()) {
                write(self.context, &freight, marks::left(&freight.status, name, self.now))?;
            }
        }
        for freight in self.current_freight()? {
            write(self.context, &freight, marks::entered(&freight.status, name, self.now))?;
        }
        Ok(())
    }

    pub(super) fn mark_verified(&self) -> Result<(), ReconcileError> {
        let Some(success) = marks::grounds_for_verified(&self.status) else { return Ok(()) };
        self.current_freight()?.iter().try_for_each(|freight| {
            write(
                self.context,
                freight,
                marks::verified(&freight.status, self.stage.name(), success),
            )
        })
    }

    /// Verifies all that is available to a control-flow Stage. Malformed Freight stays unverified,
    /// and does not keep the rest waiting.
    pub(super) fn mark_available_verified(&self) -> Result<(), ReconcileError> {
        let (name, now) = (self.stage.name(), Some(self.now.into()));
        let success = Verification {
            phase: VerificationPhase::Successful,
            start_time: now,
            finish_time: now,
            ..Verification::default()
        };
        let soaks = self.soak_times_downstream()?;
        for request in &self.stage.spec.requested_freight {
            let offer = self.lookup.offer(self.stage, request, self.now)?;
            if let Some(delay) = offer.changes_in {
                self.context.requeue_after(delay);
            }
            for freight in offer.available.iter().flatten() {
                if !freight.status.verified_in.contains_key(name) {
                    write(self.context, freight, marks::verified(&freight.status, name, &success))?;
                    self.announce(freight, &success);
                } else {
                    let (status, next) = marks::soaked(&freight.status, name, &soaks, self.now);
                    write(self.context, freight, status)?;
                    next.into_iter().for_each(|delay| self.context.requeue_after(delay));
                }
            }
        }
        Ok(())
    }

    /// How long other Stages want Freight to have been in this one.
    fn soak_times_downstream(&self) -> Result<Vec<Duration>> {
        let same_spec = |old: &Object, new: &Object| old.raw("spec") == new.raw("spec");
        // A malformed Stage takes no Freight, and reports that itself.
        let stages = self.lookup.all(STAGE, same_spec)?.into_iter().flat_map(Stage::parse);
        let sources = stages.flat_map(|it| it.spec.requested_freight).map(|it| it.sources);
        let below = sources.filter(|it| it.stages.iter().any(|name| name == self.stage.name()));
        Ok(below.map(|it| it.required_soak_time.0).filter(|time| !time.is_zero()).collect())
    }

    /// Freight that was deleted under the Stage is left out, so that newer Freight can still come.
    pub(super) fn current_freight(&self) -> Result<Vec<Freight>> {
        let get = |name| self.lookup.get(FREIGHT, name, Object::same_content).transpose();
        let found = self.status.freight().filter_map(|held| get(&held.name));
        found.map(|freight| Freight::parse(freight?)).collect()
    }
}

/// Removes the marks of a Stage that is being deleted.
pub(super) fn clear(context: &Context, stage: &Object) -> Result<(), ReconcileError> {
    let lookup = Lookup { reader: &context.reader, project: stage.namespace() };
    let mut all = lookup.all(FREIGHT, Object::same_content)?;
    // Freight that does not name the Stage has no mark of it, and need not even be well-formed.
    let name = format!("\"{}\"", stage.name());
    all.retain(|freight| freight.raw("status").is_some_and(|status| status.contains(&name)));
    all.into_iter().try_for_each(|freight| {
        let freight = Freight::parse(freight)?;
        write(context, &freight, marks::cleared(&freight.status, stage.name()))
    })
}

fn write(
    context: &Context,
    freight: &Freight,
    status: FreightStatus,
) -> Result<(), ReconcileError> {
    freight.status_write(&status).map_or(Ok(()), |write| context.write(&write))
}
