//! Takes a set's rollout one step further.

use std::collections::HashSet;
use std::sync::Arc;

use strew_engine::{Change, Object, Plan, ReconcileError, Write};
use strew_sandbox::Error;

use super::{Context, Status};
use crate::application::{Wanted, live};
use crate::rollout::{Observed, Rollout, Step, Steps, sync_operation};

/// Records where each Application stands, and only then adds the syncs that are due to the plan. In
/// the other order, a crash would leave a changed Application marked as healthy.
pub fn roll(
    context: &Context,
    steps: &[Step],
    wanted: &[Wanted],
    plan: &mut Plan,
    may_update: bool,
) -> Result<(), ReconcileError> {
    if steps.is_empty() {
        return Err(Error::invalid("No steps defined for rollout").into());
    }
    let (set, applications) = (&plan.parent, context.operator.applications());
    let owned = context.reader.list(&applications, live::owned_by(set), live::same_progress)?;
    let respecified = plan.changes.iter().filter_map(|change| match change {
        Change::Update { live, revised } if live.raw("spec") != revised.raw("spec") => {
            Some(live.name())
        }
        _ => None,
    });
    let respecified: HashSet<_> = respecified.collect();
    let observed = owned.iter().map(|live| Observed::new(live, respecified.contains(live.name())));
    let observed = observed.collect::<Result<Vec<_>, _>>()?;
    let steps = Steps::new(steps, wanted.iter().map(|wanted| &*wanted.object));

    let old: Status = set.status()?;
    let mut rollout =
        Rollout::advance(&steps, &old.application_status, &observed, &strew_engine::now());
    let syncs = std::mem::take(&mut rollout.syncs);
    Write::status(set, &old, &old.rolled(rollout)).iter().try_for_each(|it| context.write(it))?;

    for change in &mut plan.changes {
        let (live, mut revised) = match &*change {
            Change::Update { live, revised } if syncs.contains(live.name()) => {
                (live.clone(), Object::clone(revised))
            }
            Change::Keep(live) if may_update && syncs.contains(live.name()) => {
                (live.clone(), Object::clone(live))
            }
            _ => continue,
        };
        if let Ok(place) = wanted.binary_search_by_key(&live.name(), |it| it.object.name()) {
            revised.set("operation", &sync_operation(&wanted[place]));
            *change = Change::Update { live, revised: Arc::new(revised) };
        }
    }
    Ok(())
}
