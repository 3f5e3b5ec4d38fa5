//! Reads TOML, and edits one scalar in place.

use go_strconv::Notation;
use serde_json::Value;
use toml_edit::{Document, Item};

use crate::{Error, Result, split_key};

pub fn parse(text: &str) -> Result<go_expr::Value> {
    let root = Document::parse(text)?.into_item();
    Ok(root.into_value().map(|root| convert(&root)).unwrap_or_default())
}

fn convert(value: &toml_edit::Value) -> go_expr::Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(number) => go_expr::Value::Int(*number.value()),
        Toml::Float(number) => go_expr::Value::Float(*number.value()),
        Toml::Boolean(flag) => (*flag.value()).into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(items) => items.iter().map(convert).collect(),
        Toml::InlineTable(table) => go_expr::Value::map_of(
            table.iter().map(|(key, value)| (key.into(), convert(value))),
            go_expr::Value::Nil,
        ),
    }
}

/// Replaces one scalar's text, and gives what it wrote.
pub fn set(text: &mut String, key: &str, value: &Value) -> Result<String> {
    let item = item_at(text, key)?;
    let is_scalar = item.is_value() && !item.is_array() && !item.is_inline_table();
    let span = item.span().filter(|_| is_scalar).ok_or(Error::TargetNotScalar)?;
    let written = match value {
        Value::String(text)
            if text.contains(|it: char| it == '\'' || (it.is_ascii_control() && it != '\t')) =>
        {
            value.to_string()
        }
        Value::String(text) => format!("'{text}'"),
        Value::Bool(flag) => flag.to_string(),
        // Kargo holds every number as a float, and so writes 3 as 3.0.
        _ => {
            let number = value.as_f64().ok_or(Error::ValueNotScalar)?;
            go_strconv::format_float(number, Notation::Fixed, (number.fract() == 0.0).then_some(1))
        }
    };
    let edited = [&text[..span.start], &written, &text[span.end..]].concat();
    // The rest of the text is as it was, so it means the same if the new value ends where it should.
    let is_as_asked = |new: Item| {
        new.span() == Some(span.start..span.start + written.len()) && holds(&new, value)
    };
    if !item_at(&edited, key).is_ok_and(is_as_asked) {
        return Err(Error::NotAsAsked);
    }
    *text = edited;
    Ok(written)
}

fn item_at(text: &str, key: &str) -> Result<Item> {
    let root = Document::parse(text)?.into_item();
    let descend = |item: Item, step: &String| {
        item.get(step).or_else(|| item.get(step.parse::<usize>().ok()?)).cloned()
    };
    split_key(key)?.iter().try_fold(root, descend).ok_or(Error::KeyNotFound)
}

fn holds(item: &Item, value: &Value) -> bool {
    match value {
        Value::Number(number) => match number.as_i128() {
            Some(integer) => item.as_float().is_some_and(|float| float as i128 == integer),
            None => item.as_float() == number.as_f64(),
        },
        _ => (item.as_str(), item.as_bool()) == (value.as_str(), value.as_bool()),
    }
}
