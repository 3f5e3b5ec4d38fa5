//! A cluster is eligible only if each of its taints is tolerated.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::fleet::{Cluster, Taint, Timestamp};
use crate::prediction::{Prediction, Stop};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Toleration {
    key: String,
    operator: String,
    value: String,
    effect: String,
    toleration_seconds: Option<i64>,
}

/// `prior` has the clusters that are decided on already.
pub fn filter(
    clusters: &mut Vec<&Cluster>,
    tolerations: &[Toleration],
    prior: &BTreeSet<String>,
    prediction: &mut Prediction,
) {
    let now = Timestamp::now();
    let repels = |taint: &Taint, cluster: &Cluster| match &*taint.effect {
        "PreferNoSelect" => false,
        "NoSelectIfNew" if prior.contains(cluster.name()) => false,
        _ => !tolerations.iter().any(|it| it.matches(taint) && it.lasts(taint, now)),
    };
    let reason = |cluster: &Cluster| {
        let taints = cluster.taints.iter().filter(|taint| repels(taint, cluster));
        let reasons = taints.map(|taint @ Taint { key, value, effect, .. }| {
            let has_expired = tolerations.iter().any(|it| it.matches(taint));
            let verb = if has_expired { "no longer tolerates" } else { "does not tolerate" };
            let equals = if value.is_empty() { "" } else { "=" };
            format!("{verb} its taint {key}{equals}{value}:{effect}")
        });
        reasons.collect::<Vec<_>>().join(", and ")
    };
    prediction.filter(clusters, |it| !it.taints.iter().any(|taint| repels(taint, it)), reason);
}

impl Toleration {
    pub fn check(&self) -> Result<(), Stop> {
        let fault = match self.operator == "Exists" {
            false if self.key.is_empty() => "a toleration without a key needs the operator Exists",
            true if !self.value.is_empty() => "a toleration with the operator Exists has a value",
            _ => return Ok(()),
        };
        Err(Stop::Misconfigured(fault.into()))
    }

    fn matches(&self, taint: &Taint) -> bool {
        let fits = |own: &str, other: &str| own.is_empty() || own == other;
        fits(&self.effect, &taint.effect)
            && fits(&self.key, &taint.key)
            && match &*self.operator {
                "" | "Equal" => self.value == taint.value,
                other => other == "Exists",
            }
    }

    /// A hub gives a taint that has no time the moment at which it is applied.
    fn lasts(&self, taint: &Taint, now: Timestamp) -> bool {
        let added = taint.time_added.unwrap_or(now);
        self.toleration_seconds.is_none_or(|seconds| now.0 < added.0.saturating_add(seconds))
    }
}
