//! Sums up a PolicySet's members in its status.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strew_engine::{
    Action, Key, Object, Reader, ReconcileError, Reconciler, ShardAssignment, Write,
};
use strew_sandbox::Error;

use super::{Context, Operator, RootStatus};
use crate::cache::{self, Compliance, everywhere};
use crate::placement::{Binding, Route};
use crate::set::SetSpec;
use crate::{BINDING, POLICY_SET};

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SetStatus {
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    placement: BTreeSet<Route>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compliant: Option<Compliance>,
    #[serde(skip_serializing_if = "String::is_empty")]
    status_message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    exclusions: Vec<Excluded>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Excluded {
    policy_name: String,
    clusters: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum MemberState {
    Reporting(Compliance),
    Silent,
    Disabled,
    Missing,
}

pub struct Sets;

impl Reconciler for Sets {
    const NAME: &str = "policy-set";

    type Operator = Operator;
    type Key = Key;
    type State = ();

    fn reconcile(&self, context: &Context, (): &mut ()) -> Result<Action, ReconcileError> {
        context.with_object(&everywhere(POLICY_SET), |set| report(context, &set))
    }

    fn shard_assignment(_: &Operator, _: &Key, _: &Reader) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::Default)
    }
}

fn report(context: &Context, set: &Arc<Object>) -> Result<(), ReconcileError> {
    let Context { operator, key, reader, .. } = context;
    let spec: SetSpec = set.spec()?;
    let (mut routes, mut clusters) = (BTreeMap::new(), BTreeSet::new());
    let mut members = Vec::new();
    let roots = operator.engine.shard().map_or_else(cache::policies, |_| cache::roots(None));
    for name in &spec.policies {
        let member = Key::new(&key.namespace, name);
        let Some(policy) = reader.get(&roots, member, Object::same_content)? else {
            members.push((name.as_str(), MemberState::Missing));
            continue;
        };
        let status = policy.status::<RootStatus>()?;
        for route in
            status.placement.into_iter().filter(|it| it.policy_set.as_deref() == Some(&key.name))
        {
            let binding = Key::new(&key.namespace, &route.placement_binding);
            let route = Route { policy_set: None, exclusions: BTreeSet::new(), ..route };
            if routes.insert(binding.clone(), route).is_none() {
                clusters.extend(decided_by(operator, binding, reader)?);
            }
        }
        let excluded = spec.excluded(name);
        let counted = status
            .clusters
            .iter()
            .filter(|it| clusters.contains(&it.name) && !excluded.contains(&it.name));
        let state = match counted.filter_map(|cluster| cluster.compliant).max() {
            _ if cache::is_disabled(&policy) => MemberState::Disabled,
            worst => worst.map_or(MemberState::Silent, MemberState::Reporting),
        };
        members.push((name.as_str(), state));
    }

    let new = SetStatus::new(&spec, &members, routes.into_values().collect());
    if let Some(write) = Write::status(set, &set.status()?, &new) {
        context.write(&write)?;
    }
    announce(operator, set, &members);
    Ok(())
}

fn decided_by(
    operator: &Operator,
    binding: Key,
    reader: &Reader,
) -> Result<BTreeSet<String>, Error> {
    let binding = reader.get(&everywhere(BINDING), binding, Object::same_content)?;
    let Some(binding) = binding.map(|it| Binding::new(&it)).transpose()?.flatten() else {
        return Ok(BTreeSet::new());
    };
    Ok(operator.decisions(reader).of(&binding)?.unwrap_or_default())
}

fn announce(operator: &Operator, set: &Object, members: &[(&str, MemberState)]) {
    let (events, name, namespace) = (&operator.set_events, set.name(), set.namespace());
    for (member, _) in members.iter().filter(|(_, state)| *state == MemberState::Missing) {
        let message = format!(
            "Policy {member} is in PolicySet {name} but could not be found in namespace {namespace}"
        );
        events.warning(set, "PolicyNotFound", message);
    }
    let message =
        format!("Status successfully updated for policySet {name} in namespace {namespace}");
    events.normal(set, "PolicySetStatusUpdate", message);
}

impl SetStatus {
    fn new(spec: &SetSpec, members: &[(&str, MemberState)], placement: BTreeSet<Route>) -> Self {
        if members.is_empty() {
            return Self::default();
        }
        let exclusions =
            spec.exclusions.iter().filter(|it| !it.cluster_names.is_empty()).map(|it| {
                let mut clusters = it.cluster_names.clone();
                clusters.sort();
                Excluded { policy_name: it.policy_name.clone(), clusters }
            });
        let mut exclusions: Vec<_> = exclusions.collect();
        exclusions.sort_by(|left, right| left.policy_name.cmp(&right.policy_name));

        let headings = [
            (MemberState::Reporting(Compliance::Pending), "Policies awaiting pending dependencies"),
            (MemberState::Disabled, "Disabled policies"),
            (MemberState::Silent, "No status provided while awaiting policy status"),
            (MemberState::Missing, "Deleted policies"),
        ];
        let parts = headings.iter().filter_map(|(wanted, heading)| {
            let names: Vec<_> =
                members.iter().filter(|(_, it)| it == wanted).map(|(name, _)| *name).collect();
            (!names.is_empty()).then(|| format!("{heading}: {}", names.join(", ")))
        });
        let mut parts: Vec<_> = parts.collect();
        if parts.is_empty() {
            parts.push("All policies are reporting status".into());
        }
        if !exclusions.is_empty() {
            parts.push(
                "One or more policies were excluded. For details, see status.exclusions.".into(),
            );
        }

        let reports = members.iter().filter_map(|(_, state)| match state {
            MemberState::Reporting(compliance) => Some(*compliance),
            _ => None,
        });
        let all_report = members.iter().all(|(_, state)| *state != MemberState::Silent);
        let compliant = reports.max().filter(|_| all_report);
        Self { placement, compliant, status_message: parts.join("; "), exclusions }
    }
}
