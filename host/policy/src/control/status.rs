//! Sums up a root's replicas in its status.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strew_engine::{
    Action, Key, Object, Reader, ReconcileError, Reconciler, ShardAssignment, Write,
};
use strew_sandbox::Error;

use super::{Context, Distribution, Operator, Subject, notices};
use crate::POLICY;
use crate::cache::{self, Compliance, same_status};
use crate::placement::{Placed, Route};

/// Under steady churn, changes are gathered for a time that grows with the status, which lists
/// every cluster.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);
const INTERVAL_PER_CLUSTER: Duration = Duration::from_millis(1);
/// How far a burst of writes may run ahead of that rate. A few clusters that report together are
/// thus each written at once, and their automation is not kept waiting.
const BURST: Duration = Duration::from_millis(400);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RootStatus {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub placement: Vec<Route>,
    #[serde(rename = "status", skip_serializing_if = "Vec::is_empty")]
    pub clusters: Vec<ClusterStatus>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compliant: Option<Compliance>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<Value>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClusterStatus {
    #[serde(rename = "clustername")]
    pub name: String,
    #[serde(rename = "clusternamespace")]
    namespace: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compliant: Option<Compliance>,
    #[serde(rename = "remainingBindings", skip_serializing_if = "Vec::is_empty")]
    remaining_bindings: Vec<RemainingBinding>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RemainingBinding {
    placement_binding: String,
}

pub struct Statuses;

impl Reconciler for Statuses {
    const NAME: &str = "root-policy-status";

    type Operator = Operator;
    type Key = Key;
    /// When the token bucket of the status's writes will be full again.
    type State = Option<Instant>;

    fn reconcile(
        &self,
        context: &Context,
        full: &mut Option<Instant>,
    ) -> Result<Action, ReconcileError> {
        let Some(distribution) = context.operator.distribution(context.key) else {
            return Ok(Action::Forget);
        };
        if distribution.root.is_paused {
            return Ok(Action::AwaitChange);
        }
        let now = Instant::now();
        let backlog = full.map_or(Duration::ZERO, |full| full.saturating_duration_since(now));
        if backlog > BURST {
            context.requeue_after(backlog - BURST);
            return Ok(Action::AwaitChange);
        }
        let clusters = distribution.placed.clusters.len() as u32;
        let backlog = backlog + SHORTEST_INTERVAL.max(INTERVAL_PER_CLUSTER * clusters);
        *full = Some(now + backlog);
        let due = now + backlog.saturating_sub(BURST);
        report(context, &distribution, &context.slow_reader(move || due.max(Instant::now())))?;
        Ok(Action::AwaitChange)
    }

    fn shard_assignment(_: &Operator, key: &Key, _: &Reader) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::With(POLICY, key.clone()))
    }
}

fn report(
    context: &Context,
    distribution: &Distribution,
    reader: &Reader,
) -> Result<(), ReconcileError> {
    let (policies, key) = (cache::policies(), context.key);
    let Some(root) = reader.get(&policies, key.clone(), same_status)? else { return Ok(()) };
    context.act_for(&policies, key.clone());
    let replicas = reader.list(&policies, cache::replicas_of(key), same_status)?;
    let old: RootStatus = root.status()?;
    let (recorded, mut hold) = (notices::hold(&old.details), distribution.hold.as_deref());
    // The brake records a hold before the root is published. One that is that new is not erased.
    if recorded.is_some() && ![hold, distribution.recorded_hold.as_deref()].contains(&recorded) {
        hold = recorded;
        context.operator.root_queue.wake(key);
    }
    // Until the rollout has had its first reconcile, what the status says is the best guess.
    let staging = context.operator.stagings.get(key);
    let rollout = match &staging {
        _ if !distribution.root.is_staged => None,
        Some(staging) if staging.is_error => Some((Subject::RolloutError, &*staging.notice)),
        Some(staging) => Some((Subject::Rollout, &*staging.notice)),
        None => notices::all(&old.details)
            .find(|(it, _)| matches!(it, Subject::Rollout | Subject::RolloutError)),
    };
    let details = context.operator.refusals.details(distribution, hold, rollout, &old.details);
    let new = RootStatus { details, ..RootStatus::new(&distribution.placed, &replicas) };
    write_status(&root, &old, &new).map_or(Ok(()), |write| context.write(&write))?;
    // One malformed report has counted as none, so that it does not hold up the others.
    Ok(replicas.iter().try_for_each(|replica| cache::compliance(replica).map(drop))?)
}

impl RootStatus {
    fn new(placed: &Placed, replicas: &[Arc<Object>]) -> Self {
        let reports: HashMap<_, _> = replicas
            .iter()
            .map(|replica| (replica.namespace(), cache::compliance(replica).ok().flatten()))
            .collect();
        let clusters = placed.clusters.iter().map(|(name, target)| {
            let remaining = target.remaining_bindings.iter().cloned();
            ClusterStatus {
                name: name.to_string(),
                namespace: name.to_string(),
                compliant: reports.get(&**name).copied().flatten(),
                remaining_bindings: remaining
                    .map(|placement_binding| RemainingBinding { placement_binding })
                    .collect(),
            }
        });
        let clusters: Vec<_> = clusters.collect();
        let worst = clusters.iter().filter_map(|cluster| cluster.compliant).max();
        let all_report = clusters.iter().all(|cluster| cluster.compliant.is_some());
        let compliant = worst.filter(|worst| all_report || *worst != Compliance::Compliant);
        Self { placement: placed.routes.clone(), clusters, compliant, details: Vec::new() }
    }
}

/// Even an empty status is written once, which shows that the object has been seen.
fn write_status<S: Serialize + PartialEq>(live: &Arc<Object>, old: &S, new: &S) -> Option<Write> {
    Write::status(live, old, new).or_else(|| {
        let patch = json!({"metadata": {"uid": live.metadata.uid}, "status": {}});
        live.raw("status").is_none().then(|| Write::PatchStatus { live: live.clone(), patch })
    })
}
