//! The fields in which two states of an object differ, and which of their values may be shown.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use strew_engine::{Metadata, Object, Rendering};
use strew_sources::git::redact_within;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Field {
    /// Such as `spec.sources[0].path`.
    pub path: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

/// A template can turn a Secret into anything, so where one was read, only the values that the
/// parent itself spells out are shown.
pub struct Mask {
    /// None if no Secret was read.
    literals: Option<HashSet<Value>>,
}

impl Mask {
    pub fn of(renderings: &[&Rendering]) -> Arc<Self> {
        let literals = renderings.iter().any(|it| it.has_read_secrets).then(|| {
            let mut literals = HashSet::new();
            renderings.iter().for_each(|it| gather(&value_of(&it.parent), &mut literals));
            literals
        });
        Arc::new(Self { literals })
    }

    /// A value that differs still does afterwards.
    pub fn apply(&self, states: &mut [Option<Value>; 2]) {
        let originals = states.clone();
        for (side, (state, word)) in states.iter_mut().zip(["before", "after"]).enumerate() {
            let Some(state) = state else { continue };
            let own_names = ["name", "namespace"].map(|key| state["metadata"][key].clone());
            let header = ["apiVersion", "kind"].map(|key| state[key].clone());
            self.hide(state, originals[1 - side].as_ref(), word);
            [state["metadata"]["name"], state["metadata"]["namespace"]] = own_names;
            [state["apiVersion"], state["kind"]] = header;
        }
    }

    fn hide(&self, value: &mut Value, other: Option<&Value>, word: &str) {
        let differs = |value: &Value| other.is_some_and(|other| other != value);
        match value {
            Value::Object(fields) => fields
                .iter_mut()
                .for_each(|(key, it)| self.hide(it, other.and_then(|o| o.get(key)), word)),
            Value::Array(items) => items
                .iter_mut()
                .enumerate()
                .for_each(|(at, it)| self.hide(it, other.and_then(|o| o.get(at)), word)),
            _ if self.literals.as_ref().is_some_and(|literals| !literals.contains(value)) => {
                *value =
                    if differs(value) { format!("(masked, {word})") } else { "(masked)".into() }
                        .into();
            }
            Value::String(text) => {
                let shown = redact_within(text);
                let only_login_differs = other
                    .and_then(Value::as_str)
                    .is_some_and(|other| other != text && redact_within(other) == shown);
                *text = if only_login_differs {
                    format!("{shown} (login masked, {word})")
                } else {
                    shown
                };
            }
            _ => {}
        }
    }
}

fn gather(value: &Value, literals: &mut HashSet<Value>) {
    match value {
        Value::Object(fields) => fields.values().for_each(|field| gather(field, literals)),
        Value::Array(items) => items.iter().for_each(|item| gather(item, literals)),
        leaf => _ = literals.insert(leaf.clone()),
    }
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
