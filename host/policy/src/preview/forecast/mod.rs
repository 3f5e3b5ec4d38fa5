//! Has the `placement` module predict every Placement and PlacementRule, and puts the result in the
//! store. Whatever reads decisions then reads those: Policies, generators and templates alike.

mod decisions;
mod fleet;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use strew_engine::{Engine, Evaluation, Forecast, Object, OnlyObjects, Outlook, Purpose};
use strew_sandbox::{Dialect, Error};

use self::decisions::Group;
use self::fleet::{Hub, digest};
use crate::{CLUSTER, DECISION, PLACEMENT, RULE, SCORE};

/// The fleet is parsed once for so many subjects. One that has CEL counts as [`CEL_WEIGHT`].
const BATCH: usize = 64;
const CEL_WEIGHT: usize = 16;

#[derive(Serialize)]
struct Batch<'a> {
    fleet: &'a RawValue,
    requests: &'a [Request<'a>],
    explains: bool,
}

#[derive(Serialize)]
struct Request<'a> {
    subject: &'a Arc<Object>,
    /// The clusters that it has decided on so far.
    prior: &'a [String],
    /// Its forecast before the change.
    #[serde(skip)]
    earlier: Option<&'a Forecast>,
}

/// What the module says of one subject.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Prediction {
    groups: Vec<Group>,
    is_estimate: bool,
    stop: Option<Stop>,
    assumptions: BTreeSet<String>,
    warnings: BTreeSet<String>,
    left_out: Option<BTreeMap<String, Vec<String>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Stop {
    Skipped(String),
    Misconfigured(String),
    Unknown(String),
    #[serde(skip)]
    NoFleet,
}

/// `earlier` has the forecasts before a change, whose clusters are the prior state after it.
pub fn forecast(engine: &Arc<Engine>, earlier: &[Forecast]) -> Vec<Forecast> {
    let hub = match Hub::read(engine) {
        Ok(Some(hub)) => hub,
        Ok(None) => return Vec::new(),
        Err(error) => {
            tracing::warn!("Placements are not predicted: {}", error.message);
            return Vec::new();
        }
    };
    let name = |subject: &Object| (subject.kind.name.clone(), subject.key());
    let earlier: HashMap<_, _> = earlier.iter().map(|it| (name(&it.subject), it)).collect();
    let requests = hub.subjects.iter().map(|subject| {
        let (known, earlier) = (&hub.known(subject).clusters, earlier.get(&name(subject)).copied());
        // Decisions that the change itself has rewritten come after the earlier side's.
        let earlier = earlier.filter(|it| it.known == digest(known));
        Request { subject, prior: earlier.map_or(known, |it| &it.clusters), earlier }
    });
    let requests: Vec<_> = requests.collect();
    let predictions = batches(&requests).flat_map(|batch| predict(engine, &hub, batch));
    let forecasts: Vec<_> =
        requests.iter().zip(predictions).map(|(request, it)| it.forecast(request, &hub)).collect();

    let predicted = forecasts.iter().filter(|it| replaces_known(it));
    let mut removed: Vec<_> =
        predicted.flat_map(|it| hub.known(&it.subject).objects.clone()).collect();
    // A hub's garbage collector takes the decisions of a Placement that is deleted.
    removed.extend(engine.store.deleted(&PLACEMENT).iter().flat_map(|it| hub.decisions_of(it)));
    engine.store.revise(forecasts.iter().flat_map(|it| it.objects.clone()).collect(), removed);
    forecasts
}

/// Keeps in a snapshot's copy of an object what the schedulers go by.
pub fn export(live: &Object, exported: &mut Object) {
    if [CLUSTER, SCORE, DECISION, RULE].iter().any(|kind| kind.is(&live.kind)) {
        exported.copy_field("status", live);
    }
    if [CLUSTER, PLACEMENT].iter().any(|kind| kind.is(&live.kind)) {
        exported.metadata.deletion_timestamp.clone_from(&live.metadata.deletion_timestamp);
    }
}

fn replaces_known(forecast: &Forecast) -> bool {
    !forecast.objects.is_empty() || matches!(forecast.outlook, Outlook::Misconfigured(_))
}

fn batches<'a, 'b>(mut requests: &'a [Request<'b>]) -> impl Iterator<Item = &'a [Request<'b>]> {
    std::iter::from_fn(move || {
        let mut weight = 0;
        let fitting = requests.iter().take_while(|Request { subject, .. }| {
            let has_cel = subject.raw("spec").is_some_and(|spec| spec.contains("celExpressions"));
            weight += if has_cel { CEL_WEIGHT } else { 1 };
            weight <= BATCH
        });
        requests.split_off(..fitting.count()).filter(|batch| !batch.is_empty())
    })
}

/// Gives one prediction for each request. One that the module fails on spoils only itself.
fn predict(engine: &Arc<Engine>, hub: &Hub, requests: &[Request]) -> Vec<Prediction> {
    let stopped = |stop| Prediction { stop: Some(stop), ..Prediction::default() };
    let fleet = match &hub.fleet {
        Ok(Some(fleet)) => fleet,
        Ok(None) => return requests.iter().map(|_| stopped(Stop::NoFleet)).collect(),
        Err(error) => {
            return requests
                .iter()
                .map(|_| stopped(Stop::Unknown(error.message.clone())))
                .collect();
        }
    };
    let ask = || {
        let batch = Batch { fleet, requests, explains: engine.purpose == Purpose::Explain };
        let spec = serde_json::to_string(&batch).map_err(Error::invalid)?;
        let reader = engine.untracked_reader(Instant::now());
        let evaluation = Evaluation::new(engine, &reader, requests[0].subject, OnlyObjects);
        let rows = evaluation.generate("placement", spec, &Dialect::Legacy)?.rows;
        if rows.len() != requests.len() {
            return Err(Error::invalid("the placement module has not answered each request"));
        }
        rows.iter()
            .map(|row| serde_json::from_str(&row.parameters).map_err(Error::invalid))
            .collect()
    };
    ask().unwrap_or_else(|error| match requests {
        [_] => vec![stopped(Stop::Unknown(error.message))],
        _ => requests.chunks(1).flat_map(|one| predict(engine, hub, one)).collect(),
    })
}

impl Prediction {
    fn forecast(mut self, Request { subject, prior, earlier }: &Request, hub: &Hub) -> Forecast {
        if subject.kind.is(&PLACEMENT) && !hub.has_scheduler {
            let cause = "the hub has no ManagedClusterSets, and so no scheduler".into();
            self = Self { stop: Some(Stop::Skipped(cause)), ..Self::default() };
        }
        let outlook = match self.stop {
            None if self.is_estimate => Outlook::Estimate,
            None => Outlook::Exact,
            Some(Stop::Misconfigured(cause)) => Outlook::Misconfigured(cause),
            Some(Stop::Skipped(cause)) => Outlook::Skipped(cause),
            Some(Stop::Unknown(cause)) => Outlook::Unknown(cause),
            Some(Stop::NoFleet) => Outlook::NoFleet,
        };
        let known = hub.known(subject);
        let is_predicted =
            matches!(outlook, Outlook::Exact | Outlook::Estimate | Outlook::Misconfigured(_));
        let (objects, mut clusters) = match is_predicted {
            true => {
                let objects =
                    decisions::of(subject, &self.groups, known.has_status || !prior.is_empty());
                (objects, self.groups.into_iter().flat_map(|group| group.clusters).collect())
            }
            false => (earlier.map(|it| it.objects.clone()).unwrap_or_default(), prior.to_vec()),
        };
        clusters.sort();
        Forecast {
            subject: Arc::clone(subject),
            is_blind: !is_predicted
                && objects.is_empty()
                && known.objects.is_empty()
                && hub.is_offline,
            known: digest(&known.clusters),
            fleet: hub.digest,
            assumptions: self.assumptions,
            warnings: self.warnings,
            left_out: self.left_out.unwrap_or_default(),
            outlook,
            clusters,
            objects,
        }
    }
}
