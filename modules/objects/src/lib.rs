//! The `objects` generator: one row for each object of a kind that a selector matches.

use serde::Deserialize;
use strew_sdk::host::objects::Query;
use strew_sdk::{Context, Generated, Generator, Result, Row, Selector, Value};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Spec {
    api_version: String,
    kind: String,
    /// None for a cluster-scoped kind, or for every namespace.
    namespace: Option<String>,
    #[serde(default, deserialize_with = "go_labels::strict")]
    selector: Selector,
}

struct Objects;

impl Generator for Objects {
    type Spec = Spec;

    fn generate(spec: Spec, _: &Context) -> Result<Generated> {
        let Spec { api_version, kind, namespace, selector } = spec;
        let query = Query { api_version, kind, namespace };
        query.list(&selector)?.into_iter().map(|object| row(&query.kind, object)).collect()
    }
}

/// The whole object, with its name at the top as the `clusters` generator has it.
fn row(kind: &str, mut object: Value) -> Result<Row> {
    let [namespace, name] = ["namespace", "name"]
        .map(|key| object["metadata"][key].as_str().unwrap_or_default().to_owned());
    let source = format!("{kind} {}", format!("{namespace}/{name}").trim_start_matches('/'));
    object["nameNormalized"] = go_names::normalize(&name).into();
    (object["name"], object["namespace"]) = (name.into(), namespace.into());
    Ok(Row::new(&object)?.from_source(source))
}

strew_sdk::generator!(Objects);
