//! The `plugin` generator: runs a custom module, and shapes its rows as a plugin's are shaped.

use serde::Deserialize;
use strew_parameters::{ParameterSet, Values, flatten, is_go, refresh_seconds};
use strew_sdk::host::generators::{self, Name};
use strew_sdk::{Context, Generated, Generator, Map, Result, ResultExt, Value, json};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    config_map_ref: Reference,
    input: Option<Input>,
    requeue_after_seconds: Option<i64>,
    #[serde(default)]
    values: Values,
}

#[derive(Deserialize)]
struct Reference {
    name: String,
}

#[derive(Deserialize)]
struct Input {
    parameters: Option<Map<String, Value>>,
}

struct Plugin;

impl Generator for Plugin {
    type Spec = Spec;

    fn generate(spec: Spec, context: &Context) -> Result<Generated> {
        let input = spec.input.and_then(|input| input.parameters).unwrap_or_default();
        let name = Name::Custom(spec.config_map_ref.name);
        let generated =
            generators::generate(&name, &input, &context.dialect, None).or_else(|error| {
                let part = if error.pointer.is_some() {
                    "/input/parameters"
                } else {
                    "/configMapRef/name"
                };
                Err(error).at(part)
            })?;

        let mut sets = Vec::with_capacity(generated.rows.len());
        for row in &generated.rows {
            let mut set = ParameterSet::parse(row)?;
            if !is_go(context) {
                set.parameters = flatten(&set.parameters);
            }
            set.insert("generator", json!({"input": {"parameters": input}}));
            sets.push(set);
        }
        Ok(Generated {
            rows: spec.values.finish(sets, context)?,
            dropped: generated.dropped,
            refresh_seconds: refresh_seconds(spec.requeue_after_seconds),
        })
    }
}

strew_sdk::generator!(Plugin);
