//! Deep merges, which change their first argument in place as mergo 1.0.2 does.

use go_template::limits::Walk;
use go_template::{CallError, CallResult, Element, Function, Kind, Map, Rest, Value};

pub fn function(name: &str) -> Option<Function> {
    let (overwrite, must) = match name {
        "merge" => (false, false),
        "mustMerge" => (false, true),
        "mergeOverwrite" => (true, false),
        "mustMergeOverwrite" => (true, true),
        _ => return None,
    };
    Some(Function::new(move |target, Rest(sources)| {
        match (Merger { overwrite, walk: Walk::default() }).merge_all(target, sources) {
            Err(error) if !must && error.is::<TypeMismatch>() => Ok("".into()),
            merged => merged,
        }
    }))
}

/// The one failure that mergo returns; the others are panics, which `merge` cannot hide.
#[derive(Debug, thiserror::Error)]
#[error("src and dst must be of same type")]
struct TypeMismatch;

struct Merger {
    overwrite: bool,
    walk: Walk,
}

impl Merger {
    fn merge_all(&mut self, mut target: Map, sources: Vec<Map>) -> CallResult {
        for source in sources.iter().filter(|source| !source.is_nil()) {
            if target.is_nil() {
                target = Map::default();
            }
            self.merge(&target, source, 0)?;
        }
        Ok(target.into())
    }

    fn merge(&mut self, target: &Map, source: &Map, depth: usize) -> CallResult<()> {
        let depth = self.walk.enter(source.len(), depth)?;
        for (key, new) in source.snapshot() {
            let old = target.get(&key);
            if target.element() == Element::String && new.kind() == Kind::Slice {
                return Err(match old {
                    Some(_) => "reflect: call of reflect.Value.IsNil on string Value".into(),
                    None => not_assignable(new.type_name(), target),
                });
            }
            if !self.replaces(&old.unwrap_or_default(), &new, depth)? {
                continue;
            }
            if ![Element::Any, source.element()].contains(&target.element()) {
                return Err(not_assignable(source.element().name(), target));
            }
            target.insert(key, new)?;
        }
        Ok(())
    }

    /// Merges two maps, and says whether `new` must then take the place of `old`.
    fn replaces(&mut self, old: &Value, new: &Value, depth: usize) -> CallResult<bool> {
        match (old, new) {
            (_, Value::Nil) => Ok(self.overwrite),
            (Value::Map(old), Value::Map(new)) => {
                if !old.is_nil() {
                    self.merge(old, new, depth)?;
                }
                Ok(old.is_empty())
            }
            _ if self.overwrite => Ok(true),
            (Value::Complex(..), _) => Ok(false),
            _ if old.kind() == Kind::Pointer && is_composite(new) => Err(TypeMismatch.into()),
            _ => Ok(!old.is_true()),
        }
    }
}

fn is_composite(value: &Value) -> bool {
    matches!(value.kind(), Kind::Map | Kind::Struct) && !value.is_nil()
}

fn not_assignable(given: &str, target: &Map) -> CallError {
    let wanted = target.element().name();
    format!("reflect.Value.SetMapIndex: value of type {given} is not assignable to type {wanted}")
        .into()
}
