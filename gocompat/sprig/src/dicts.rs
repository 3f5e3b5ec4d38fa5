//! Maps. `keys` and `values`, whose order is random in Go, follow the order of the keys.

use go_template::{CallError, CallResult, Element, Function, List, Map, Rest, Str, Value, limits};

use crate::convert::to_string;
use crate::{Values, merge};

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "dict" => Function::new(dict),
        "get" => Function::new(|map: Map, key: Str| map.get(key).unwrap_or_else(|| "".into())),
        "hasKey" => Function::new(|map: Map, key: Str| map.get(key).is_some()),
        "dig" => Function::new(dig),
        "set" => Function::new(|map: Map, key, value| map.insert(key, value).map(|()| map)),
        "unset" => Function::new(|map: Map, key: Str| {
            map.remove(key);
            map
        }),
        "pluck" => Function::new(|key: Str, Rest(maps): Rest<Map>| {
            List::appended(Element::Any, maps.iter().filter_map(|map| map.get(&key)).collect())
        }),
        "keys" => Function::new(keys),
        "values" => Function::new(|map: Map| {
            List::appended(Element::Any, map.entries().values().cloned().collect())
        }),
        "pick" => Function::new(|map: Map, Rest(keys): Rest<Str>| {
            keys.into_iter().filter_map(|key| map.get(&key).map(|v| (key, v))).collect::<Map>()
        }),
        "omit" => Function::new(|map: Map, Rest(keys): Rest<Str>| {
            let rest = Map::new(Element::Any, map.entries().clone());
            keys.iter().for_each(|key| rest.remove(key));
            rest
        }),
        _ => return merge::function(name),
    })
}

fn dict(Rest(values): Values) -> CallResult<Map> {
    let entry = |pair: &[Value]| {
        Ok((to_string(&pair[0])?, pair.get(1).cloned().unwrap_or_else(|| "".into())))
    };
    values.chunks(2).map(entry).collect()
}

fn keys(Rest(maps): Rest<Map>) -> CallResult<List> {
    let mut keys = Vec::new();
    for map in maps {
        limits::items(keys.len() + map.len())?;
        keys.extend(map.entries().keys().cloned().map(Value::String));
    }
    Ok(List::appended(Element::String, keys))
}

fn dig(Rest(arguments): Values) -> CallResult {
    let [path @ .., fallback, root] = &arguments[..] else { return Err(too_few()) };
    if path.is_empty() {
        return Err(too_few());
    }
    as_dict(root)?;
    let keys = path.iter().map(|key| match key {
        Value::String(key) => Ok(key),
        other => Err(failed_assertion(other, "string")),
    });
    let mut found = root.clone();
    for key in keys.collect::<CallResult<Vec<_>>>()? {
        let Some(next) = as_dict(&found)?.get(key) else { return Ok(fallback.clone()) };
        found = next;
    }
    Ok(found)
}

fn too_few() -> CallError {
    "dig needs at least three arguments".into()
}

fn as_dict(value: &Value) -> CallResult<&Map> {
    match value {
        Value::Map(map) if map.element() == Element::Any => Ok(map),
        other => Err(failed_assertion(other, Element::Map.name())),
    }
}

fn failed_assertion(value: &Value, wanted: &str) -> CallError {
    let actual = if matches!(value, Value::Nil) { "nil" } else { value.type_name() };
    format!("interface conversion: interface {{}} is {actual}, not {wanted}").into()
}
