//! The functions that every expression has.

mod collections;
mod numbers;
mod strings;
mod times;

use base64::prelude::*;

pub use self::collections::{ITERATORS, iterate};
use crate::{Error, Host, Result, Value, fail};

/// A family of functions gives None for a name, or a count of arguments, that it does not know.
type Answer = Result<Option<Value>>;

pub fn call(name: &str, arguments: &[Value], host: &dyn Host) -> Result<Value> {
    if let ("now", []) = (name, arguments) {
        return Ok(Value::Time(go_time::Time::from_unix(0, host.now())));
    }
    for family in [conversion, strings::call, numbers::call, collections::call, times::call] {
        if let Some(value) = family(name, arguments)? {
            return Ok(value);
        }
    }
    fail(format_args!("no such function takes {} arguments", arguments.len()))
}

pub fn call_method(receiver: &Value, name: &str, arguments: &[Value]) -> Result<Value> {
    let answer = match receiver {
        Value::Object(object) => object.call(name, arguments).transpose(),
        Value::Map(map) => match map.entries.get(name) {
            Some(Value::Object(function)) => function.call("", arguments).transpose(),
            _ => Ok(None),
        },
        _ => times::call_method(receiver, name, arguments),
    };
    let (kind, count) = (receiver.type_name(), arguments.len());
    answer?.ok_or_else(|| Error(format!("{kind} has no method {name} of {count} arguments")))
}

fn conversion(name: &str, arguments: &[Value]) -> Answer {
    let [value] = arguments else { return Ok(None) };
    Ok(Some(match (name, value) {
        ("type", _) => value.type_name().into(),
        ("string", _) => value.to_string().into(),
        ("int", Value::Text(text)) => Value::Int(go_strconv::atoi(&**text).map_err(Error::new)?),
        ("int", Value::Duration(duration)) => Value::Int(duration.0),
        ("int", _) => Value::Int(value.int()?),
        ("float", Value::Text(text)) => {
            Value::Float(go_strconv::parse_float(&**text).map_err(Error::new)?)
        }
        ("float", _) => Value::Float(value.float()?),
        ("toJSON", _) => value.to_indented_json()?.into(),
        ("fromJSON", _) => {
            serde_json::from_str::<serde_json::Value>(value.text()?).map_err(Error::new)?.into()
        }
        ("toBase64", _) => BASE64_STANDARD.encode(value.text()?).into(),
        ("fromBase64", _) => {
            let bytes = BASE64_STANDARD.decode(value.text()?.replace(['\r', '\n'], ""));
            (*String::from_utf8_lossy(&bytes.map_err(Error::new)?)).into()
        }
        _ => return Ok(None),
    }))
}
