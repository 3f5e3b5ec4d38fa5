//! `templatePatch`: a strategic merge, in which the only list that merges is `metadata.finalizers`.

use serde_json::{Map, Value};
use strew_engine::dotted;
use strew_sandbox::Error;

use super::schema::PATCHED;

/// Applies a rendered patch to a conformed Application. It cannot change the project.
pub fn apply(application: &mut Value, text: &str) -> Result<(), Error> {
    let patch = if text.trim_start().starts_with('{') {
        serde_json::from_str(text).map_err(Error::invalid)?
    } else {
        go_yaml::from_slice(text.as_bytes()).map_err(Error::invalid)?
    };
    let project = application["spec"]["project"].clone();
    match (&mut *application, patch) {
        (_, Value::Null) => return Ok(()),
        (Value::Object(original), Value::Object(patch)) => merge(original, patch, "")?,
        _ => return Err(Error::invalid("it is not a map")),
    }
    PATCHED.fold_case(application);
    PATCHED.conform(application).map_err(|error| {
        Error::invalid(format_args!(
            "{}: {}",
            dotted(error.pointer.as_deref().unwrap_or_default()),
            error.message
        ))
    })?;
    application["spec"]["project"] = project;
    Ok(())
}

fn merge(
    original: &mut Map<String, Value>,
    mut patch: Map<String, Value>,
    within: &str,
) -> Result<(), Error> {
    match patch.remove("$patch") {
        None => {}
        Some(directive) if directive == "replace" => original.clear(),
        Some(directive) if directive == "delete" => {
            original.clear();
            return Ok(());
        }
        Some(directive) => {
            return Err(Error::invalid(format_args!("unknown patch type: {directive}")));
        }
    }
    if let Some(Value::Array(retained)) = patch.remove("$retainKeys") {
        original.retain(|key, _| retained.iter().any(|kept| kept == key));
    }
    for (key, value) in patch {
        if key.starts_with("$setElementOrder/") {
            return Err(Error::invalid("$setElementOrder is not supported"));
        }
        if let Some(list) = key.strip_prefix("$deleteFromPrimitiveList/") {
            if let (Some(Value::Array(items)), Value::Array(unwanted)) =
                (original.get_mut(list), value)
            {
                items.retain(|item| !unwanted.contains(item));
            }
            continue;
        }
        match (original.get_mut(&key), value) {
            (Some(Value::Object(old)), Value::Object(new)) => merge(old, new, &key)?,
            (Some(Value::Array(old)), Value::Array(new))
                if (within, &*key) == ("metadata", "finalizers") =>
            {
                *old = interleave(old, new);
            }
            (Some(Value::Array(old)), Value::Array(new)) => *old = new,
            (_, new) => match added(new) {
                Some(new) => drop(original.insert(key, new)),
                None => drop(original.remove(&key)),
            },
        }
    }
    Ok(())
}

/// A value that has nothing to merge with. Its nulls and directives have nothing to act on.
fn added(value: Value) -> Option<Value> {
    Some(match value {
        Value::Null => return None,
        Value::Object(map) if map.contains_key("$patch") => return None,
        Value::Object(map) => {
            map.into_iter().filter_map(|(key, item)| Some((key, added(item)?))).collect()
        }
        Value::Array(items) => items
            .into_iter()
            .filter_map(|item| if item.is_null() { Some(item) } else { added(item) })
            .collect(),
        scalar => scalar,
    })
}

/// Both lists' items, in Kubernetes' order: the patch's come first, but for any original item that
/// already stood before one of them.
fn interleave(original: &[Value], patch: Vec<Value>) -> Vec<Value> {
    let place = |item: &Value| original.iter().position(|other| other == item);
    let mut untouched = original.iter().filter(|item| !patch.contains(item)).peekable();
    let mut merged = Vec::new();
    for item in &patch {
        merged.extend(std::iter::from_fn(|| {
            untouched.next_if(|earlier| place(earlier) < place(item))
        }));
        merged.push(item);
    }
    merged.extend(untouched);
    let mut seen = std::collections::HashSet::new();
    merged.into_iter().filter(|&item| seen.insert(item)).cloned().collect()
}
