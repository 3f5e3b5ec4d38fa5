//! Sorts a root's clusters into waves.

use std::collections::{BTreeMap, HashMap, HashSet};

use strew_engine::rollout::{Member, MemberState, Strategy, Wave};
use strew_engine::{Filter, Reader};
use strew_sandbox::Error;

use crate::cache::{self, everywhere};
use crate::placement::{Placed, decided, decisions_of};
use crate::{CLUSTER, PLACEMENT};

const GROUP_INDEX: &str = "cluster.open-cluster-management.io/decision-group-index";
const GROUP_NAME: &str = "cluster.open-cluster-management.io/decision-group-name";

/// The clusters of a Placement's decisions that have one index.
#[derive(Default)]
struct Group {
    name: String,
    clusters: Vec<String>,
}

/// The annotation's waves, or else the placements' decision groups, and then the other clusters.
/// `state` gives None for a cluster that takes no part.
pub fn waves(
    strategy: &Strategy,
    placed: &Placed,
    reader: &Reader,
    mut state: impl FnMut(&str) -> Option<MemberState>,
) -> Result<Vec<Wave>, Error> {
    let mut clusters = Vec::new();
    if strategy.reads_labels() {
        let complaint = "a rollout selects clusters by label, but the files hold no ManagedCluster";
        reader.expect(&everywhere(CLUSTER), complaint)?;
        clusters = reader.list(&cache::clusters(), Filter::All, cache::same_labels)?;
    }
    let groups = if strategy.waves.is_none() { groups(placed, reader)? } else { Vec::new() };
    let mut group_of = HashMap::new();
    for (index, group) in groups.iter().enumerate().rev() {
        group_of.extend(group.clusters.iter().map(|cluster| (cluster.as_str(), index)));
    }

    let declared = strategy.waves.as_deref().unwrap_or_default();
    let names = declared.iter().map(|wave| (&*wave.name, true));
    let names = names.chain(groups.iter().map(|group| (&*group.name, false)));
    let mut waves =
        Vec::from_iter(names.chain([(Strategy::REST, false)]).map(|it| (it, Vec::new())));
    let rest = waves.len() - 1;
    for (name, _) in placed.deliveries() {
        let Some(state) = state(name) else { continue };
        let cluster = clusters.binary_search_by(|it| it.name().cmp(name)).map(|at| &clusters[at]);
        let label = |key: &str| cluster.ok()?.label(key);
        let index = declared.iter().position(|wave| wave.clusters.matches(label));
        let member = Member { name: name.to_owned(), is_ignored: strategy.ignores(label), state };
        waves[index.or(group_of.get(name).copied()).unwrap_or(rest)].1.push(member);
    }
    let waves = waves.into_iter().map(|((name, is_declared), members)| {
        let limit = strategy.concurrency(members.iter().filter(|it| !it.is_ignored).count());
        Wave::new(name.to_owned(), is_declared, limit, members)
    });
    Ok(waves.collect())
}

/// By index, and then by placement. Each has a name of its own.
fn groups(placed: &Placed, reader: &Reader) -> Result<Vec<Group>, Error> {
    let mut groups = BTreeMap::<_, Group>::new();
    for (_, key) in placed.placements.iter().filter(|(kind, _)| *kind == PLACEMENT) {
        for decision in decisions_of(reader, key, strew_engine::Object::same_content)? {
            let index = decision.label(GROUP_INDEX).and_then(|it| it.parse::<u32>().ok());
            let Some(index) = index else { continue };
            let group = groups.entry((index, key)).or_default();
            group.name = match decision.label(GROUP_NAME) {
                None | Some("") => format!("group-{index}"),
                Some(name) => name.to_owned(),
            };
            group.clusters.extend(decided(&decision)?);
        }
    }
    let mut taken = HashSet::from([Strategy::REST.to_owned()]);
    let with_own_name = |group: Group| {
        let numbered = (2..).map(|number| format!("{}-{number}", group.name));
        let mut names = std::iter::once(group.name.clone()).chain(numbered);
        let name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
        Group { name, ..group }
    };
    Ok(groups.into_values().map(with_own_name).collect())
}
