//! PlacementRules, which are older than Placements and know nothing of sets or taints.

use serde::Deserialize;
use strew_sdk::{LabelSelector, Selector};

use crate::Request;
use crate::fleet::{Cluster, Condition, Fleet};
use crate::prediction::{Group, Prediction, Stop};
use crate::selector::{self, ClusterSelector};

/// Where a hub notes who has written a rule.
const AUTHOR_ANNOTATION: &str = "open-cluster-management.io/user-identity";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    scheduler_name: String,
    /// With any, the selector is not looked at.
    clusters: Vec<Named>,
    cluster_selector: LabelSelector,
    cluster_conditions: Vec<Condition>,
    cluster_replicas: Option<i32>,
    resource_hint: Option<ResourceHint>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResourceHint {
    r#type: String,
    order: String,
}

pub fn predict(request: &Request, fleet: &Fleet, prediction: &mut Prediction) -> Result<(), Stop> {
    let spec: Spec = request.subject.spec()?;
    if !["", "default", "mcm"].contains(&&*spec.scheduler_name) {
        return Err(Stop::Unknown(format!("it is for the scheduler {}", spec.scheduler_name)));
    }
    if request.subject.metadata.annotations.contains_key(AUTHOR_ANNOTATION) {
        prediction
            .assumptions
            .insert("a PlacementRule's author is assumed to see every cluster".into());
    }
    let selector = ClusterSelector::of_labels(spec.selector()?);
    let mut clusters: Vec<_> = fleet.clusters.iter().collect();
    prediction.filter(
        &mut clusters,
        |cluster| cluster.metadata.deletion_timestamp.is_none(),
        |_| "passes over a cluster that is being deleted".into(),
    );
    prediction.filter(&mut clusters, |it| selector.matches(it), |it| selector.explain(it));
    prediction.filter(
        &mut clusters,
        |cluster| spec.unmet_condition(cluster).is_none(),
        |cluster| spec.unmet_condition(cluster).unwrap_or_default(),
    );

    match &spec.resource_hint {
        Some(ResourceHint { r#type, order }) => {
            let sign = if order == "asc" { 1 } else { -1 };
            clusters.sort_by_key(|it| sign * it.allocatable(r#type).unwrap_or_default().0);
        }
        None => clusters.sort_by_key(|cluster| !request.prior.contains(cluster.name())),
    }
    if let Some(count) = spec.cluster_replicas {
        prediction.is_estimate = true;
        for cluster in clusters.split_off(clusters.len().min(count.max(0) as usize)) {
            prediction.leave_out(cluster, || format!("has clusterReplicas: {count}"));
        }
    }
    if spec.resource_hint.is_none() {
        clusters.sort_by_key(|cluster| cluster.name());
    }
    let clusters = clusters.iter().map(|cluster| cluster.name().to_owned()).collect();
    prediction.groups.push(Group { clusters, ..Group::default() });
    Ok(())
}

impl Spec {
    /// Clusters are named by their label `name`, and not by their own names.
    fn selector(&self) -> Result<Selector, Stop> {
        if self.clusters.is_empty() {
            let unusable = |cause| Stop::Unknown(format!("its selector cannot be used: {cause}"));
            return selector::parse(&self.cluster_selector).map_err(unusable);
        }
        let names = self.clusters.iter().map(|cluster| cluster.name.clone()).collect();
        Ok(Selector::on("name", strew_sdk::Condition::AnyOf(names)))
    }

    /// A cluster that does not report a condition meets it.
    fn unmet_condition(&self, cluster: &Cluster) -> Option<String> {
        cluster.status.as_ref()?.conditions.iter().flatten().find_map(|own| {
            let Condition { r#type, status } =
                self.cluster_conditions.iter().rfind(|wanted| wanted.r#type == own.r#type)?;
            (*status != own.status)
                .then(|| format!("needs the condition {type}={status}, and it is {}", own.status))
        })
    }
}
