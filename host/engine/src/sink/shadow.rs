//! Running beside another controller. Each write that strew would make is a place where the two
//! differ, and one that it goes on wanting is reported.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, thread};

use parking_lot::Mutex;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use serde_json::Value;

use crate::supervisor::Restart;
use crate::{Key, Kind, Metrics, Write, supervisor};

const LOOK_EVERY: Duration = Duration::from_millis(250);

type Gauges = Family<Vec<(&'static str, String)>, Gauge>;
type Differences = BTreeMap<Difference, History>;

pub struct Shadow {
    /// The other controller has this long to catch up.
    grace: Duration,
    /// By controller and key. Most have no differences.
    items: Mutex<HashMap<(String, String), Differences>>,
    compared: Gauges,
    differences: Gauges,
}

/// A write that a shadow did not make.
pub(crate) struct Withheld {
    difference: Difference,
    /// The fields that it would have set.
    fields: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Difference {
    kind: Kind,
    key: Key,
    verb: &'static str,
}

/// How long a difference has lasted.
struct History {
    since: Instant,
    fields: String,
    is_reported: bool,
}

impl Shadow {
    pub fn start(grace: Duration, metrics: &Metrics) -> io::Result<Arc<Self>> {
        let (items, compared, differences) = Default::default();
        let shadow = Arc::new(Self { grace, items, compared, differences });
        metrics.register(|registry| {
            let help = "Parents, or other work items, that have been compared";
            registry.register("strew_shadow_compared", help, shadow.compared.clone());
            let help = "1 for each object that strew has lastingly wanted to write";
            registry.register("strew_shadow_differences", help, shadow.differences.clone());
        });
        let watched = shadow.clone();
        supervisor::spawn_thread("shadow", Restart::Always, move || {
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

    /// Takes what a work item's reconcile withheld, in place of what its last one did.
    pub(crate) fn compare(
        &self,
        controller: &str,
        key: String,
        withheld: Vec<Withheld>,
        is_gone: bool,
    ) {
        let (mut items, item) = (self.items.lock(), (controller.to_owned(), key));
        let earlier = items.remove(&item);
        let count = self.compared.get_or_create_owned(&vec![("controller", controller.to_owned())]);
        let (mut earlier, was_known) = earlier.map_or((BTreeMap::new(), false), |it| (it, true));
        let differences = withheld.into_iter().map(|Withheld { difference, fields }| {
            let fresh = || History { since: Instant::now(), fields, is_reported: false };
            let history = earlier.remove(&difference).unwrap_or_else(fresh);
            (difference, history)
        });
        let differences = first_of_each(differences);
        for (Difference { kind, key, .. }, _) in earlier.iter().filter(|(_, it)| it.is_reported) {
            tracing::info!("the controllers now agree on {kind} {key}");
        }
        earlier.keys().for_each(|difference| _ = self.differences.remove(&difference.labels()));
        // A deletion ends a work item, and is still a difference.
        let stays = !is_gone || !differences.is_empty();
        count.inc_by(i64::from(stays) - i64::from(was_known));
        items.extend(stays.then_some((item, differences)));
    }

    /// Reports the differences that have now lasted, and counts the items and the lasting ones.
    fn report(&self) -> (usize, usize) {
        let (mut items, mut lasting) = (self.items.lock(), 0);
        for ((controller, parent), differences) in &mut *items {
            for (difference, history) in
                differences.iter_mut().filter(|(_, it)| it.since.elapsed() >= self.grace)
            {
                lasting += 1;
                if !std::mem::replace(&mut history.is_reported, true) {
                    let (Difference { kind, key, verb }, fields) = (difference, &history.fields);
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
        (items.len(), lasting)
    }
}

/// A reconcile may want one write twice, and only the first has its history.
fn first_of_each(all: impl Iterator<Item = (Difference, History)>) -> Differences {
    let mut firsts = BTreeMap::new();
    all.for_each(|(difference, history)| _ = firsts.entry(difference).or_insert(history));
    firsts
}

impl From<&Write> for Withheld {
    fn from(write: &Write) -> Self {
        let mut fields = Vec::new();
        if let Write::Patch { patch, .. } | Write::PatchStatus { patch, .. } = write {
            name_fields(patch, "", &mut fields);
        }
        let (kind, key) = (write.object().kind.clone(), write.object().key());
        Self { difference: Difference { kind, key, verb: write.verb() }, fields: fields.join(", ") }
    }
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
