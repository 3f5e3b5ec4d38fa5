use std::collections::BTreeSet;

use serde::Deserialize;

/// A PolicySet's `spec`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SetSpec {
    pub policies: Vec<String>,
    pub exclusions: Vec<Exclusion>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Exclusion {
    pub policy_name: String,
    pub cluster_names: Vec<String>,
}

impl SetSpec {
    pub fn has(&self, policy: &str) -> bool {
        self.policies.iter().any(|member| member == policy)
    }

    /// The clusters from which the set withholds a member.
    pub fn excluded(&self, policy: &str) -> BTreeSet<String> {
        let exclusions = self.exclusions.iter().filter(|each| each.policy_name == policy);
        exclusions.flat_map(|each| each.cluster_names.iter().cloned()).collect()
    }
}
