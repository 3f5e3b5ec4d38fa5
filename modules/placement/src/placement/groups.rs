//! Divides the chosen clusters into decision groups.

use serde::Deserialize;

use crate::fleet::{Cluster, Fleet};
use crate::prediction::{Group, Stop};
use crate::selector::{ClusterSelector, WrittenSelector};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DecisionStrategy {
    group_strategy: GroupStrategy,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct GroupStrategy {
    decision_groups: Vec<NamedGroup>,
    clusters_per_decision_group: Option<Size>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NamedGroup {
    group_name: String,
    group_cluster_selector: WrittenSelector,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Size {
    Count(i64),
    /// Of all the chosen clusters, such as `25%`.
    Share(String),
}

impl DecisionStrategy {
    /// If a group's selector is faulty, those before it have still been made.
    pub fn divide(
        &self,
        chosen: &[&Cluster],
        fleet: &Fleet,
        groups: &mut Vec<Group>,
    ) -> Result<(), Stop> {
        let GroupStrategy { decision_groups, clusters_per_decision_group } = &self.group_strategy;
        let size = clusters_per_decision_group.as_ref().map(|it| it.among(chosen.len()));
        let size = size.transpose()?.filter(|size| *size > 0).unwrap_or(usize::MAX);
        let mut remaining = chosen.to_vec();
        remaining.sort_by_key(|cluster| cluster.name());

        let unnamed = NamedGroup::default();
        for NamedGroup { group_name, group_cluster_selector } in
            decision_groups.iter().chain([&unnamed])
        {
            let selector = ClusterSelector::new(group_cluster_selector, fleet)?;
            let members = remaining.extract_if(.., |cluster| selector.matches(cluster));
            let names: Vec<_> = members.map(|cluster| cluster.name().to_owned()).collect();
            let group = |part: &[String]| Group { name: group_name.clone(), clusters: part.into() };
            groups.extend(names.chunks(size).map(group));
        }
        if groups.is_empty() {
            groups.push(Group::default());
        }
        Ok(())
    }
}

impl Size {
    /// Zero is no limit.
    fn among(&self, total: usize) -> Result<usize, Stop> {
        match self {
            Self::Count(count) => Ok(usize::try_from(*count).unwrap_or(0)),
            Self::Share(text) => match text.strip_suffix('%').map(str::parse::<f64>) {
                Some(Ok(percent)) => Ok((percent / 100.0 * total as f64).ceil() as usize),
                _ => Err(Stop::Misconfigured(format!("{text:?} is not a percentage"))),
            },
        }
    }
}
