//! Types, and deep equality and copies.

use go_template::limits::Walk;
use go_template::{Function, Limit, List, Map, Str, Value};

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "typeOf" => Function::new(|value: Value| value.type_name()),
        "kindOf" => Function::new(|value: Value| value.kind().name()),
        "typeIs" => Function::new(|name: Str, value: Value| name.lossy() == value.type_name()),
        "kindIs" => Function::new(|name: Str, value: Value| name.lossy() == value.kind().name()),
        "typeIsLike" => Function::new(|name: Str, value: Value| {
            [value.type_name(), value.type_name().trim_start_matches('*')].contains(&&*name.lossy())
        }),
        "deepEqual" => Function::new(|a: Value, b| Ok(a.deep_equal(&b)?)),
        "deepCopy" | "mustDeepCopy" => Function::new(|value| match value {
            Value::Nil => Err("reflect: call of reflect.Value.Type on zero Value".into()),
            _ => Ok(copy(&value, &mut Walk::default(), 0)?),
        }),
        _ => return None,
    })
}

fn copy(value: &Value, walk: &mut Walk, depth: usize) -> Result<Value, Limit> {
    Ok(match value {
        Value::List(list) if !list.is_nil() => {
            let depth = walk.enter(list.len(), depth)?;
            let items: Result<_, _> = list.items().iter().map(|v| copy(v, walk, depth)).collect();
            List::with_capacity(list.element(), items?, list.capacity()).into()
        }
        Value::Map(map) if !map.is_nil() => {
            let depth = walk.enter(map.len(), depth)?;
            let mut entries = map.entries().clone();
            for value in entries.values_mut() {
                *value = copy(value, walk, depth)?;
            }
            Map::new(map.element(), entries).into()
        }
        Value::Object(object) => object.deep_copy().unwrap_or_else(|| value.clone()),
        _ => value.clone(),
    })
}
