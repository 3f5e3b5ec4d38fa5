//! Argo CD's own functions.

use go_names::Cut;
use go_template::json::{self, DecodeError, EncodeError, Layout};
use go_template::{CallError, CallResult, Function, Kind, List, Map, Rest, Str, Value, limits};

use crate::Values;

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "normalize" => Function::new(|name: Str| go_names::normalize(&name.lossy())),
        "slugify" => Function::new(slugify),
        "toYaml" => Function::new(to_yaml),
        "fromYaml" => Function::new(|yaml: Str| from_yaml(&yaml, Map::default().into())),
        "fromYamlArray" => Function::new(|yaml: Str| {
            from_yaml(&yaml, List::new(Default::default(), Vec::new()).into())
        }),
        _ => return None,
    })
}

/// `slugify [LENGTH [AT_WORD]] NAME`. Any arguments between those are ignored.
fn slugify(Rest(arguments): Values) -> CallResult<String> {
    let Some((name, options)) = arguments.split_last() else { return Ok(String::new()) };
    let length = match options.first() {
        None => None,
        Some(Value::Int(length)) => Some(*length),
        Some(other) => return Err(failed_assertion(other, "int")),
    };
    let at_word = match options.get(1) {
        None => true,
        Some(Value::Bool(at_word)) => *at_word,
        Some(other) => return Err(failed_assertion(other, "bool")),
    };
    let Value::String(name) = name else { return Err(failed_assertion(name, "string")) };
    let size = |length| usize::try_from(length).unwrap_or(usize::MAX);
    let cut = match length {
        None => Cut::default(),
        Some(length) if at_word && length <= 0 => Cut::Never,
        Some(length) if at_word => Cut::AtWord(size(length)),
        Some(length @ 0..) => Cut::Exactly(size(length)),
        Some(length) => {
            return Err(format!("runtime error: slice bounds out of range [:{length}]").into());
        }
    };
    Ok(go_names::slugify(&name.lossy(), cut))
}

fn failed_assertion(value: &Value, wanted: &str) -> CallError {
    let actual = if matches!(value, Value::Nil) { "nil" } else { value.type_name() };
    format!("interface conversion: interface {{}} is {actual}, not {wanted}").into()
}

fn to_yaml(value: Value) -> CallResult<String> {
    let text = match json::encode(&value, Layout::Compact) {
        Err(EncodeError::Limit(limit)) => return Err(limit.into()),
        text => text.map_err(|error| format!("error marshaling into JSON: {error}"))?,
    };
    let mut yaml = go_yaml::from_json_text(text.as_bytes())?;
    yaml.truncate(limits::string_bytes(yaml.strip_suffix('\n').unwrap_or(&yaml).len())?);
    Ok(yaml)
}

/// Reads a document of the same type as `empty`, which is what a null document gives.
fn from_yaml(yaml: &[u8], empty: Value) -> CallResult {
    let document = go_yaml::from_slice(yaml)
        .map_err(|error| format!("error converting YAML to JSON: {error}"))?;
    let value = match json::decode(document.to_string().as_bytes()) {
        Err(DecodeError::Limit(limit)) => return Err(limit.into()),
        value => value?,
    };
    let found = match value.kind() {
        kind if kind == empty.kind() => return Ok(value),
        Kind::Invalid => return Ok(empty),
        Kind::Map => "object",
        Kind::Slice => "array",
        Kind::Float64 => "number",
        kind => kind.name(),
    };
    let cause =
        format!("json: cannot unmarshal {found} into Go value of type {}", empty.type_name());
    Err(format!("error unmarshaling JSON: while decoding JSON: {cause}").into())
}
