//! Predicts which clusters Open Cluster Management would choose for a Placement or a PlacementRule.
//!
//! Only previews ask. It is handed the fleet and a batch of requests, and gives one row for each.

mod expression;
mod fleet;
mod placement;
mod prediction;
mod quantity;
mod rule;
mod selector;

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::value::RawValue;
use strew_sdk::{Context, Generated, Generator, Result, Row};

use crate::fleet::{Fleet, Metadata};
use crate::prediction::{Prediction, Stop};

#[derive(Deserialize)]
struct Batch {
    fleet: Fleet,
    requests: Vec<Request>,
    /// Whether to say why each cluster is left out.
    explains: bool,
}

#[derive(Deserialize)]
struct Request {
    subject: Subject,
    /// The clusters that it has decided on so far.
    prior: BTreeSet<String>,
}

/// A Placement or a PlacementRule.
#[derive(Deserialize)]
struct Subject {
    kind: String,
    metadata: Metadata,
    spec: Option<Box<RawValue>>,
}

impl Subject {
    fn spec<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Stop> {
        serde_json::from_str(self.spec.as_ref().map_or("{}", |spec| spec.get()))
            .map_err(|cause| Stop::Unknown(format!("its spec is malformed: {cause}")))
    }
}

struct Scheduler;

impl Generator for Scheduler {
    type Spec = Batch;

    fn generate(Batch { fleet, requests, explains }: Batch, _: &Context) -> Result<Generated> {
        let predict = |request: &Request| {
            let mut prediction = Prediction::new(explains);
            let ended = match &*request.subject.kind {
                "PlacementRule" => rule::predict(request, &fleet, &mut prediction),
                _ => placement::predict(request, &fleet, &mut prediction),
            };
            prediction.stop = ended.err();
            Row::new(&prediction)
        };
        requests.iter().map(predict).collect()
    }
}

strew_sdk::generator!(Scheduler);
