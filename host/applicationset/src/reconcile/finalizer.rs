//! A set's own deletion. A person asked for it, so the brake has no say in it.

use std::sync::Arc;

use strew_engine::{Object, ReconcileError, Write};

use super::{Context, reason};
use crate::RESOURCES_FINALIZER;
use crate::rollout::{Step, Steps};
use crate::set::Handling;

/// Keeps a set whose Applications must go in order from going before them.
pub fn add(
    context: &Context,
    set: &Arc<Object>,
    handling: &Handling,
) -> Result<(), ReconcileError> {
    if !context.operator.settings.progressive || handling.deletion_steps().is_none() {
        return Ok(());
    }
    let added = context.edit(set, |set| set.metadata.add_finalizer(RESOURCES_FINALIZER));
    added.map_err(|error| error.because(reason::UPDATING))
}

/// Lets a set that is being deleted go. The garbage collector takes what it still owns.
pub fn finalize(context: &Context, set: &Arc<Object>) -> Result<(), ReconcileError> {
    let (handling, operator) = (Handling::of(set)?, context.operator);
    let owned = || operator.planner(&context.reader, set).owned();
    // It was deleted with `--cascade=orphan`.
    let orphans = set.metadata.has_finalizer("orphan");
    if !operator.settings.policy_for(handling.policy()).delete {
        let disown = |live| Write::edit(live, |it| it.metadata.owner_references.clear());
        context.write_all(
            &Vec::from_iter(owned()?.iter().filter_map(disown)),
            operator.concurrency(),
        )?;
    } else if let Some(steps) = handling.deletion_steps().filter(|_| !orphans)
        && let Some(next) = last_in_order(steps, &owned()?)
    {
        if !next.metadata.is_terminating() {
            return context.write(&Write::Delete(next.clone()));
        }
        tracing::info!("waiting for Application {:?} to go", next.name());
        return Ok(());
    }
    context.edit(set, |set| set.metadata.remove_finalizer(RESOURCES_FINALIZER))
}

/// Applications go one at a time, from the last step.
fn last_in_order<'a>(steps: &[Step], owned: &'a [Arc<Object>]) -> Option<&'a Arc<Object>> {
    let steps = Steps::new(steps, owned.iter().map(|live| &**live));
    let staged = owned.iter().filter_map(|live| Some((steps.step_of(live.name())?, live)));
    staged.max_by_key(|(step, live)| (*step, live.metadata.is_terminating())).map(|(_, live)| live)
}
