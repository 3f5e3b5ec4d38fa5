//! Ranks the eligible clusters, for a Placement that takes only some of them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;

use crate::fleet::{Cluster, Fleet, Metadata, Timestamp};
use crate::prediction::Stop;

const BEST: i64 = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PrioritizerPolicy {
    mode: String,
    configurations: Vec<Configuration>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Configuration {
    score_coordinate: Coordinate,
    weight: Option<i64>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Coordinate {
    r#type: Origin,
    built_in: String,
    add_on: Option<AddOn>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
enum Origin {
    #[default]
    BuiltIn,
    AddOn,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AddOn {
    resource_name: String,
    score_name: String,
}

pub enum Prioritizer {
    /// Favours the clusters that are decided on already.
    Steady,
    /// Favours those that other Placements have decided on least.
    Balance,
    /// Favours those that have most of a resource.
    Allocatable(&'static str),
    AddOn(AddOn),
}

/// A Placement's prioritizers with their weights, and what they go by.
pub struct Scoring<'a> {
    prioritizers: Vec<(Prioritizer, i64)>,
    fleet: &'a Fleet,
    /// How often other Placements have decided on each cluster.
    load: HashMap<&'a str, u32>,
}

impl PrioritizerPolicy {
    pub fn prioritizers(&self) -> Result<Vec<(Prioritizer, i64)>, Stop> {
        let defaults = match &*self.mode {
            "" | "Additive" => &["Balance", "Steady"][..],
            "Exact" => &[],
            mode => {
                return Err(Stop::Misconfigured(format!("there is no prioritizer mode {mode}")));
            }
        };
        let built_in = |name: &&str| Coordinate { built_in: (*name).into(), ..Default::default() };
        let mut weights: BTreeMap<_, _> = defaults.iter().map(|it| (built_in(it), 1)).collect();
        // A built-in's later weight takes the place of an earlier one, but an add-on's all count.
        let mut add_ons = Vec::new();
        for Configuration { score_coordinate, weight } in &self.configurations {
            let entry = (score_coordinate.clone(), weight.unwrap_or(1));
            match score_coordinate.add_on {
                Some(_) => add_ons.push(entry),
                None => weights.extend([entry]),
            }
        }
        let weighted = weights.into_iter().chain(add_ons).filter(|(_, weight)| *weight != 0);
        weighted.map(|(coordinate, weight)| Ok((coordinate.prioritizer()?, weight))).collect()
    }
}

impl Coordinate {
    fn prioritizer(self) -> Result<Prioritizer, Stop> {
        match (self.r#type, &*self.built_in, self.add_on) {
            (Origin::BuiltIn, "Steady", _) => Ok(Prioritizer::Steady),
            (Origin::BuiltIn, "Balance", _) => Ok(Prioritizer::Balance),
            (Origin::BuiltIn, "ResourceAllocatableCPU", _) => Ok(Prioritizer::Allocatable("cpu")),
            (Origin::BuiltIn, "ResourceAllocatableMemory", _) => {
                Ok(Prioritizer::Allocatable("memory"))
            }
            (Origin::BuiltIn, name, _) => Err(format!("there is no prioritizer {name:?}")),
            (Origin::AddOn, _, Some(add_on)) => Ok(Prioritizer::AddOn(add_on)),
            (Origin::AddOn, _, None) => Err("a score of the type AddOn has no addOn".into()),
        }
        .map_err(Stop::Misconfigured)
    }
}

impl<'a> Scoring<'a> {
    pub fn new(
        prioritizers: Vec<(Prioritizer, i64)>,
        placement: &Metadata,
        fleet: &'a Fleet,
    ) -> Result<Self, Stop> {
        if prioritizers.iter().any(|(it, _)| matches!(it, Prioritizer::Allocatable(_))) {
            fleet.expect_statuses("allocatable resources")?;
        }
        let own = format!("{}/{}", placement.namespace, placement.name);
        let others = fleet.decided.iter().filter(|(key, _)| **key != own);
        let mut load = HashMap::new();
        for cluster in others.flat_map(|(_, clusters)| clusters) {
            *load.entry(cluster.as_str()).or_default() += 1;
        }
        Ok(Self { prioritizers, fleet, load })
    }

    /// The weighted sum for each of the clusters.
    pub fn totals(&self, clusters: &[&Cluster], prior: &BTreeSet<String>) -> Vec<i64> {
        let mut totals = vec![0; clusters.len()];
        for (prioritizer, weight) in &self.prioritizers {
            let scores = match prioritizer {
                Prioritizer::Steady => {
                    clusters.iter().map(|it| BEST * i64::from(prior.contains(it.name()))).collect()
                }
                Prioritizer::Balance => self.by_load(clusters),
                Prioritizer::Allocatable(resource) => by_resource(resource, clusters),
                Prioritizer::AddOn(add_on) => self.by_add_on(add_on, clusters),
            };
            totals.iter_mut().zip(scores).for_each(|(total, score)| *total += weight * score);
        }
        totals
    }

    fn by_load(&self, clusters: &[&Cluster]) -> Vec<i64> {
        let heaviest = f64::from(self.load.values().copied().max().unwrap_or(1));
        let score = |load: &u32| 2 * (BEST as f64 * (0.5 - f64::from(*load) / heaviest)) as i64;
        clusters.iter().map(|cluster| self.load.get(cluster.name()).map_or(BEST, score)).collect()
    }

    fn by_add_on(&self, add_on: &AddOn, clusters: &[&Cluster]) -> Vec<i64> {
        let now = Timestamp::now();
        let current = self.fleet.scores.iter().filter(|it| {
            it.metadata.name == add_on.resource_name
                && it.status.valid_until.is_none_or(|end| now <= end)
        });
        let values: HashMap<_, _> = current
            .filter_map(|it| {
                let score = it.status.scores.iter().rfind(|it| it.name == add_on.score_name)?;
                Some((it.metadata.namespace.as_str(), score.value))
            })
            .collect();
        clusters.iter().map(|cluster| values.get(cluster.name()).copied().unwrap_or(0)).collect()
    }
}

/// From -100 for the cluster that has least to 100. One that does not say what it has gets 0.
fn by_resource(resource: &str, clusters: &[&Cluster]) -> Vec<i64> {
    let amount = |cluster: &&Cluster| {
        cluster.status.as_ref()?.capacity.get(resource)?;
        Some(cluster.allocatable(resource)?.as_float())
    };
    let amounts: Vec<_> = clusters.iter().map(amount).collect();
    let extreme = |pick| amounts.iter().flatten().copied().reduce(pick).unwrap_or_default();
    let (least, most) = (extreme(f64::min as fn(_, _) -> _), extreme(f64::max));
    let score = |amount: f64| match most - least {
        0.0 => BEST,
        range => (((amount - least) / range - 0.5) * 2.0 * BEST as f64) as i64,
    };
    amounts.iter().map(|amount| amount.map_or(0, score)).collect()
}
