//! `len`, `index` and `slice`.

use crate::exec::Operand;
use crate::{CallResult, Rest, Value};

pub fn len(item: Operand) -> CallResult<i64> {
    match (item.value.length(), &item.value) {
        (Some(length), _) => Ok(length as i64),
        (_, Value::Nil) if item.boxed => Err("len of nil pointer".into()),
        (_, Value::Nil) => Err("reflect: call of reflect.Value.Type on zero Value".into()),
        (_, other) => Err(format!("len of type {}", target_type(other)).into()),
    }
}

pub fn index(item: Value, Rest(keys): Rest<Value>) -> CallResult {
    if matches!(item, Value::Nil) {
        return Err("index of untyped nil".into());
    }
    keys.into_iter().try_fold(item, |item, key| match item {
        Value::Nil => Err("index of nil pointer".into()),
        Value::List(list) => {
            let found = list.get(position(&key.into(), list.len())?);
            Ok(found.ok_or("reflect: slice index out of range")?)
        }
        Value::String(text) => {
            let found = text.get(position(&key.into(), text.len())?);
            Ok(Value::Uint8(*found.ok_or("reflect: string index out of range")?))
        }
        Value::Map(map) if map.has_any_keys() => Ok(map.get_any(&key)?.unwrap_or(Value::Nil)),
        Value::Map(map) => match key {
            Value::String(key) => Ok(map.get(key).unwrap_or_else(|| map.element().zero())),
            Value::Nil => Err("value is nil; should be of type string".into()),
            _ => Err(format!("value has type {}; should be string", key.type_name()).into()),
        },
        other => Err(format!("can't index item of type {}", target_type(&other)).into()),
    })
}

pub fn slice(item: Value, Rest(indexes): Rest<Operand>) -> CallResult {
    match (&item, indexes.len()) {
        (Value::Nil, _) => Err("slice of untyped nil".into()),
        (_, count @ 4..) => Err(format!("too many slice indexes: {count}").into()),
        (Value::String(_), 3) => Err("cannot 3-index slice a string".into()),
        (Value::String(text), _) => {
            let [low, high, _] = bounds(&indexes, text.len(), text.len())?;
            Ok(text[low..high].into())
        }
        (Value::List(list), _) => {
            let [low, high, max] = bounds(&indexes, list.len(), list.capacity())?;
            Ok(list.slice(low, high, max).ok_or("slice index out of range")?.into())
        }
        (other, _) => Err(format!("can't slice item of type {}", target_type(other)).into()),
    }
}

fn bounds(indexes: &[Operand], length: usize, capacity: usize) -> CallResult<[usize; 3]> {
    let mut bounds = [0, length, capacity];
    for (bound, index) in bounds.iter_mut().zip(indexes) {
        *bound = position(index, capacity)?;
    }
    match bounds.windows(2).find(|pair| pair[0] > pair[1]) {
        Some(pair) => Err(format!("invalid slice index: {} > {}", pair[0], pair[1]).into()),
        None => Ok(bounds),
    }
}

fn position(index: &Operand, last: usize) -> CallResult<usize> {
    match (index.value.integer().map(|number| number as i64), index.boxed) {
        (Some(number), false) if (0..=last as i64).contains(&number) => Ok(number as usize),
        (Some(number), false) => Err(format!("index out of range: {number}").into()),
        (_, false) if matches!(index.value, Value::Nil) => {
            Err("cannot index slice/array with nil".into())
        }
        _ => Err(format!("cannot index slice/array with type {}", index.type_name()).into()),
    }
}

/// The type of a value, or of what it points to.
fn target_type(value: &Value) -> &'static str {
    value.type_name().trim_start_matches('*')
}
