//! Sums up a PolicySet's members in its status.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strew_engine::{Key, Next, Object, Reader, Reads, Reconciler, ShardAssignment, Turn, Write};
use strew_sandbox::Error;

use super::status::RootStatus;
use super::{Failure, Operator};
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
enum Standing {
    Reporting(Compliance),
    Silent,
    Disabled,
    Missing,
}

pub struct Sets(pub Arc<Operator>);

impl Reconciler for Sets {
    const NAME: &str = "policy-set";

    type Key = Key;
    type State = Option<Reads>;

    fn reconcile(&self, turn: &Turn<Key>, reads: &mut Option<Reads>) -> Next {
        self.0.pass(turn, reads, |reader| self.report(&turn.key, reader))
    }

    fn shard_assignment(&self, _: &Key, _: &Arc<Reader>) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::Default)
    }
}

impl Sets {
    fn report(&self, key: &Key, reader: &Reader) -> Result<Next, Failure> {
        let Some(set) = reader.get(&everywhere(POLICY_SET), key.clone(), Object::same_content)?
        else {
            return Ok(Next::Forget);
        };
        let spec: SetSpec = set.spec()?;
        let (mut routes, mut clusters) = (BTreeMap::new(), BTreeSet::new());
        let mut members = Vec::new();
        let roots = self.0.engine.shard().map_or_else(cache::policies, |_| cache::all_roots());
        for name in &spec.policies {
            let member = Key::new(&key.namespace, name);
            let Some(policy) = reader.get(&roots, member, Object::same_content)? else {
                members.push((name.as_str(), Standing::Missing));
                continue;
            };
            let status = RootStatus::of(&policy);
            for route in status
                .placement
                .into_iter()
                .filter(|it| it.policy_set.as_deref() == Some(&key.name))
            {
                let binding = Key::new(&key.namespace, &route.placement_binding);
                let route = Route { policy_set: None, exclusions: BTreeSet::new(), ..route };
                if routes.insert(binding.clone(), route).is_none() {
                    clusters.extend(self.decided_by(binding, reader)?);
                }
            }
            let excluded = spec.excluded(name);
            let counted = status
                .clusters
                .iter()
                .filter(|it| clusters.contains(&it.name) && !excluded.contains(&it.name));
            let standing = match counted.filter_map(|cluster| cluster.compliant).max() {
                _ if cache::is_disabled(&policy) => Standing::Disabled,
                worst => worst.map_or(Standing::Silent, Standing::Reporting),
            };
            members.push((name.as_str(), standing));
        }

        let new = SetStatus::new(&spec, &members, routes.into_values().collect());
        if let Some(write) = Write::status(&set, &set.get("status").unwrap_or_default(), &new) {
            self.0.writer.write(&write)?;
        }
        self.announce(&set, &members);
        Ok(Next::Wait(None))
    }

    fn decided_by(&self, binding: Key, reader: &Reader) -> Result<BTreeSet<String>, Failure> {
        let binding = reader.get(&everywhere(BINDING), binding, Object::same_content)?;
        let Some(binding) = binding.map(|it| Binding::new(&it)).transpose()?.flatten() else {
            return Ok(BTreeSet::new());
        };
        Ok(self.0.decisions(reader).of(&binding)?.unwrap_or_default())
    }

    fn announce(&self, set: &Object, members: &[(&str, Standing)]) {
        let (events, name, namespace) = (&self.0.set_events, set.name(), set.namespace());
        for (member, _) in members.iter().filter(|(_, standing)| *standing == Standing::Missing) {
            let message = format!(
                "Policy {member} is in PolicySet {name} but could not be found in namespace {namespace}"
            );
            events.warning(set, "PolicyNotFound", message);
        }
        let message =
            format!("Status successfully updated for policySet {name} in namespace {namespace}");
        events.normal(set, "PolicySetStatusUpdate", message);
    }
}

impl SetStatus {
    fn new(spec: &SetSpec, members: &[(&str, Standing)], placement: BTreeSet<Route>) -> Self {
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
            (Standing::Reporting(Compliance::Pending), "Policies awaiting pending dependencies"),
            (Standing::Disabled, "Disabled policies"),
            (Standing::Silent, "No status provided while awaiting policy status"),
            (Standing::Missing, "Deleted policies"),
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

        let reports = members.iter().filter_map(|(_, standing)| match standing {
            Standing::Reporting(compliance) => Some(*compliance),
            _ => None,
        });
        let all_report = members.iter().all(|(_, standing)| *standing != Standing::Silent);
        let compliant = reports.max().filter(|_| all_report);
        Self { placement, compliant, status_message: parts.join("; "), exclusions }
    }
}
