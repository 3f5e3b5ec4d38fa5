//! The clusters that a namespace's Placements may choose from.

use strew_sdk::Selector;

use crate::fleet::{Cluster, Fleet, Membership};
use crate::prediction::{Prediction, Stop};
use crate::selector;

const SET_LABEL: &str = "cluster.open-cluster-management.io/clusterset";
/// A hub makes this set, of every cluster.
const GLOBAL: &str = "global";
/// A hub makes this set too, and labels with it each cluster that names no other.
const DEFAULT: &str = "default";

/// Which clusters a set has.
enum Members {
    Matching(Selector),
    Default,
    None,
}

/// The members of the sets that are bound to a namespace, and are among `wanted` if that has any.
pub fn members<'a>(
    namespace: &str,
    wanted: &[String],
    fleet: &'a Fleet,
    prediction: &mut Prediction,
) -> Result<Vec<&'a Cluster>, Stop> {
    let mut clusters: Vec<_> = fleet.clusters.iter().collect();
    prediction.filter(
        &mut clusters,
        |cluster| cluster.metadata.deletion_timestamp.is_none(),
        |_| "passes over a cluster that is being deleted".into(),
    );
    if fleet.sets.is_none() && fleet.bindings.is_none() {
        let assumption = "the files hold no ManagedClusterSet or ManagedClusterSetBinding, so a \
                      Placement is assumed to choose from every cluster";
        prediction.assumptions.insert(assumption.into());
        return Ok(clusters);
    }

    let bindings = fleet.bindings.iter().flatten().map(|binding| &binding.metadata);
    let bound = bindings.filter(|it| it.namespace == namespace).map(|it| &it.name);
    let (mut names, mut sets) = (Vec::new(), Vec::new());
    for name in bound.filter(|name| wanted.is_empty() || wanted.contains(name)) {
        if let Some(members) = Members::of(name, fleet, prediction)? {
            names.push(name.as_str());
            sets.push(members);
        }
    }
    let reason = match (&names[..], wanted) {
        ([], []) => format!("has no ManagedClusterSet bound to the namespace {namespace}"),
        ([], _) => format!("has none of its clusterSets bound to the namespace {namespace}"),
        _ => format!("chooses from the sets {}, and it is no member", names.join(", ")),
    };
    if names.is_empty() {
        prediction.warnings.insert(format!("it {reason}, and so chooses no cluster"));
    }
    let is_member = |cluster: &Cluster| sets.iter().any(|members| members.has(cluster));
    prediction.filter(&mut clusters, is_member, |_| reason.clone());
    Ok(clusters)
}

impl Members {
    /// None if there is no such set.
    fn of(name: &str, fleet: &Fleet, prediction: &mut Prediction) -> Result<Option<Self>, Stop> {
        let labelled = || Self::Matching(Selector::equals(SET_LABEL, name));
        let everyone = Self::Matching(Selector::default());
        let Some(set) = fleet.sets.iter().flatten().find(|set| set.metadata.name == name) else {
            let is_in_use = || fleet.clusters.iter().any(|it| it.label(SET_LABEL) == Some(name));
            let (members, assumption) = match name {
                GLOBAL if fleet.is_offline => return Ok(Some(everyone)),
                DEFAULT if fleet.is_offline => return Ok(Some(Self::Default)),
                _ if fleet.sets.is_some() => return Ok(None),
                _ if is_in_use() => (labelled(), "the clusters that are labelled with it"),
                _ => (everyone, "every cluster"),
            };
            prediction.assumptions.insert(format!(
                "the files hold no ManagedClusterSet, so {name} is assumed to have {assumption}"
            ));
            return Ok(Some(members));
        };
        Ok(Some(match &set.spec.cluster_selector {
            Membership { selector_type, .. } if selector_type != "LabelSelector" => labelled(),
            Membership { label_selector: None, .. } => Self::None,
            Membership { label_selector: Some(written), .. } => {
                Self::Matching(selector::parse(written).map_err(|cause| {
                    Stop::Unknown(format!("ManagedClusterSet {name} stops its scheduling: {cause}"))
                })?)
            }
        }))
    }

    fn has(&self, cluster: &Cluster) -> bool {
        match self {
            Self::Matching(selector) => selector.matches(|key| cluster.label(key)),
            Self::Default => cluster.label(SET_LABEL).is_none_or(|name| name == DEFAULT),
            Self::None => false,
        }
    }
}
