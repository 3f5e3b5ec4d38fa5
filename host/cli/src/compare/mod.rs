//! What would become of each object, between what exists or existed and what is wanted.

mod change;
mod children;
mod definitions;
mod failures;
mod fields;
mod forecasts;
mod groups;
mod manifests;
mod mask;
mod prunes;
mod resource;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

pub use self::change::{Action, Change, Removal, Subject};
pub use self::children::Side;
pub use self::fields::{Field, leaves};
pub use self::groups::{Group, by_fields, by_images, by_key};
pub use self::manifests::Depth;
pub use self::mask::Mask;
use crate::finding::Finding;

#[derive(Default)]
pub struct Comparison {
    /// What parents make, and plain Applications. Deletions come first.
    pub changes: Vec<Change>,
    pub unchanged: usize,
    /// The parents and projects themselves.
    pub parents: Vec<Change>,
    /// What Applications deploy.
    pub resources: Vec<Change>,
    /// Why some of the changes would have to wait.
    pub notes: Vec<String>,
    /// The parents of which nothing can be said.
    pub failed: BTreeSet<String>,
    pub findings: BTreeSet<Finding>,
    /// The warnings that went to standard error.
    pub warnings: Vec<String>,
    /// The version of each tool that was used.
    pub tools: BTreeMap<String, String>,
    /// How often a tool rendered a source. What was shared or cached does not count.
    pub renders: usize,
    /// How many children, such as replicas, were evaluated one by one, on both sides together.
    pub evaluations: usize,
    /// Where app of apps was followed from.
    pub roots: BTreeSet<String>,
    /// The name of each cluster that some Application gives by its server.
    pub cluster_names: BTreeMap<String, String>,
}

impl Comparison {
    pub fn deletions(&self) -> usize {
        count(&self.changes, Action::Delete)
    }

    pub fn prunes(&self) -> usize {
        self.resources.iter().filter(|change| change.is_prune()).count()
    }

    pub fn all(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().chain(&self.parents).chain(&self.resources)
    }

    /// Works out the fields of these changes, and adds them in order.
    fn add_changes(&mut self, mut changes: Vec<Change>) {
        changes
            .par_iter_mut()
            .filter(|it| it.action == Action::Change)
            .for_each(Change::find_fields);
        self.changes.extend(changes);
        sort(&mut self.changes);
    }
}

pub fn count(changes: &[Change], action: Action) -> usize {
    changes.iter().filter(|change| change.action == action).count()
}

/// The first few of some clusters, and how many more there are.
fn some_of<'a>(clusters: impl ExactSizeIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 5;
    let more = clusters.len().saturating_sub(SHOWN);
    let shown = Vec::from_iter(clusters.take(SHOWN)).join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

fn sort(changes: &mut [Change]) {
    changes.sort_by(|left, right| left.order().cmp(&right.order()));
}
