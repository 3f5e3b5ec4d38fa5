//! Seeded fleets and Placements, whose decisions were recorded from Open Cluster Management's own
//! scheduler. The `placements` benchmark records them, and the tests hold strew to the records.

mod generate;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

pub use self::generate::{CLUSTERS, NAMESPACES, expressions};
use crate::hub::{policy, value_of};
use crate::{Outcome, name_of, project, stream, yaml};

/// The name of each case's Placement, which is in the first of the [`NAMESPACES`].
pub const NAME: &str = "own";

pub struct Case {
    /// The clusters, sets, bindings and scores, and other Placements' decisions.
    pub fleet: Vec<Value>,
    pub placement: Value,
    /// What it has decided so far.
    pub prior: Option<Value>,
}

/// A line for each PlacementDecision, and one more if the Placement is misconfigured.
pub type Decisions = Vec<String>;

impl Case {
    /// What strew predicts, as a hub template sees it.
    pub fn predict(&self) -> Decisions {
        let lookup = format!(
            r#"{{{{hub (lookup "cluster.open-cluster-management.io/v1beta1" "PlacementDecision" "" "" "cluster.open-cluster-management.io/placement={NAME}").items | toJson | b64enc hub}}}}"#
        );
        let probe = policy("probe", &lookup);
        let input = self.fleet.iter().chain([&self.placement, &probe]).chain(&self.prior);
        let outcome =
            Outcome::of_rendering(&stream(input), &["-n", NAMESPACES[0], "--cluster=probe"]);
        let is_misconfigured = outcome.stderr.contains("it is misconfigured");
        let encoded = value_of(&outcome.exits(is_misconfigured.into()).objects()[0]);
        let json =
            base64::Engine::decode(&base64::prelude::BASE64_STANDARD, encoded.as_str().unwrap());
        let decisions: Option<Vec<_>> = serde_json::from_slice(&json.unwrap()).unwrap();
        describe(&decisions.unwrap_or_default(), is_misconfigured)
    }
}

pub fn describe(decisions: &[Value], is_misconfigured: bool) -> Decisions {
    let line = |decision: &Value| {
        let labels = decision["metadata"]["labels"].as_object().unwrap();
        let labels = labels.iter().map(|(key, value)| {
            format!("{}={}", key.rsplit(['/', '-']).next().unwrap(), value.as_str().unwrap())
        });
        let clusters = decision["status"].to_string().replace(r#"{"clusterName":""#, "");
        let clusters = clusters.replace(r#"","reason":""}"#, "").replace(r#""decisions":"#, "");
        format!("{} {} {clusters}", name_of(decision), Vec::from_iter(labels).join(" "))
    };
    decisions.iter().map(line).chain(is_misconfigured.then(|| "misconfigured".into())).collect()
}

pub fn record(results: &BTreeMap<u64, Decisions>) {
    let notice =
        "# What the scheduler decided for each seed. Written by the placements benchmark.\n";
    let lines = results.iter().map(|(seed, lines)| format!("{seed}: {}\n", json!(lines)));
    fs::write(recording(), notice.to_owned() + &lines.collect::<String>()).unwrap();
}

pub fn recorded() -> BTreeMap<u64, Decisions> {
    serde_json::from_value(yaml(&fs::read_to_string(recording()).unwrap())).unwrap()
}

fn recording() -> PathBuf {
    project("tests/cases/recorded/placements.yaml")
}
