//! The `clusters` generator: one row for each cluster that Argo CD knows.

use std::collections::BTreeMap;

use serde::Deserialize;
use strew_parameters::{LOCAL_NAME, LOCAL_SERVER, ParameterSet, Values, is_go};
use strew_sdk::host::clusters::{self, Cluster};
use strew_sdk::host::log::{self, Level};
use strew_sdk::{
    Context, Generated, Generator, LabelSelector, Map, Result, ResultExt, Selector, Value,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    selector: Option<LabelSelector>,
    #[serde(default)]
    values: Values,
    flat_list: Option<bool>,
}

struct Clusters;

impl Generator for Clusters {
    type Spec = Spec;

    fn generate(spec: Spec, context: &Context) -> Result<Generated> {
        let selector = Selector::try_from(spec.selector.unwrap_or_default()).at("/selector")?;
        selector.check_values().at("/selector")?;
        let mut by_name = BTreeMap::new();
        for cluster in clusters::list(&selector)? {
            if let Some(Cluster { name, .. }) = by_name.insert(cluster.name.clone(), cluster) {
                log::write(
                    Level::Warn,
                    format!("two clusters are named {name}, and one is left out"),
                );
            }
        }
        let lacks_local = by_name.values().all(|cluster| cluster.server != LOCAL_SERVER);

        let mut sets: Vec<_> =
            by_name.into_values().map(|cluster| registered(cluster, context)).collect();
        // The local cluster has no Secret, and so no labels to be selected by.
        if selector.is_empty() && lacks_local {
            sets.push(identity(LOCAL_NAME, LOCAL_SERVER, ""));
        }
        spec.values.add_to(&mut sets, context)?;
        if spec.flat_list.unwrap_or_default() {
            sets = vec![flat_list(sets)];
        }
        sets.iter().map(ParameterSet::to_row).collect()
    }
}

fn identity(name: &str, server: &str, project: &str) -> ParameterSet {
    let mut set = ParameterSet::new(Map::new(), format!("cluster {name}"));
    set.insert("name", name);
    set.insert("nameNormalized", go_names::normalize(name));
    set.insert("server", server);
    set.insert("project", project);
    set
}

fn registered(cluster: Cluster, context: &Context) -> ParameterSet {
    let mut set = identity(&cluster.name, &cluster.server, &cluster.project);
    let mut metadata = Map::new();
    for (field, pairs) in [("labels", cluster.labels), ("annotations", cluster.annotations)] {
        if !is_go(context) {
            for (key, value) in pairs {
                set.insert(format!("metadata.{field}.{key}"), value);
            }
        } else if !pairs.is_empty() {
            metadata.insert(field.to_owned(), pairs.into_iter().collect());
            set.typed.push(format!("/metadata/{field}"));
        }
    }
    if is_go(context) {
        set.insert("metadata", metadata);
    }
    set
}

fn flat_list(sets: Vec<ParameterSet>) -> ParameterSet {
    let mut all = ParameterSet::new(Map::new(), "all clusters".to_owned());
    all.typed.push("/clusters".to_owned());
    for (index, set) in sets.iter().enumerate() {
        let moved = set.typed.iter().map(|at| format!("/clusters/{index}{at}"));
        all.typed.extend(moved);
    }
    let clusters: Vec<_> = sets.into_iter().map(|set| set.parameters).collect();
    // With none, it is Go's nil slice: `len` gives 0 and `toJson` gives null.
    all.insert("clusters", if clusters.is_empty() { Value::Null } else { clusters.into() });
    all
}

strew_sdk::generator!(Clusters);
