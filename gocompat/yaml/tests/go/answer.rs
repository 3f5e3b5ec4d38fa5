//! Our answer to each of the oracle's YAML operations.

use go_strconv::{format_float_v, quote};
use go_testkit::Answer;
use go_yaml::v3::{self, Data, Scalar};
use serde_json::{Value, json};

pub fn answer(request: &Value) -> Answer {
    let input = input(request);
    let indent = request["indent"].as_u64().unwrap_or(0) as usize;
    let output = match request["op"].as_str().unwrap() {
        "yaml.read" => go_yaml::from_slice(&input),
        "yaml.write" => Ok(go_yaml::to_string(&request["value"]).into()),
        "yaml.rewrite" => go_yaml::from_json_text(&input).map(Value::from),
        "yaml.documents" => Ok(until_broken(&input)),
        "yaml.v3.read" => v3::from_slice(&input).map(|data| describe(&data).into()),
        "yaml.v3.json" => v3::to_json(&input),
        "yaml.v3.rewrite" => v3::from_slice(&input).map(|data| v3::to_string(&data, indent).into()),
        other => panic!("no such operation: {other}"),
    };
    output.map_err(|error| error.to_string())
}

/// A request about `file`, in hexadecimal if it is not UTF-8.
pub fn request(op: &str, file: &[u8]) -> Value {
    match go_testkit::text(file) {
        Value::String(yaml) => json!({"op": op, "yaml": yaml}),
        bytes => json!({"op": op, "hex": bytes["hex"]}),
    }
}

fn input(request: &Value) -> Vec<u8> {
    let Some(hex) = request["hex"].as_str() else {
        return request["yaml"].as_str().unwrap_or_default().into();
    };
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

/// kubectl stops at the first document that is broken, or is not an object.
fn until_broken(file: &[u8]) -> Value {
    let all: Vec<_> = go_yaml::documents(file).collect();
    let sound: Vec<_> =
        all.iter().map_while(|read| read.as_ref().ok()?.value.as_object()).collect();
    json!({"documents": sound, "broken": sound.len() < all.len()})
}

fn describe(data: &Data) -> String {
    let (kind, mut entries): (_, Vec<_>) = match data {
        Data::Scalar(scalar) => return describe_scalar(scalar),
        Data::List(items) => {
            return format!("[{}]", items.iter().map(describe).collect::<Vec<_>>().join(", "));
        }
        Data::Object(fields) => {
            ("object", fields.iter().map(|(k, v)| quote(k) + ": " + &describe(v)).collect())
        }
        Data::Map(entries) => {
            ("map", entries.iter().map(|(k, v)| describe_scalar(k) + ": " + &describe(v)).collect())
        }
    };
    entries.sort();
    format!("{kind}{{{}}}", entries.join(", "))
}

fn describe_scalar(scalar: &Scalar) -> String {
    match scalar {
        Scalar::Null => "nil".into(),
        Scalar::Bool(flag) => format!("bool({flag})"),
        Scalar::Int(int) => format!("int({int})"),
        Scalar::Uint(uint) => format!("uint64({uint})"),
        Scalar::Float(float) => format!("float64({})", format_float_v(*float)),
        Scalar::String(text) => quote(text),
        Scalar::Time(time) => format!("time({time})"),
    }
}
