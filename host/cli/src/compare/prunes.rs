//! Warns of the changes that would make a cluster delete objects of its own accord.

use std::collections::BTreeMap;

use rayon::prelude::*;
use strew_engine::Object;

use super::{Change, Comparison, Subject, some_of};
use crate::apis::APIS;
use crate::finding::Finding;

impl Comparison {
    /// A parent's own change is looked at if it has no changed child to tell by.
    pub fn add_prunes(&mut self) {
        let found: Vec<_> = self.changes.par_iter().map(prunes).collect();
        let mut clusters = BTreeMap::<_, Vec<_>>::new();
        for (change, sentences) in self.changes.iter().zip(found) {
            for sentence in sentences {
                clusters
                    .entry((&change.parent, sentence))
                    .or_default()
                    .extend(change.cluster.as_deref());
            }
        }
        for ((parent, sentence), clusters) in clusters {
            let cause = format!("{sentence} (on {})", some_of(clusters.into_iter()));
            self.findings.insert(Finding::warning(parent, cause));
        }
        for change in &self.parents {
            let name = format!("{} {}", change.kind, change.title());
            if !self.changes.iter().any(|child| child.parent == name) {
                self.findings
                    .extend(prunes(change).into_iter().map(|it| Finding::warning(&name, it)));
            }
        }
    }
}

fn prunes(change: &Change) -> Vec<String> {
    let Subject::Object { states: [Some(before), Some(after)], mask } = &change.subject else {
        return Vec::new();
    };
    let between = |before: &Object, after: &Object| -> Vec<_> {
        APIS.iter().flat_map(|api| api.prunes(before, after)).collect()
    };
    let sentences = between(before, after);
    if sentences.is_empty() || !mask.hides_values() {
        return sentences;
    }
    // They name objects, and a name may come from a Secret.
    let masked = match change.states().map(|state| Object::from_value(&state?).ok()) {
        [Some(before), Some(after)] => between(&before, &after),
        _ => Vec::new(),
    };
    let unnamed = || vec!["the cluster deletes objects whose names are masked".to_owned()];
    if masked.is_empty() { unnamed() } else { masked }
}
