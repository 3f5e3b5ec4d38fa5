//! Deletes old Promotions and Freight.

use std::sync::Arc;
use std::time::Duration;

use strew_engine::{Halt, Object, Write};

use crate::WAREHOUSE;
use crate::lookup::{Lookup, existence};
use crate::model::{age, created};
use crate::operator::Pass;

struct Entry {
    object: Arc<Object>,
    age: Duration,
    is_needed: bool,
}

pub fn prune(pass: &Pass, project: &str) -> Result<(), Halt> {
    let (settings, reader) =
        (pass.operator.settings(), pass.operator.services.engine.untracked_reader(pass.turn.since));
    let lookup = Lookup { reader: &reader, project };
    let (stages, mut promised) = (lookup.stages()?, Vec::new());
    for stage in &stages {
        let mut promotions = lookup.promotions(stage.name())?;
        promotions.sort_by(|left, right| {
            (created(right), right.name()).cmp(&(created(left), left.name()))
        });
        promised.extend(
            promotions
                .iter()
                .filter(|it| !it.status.phase.is_over())
                .map(|it| it.spec.freight.clone()),
        );
        let is_current =
            |name: &str| stage.status.current_promotion.iter().any(|current| current.name == name);
        let entries = promotions.into_iter().map(|it| Entry {
            age: age(created(&it)),
            is_needed: !it.status.phase.is_over() || is_current(it.name()),
            object: it.object,
        });
        delete_surplus(
            pass,
            entries.collect(),
            settings.max_retained_promotions,
            settings.min_promotion_deletion_age,
        )?;
    }
    for warehouse in lookup.all(WAREHOUSE, existence)? {
        let is_needed = |name: &str| {
            stages.iter().any(|stage| stage.status.has(name))
                || promised.iter().any(|it| it == name)
        };
        let entries = lookup.freight_from(warehouse.name())?.into_iter().map(|it| Entry {
            age: age(&it.discovered_at),
            is_needed: is_needed(it.name()),
            object: it.object,
        });
        delete_surplus(
            pass,
            entries.collect(),
            settings.max_retained_freight,
            settings.min_freight_deletion_age,
        )?;
    }
    Ok(())
}

/// The entries are the newest first.
fn delete_surplus(
    pass: &Pass,
    entries: Vec<Entry>,
    spare: usize,
    youngest: Duration,
) -> Result<(), Halt> {
    let needed = entries.iter().rposition(|entry| entry.is_needed).map_or(0, |oldest| oldest + 1);
    let mut surplus = entries
        .into_iter()
        .skip(needed.saturating_add(spare))
        .filter(|entry| entry.age >= youngest);
    surplus.try_for_each(|entry| pass.write(&Write::Delete(entry.object)))
}
