//! What is said of one Placement or PlacementRule.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::fleet::Cluster;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Prediction {
    /// In order. A PlacementRule has one.
    pub groups: Vec<Group>,
    /// Whether only some of the eligible clusters are taken, so that the choice rests on history.
    pub is_estimate: bool,
    pub stop: Option<Stop>,
    pub assumptions: BTreeSet<String>,
    /// What is likely to be a mistake.
    pub warnings: BTreeSet<String>,
    /// The clusters that are not chosen, by the reason. None unless that was asked for.
    left_out: Option<BTreeMap<String, Vec<String>>>,
}

#[derive(Default, Serialize)]
pub struct Group {
    pub name: String,
    pub clusters: Vec<String>,
}

/// Why scheduling does not come to its end.
#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Stop {
    /// The scheduler leaves the decisions as they are.
    Skipped(String),
    /// The scheduler takes away every decision but those of the groups that it has already made.
    Misconfigured(String),
    /// strew cannot tell what the scheduler would do.
    Unknown(String),
}

impl Prediction {
    pub fn new(explains: bool) -> Self {
        Self { left_out: explains.then(BTreeMap::new), ..Self::default() }
    }

    /// Keeps the clusters that pass. `reason` is asked about the others only if that is wanted.
    pub fn filter(
        &mut self,
        clusters: &mut Vec<&Cluster>,
        mut passes: impl FnMut(&Cluster) -> bool,
        reason: impl Fn(&Cluster) -> String,
    ) {
        clusters.retain(|cluster| {
            let stays = passes(cluster);
            if !stays {
                self.leave_out(cluster, || reason(cluster));
            }
            stays
        });
    }

    pub fn leave_out(&mut self, cluster: &Cluster, reason: impl FnOnce() -> String) {
        if let Some(left_out) = &mut self.left_out {
            left_out.entry(reason()).or_default().push(cluster.name().to_owned());
        }
    }
}
