//! Spreads tenants over clusters, so that adding or losing a cluster moves as few as possible.
//!
//! Each ConfigMap that `tenants` selects in the set's namespace is a tenant. It gets a row for each
//! of the `replicas` clusters that rank highest for its name (rendezvous hashing).

use std::collections::BTreeMap;

use serde::Deserialize;
use strew_sdk::host::clusters::{self, Cluster};
use strew_sdk::host::objects::Query;
use strew_sdk::{Context, Error, Generated, Generator, LabelSelector, Result, Row, json};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spec {
    tenants: LabelSelector,
    #[serde(default)]
    clusters: LabelSelector,
    replicas: usize,
}

#[derive(Deserialize)]
struct Tenant {
    metadata: Metadata,
    #[serde(default)]
    data: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Metadata {
    name: String,
}

struct Spread;

impl Generator for Spread {
    type Spec = Spec;

    fn generate(spec: Spec, context: &Context) -> Result<Generated> {
        let clusters = clusters::list(&spec.clusters.try_into()?)?;
        if clusters.len() < spec.replicas {
            let message =
                format!("{} replicas need more than {} clusters", spec.replicas, clusters.len());
            return Err(Error::invalid(message).at("/replicas"));
        }
        let config_maps = Query::new("v1", "ConfigMap").within(&context.parent.namespace);
        let tenants: Vec<Tenant> = config_maps.list(&spec.tenants.try_into()?)?;

        let mut generated = Generated::default();
        for Tenant { metadata: Metadata { name }, data } in tenants {
            for cluster in ranked(&name, &clusters).into_iter().take(spec.replicas) {
                let row = json!({"tenant": name, "cluster": cluster.name, "server": cluster.server, "data": data});
                generated.rows.push(Row::new(&row)?.from_source(format_args!("tenant {name}")));
            }
        }
        Ok(generated)
    }
}

fn ranked<'a>(tenant: &str, clusters: &'a [Cluster]) -> Vec<&'a Cluster> {
    let mut ranked: Vec<_> = clusters.iter().collect();
    ranked.sort_by_cached_key(|cluster| hash(&format!("{tenant}/{}", cluster.name)));
    ranked
}

/// FNV-1a, then mixed. The standard library's hasher may change, and that would move every tenant.
fn hash(text: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = text.bytes().fold(0xcbf2_9ce4_8422_2325, step);
    (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

strew_sdk::generator!(Spread);

#[cfg(test)]
mod tests {
    use super::*;

    fn homes(clusters: usize) -> Vec<String> {
        let cluster = |number| Cluster {
            name: format!("cluster-{number}"),
            server: String::new(),
            project: String::new(),
            labels: Vec::new(),
            annotations: Vec::new(),
        };
        let clusters: Vec<_> = (0..clusters).map(cluster).collect();
        (0..1000)
            .map(|tenant| ranked(&format!("tenant-{tenant}"), &clusters)[0].name.clone())
            .collect()
    }

    #[test]
    fn a_new_cluster_takes_its_share_and_nothing_else_moves() {
        let moved: Vec<_> =
            homes(5).into_iter().zip(homes(4)).filter(|(new, old)| new != old).collect();
        assert!(moved.iter().all(|(new, _)| new == "cluster-4"));
        assert!((150..250).contains(&moved.len()), "{}", moved.len());
    }
}
