//! The fields in which two states of an object differ.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;
use strew_engine::{Metadata, Object};

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Field {
    /// Such as `spec.sources[0].path`.
    pub path: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

/// Without kubectl's copy of it, which no controller compares.
pub fn value_of(object: &Object) -> Value {
    let mut object = object.clone();
    object.metadata.annotations.remove(Metadata::LAST_APPLIED);
    serde_json::to_value(object).unwrap_or_default()
}

/// The API server may order fields otherwise than they were written.
pub fn are_equal(left: &Object, right: &Object) -> bool {
    between(&value_of(left), &value_of(right)).is_empty()
}

/// Each value in some maps, by its path.
pub fn leaves(value: &Value) -> Vec<(String, Value)> {
    let fields = between(&serde_json::json!({}), value).into_iter();
    fields.filter_map(|field| Some((field.path, field.after?))).collect()
}

pub fn between(before: &Value, after: &Value) -> Vec<Field> {
    let mut found = Vec::new();
    descend(String::new(), Some(before), Some(after), &mut found);
    found
}

fn descend(path: String, before: Option<&Value>, after: Option<&Value>, found: &mut Vec<Field>) {
    let keys = |value: Option<&Value>| {
        value
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(|it| it.keys().cloned())
            .collect::<Vec<_>>()
    };
    match (before, after) {
        _ if before == after => {}
        // The API server gives `1.0` back as `1`.
        (Some(Value::Number(old)), Some(Value::Number(new)))
            if old.is_f64() != new.is_f64() && old.as_f64() == new.as_f64() => {}
        (Some(Value::Object(_)) | None, Some(Value::Object(_)) | None)
            if !keys(before).is_empty() || !keys(after).is_empty() =>
        {
            for key in keys(before).into_iter().chain(keys(after)).collect::<BTreeSet<_>>() {
                let [before, after] = [before, after].map(|side| side?.get(&key));
                descend(
                    if path.is_empty() { key } else { format!("{path}.{key}") },
                    before,
                    after,
                    found,
                );
            }
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) if old.len() == new.len() => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                descend(format!("{path}[{index}]"), Some(old), Some(new), found);
            }
        }
        _ => found.push(Field { path, before: before.cloned(), after: after.cloned() }),
    }
}
