//! Argo CD's protocol for plugins that are HTTP services.

use serde::Deserialize;
use strew_parameters::ParameterSet;
use strew_sdk::host::http::{Request, Session};
use strew_sdk::{Error, Map, Result, Value, json};

#[derive(Deserialize)]
struct Reply {
    output: Output,
}

#[derive(Deserialize)]
struct Output {
    /// Go writes an empty list as null. A reply without the field is no answer.
    parameters: Vec<Map<String, Value>>,
}

pub fn ask(session: &Session, plugin: &str, set: &str, input: &Value) -> Result<Vec<ParameterSet>> {
    let url = format!("{}/api/v1/getparams.execute", session.url);
    let input = if *input == json!({}) { json!({}) } else { json!({"parameters": input}) };
    let body = json!({"applicationSetName": set, "input": input});
    let response =
        Request::post(&url, "application/json", body.to_string()).within(session).send()?;
    let Reply { output } =
        response.json().and_then(|json| Ok(go_json::from_value(json)?)).map_err(|error| {
            Error::unavailable(format_args!(
                "plugin {plugin} gave no output.parameters: {}",
                error.message
            ))
        })?;
    let rows = output.parameters.into_iter().enumerate();
    Ok(rows
        .map(|(index, row)| ParameterSet::new(row, format!("item {index} of plugin {plugin}")))
        .collect())
}
