//! What is watched across the hub, and how little of it is kept.

use aws_lc_rs::digest;
use base64::prelude::*;
use go_labels::{Condition, Selector};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strew_engine::{
    CacheTransform, Children, Filter, Index, Key, Kind, Metadata, Object, Ownership, Source,
    StringMap,
};
use strew_sandbox::Error;

use crate::names::{
    INITIALIZATION_VECTOR, KEY_SECRET, ROOT_LABEL, TEMPLATE_ERROR, replica_name, root_of,
};
use crate::rollout::{Progress, STAMP};
use crate::{CLUSTER, POLICY};

/// Stands in a cached replica for its labels, annotations and spec.
const DIGEST: &str = "digest";
/// Marks a cached replica whose hub templates have failed.
const FAULTY: &str = "faulty";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Compliance {
    Compliant,
    Pending,
    NonCompliant,
}

#[derive(Default, Serialize, Deserialize)]
struct Reported {
    compliant: Option<Compliance>,
}

#[derive(Default, Deserialize)]
struct Switch {
    #[serde(default)]
    disabled: bool,
}

pub fn everywhere(kind: Kind) -> Source {
    Source::new(kind, None)
}

/// Roots whole, and replicas as digests.
pub fn policies() -> Source {
    static TRANSFORM: CacheTransform =
        CacheTransform { name: "policy", apply: |policy, _| trim_policy(policy) };
    everywhere(POLICY).transformed(&TRANSFORM).divided()
}

/// Every shard's roots, in one namespace or in all.
pub fn roots(namespace: Option<&str>) -> Source {
    Source::new(POLICY, namespace).labelled(Selector::on(ROOT_LABEL, Condition::Absent))
}

pub fn ownership() -> Ownership {
    let children = Children {
        kind: POLICY,
        source: |root| everywhere(POLICY).named(&replica_name(root)),
        parent_of: |replica| replica.label(ROOT_LABEL).and(root_of(replica.name())),
        are_inherited: true,
    };
    Ownership { parents: roots(None), children: Some(children) }
}

/// ManagedClusters' names and labels.
pub fn clusters() -> Source {
    static TRANSFORM: CacheTransform = CacheTransform {
        name: "cluster labels",
        apply: |cluster, _| {
            let Metadata { name, resource_version, labels, .. } =
                std::mem::take(&mut cluster.metadata);
            let kept = Metadata { name, resource_version, labels, ..Metadata::default() };
            *cluster = Object::new(CLUSTER, kept);
        },
    };
    everywhere(CLUSTER).transformed(&TRANSFORM)
}

pub fn keys() -> Source {
    everywhere(Kind::SECRET).named(KEY_SECRET)
}

pub fn replicas_of(root: &Key) -> Filter {
    static BY_NAME: Index = Index {
        name: "replica name",
        values: |policy| is_replica(policy).then(|| policy.name().to_owned()).into_iter().collect(),
    };
    Filter::Indexed(&BY_NAME, replica_name(root))
}

/// For readers that care only whether an object exists.
pub fn any_state(_: &Object, _: &Object) -> bool {
    true
}

pub fn same_spec(old: &Object, new: &Object) -> bool {
    old.raw("spec") == new.raw("spec")
}

pub fn same_labels(old: &Object, new: &Object) -> bool {
    old.metadata.labels == new.metadata.labels
}

pub fn same_status(old: &Object, new: &Object) -> bool {
    old.raw("status") == new.raw("status")
}

pub fn is_replica(cached: &Object) -> bool {
    cached.raw(DIGEST).is_some()
}

/// Of a replica, whether it is whole or as the cache keeps it.
pub fn has_template_error(replica: &Object) -> bool {
    let as_key = format!("\"{TEMPLATE_ERROR}\":");
    replica.raw(FAULTY).is_some() || replica.raw("spec").is_some_and(|spec| spec.contains(&as_key))
}

pub fn is_disabled(policy: &Object) -> bool {
    policy.get("spec").is_ok_and(|Switch { disabled }| disabled)
}

pub fn compliance(policy: &Object) -> Result<Option<Compliance>, Error> {
    Ok(policy.status::<Reported>()?.compliant)
}

/// Equal for two replicas exactly when all that the root decides is equal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Digest([u8; 15]);

impl Digest {
    pub fn of(replica: &Object) -> Self {
        let mut spec: Value = replica.get("spec").unwrap_or_default();
        unify_numbers(&mut spec);
        let Metadata { labels, annotations, .. } = &replica.metadata;
        let text = serde_json::to_vec(&(labels, annotations, spec)).expect("they are plain JSON");
        let hash = digest::digest(&digest::SHA256, &text);
        Self(std::array::from_fn(|place| hash.as_ref()[place]))
    }

    /// Of a replica that exists, whether it is whole or as the cache keeps it.
    pub fn of_live(replica: &Object) -> Self {
        Self::of_cached(replica).unwrap_or_else(|| Self::of(replica))
    }

    pub fn of_cached(replica: &Object) -> Option<Self> {
        let bytes = BASE64_STANDARD.decode(replica.get::<&str>(DIGEST).ok()?).ok()?;
        bytes.try_into().ok().map(Self)
    }
}

/// The API server gives `1.0` back as `1`.
pub fn unify_numbers(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|float| *float == (*float as i64) as f64);
            whole.into_iter().for_each(|float| *number = (float as i64).into());
        }
        Value::Array(items) => items.iter_mut().for_each(unify_numbers),
        Value::Object(entries) => entries.values_mut().for_each(unify_numbers),
        _ => {}
    }
}

fn trim_policy(policy: &mut Object) {
    if policy.metadata.labels.get(ROOT_LABEL).is_none() {
        // Templates can tell no annotations from only this one, so its key stays.
        if policy.metadata.annotations.get(Metadata::LAST_APPLIED).is_some() {
            policy.metadata.annotations.insert(Metadata::LAST_APPLIED, "");
        }
        return;
    }
    policy.metadata.annotations.remove(Metadata::LAST_APPLIED);
    let digest = BASE64_STANDARD.encode(Digest::of(policy).0);
    let progress = Progress::observe(policy);
    let mut metadata = std::mem::take(&mut policy.metadata);
    let is_kept = |(key, _): &(&str, &str)| [INITIALIZATION_VECTOR, STAMP].contains(key);
    metadata.annotations = metadata.annotations.iter().filter(is_kept).collect();
    (metadata.labels, metadata.creation_timestamp) = (StringMap::default(), None);

    let mut kept = Object::new(POLICY, metadata);
    kept.set(DIGEST, &digest);
    progress.iter().for_each(|progress| kept.set(Progress::FIELD, progress));
    match compliance(policy) {
        Ok(None) => {}
        Ok(compliant) => kept.set("status", &Reported { compliant }),
        // It stays malformed, for its root to report.
        Err(_) => kept.copy_field("status", policy),
    }
    if has_template_error(policy) {
        kept.set(FAULTY, &true);
    }
    if is_disabled(policy) {
        kept.set("spec", &json!({"disabled": true}));
    }
    *policy = kept;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cached_replica_tells_a_malformed_report_from_none() {
        let cached = |status: Value| {
            let metadata = json!({"name": "n.p", "namespace": "c", "labels": {ROOT_LABEL: "n.p"}});
            let json = json!({"metadata": metadata, "status": status}).to_string();
            let mut replica = Object::parse(POLICY, &json).unwrap();
            trim_policy(&mut replica);
            compliance(&replica).map_err(|error| error.message)
        };
        assert_eq!(cached(json!({"compliant": "Pending"})), Ok(Some(Compliance::Pending)));
        assert_eq!(cached(Value::Null), Ok(None));
        let complaint = cached(json!({"compliant": "Fine"})).unwrap_err();
        assert!(
            complaint.starts_with("Policy c/n.p is malformed: status.compliant"),
            "{complaint}"
        );
    }
}
