//! Sums up a root's replicas in its status.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strew_engine::{Key, Next, Object, Reader, Reads, Reconciler, ShardAssignment, Turn, Write};
use strew_sandbox::Error;

use super::{Distribution, Failure, Operator};
use crate::POLICY;
use crate::cache::{self, Compliance, same_status};
use crate::placement::{Placed, Route};

/// A change is written at once. Those that follow are gathered for a time that grows with the
/// status, which lists every cluster.
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const PAUSE_PER_CLUSTER: Duration = Duration::from_millis(1);

#[derive(Default, PartialEq, Serialize, Deserialize)]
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

#[derive(Default, PartialEq, Serialize, Deserialize)]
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

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RemainingBinding {
    placement_binding: String,
}

pub struct Statuses(pub Arc<Operator>);

#[derive(Default)]
pub struct StatusState {
    reads: Option<Reads>,
    pause_ends: Option<Instant>,
}

impl Reconciler for Statuses {
    const NAME: &str = "root-policy-status";

    type Key = Key;
    type State = StatusState;

    fn reconcile(&self, turn: &Turn<Key>, state: &mut StatusState) -> Next {
        let Some(distribution) = self.0.distribution(&turn.key) else { return Next::Forget };
        if distribution.root.is_paused {
            return Next::Wait(None);
        } else if state.pause_ends.is_some_and(|end| Instant::now() < end) {
            return Next::Wait(state.pause_ends);
        }
        let pause =
            SHORTEST_PAUSE.max(PAUSE_PER_CLUSTER * distribution.placed.clusters.len() as u32);
        let pause_ends = *state.pause_ends.insert(Instant::now() + pause);
        let wake = turn.wake_by(move || pause_ends.max(Instant::now()));
        Operator::pass_with(self.0.engine.reader(turn.since, wake), &mut state.reads, |reader| {
            self.report(&turn.key, &distribution, reader)
        })
    }

    fn shard_assignment(&self, key: &Key, _: &Arc<Reader>) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::With(POLICY, key.clone()))
    }
}

impl Statuses {
    fn report(
        &self,
        key: &Key,
        distribution: &Distribution,
        reader: &Reader,
    ) -> Result<Next, Failure> {
        let Some(root) = reader.get(&cache::policies(), key.clone(), same_status)? else {
            return Ok(Next::Wait(None));
        };
        let replicas = reader.list(&cache::policies(), cache::replicas_of(key), same_status)?;
        let old = RootStatus::of(&root);
        let details = self.0.refusals.details(distribution, &old.details);
        let new = RootStatus { details, ..RootStatus::new(&distribution.placed, &replicas) };
        if let Some(write) = write_status(&root, &old, &new) {
            self.0.writer.write(&write)?;
        }
        Ok(Next::Wait(None))
    }
}

impl RootStatus {
    pub fn of(root: &Object) -> Self {
        root.get("status").unwrap_or_default()
    }

    fn new(placed: &Placed, replicas: &[Arc<Object>]) -> Self {
        let reports: HashMap<_, _> = replicas
            .iter()
            .map(|replica| (replica.namespace(), cache::compliance(replica)))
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
