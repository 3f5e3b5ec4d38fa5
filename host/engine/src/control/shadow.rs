//! Running beside another controller. Each write that strew would make is a place where the two
//! differ, and one that it goes on wanting is reported.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, thread};

use parking_lot::Mutex;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use serde_json::Value;

use crate::{Key, Kind, Metrics, Write};

const LOOK_EVERY: Duration = Duration::from_millis(250);

type Gauges = Family<Vec<(&'static str, String)>, Gauge>;
type Standings = BTreeMap<Difference, Standing>;

thread_local! {
    /// The writes of the turn that this thread is taking, each with the fields that it would set.
    static WITHHELD: RefCell<Vec<(Difference, String)>> = const { RefCell::new(Vec::new()) };
}

pub struct Shadow {
    /// The other controller has this long to catch up.
    grace: Duration,
    /// By controller and key. Most have no differences.
    units: Mutex<HashMap<(&'static str, String), Standings>>,
    compared: Gauges,
    differences: Gauges,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Difference {
    kind: Kind,
    key: Key,
    verb: &'static str,
}

struct Standing {
    since: Instant,
    fields: String,
    is_reported: bool,
}

impl Shadow {
    pub fn start(grace: Duration, metrics: &Metrics) -> io::Result<Arc<Self>> {
        let (units, compared, differences) = Default::default();
        let shadow = Arc::new(Self { grace, units, compared, differences });
        metrics.register(|registry| {
            let help = "Parents, or other units of work, that have been compared";
            registry.register("strew_shadow_compared", help, shadow.compared.clone());
            let help = "1 for each object that strew has lastingly wanted to write";
            registry.register("strew_shadow_differences", help, shadow.differences.clone());
        });
        let watched = shadow.clone();
        thread::Builder::new().name("shadow".into()).spawn(move || {
            let mut told = None;
            loop {
                thread::sleep(LOOK_EVERY);
                let tally @ (compared, differing) = watched.report();
                if told.replace(tally) != Some(tally) {
                    tracing::info!(compared, differing, "compared with the running controller");
                }
            }
        })?;
        Ok(shadow)
    }

    /// How many writes the turn that this thread is taking has withheld so far.
    pub fn withheld() -> usize {
        WITHHELD.with_borrow(Vec::len)
    }

    pub(crate) fn withhold(write: &Write) {
        let mut fields = Vec::new();
        if let Write::Patch { patch, .. } | Write::PatchStatus { patch, .. } = write {
            name_fields(patch, "", &mut fields);
        }
        let (kind, key) = (write.object().kind.clone(), write.object().key());
        let difference = Difference { kind, key, verb: write.verb() };
        WITHHELD.with_borrow_mut(|all| all.push((difference, fields.join(", "))));
    }

    /// Takes what a unit's turn withheld in place of what its last one did.
    pub(super) fn end_turn(&self, controller: &'static str, key: String, is_gone: bool) {
        let (mut units, unit) = (self.units.lock(), (controller, key));
        let earlier = units.remove(&unit);
        let count = self.compared.get_or_create_owned(&vec![("controller", controller.to_owned())]);
        let (mut earlier, was_known) = earlier.map_or((BTreeMap::new(), false), |it| (it, true));
        let standings = WITHHELD.take().into_iter().map(|(difference, fields)| {
            let fresh = || Standing { since: Instant::now(), fields, is_reported: false };
            let standing = earlier.remove(&difference).unwrap_or_else(fresh);
            (difference, standing)
        });
        let standings = first_of_each(standings);
        for (Difference { kind, key, .. }, _) in earlier.iter().filter(|(_, it)| it.is_reported) {
            tracing::info!("the controllers now agree on {kind} {key}");
        }
        earlier.keys().for_each(|difference| _ = self.differences.remove(&difference.labels()));
        // A deletion ends a unit, and is still a difference.
        let stays = !is_gone || !standings.is_empty();
        count.inc_by(i64::from(stays) - i64::from(was_known));
        units.extend(stays.then_some((unit, standings)));
    }

    /// Reports the differences that have now lasted, and counts the units and the lasting ones.
    fn report(&self) -> (usize, usize) {
        let (mut units, mut lasting) = (self.units.lock(), 0);
        for ((controller, parent), standings) in &mut *units {
            for (difference, standing) in
                standings.iter_mut().filter(|(_, it)| it.since.elapsed() >= self.grace)
            {
                lasting += 1;
                if !std::mem::replace(&mut standing.is_reported, true) {
                    let (Difference { kind, key, verb }, fields) = (difference, &standing.fields);
                    tracing::warn!(
                        controller,
                        parent,
                        verb,
                        fields,
                        "the controllers differ on {kind} {key}"
                    );
                    self.differences.get_or_create(&difference.labels()).set(1);
                }
            }
        }
        (units.len(), lasting)
    }
}

/// A turn may want one write twice, and only the first has its history.
fn first_of_each(all: impl Iterator<Item = (Difference, Standing)>) -> Standings {
    let mut firsts = BTreeMap::new();
    all.for_each(|(difference, standing)| _ = firsts.entry(difference).or_insert(standing));
    firsts
}

impl Difference {
    fn labels(&self) -> Vec<(&'static str, String)> {
        let Self { kind, key, verb } = self;
        let labels = [
            ("kind", &*kind.name),
            ("namespace", &key.namespace),
            ("name", &key.name),
            ("verb", verb),
        ];
        labels.map(|(name, value)| (name, value.to_owned())).into()
    }
}

/// Only their names, since their values may be a Secret's.
fn name_fields(patch: &Value, path: &str, names: &mut Vec<String>) {
    match patch {
        _ if matches!(path, ".metadata.uid" | ".metadata.resourceVersion") => {}
        Value::Object(fields) if !fields.is_empty() => {
            fields
                .iter()
                .for_each(|(name, field)| name_fields(field, &format!("{path}.{name}"), names));
        }
        _ => names.push(path.trim_start_matches('.').to_owned()),
    }
}
