//! The `plugin` generator: asks an HTTP service or a custom module, whichever its ConfigMap holds.

mod service;

use serde::{Deserialize, Serialize};
use strew_parameters::{ParameterSet, Values, flatten, is_go, refresh_seconds};
use strew_sdk::host::generators::{self, Name};
use strew_sdk::host::http::Session;
use strew_sdk::{Context, Generated, Generator, Map, Result, ResultExt, Value, json};

const NAME: &str = "/configMapRef/name";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    config_map_ref: Reference,
    input: Option<Input>,
    requeue_after_seconds: Option<i64>,
    #[serde(default)]
    values: Values,
}

#[derive(Deserialize, Serialize)]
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
        let given = spec.input.and_then(|input| input.parameters);
        let input = Value::from(given.clone().unwrap_or_default());
        let name = &spec.config_map_ref.name;
        let session = Session::open("plugin", &spec.config_map_ref).at(NAME)?;
        let (mut sets, dropped) = match &session {
            Some(session) => {
                (service::ask(session, name, &context.parent.name, &input).at(NAME)?, Vec::new())
            }
            None => {
                let Generated { rows, dropped, .. } = run_module(name, &input, context)?;
                (rows.iter().map(ParameterSet::parse).collect::<Result<_>>()?, dropped)
            }
        };
        // A service's input has Argo CD's types. A module's is plain values.
        let shown = if session.is_some() { json!(given) } else { input };
        for set in &mut sets {
            if !is_go(context) {
                set.parameters = flatten(&set.parameters);
            }
            set.insert("generator", json!({"input": {"parameters": shown}}));
            if session.is_some() && is_go(context) {
                set.typed.push("/generator/input/parameters".to_owned());
            }
        }
        Ok(Generated {
            rows: spec.values.finish(sets, context)?,
            dropped,
            refresh_seconds: refresh_seconds(spec.requeue_after_seconds),
        })
    }
}

fn run_module(name: &str, input: &Value, context: &Context) -> Result<Generated> {
    generators::generate(&Name::Custom(name.to_owned()), input, &context.dialect, None).map_err(
        |error| {
            let part = if error.pointer.is_some() { "/input/parameters" } else { NAME };
            error.at(part)
        },
    )
}

strew_sdk::generator!(Plugin);
