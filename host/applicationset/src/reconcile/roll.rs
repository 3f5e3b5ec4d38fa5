//! Takes a set's rolling sync one step further.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;
use strew_engine::{Change, Object, Plan, ReconcileError, Write};
use strew_sandbox::Error;

use super::{Context, Status};
use crate::application::{Wanted, live};
use crate::rollout::{Observed, Rollout, Steps, sync_operation};

/// Records where each Application stands, and only then adds the syncs that are due to the plan. In
/// the other order, a crash would leave a changed Application marked as healthy.
pub fn roll(
    context: &Context,
    steps: &Steps,
    wanted: &[Wanted],
    plan: &mut Plan,
    may_update: bool,
) -> Result<(), ReconcileError> {
    let (set, applications) = (&plan.parent, context.operator.applications());
    let owned = context.reader.list(&applications, live::owned_by(set), live::same_progress)?;
    let observed = observe(&owned, plan)?;
    let old: Status = set.status()?;
    let mut rollout =
        Rollout::advance(steps, &old.application_status, &observed, &strew_engine::now());
    let syncs = std::mem::take(&mut rollout.syncs);
    Write::status(set, &old, &old.rolled(rollout)).iter().try_for_each(|it| context.write(it))?;

    let due = wanted.iter().filter(|wanted| syncs.contains(wanted.object.name()));
    let operations = due.map(|wanted| (wanted.object.name().to_owned(), sync_operation(wanted)));
    add_operations(plan, operations.collect(), may_update);
    Ok(())
}

/// What a rollout needs to know of each of the set's live Applications.
pub fn observe(owned: &[Arc<Object>], plan: &Plan) -> Result<Vec<Observed>, Error> {
    let respecified = plan.changes.iter().filter_map(|change| match change {
        Change::Update { live, revised } if live.raw("spec") != revised.raw("spec") => {
            Some(live.name())
        }
        _ => None,
    });
    let respecified: HashSet<_> = respecified.collect();
    owned.iter().map(|live| Observed::new(live, respecified.contains(live.name()))).collect()
}

/// Has the plan give Applications these operations, by name.
pub fn add_operations(plan: &mut Plan, mut operations: HashMap<String, Value>, may_update: bool) {
    for change in &mut plan.changes {
        let (live, revised) = match &*change {
            Change::Update { live, revised } => (live, revised),
            Change::Keep(live) if may_update => (live, live),
            _ => continue,
        };
        if let Some(operation) = operations.remove(live.name()) {
            let mut revised = Object::clone(revised);
            revised.set("operation", &operation);
            *change = Change::Update { live: live.clone(), revised: Arc::new(revised) };
        }
    }
}
