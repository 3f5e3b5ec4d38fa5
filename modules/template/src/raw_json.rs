//! A plugin's input, as Argo CD shows it to templates: each value is unparsed JSON.

use go_template::json::{self, Layout};
use go_template::{CallResult, List, Map, Object, Value};

/// Where a row has the input.
pub const PLUGIN_INPUT: &str = "/generator/input/parameters";

/// Kubernetes' `apiextensions.JSON`.
struct RawJson(Value);

pub fn plugin_input(input: Value) -> Value {
    match input {
        Value::Map(map) => {
            let raw = |(key, value)| (key, Value::object(RawJson(value)));
            Map::from_iter(map.snapshot().into_iter().map(raw)).into()
        }
        _ => Map::nil().into(),
    }
}

impl Object for RawJson {
    fn type_name(&self) -> &'static str {
        "v1.JSON"
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        let text = json::encode(&self.0, Layout::Compact).unwrap_or_default();
        vec![("Raw", List::bytes(text.as_bytes()).into())]
    }

    fn marshal_json(&self) -> Option<CallResult> {
        Some(Ok(self.0.clone()))
    }
}
