//! Placements: from the bound sets, through predicates and taints, to scores and groups.

mod groups;
mod scores;
mod sets;
mod taints;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use self::groups::DecisionStrategy;
use self::scores::{PrioritizerPolicy, Scoring};
use self::taints::Toleration;
use crate::Request;
use crate::expression::Failure;
use crate::fleet::{Cluster, Fleet};
use crate::prediction::{Prediction, Stop};
use crate::selector::{ClusterSelector, Mismatch, WrittenSelector};

const DISABLE_ANNOTATION: &str =
    "cluster.open-cluster-management.io/experimental-scheduling-disable";
/// The scheduler runs again whenever a Placement's decisions change, until they no longer do.
const MAX_ROUNDS: usize = 8;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    cluster_sets: Vec<String>,
    number_of_clusters: Option<usize>,
    predicates: Vec<Predicate>,
    tolerations: Vec<Toleration>,
    prioritizer_policy: PrioritizerPolicy,
    decision_strategy: DecisionStrategy,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Predicate {
    required_cluster_selector: WrittenSelector,
}

pub fn predict(request: &Request, fleet: &Fleet, prediction: &mut Prediction) -> Result<(), Stop> {
    let metadata = &request.subject.metadata;
    if metadata.deletion_timestamp.is_some() {
        return Err(Stop::Skipped("it is being deleted".into()));
    } else if metadata.annotations.get(DISABLE_ANNOTATION).is_some_and(|it| it == "true") {
        return Err(Stop::Skipped("its scheduling is disabled".into()));
    }
    let spec: Spec = request.subject.spec()?;
    let chosen = match spec.choose(request, fleet, prediction) {
        Err(stop @ (Stop::Skipped(_) | Stop::Unknown(_))) => return Err(stop),
        chosen => chosen,
    };
    let clusters = chosen.as_deref().unwrap_or_default();
    spec.decision_strategy.divide(clusters, fleet, &mut prediction.groups)?;
    chosen.map(drop)
}

impl Spec {
    fn choose<'a>(
        &self,
        request: &Request,
        fleet: &'a Fleet,
        prediction: &mut Prediction,
    ) -> Result<Vec<&'a Cluster>, Stop> {
        let metadata = &request.subject.metadata;
        let mut clusters =
            sets::members(&metadata.namespace, &self.cluster_sets, fleet, prediction)?;
        // The scheduler does not look at a step's settings if no cluster has come so far.
        if !clusters.is_empty() {
            self.apply_predicates(&mut clusters, fleet, prediction)?;
        }
        if !clusters.is_empty() {
            self.tolerations.iter().try_for_each(Toleration::check)?;
        }
        let prioritizers = self.prioritizer_policy.prioritizers()?;
        let Some(count) = self.number_of_clusters else {
            taints::filter(&mut clusters, &self.tolerations, &request.prior, prediction);
            return Ok(clusters);
        };

        prediction.is_estimate = true;
        let scoring = Scoring::new(prioritizers, metadata, fleet)?;
        let ranking = |prior: &BTreeSet<String>, prediction: &mut Prediction| {
            let mut eligible = clusters.clone();
            taints::filter(&mut eligible, &self.tolerations, prior, prediction);
            let mut ranked: Vec<_> =
                scoring.totals(&eligible, prior).into_iter().zip(eligible).collect();
            ranked.sort_by_key(|(total, cluster)| (Reverse(*total), cluster.name()));
            ranked
        };
        let mut prior = request.prior.clone();
        for _ in 0..MAX_ROUNDS {
            let best = ranking(&prior, &mut Prediction::default()).into_iter().take(count);
            let best = best.map(|(_, cluster)| cluster.name().to_owned()).collect();
            if std::mem::replace(&mut prior, best) == prior {
                break;
            }
        }
        let mut ranked = ranking(&prior, prediction);
        for (total, cluster) in ranked.split_off(count.min(ranked.len())) {
            prediction.leave_out(cluster, || {
                format!("takes the best {count} by score and name, and its score is {total}")
            });
        }
        Ok(ranked.into_iter().map(|(_, cluster)| cluster).collect())
    }

    /// A cluster has to match one of the predicates, if there are any.
    fn apply_predicates(
        &self,
        clusters: &mut Vec<&Cluster>,
        fleet: &Fleet,
        prediction: &mut Prediction,
    ) -> Result<(), Stop> {
        let parse = |it: &Predicate| ClusterSelector::new(&it.required_cluster_selector, fleet);
        let selectors = self.predicates.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        // For each expression that has failed: on how many clusters, and how on the first.
        let mut errors = BTreeMap::<&str, (usize, String)>::new();
        let passes = |cluster: &Cluster| {
            selectors.is_empty()
                || selectors.iter().any(|selector| match selector.mismatch(cluster) {
                    Some(Mismatch::Expression(expression, Failure::Error(cause))) => {
                        errors.entry(&expression.source).or_insert((0, cause)).0 += 1;
                        false
                    }
                    mismatch => mismatch.is_none(),
                })
        };
        prediction.filter(clusters, passes, |cluster| {
            Vec::from_iter(selectors.iter().map(|it| it.explain(cluster))).join("; or ")
        });
        prediction.warnings.extend(errors.into_iter().map(|(source, (count, cause))| {
            format!("`{source}` fails on {count} of the clusters, which do not match: {cause}")
        }));
        Ok(())
    }
}
