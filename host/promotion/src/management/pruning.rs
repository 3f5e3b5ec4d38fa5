//! Deletes old Promotions and Freight.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use strew_engine::{Object, ReconcileError, Write};

use crate::lookup::{Lookup, existence};
use crate::model::{Freight, Stage, age, created};
use crate::operator::Context;
use crate::{Result, STAGE, WAREHOUSE, try_all};

struct Entry {
    object: Arc<Object>,
    age: Duration,
    is_needed: bool,
}

/// Prunes a Project. While a Stage or Promotion is malformed, nobody can tell which Freight it needs,
/// and so all Freight stays.
pub fn prune(context: &Context, project: &str) -> Result<(), ReconcileError> {
    let reader = context.operator.services.engine.untracked_reader(context.since());
    let (lookup, mut needed) = (Lookup { reader: &reader, project }, BTreeSet::new());
    try_all(lookup.all(STAGE, existence)?, |stage| {
        prune_promotions(context, lookup, &Stage::parse(stage)?)
            .map(|freight| needed.extend(freight))
    })?;
    try_all(lookup.all(WAREHOUSE, existence)?, |warehouse| {
        let freight = lookup.freight_from(warehouse.name())?.into_iter().collect::<Result<_>>()?;
        prune_freight(context, freight, &needed)
    })
}

/// Gives the names of the Freight that the Stage has, is about to have, or may return to.
fn prune_promotions(
    context: &Context,
    lookup: Lookup,
    stage: &Stage,
) -> Result<Vec<String>, ReconcileError> {
    let (settings, now) = (context.operator.settings(), Timestamp::now());
    let mut promotions = lookup.promotions(stage.name())?;
    promotions.sort_by_cached_key(|it| Reverse((created(it), it.name().to_owned())));
    let entries = promotions.iter().map(|it| Entry {
        object: it.object.clone(),
        age: age(created(it), now),
        is_needed: !it.status.phase.is_terminal() || stage.status.is_running(it.name()),
    });
    let (spare, min_age) = (settings.max_retained_promotions, settings.min_promotion_deletion_age);
    delete_surplus(context, entries.collect(), spare, min_age)?;
    let coming = promotions.iter().filter(|it| !it.status.phase.is_terminal());
    let current = stage.status.freight().map(|held| held.name.clone());
    let stable = stage.status.metadata.all_stable_freight().map(str::to_owned);
    Ok(current.chain(stable).chain(coming.map(|it| it.spec.freight.clone())).collect())
}

fn prune_freight(
    context: &Context,
    freight: Vec<Freight>,
    needed: &BTreeSet<String>,
) -> Result<(), ReconcileError> {
    let (settings, now) = (context.operator.settings(), Timestamp::now());
    let entries = freight.into_iter().map(|it| Entry {
        age: age(it.discovered_at, now),
        is_needed: needed.contains(it.name()),
        object: it.object,
    });
    let (spare, min_age) = (settings.max_retained_freight, settings.min_freight_deletion_age);
    delete_surplus(context, entries.collect(), spare, min_age)
}

/// Keeps all down to the oldest that is needed, and `spare` more. The entries are the newest first.
fn delete_surplus(
    context: &Context,
    entries: Vec<Entry>,
    spare: usize,
    min_age: Duration,
) -> Result<(), ReconcileError> {
    let needed = entries.iter().rposition(|entry| entry.is_needed).map_or(0, |oldest| oldest + 1);
    let mut surplus =
        entries.into_iter().skip(needed.saturating_add(spare)).filter(|entry| entry.age >= min_age);
    surplus.try_for_each(|entry| context.write(&Write::Delete(entry.object)))
}
