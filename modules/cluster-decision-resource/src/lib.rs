//! The `clusterDecisionResource` generator: one row for each known cluster that another
//! controller lists in an object's status.

use std::collections::BTreeMap;

use serde::Deserialize;
use strew_parameters::{LOCAL_NAME, LOCAL_SERVER, ParameterSet, Values, go_string};
use strew_sdk::host::clusters;
use strew_sdk::host::objects::Query;
use strew_sdk::{
    Context, Error, Generated, Generator, LabelSelector, Map, Result, ResultExt, Selector, Value,
};

/// It has no use for `requeueAfterSeconds`: the decisions are watched.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    config_map_ref: String,
    #[serde(default)]
    name: String,
    label_selector: Option<LabelSelector>,
    #[serde(default)]
    values: Values,
}

#[derive(Deserialize)]
struct ConfigMap {
    #[serde(default)]
    data: Shape,
}

/// Which objects hold decisions, and where.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Shape {
    api_version: String,
    /// The resource's plural name.
    kind: String,
    status_list_key: String,
    match_key: String,
}

#[derive(Deserialize)]
struct Resource {
    metadata: Metadata,
    status: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
struct Metadata {
    name: String,
}

impl Spec {
    fn shape(&self, namespace: &str) -> Result<Shape> {
        let name = &self.config_map_ref;
        match Query::new("v1", "ConfigMap").within(namespace).get(name)? {
            None => Err(Error::invalid(format_args!("there is no ConfigMap {namespace}/{name}"))),
            Some(ConfigMap { data })
                if data.kind.is_empty() || data.api_version.find('/') < Some(1) =>
            {
                Err(Error::invalid(format_args!(
                    "ConfigMap {name} needs a kind, and an apiVersion with a group"
                )))
            }
            Some(ConfigMap { data }) => Ok(data),
        }
    }

    fn resources(&self, shape: &Shape, namespace: &str) -> Result<Vec<Resource>> {
        let query = Query::new(&shape.api_version, &shape.kind).within(namespace);
        let selector = Selector::try_from(self.label_selector.clone().unwrap_or_default())
            .at("/labelSelector")?;
        let resources = match (&*self.name, selector.is_empty()) {
            ("", false) => query.list(&selector)?,
            (name, true) if !name.is_empty() => query.get(name)?.into_iter().collect(),
            _ => return Err(Error::invalid("give either a name or a labelSelector")),
        };
        if resources.is_empty() {
            return Err(Error::invalid(format_args!(
                "no clusterDecisionResources found among the {} of namespace {namespace}",
                shape.kind
            )));
        }
        Ok(resources)
    }
}

/// Each cluster's server, by its name. Here, unlike in `clusters`, Argo CD drops a final slash.
fn servers() -> Result<BTreeMap<String, String>> {
    let clusters = clusters::list(&Selector::default())?.into_iter().rev();
    let mut servers: BTreeMap<_, _> = clusters
        .map(|cluster| (cluster.name, cluster.server.trim_end_matches('/').to_owned()))
        .collect();
    if servers.values().all(|server| server != LOCAL_SERVER) {
        servers.entry(LOCAL_NAME.to_owned()).or_insert(LOCAL_SERVER.to_owned());
    }
    Ok(servers)
}

/// Kubernetes objects hold whole numbers as integers, where parameters have only floats.
fn text(value: &Value) -> String {
    value.as_i64().map_or_else(|| go_string(value), |number| number.to_string())
}

struct Decisions;

impl Generator for Decisions {
    type Spec = Spec;

    fn generate(spec: Spec, context: &Context) -> Result<Generated> {
        let namespace = clusters::namespace();
        let shape = spec.shape(&namespace).at("/configMapRef")?;
        let (resources, servers) = (spec.resources(&shape, &namespace)?, servers()?);
        let list_key =
            if shape.status_list_key.is_empty() { "clusters" } else { &shape.status_list_key };
        let mut generated = Generated::default();
        for Resource { metadata, status } in resources {
            let status = status.filter(|status| !status.is_empty() && !shape.match_key.is_empty());
            let Some(status) = status else { continue };
            let origin = format!("{} {}", shape.kind, metadata.name);
            let decisions = status
                .get(list_key)
                .and_then(|list| Vec::<Map<String, Value>>::deserialize(list).ok());
            let decisions = decisions.ok_or_else(|| {
                Error::invalid(format_args!("{origin}: status.{list_key} is not a list of objects"))
            })?;
            for decision in decisions {
                let name = decision.get(&shape.match_key).map(text).unwrap_or_default();
                let origin = format!("cluster {name} in {origin}");
                let Some(server) = servers.get(&name).filter(|_| !name.is_empty()) else {
                    generated.drop_row(vec![origin], "Argo CD has no cluster of that name");
                    continue;
                };
                let mut set = ParameterSet::new(Map::new(), origin);
                set.insert("name", name);
                set.insert("server", &**server);
                decision.iter().for_each(|(key, value)| set.insert(key, text(value)));
                spec.values.add_as_written(&mut set, context);
                generated.rows.push(set.to_row()?);
            }
        }
        Ok(generated)
    }
}

strew_sdk::generator!(Decisions);
