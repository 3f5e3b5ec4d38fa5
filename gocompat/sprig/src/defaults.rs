//! Choosing between values, and giving up.

use go_template::{CallResult, Function, Rest, Str, Value};

use crate::Values;

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "default" => Function::new(|fallback, Rest(given): Values| {
            given.into_iter().next().filter(Value::is_true).unwrap_or(fallback)
        }),
        "coalesce" => Function::new(|Rest(values): Values| {
            values.into_iter().find(Value::is_true).unwrap_or_default()
        }),
        "empty" => Function::new(|value: Value| !value.is_true()),
        "all" => Function::new(|Rest(values): Values| values.iter().all(Value::is_true)),
        "any" => Function::new(|Rest(values): Values| values.iter().any(Value::is_true)),
        "ternary" => Function::new(|yes: Value, no, condition| if condition { yes } else { no }),
        "fail" => Function::new(|message: Str| CallResult::<Value>::Err(message.lossy().into())),
        _ => return None,
    })
}
