//! What the schedulers know of a hub.

use std::collections::BTreeMap;

use go_time::{Location, RFC3339, Time};
use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;
use strew_sdk::{LabelSelector, Value};

use crate::prediction::Stop;
use crate::quantity::Quantity;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fleet {
    /// Sorted by name.
    pub clusters: Vec<Cluster>,
    /// None if nothing is known of them.
    pub sets: Option<Vec<ClusterSet>>,
    /// None if nothing is known of them.
    pub bindings: Option<Vec<Binding>>,
    pub scores: Vec<Score>,
    /// The clusters of each Placement's known decisions, by its namespace and name.
    pub decided: BTreeMap<String, Vec<String>>,
    /// Whether it comes from files alone, which may lack what a hub adds by itself.
    pub is_offline: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub namespace: String,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub deletion_timestamp: Option<String>,
}

/// A ManagedCluster.
#[derive(Deserialize)]
#[serde(try_from = "Box<RawValue>")]
pub struct Cluster {
    pub metadata: Metadata,
    pub taints: Vec<Taint>,
    pub status: Option<ClusterStatus>,
    /// All of it, for CEL.
    pub json: Box<RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Taint {
    pub key: String,
    #[serde(default)]
    pub value: String,
    pub effect: String,
    pub time_added: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterStatus {
    cluster_claims: Option<Vec<Claim>>,
    pub conditions: Option<Vec<Condition>>,
    pub allocatable: BTreeMap<String, Value>,
    pub capacity: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Claim {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Condition {
    pub r#type: String,
    pub status: String,
}

/// A ManagedClusterSet.
#[derive(Deserialize)]
pub struct ClusterSet {
    pub metadata: Metadata,
    #[serde(default)]
    pub spec: SetSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SetSpec {
    pub cluster_selector: Membership,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Membership {
    pub selector_type: String,
    pub label_selector: Option<LabelSelector>,
}

/// A ManagedClusterSetBinding. Its name is its set's.
#[derive(Deserialize)]
pub struct Binding {
    pub metadata: Metadata,
}

/// An AddOnPlacementScore. Its namespace is its cluster's name.
#[derive(Deserialize)]
pub struct Score {
    pub metadata: Metadata,
    #[serde(default)]
    pub status: ScoreStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScoreStatus {
    pub scores: Vec<NamedScore>,
    pub valid_until: Option<Timestamp>,
}

#[derive(Deserialize)]
pub struct NamedScore {
    pub name: String,
    pub value: i64,
}

/// Seconds since the Unix epoch.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Timestamp(pub i64);

impl Fleet {
    /// Call it before reading the clusters' statuses. If none has one, they were left out of the
    /// files, and must not look like clusters that claim nothing.
    pub fn expect_statuses(&self, what: &str) -> Result<(), Stop> {
        if self.is_offline && self.clusters.iter().all(|cluster| cluster.status.is_none()) {
            let cause = format!("it needs {what}, and no ManagedCluster in the files has a status");
            return Err(Stop::Unknown(cause));
        }
        Ok(())
    }
}

impl Cluster {
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.metadata.labels.get(key).map(String::as_str)
    }

    /// Of two claims with one name, the later counts.
    pub fn claim(&self, name: &str) -> Option<&str> {
        let claims = self.status.as_ref()?.cluster_claims.as_ref()?;
        Some(&claims.iter().rfind(|claim| claim.name == name)?.value)
    }

    pub fn allocatable(&self, resource: &str) -> Option<Quantity> {
        match self.status.as_ref()?.allocatable.get(resource)? {
            Value::String(text) => Quantity::parse(text),
            number => Quantity::parse(&number.to_string()),
        }
    }
}

impl TryFrom<Box<RawValue>> for Cluster {
    type Error = serde_json::Error;

    fn try_from(json: Box<RawValue>) -> Result<Self, Self::Error> {
        #[derive(Deserialize)]
        struct Written {
            metadata: Metadata,
            spec: Option<Spec>,
            status: Option<ClusterStatus>,
        }
        #[derive(Deserialize)]
        struct Spec {
            taints: Option<Vec<Taint>>,
        }
        let Written { metadata, spec, status } = serde_json::from_str(json.get())?;
        let taints = spec.and_then(|spec| spec.taints).unwrap_or_default();
        Ok(Self { metadata, taints, status, json })
    }
}

impl Timestamp {
    pub fn now() -> Self {
        let elapsed = strew_sdk::host::clock::now().duration_since(std::time::UNIX_EPOCH);
        Self(elapsed.unwrap_or_default().as_secs().cast_signed())
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let time = Time::parse(RFC3339, text.as_bytes(), &Location::Utc);
        Ok(Self(time.map_err(de::Error::custom)?.unix()))
    }
}
