//! The fields in which two states of an object differ.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use serde_json::Value;
use strew_engine::{Metadata, Object};

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Field {
    /// Such as `spec.sources[0].path` or `spec.containers[name=web].image`.
    pub path: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

/// How the items of two lists are paired.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lists {
    ByIndex,
    /// By name where each item has its own, as containers, ports and variables do.
    ByName,
}

/// Collects the differences below one place.
struct Walk {
    lists: Lists,
    found: Vec<Field>,
}

impl Field {
    /// Its values, if it is a container's image.
    pub fn image(&self) -> Option<[Option<String>; 2]> {
        let text = |state: &Option<Value>| {
            state.as_ref().map_or(Some(None), |it| Some(Some(it.as_str()?.to_owned())))
        };
        self.path.ends_with(".image").then(|| Some([text(&self.before)?, text(&self.after)?]))?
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
    left.same_content(right)
        || between(&value_of(left), &value_of(right), Lists::ByIndex).is_empty()
}

/// Each value in some maps, by its path.
pub fn leaves(value: &Value) -> Vec<(String, Value)> {
    let fields = between(&serde_json::json!({}), value, Lists::ByIndex).into_iter();
    fields.filter_map(|field| Some((field.path, field.after?))).collect()
}

pub fn between(before: &Value, after: &Value, lists: Lists) -> Vec<Field> {
    let mut walk = Walk { lists, found: Vec::new() };
    walk.descend(String::new(), Some(before), Some(after));
    walk.found
}

impl Walk {
    fn descend(&mut self, path: String, before: Option<&Value>, after: Option<&Value>) {
        if before == after {
            return;
        }
        let sides = [before, after];
        let keys: BTreeSet<_> = sides
            .into_iter()
            .filter_map(|side| side?.as_object())
            .flat_map(|it| it.keys())
            .collect();
        let names = sides.map(|side| names(side).filter(|_| self.lists == Lists::ByName));
        match (before, after, names) {
            // The API server gives `1.0` back as `1`.
            (Some(Value::Number(old)), Some(Value::Number(new)), _)
                if old.is_f64() != new.is_f64() && old.as_f64() == new.as_f64() => {}
            (Some(Value::Object(_)) | None, Some(Value::Object(_)) | None, _)
                if !keys.is_empty() =>
            {
                for key in keys {
                    let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                    self.descend(
                        path,
                        before.and_then(|it| it.get(key)),
                        after.and_then(|it| it.get(key)),
                    );
                }
            }
            (.., [Some(old), Some(new)]) if !old.is_empty() || !new.is_empty() => {
                self.pair_by_name(&path, &old, &new)
            }
            (Some(Value::Array(old)), Some(Value::Array(new)), _) if old.len() == new.len() => {
                for (index, (old, new)) in old.iter().zip(new).enumerate() {
                    self.descend(format!("{path}[{index}]"), Some(old), Some(new));
                }
            }
            _ => self.found.push(Field { path, before: before.cloned(), after: after.cloned() }),
        }
    }

    fn pair_by_name(&mut self, path: &str, before: &[Named], after: &[Named]) {
        let [old, new] =
            [before, after].map(|items| items.iter().copied().collect::<HashMap<_, _>>());
        for (name, _) in
            before.iter().chain(after.iter().filter(|(name, _)| !old.contains_key(name)))
        {
            self.descend(
                format!("{path}[name={name}]"),
                old.get(name).copied(),
                new.get(name).copied(),
            );
        }
        // Order matters to init containers, and to variables that refer to one another.
        let [before, after] = [before, after].map(|items| {
            let names = items.iter().map(|(name, _)| *name);
            names.filter(|name| old.contains_key(name) && new.contains_key(name)).collect::<Value>()
        });
        if before != after {
            self.found.push(Field {
                path: format!("{path} (order)"),
                before: Some(before),
                after: Some(after),
            });
        }
    }
}

type Named<'a> = (&'a str, &'a Value);

/// Each item of a list with its name, if all have one and no two the same. No list is an empty one.
fn names(list: Option<&Value>) -> Option<Vec<Named<'_>>> {
    let Some(list) = list else { return Some(Vec::new()) };
    let items: Vec<_> = list
        .as_array()?
        .iter()
        .map(|it| Some((it.get("name")?.as_str()?, it)))
        .collect::<Option<_>>()?;
    (items.iter().map(|(name, _)| name).collect::<BTreeSet<_>>().len() == items.len())
        .then_some(items)
}
