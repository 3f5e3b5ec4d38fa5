use strew_sdk::{Map, Value};

/// Turns nested parameters into strings under dotted keys: `a.b`, `a.0`.
pub fn flatten(parameters: &Map<String, Value>) -> Map<String, Value> {
    let mut flat = Map::new();
    for (key, value) in parameters {
        descend(key.clone(), value, &mut flat);
    }
    flat
}

fn descend(path: String, value: &Value, flat: &mut Map<String, Value>) {
    match value {
        Value::Object(map) => {
            map.iter().for_each(|(key, value)| descend(format!("{path}.{key}"), value, flat));
        }
        Value::Array(list) => {
            let items = list.iter().enumerate();
            items.for_each(|(index, value)| descend(format!("{path}.{index}"), value, flat));
        }
        scalar => {
            flat.insert(path, go_string(scalar).into());
        }
    }
}

/// A value as Go's `%v` prints it once JSON has made every number a float: a million is `1e+06`.
pub fn go_string(value: &Value) -> String {
    let spaced = |parts: Vec<String>| parts.join(" ");
    match value {
        Value::Null => "<nil>".to_owned(),
        Value::Bool(value) => value.to_string(),
        Value::Number(number) => go_strconv::format_float_v(number.as_f64().unwrap_or(f64::NAN)),
        Value::String(text) => text.clone(),
        Value::Array(list) => format!("[{}]", spaced(list.iter().map(go_string).collect())),
        Value::Object(map) => {
            let entries = map.iter().map(|(key, value)| format!("{key}:{}", go_string(value)));
            format!("map[{}]", spaced(entries.collect()))
        }
    }
}
