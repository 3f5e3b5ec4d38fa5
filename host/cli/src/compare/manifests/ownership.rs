//! Finds the resources that a change would give to two Applications.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use strew_engine::Object;
use strew_manifests::{Attempt, Renderer, ResourceId};

use crate::finding::Finding;
use crate::fleet::{Fleet, title};
use crate::parallel::in_parallel;

/// A resource that is new to an Application.
pub struct Arrival {
    /// The cluster's address.
    pub cluster: String,
    pub id: ResourceId,
    pub application: Arc<str>,
}

/// Renders every Application of the clusters that something arrives on.
pub fn shared(
    arrivals: &[Arrival],
    applications: &[Arc<Object>],
    fleet: &Fleet,
    renderer: &Renderer,
) -> Result<Vec<Finding>> {
    let (Ok(deployer), false) = (fleet.deployer(), arrivals.is_empty()) else {
        return Ok(Vec::new());
    };
    let clusters: HashSet<_> = arrivals.iter().map(|arrival| arrival.cluster.as_str()).collect();
    let mut newcomers = HashMap::<_, Vec<_>>::new();
    for Arrival { cluster, id, application } in arrivals {
        newcomers.entry((cluster.as_str(), id)).or_default().push(application);
    }
    let check = |object: &Arc<Object>| {
        let application =
            deployer.read(object).ok().filter(|it| clusters.contains(it.destination.address()))?;
        let (plan, owner) = (deployer.plan(application), title(object));
        let Ok(manifests) = renderer.render(&plan, Attempt::First) else {
            let cause =
                "it cannot be rendered, so a resource that it shares with another would be missed";
            return Some(vec![Finding::warning(owner, cause)]);
        };
        let mut findings = Vec::new();
        for id in manifests.resources.iter().map(|resource| &resource.id) {
            let others =
                newcomers.get(&(plan.application.destination.address(), id)).into_iter().flatten();
            for newcomer in others.filter(|newcomer| ****newcomer != *owner) {
                let cause = format!("{id} is deployed to one cluster by more than one Application");
                findings.extend([&*owner, &**newcomer].map(|it| Finding::warning(it, &cause)));
            }
        }
        Some(findings)
    };
    let found = in_parallel("checking owners", applications, check)?;
    Ok(found.into_iter().flatten().flatten().collect())
}
