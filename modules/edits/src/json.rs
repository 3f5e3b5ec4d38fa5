//! Edits JSON text in place, with the same result as sjson.

use std::collections::BTreeMap;

use go_strconv::Notation;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::{Error, Result, split_key};

/// An index past the end fills the list with nulls, so it needs a bound.
pub(crate) const MAX_INDEX: usize = 10_000;

/// Gives the value as a commit message shows it.
pub fn set(text: &mut String, key: &str, value: &Value) -> Result<String> {
    if key.contains(['#', '*', '?', '|']) && !key.contains('\\') {
        return Err(Error::Query);
    }
    let (written, shown) = match value {
        Value::String(text) => (string(text)?, go_strconv::quote(text)),
        Value::Bool(flag) => (flag.to_string(), flag.to_string()),
        // Kargo holds every number as a float, which would change a large integer's last digits.
        Value::Number(integer) if integer.as_i128().is_some_and(|it| it.abs() > 1 << 53) => {
            (integer.to_string(), integer.to_string())
        }
        _ => {
            let number = value.as_f64().ok_or(Error::ValueNotScalar)?;
            (
                go_strconv::format_float(number, Notation::Fixed, None),
                go_strconv::format_float_v(number),
            )
        }
    };
    let path = split_key(key)?;
    let edited = with(text, &path, &written)?;
    let mut expected =
        if text.trim().is_empty() { Value::Null } else { serde_json::from_str(text)? };
    *place(&mut expected, &path) = serde_json::from_str(&written)?;
    if serde_json::from_str::<Value>(&edited).ok() != Some(expected) {
        return Err(Error::NotAsAsked);
    }
    *text = edited;
    Ok(shown)
}

/// Where a path leads in a document, which is given whatever it lacks on the way.
fn place<'a>(document: &'a mut Value, path: &[String]) -> &'a mut Value {
    let Some((step, rest)) = path.split_first() else { return document };
    if !document.is_object() && !document.is_array() {
        *document = if index(step).is_some() || step == "-1" { json!([]) } else { json!({}) };
    }
    match document {
        Value::Array(items) => {
            let index = index(step).unwrap_or(items.len());
            items.resize(items.len().max(index + 1), Value::Null);
            place(&mut items[index], rest)
        }
        object => place(&mut object[step], rest),
    }
}

fn index(step: &str) -> Option<usize> {
    step.parse().ok().filter(|index| *index <= MAX_INDEX)
}

fn with(json: &str, path: &[String], value: &str) -> Result<String> {
    let Some((step, rest)) = path.split_first() else { return Ok(value.into()) };
    let index = index(step);
    let trimmed = json.trim();
    let (member, count) = match trimmed.as_bytes().first() {
        Some(b'{') => {
            let members: BTreeMap<String, &RawValue> = serde_json::from_str(json)?;
            (members.get(step).copied(), members.len())
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(json)?;
            (index.and_then(|index| items.get(index).copied()), items.len())
        }
        _ if !trimmed.is_empty() && serde_json::from_str::<&RawValue>(json).is_err() => {
            return Err(Error::NotJson);
        }
        _ => return with(if index.is_some() || step == "-1" { "[]" } else { "{}" }, path, value),
    };
    if let Some(member) = member.map(RawValue::get) {
        let start = member.as_ptr().addr() - json.as_ptr().addr();
        return Ok(
            [&json[..start], &with(member, rest, value)?, &json[start + member.len()..]].concat()
        );
    }
    let (open, new, comma) =
        (&trimmed[..trimmed.len() - 1], with("", rest, value)?, if count > 0 { "," } else { "" });
    match index {
        _ if trimmed.starts_with('{') => Ok(format!("{open}{comma}{}:{new}}}", string(step)?)),
        None if step == "-1" => Ok(format!("{open}{comma}{new}]")),
        None => Err(Error::BadIndex(step.clone())),
        Some(index) => {
            let items: Vec<&RawValue> = serde_json::from_str(json)?;
            let mut items: Vec<_> = items.into_iter().map(RawValue::get).collect();
            items.resize(index, "null");
            items.push(&new);
            Ok(format!("[{}]", items.join(",")))
        }
    }
}

/// sjson escapes `<` and its like only in a string that needs escaping anyway.
fn string(text: &str) -> Result<String> {
    match text.bytes().all(|byte| matches!(byte, b' '..=0x7f) && !b"\"\\".contains(&byte)) {
        true => Ok(format!("\"{text}\"")),
        false => go_expr::Value::from(text).to_json().map_err(|_| Error::ValueNotScalar),
    }
}
