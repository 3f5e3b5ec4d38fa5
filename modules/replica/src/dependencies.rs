//! Dependencies name roots and sets. On a cluster there are only replicas.

use serde::{Deserialize, Serialize};
use strew_sdk::Result;
use strew_sdk::host::objects::Query;

const POLICY: (&str, &str) = ("policy.open-cluster-management.io/v1", "Policy");
const POLICY_SET: (&str, &str) = ("policy.open-cluster-management.io/v1beta1", "PolicySet");

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Dependency {
    api_version: String,
    kind: String,
    name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    namespace: String,
    compliance: String,
}

#[derive(Deserialize)]
struct PolicySet {
    spec: Members,
}

#[derive(Deserialize)]
struct Members {
    policies: Vec<String>,
}

pub fn resolve(written: &[Dependency], root_namespace: &str) -> Result<Vec<Dependency>> {
    let mut resolved = Vec::new();
    for dependency in written {
        let Dependency { api_version, kind, name, namespace: named, compliance } = dependency;
        let namespace = if named.is_empty() { root_namespace } else { named };
        let on_replica = |root: &String| Dependency {
            api_version: POLICY.0.to_owned(),
            kind: POLICY.1.to_owned(),
            name: format!("{namespace}.{root}"),
            namespace: String::new(),
            compliance: compliance.clone(),
        };
        match (api_version.as_str(), kind.as_str()) {
            // With a dot and no namespace, it is a replica's name already.
            POLICY if !(named.is_empty() && name.contains('.')) => resolved.push(on_replica(name)),
            POLICY_SET => match Query::new(api_version, kind).within(namespace).get(name)? {
                Some(PolicySet { spec }) => resolved.extend(spec.policies.iter().map(on_replica)),
                // It stays, and so keeps the replica Pending until the set exists.
                None => resolved
                    .push(Dependency { namespace: namespace.to_owned(), ..dependency.clone() }),
            },
            _ => resolved.push(dependency.clone()),
        }
    }
    Ok(resolved)
}
