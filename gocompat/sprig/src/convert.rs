//! Conversions. None of them fails on a value it cannot read: the result is zero.

use go_strconv::{atoi, parse_float, parse_int};
use go_template::{CallResult, Element, Function, List, Str, Value, fmt, limits};

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "toString" => Function::new(|value| to_string(&value)),
        "toStrings" => Function::new(|value| to_strings(&value)),
        "int" => Function::new(|value| to_int(&value)),
        "int64" => Function::new(|value| Value::Int64(to_int(&value))),
        "float64" => Function::new(|value| to_float(&value)),
        "atoi" => Function::new(saturating_atoi),
        "toDecimal" => Function::new(|value| {
            Ok(Value::Int64(parse_int(fmt::to_string(&value)?, 8).unwrap_or(0)))
        }),
        _ => return None,
    })
}

pub fn to_string(value: &Value) -> CallResult<Str> {
    let bytes = if let Value::List(list) = value { list.to_bytes() } else { None };
    bytes.map_or_else(|| Ok(fmt::to_string(value)?), |bytes| Ok(bytes.into()))
}

/// A `[]string` without the nils. One that is given comes back itself, not as a copy.
pub fn to_strings(value: &Value) -> CallResult<List> {
    let list = match value {
        Value::List(list) if list.element() == Element::String => return Ok(list.clone()),
        Value::List(list) => list,
        Value::Nil => return Ok(List::new(Element::String, Vec::new())),
        other => return Ok(List::strings([to_string(other)?])),
    };
    let (mut strings, mut bytes) = (Vec::new(), 0);
    for item in list.items().iter().filter(|item| !matches!(item, Value::Nil)) {
        let text = to_string(item)?;
        bytes = limits::string_bytes(bytes + text.len())?;
        strings.push(text.into());
    }
    Ok(List::with_capacity(Element::String, strings, list.len()))
}

/// `cast.ToInt64`.
pub fn to_int(value: &Value) -> i64 {
    match value {
        Value::Float(number) if number.abs() < -(i64::MIN as f64) => *number as i64,
        // What amd64 makes of a float that does not fit.
        Value::Float(_) => i64::MIN,
        Value::String(text) => parse_int(without_zero_fraction(text), 0).unwrap_or(0),
        other => whole(other) as i64,
    }
}

/// `cast.ToFloat64`.
pub fn to_float(value: &Value) -> f64 {
    match value {
        Value::Float(number) => *number,
        Value::String(text) => parse_float(text).unwrap_or(0.0),
        other => whole(other) as f64,
    }
}

fn whole(value: &Value) -> i128 {
    match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Object(object) if !matches!(object.type_name(), "time.Month" | "time.Weekday") => 0,
        other => other.integer().unwrap_or(0),
    }
}

/// Cuts off `.00`. Stray dots after the zeros go too.
fn without_zero_fraction(text: &[u8]) -> &[u8] {
    let without_trailing =
        |text: &[u8], byte| text.iter().rposition(|&last| last != byte).map_or(0, |last| last + 1);
    let zeros_end = without_trailing(text, b'.');
    let zeros_start = without_trailing(&text[..zeros_end], b'0');
    text[..zeros_start].strip_suffix(b".").unwrap_or(text)
}

fn saturating_atoi(text: Str) -> i64 {
    atoi(&text).unwrap_or_else(|error| match error.kind {
        go_strconv::NumErrorKind::Syntax => 0,
        go_strconv::NumErrorKind::Range if text.starts_with(b"-") => i64::MIN,
        go_strconv::NumErrorKind::Range => i64::MAX,
    })
}
