//! The objects in which the schedulers write their choices.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strew_engine::Object;

use crate::names::PLACEMENT_LABEL;
use crate::{DECISION, RULE};

const GROUP_INDEX_LABEL: &str = "cluster.open-cluster-management.io/decision-group-index";
const GROUP_NAME_LABEL: &str = "cluster.open-cluster-management.io/decision-group-name";
const CLUSTERS_PER_DECISION: usize = 100;

#[derive(Deserialize)]
pub struct Group {
    name: String,
    pub clusters: Vec<String>,
}

#[derive(Serialize)]
struct Status<'a> {
    decisions: Vec<Decision<'a>>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Decision<'a> {
    OfPlacement { cluster_name: &'a str, reason: &'static str },
    OfRule { cluster_name: &'a str, cluster_namespace: &'a str },
}

/// A Placement's PlacementDecisions, or a PlacementRule with its status. An empty decision has
/// no status unless it has had one before.
pub fn of(subject: &Object, groups: &[Group], had_status: bool) -> Vec<Arc<Object>> {
    if subject.kind.is(&RULE) {
        let clusters = groups.iter().flat_map(|group| &group.clusters);
        let decisions =
            clusters.map(|it| Decision::OfRule { cluster_name: it, cluster_namespace: it });
        let mut rule = subject.clone();
        rule.set("status", &Status { decisions: decisions.collect() });
        return vec![Arc::new(rule)];
    }
    let parts = groups.iter().enumerate().flat_map(|(index, group)| {
        let empty = group.clusters.is_empty().then_some(&[][..]);
        group.clusters.chunks(CLUSTERS_PER_DECISION).chain(empty).map(move |it| (index, group, it))
    });
    let decision = |((index, group, clusters), number): ((usize, &Group, &[String]), usize)| {
        let name = format!("{}-decision-{number}", subject.name());
        let mut decision = Object::blank(DECISION, subject.namespace(), &name);
        let labels = &mut decision.metadata.labels;
        labels.insert(PLACEMENT_LABEL, subject.name());
        labels.insert(GROUP_INDEX_LABEL, &index.to_string());
        labels.insert(GROUP_NAME_LABEL, &group.name);
        let decisions =
            clusters.iter().map(|it| Decision::OfPlacement { cluster_name: it, reason: "" });
        if had_status || !clusters.is_empty() {
            decision.set("status", &Status { decisions: decisions.collect() });
        }
        Arc::new(decision)
    };
    parts.zip(1..).map(decision).collect()
}
