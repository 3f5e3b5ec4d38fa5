//! Where a root goes, and by which routes.

mod binding;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use strew_engine::{Fact, Filter, Index, Key, Kind, Purpose, Reader};
use strew_sandbox::{DroppedRow, Error};

pub use self::binding::{Binding, Decisions, Rules, decided, decisions_of};
use crate::cache::{everywhere, same_spec};
use crate::root::Root;
use crate::set::SetSpec;
use crate::{BINDING, POLICY, POLICY_SET, RULE};

#[derive(Default)]
pub struct Placed {
    /// Sorted as the root's status lists them.
    pub routes: Vec<Route>,
    /// Every cluster that a binding decided on, even one that gets no replica.
    pub clusters: BTreeMap<Box<str>, Target>,
    /// What each binding that places it leads to, whether that exists or not.
    pub placements: Vec<(Kind, Key)>,
}

#[derive(Default)]
pub struct Target {
    pub gets_replica: bool,
    /// A binding's override of the remediation action.
    pub enforcement: Option<Box<str>>,
    /// If a set excludes the cluster: the other bindings that decided on it.
    pub remaining_bindings: Vec<String>,
}

/// One way in which a binding reaches the root: an entry of `status.placement`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Route {
    pub placement_binding: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placement: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placement_rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy_set: Option<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub exclusions: BTreeSet<Excluded>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Excluded {
    cluster_name: String,
}

/// All that one binding says about the root.
struct Bound {
    binding: Binding,
    routes: Vec<Route>,
    clusters: BTreeSet<String>,
}

impl Placed {
    pub fn of(root: &Root, decisions: &Decisions) -> Result<Self, Error> {
        let key = root.policy.key();
        let sets = sets_with(&key, decisions.reader)?;
        let mut all = Vec::new();
        for binding in bindings_of(&key, &sets, decisions.reader)? {
            let decided = decisions.of(&binding)?;
            let routes = routes(&binding, &key, &sets, decided.is_some());
            let clusters = decided.filter(|_| !root.is_disabled).unwrap_or_default();
            all.extend((!routes.is_empty()).then_some(Bound { binding, routes, clusters }));
        }
        if decisions.reader.purpose() == Purpose::Explain {
            all.iter()
                .flat_map(Bound::misses)
                .for_each(|row| decisions.reader.note(|| Fact::Dropped(row)));
        }
        Ok(Self::combine(all))
    }

    fn combine(all: Vec<Bound>) -> Self {
        let (restricted, open): (Vec<_>, Vec<_>) =
            all.iter().partition(|bound| bound.binding.is_restricted);
        let placements = open.iter().map(|bound| bound.binding.target()).collect();
        let mut placed = Self { placements, ..Self::default() };
        for bound in open.iter().chain(&restricted) {
            for cluster in &bound.clusters {
                let target = placed.clusters.entry(cluster.as_str().into()).or_default();
                if bound.routes.iter().all(|route| route.excludes(cluster)) {
                    continue;
                }
                target.gets_replica |= !bound.binding.is_restricted;
                if target.gets_replica && target.enforcement.is_none() {
                    target.enforcement.clone_from(&bound.binding.enforcement);
                }
            }
        }

        let overlaps =
            |bound: &&&Bound| open.iter().any(|other| !other.clusters.is_disjoint(&bound.clusters));
        let listed = open.iter().chain(restricted.iter().filter(overlaps));
        placed.routes = listed.flat_map(|bound| bound.routes.iter().cloned()).collect();
        placed.routes.sort();

        for Excluded { cluster_name } in placed.routes.iter().flat_map(|route| &route.exclusions) {
            let Some(target) = placed.clusters.get_mut(cluster_name.as_str()) else { continue };
            let excluding = placed.routes.iter().filter(|route| route.excludes(cluster_name));
            let excluding: Vec<_> = excluding.map(|route| &route.placement_binding).collect();
            let deciding = all.iter().filter(|bound| bound.clusters.contains(cluster_name));
            let names = deciding.map(|bound| bound.binding.key.name.to_string());
            target.remaining_bindings = names.filter(|name| !excluding.contains(&name)).collect();
        }
        placed
    }

    /// The cluster's target, if it gets a replica.
    pub fn delivery(&self, cluster: &str) -> Option<&Target> {
        self.clusters.get(cluster).filter(|target| target.gets_replica)
    }

    pub fn deliveries(&self) -> impl Iterator<Item = (&str, &Target)> {
        let delivered = self.clusters.iter().filter(|(_, target)| target.gets_replica);
        delivered.map(|(cluster, target)| (&**cluster, target))
    }
}

impl Bound {
    /// Why it brings no replica to a cluster. The first has no provenance, and stands for any
    /// cluster that the binding does not name.
    fn misses(&self) -> impl Iterator<Item = DroppedRow> {
        let Binding { key, placement, is_restricted, .. } = &self.binding;
        let (binding, placement) = (&key.name, &placement.name);
        let exists =
            self.routes.iter().any(|it| it.placement.is_some() || it.placement_rule.is_some());
        let reason = match exists {
            true => format!(
                "PlacementBinding {binding} leads to {placement}, which has not decided on it"
            ),
            false => {
                format!("PlacementBinding {binding} leads to {placement}, which does not exist")
            }
        };
        let named = self.clusters.iter().map(move |cluster| {
            let reason = match self.routes.iter().find(|route| route.excludes(cluster)) {
                Some(Route { policy_set: Some(set), .. }) => format!("PolicySet {set} excludes it"),
                _ if *is_restricted => {
                    format!("PlacementBinding {binding} is restricted, and only overrides")
                }
                _ => format!("PlacementBinding {binding} places it there, through {placement}"),
            };
            DroppedRow { provenance: vec![format!("cluster {cluster}")], reason }
        });
        std::iter::once(DroppedRow { provenance: Vec::new(), reason }).chain(named)
    }
}

impl Route {
    fn excludes(&self, cluster: &str) -> bool {
        !self.exclusions.is_empty()
            && self.exclusions.contains(&Excluded { cluster_name: cluster.to_owned() })
    }
}

fn sets_with(root: &Key, reader: &Reader) -> Result<BTreeMap<String, SetSpec>, Error> {
    static BY_MEMBER: Index = Index {
        name: "member",
        values: |set| {
            let members = set.spec().map(|spec: SetSpec| spec.policies).unwrap_or_default();
            members.iter().map(|member| format!("{}/{member}", set.namespace())).collect()
        },
    };
    let with_root = Filter::Indexed(&BY_MEMBER, root.to_string());
    let sets = reader.list(&everywhere(POLICY_SET), with_root, same_spec)?;
    sets.iter().map(|set| Ok((set.name().to_owned(), set.spec()?))).collect()
}

/// Sorted by name.
fn bindings_of(
    root: &Key,
    sets: &BTreeMap<String, SetSpec>,
    reader: &Reader,
) -> Result<Vec<Binding>, Error> {
    let through_sets =
        sets.keys().map(|set| Binding::naming(&POLICY_SET, &Key::new(&root.namespace, set)));
    let mut found = BTreeMap::new();
    for filter in through_sets.chain([Binding::naming(&POLICY, root)]) {
        let bindings =
            reader.list(&everywhere(BINDING), filter, strew_engine::Object::same_content)?;
        found.extend(bindings.into_iter().map(|binding| (binding.key(), binding)));
    }
    found.values().filter_map(|binding| Binding::new(binding).transpose()).collect()
}

fn routes(
    binding: &Binding,
    root: &Key,
    sets: &BTreeMap<String, SetSpec>,
    placement_exists: bool,
) -> Vec<Route> {
    let name = placement_exists.then(|| binding.placement.name.clone());
    let (placement, placement_rule) =
        if binding.placement.is(&RULE) { (None, name) } else { (name, None) };
    let placement_binding = binding.key.name.to_string();
    let direct = Route { placement_binding, placement, placement_rule, ..Route::default() };

    let routes = binding.subjects.iter().filter_map(|subject| {
        if subject.is(&POLICY) {
            return (subject.name == *root.name).then(|| direct.clone());
        }
        let set = sets.get(&subject.name).filter(|_| subject.is(&POLICY_SET))?;
        let excluded = set.excluded(&root.name).into_iter();
        Some(Route {
            policy_set: Some(subject.name.clone()),
            exclusions: excluded.map(|cluster_name| Excluded { cluster_name }).collect(),
            ..direct.clone()
        })
    });
    routes.collect::<BTreeSet<_>>().into_iter().collect()
}
