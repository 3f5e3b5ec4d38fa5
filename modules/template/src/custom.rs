//! The template functions that `functions` modules add.

use go_template::json::{self, Layout};
use go_template::{CallResult, Function, Rest, Value};
use strew_sdk::host::library;

/// Ask last: a custom function never takes the place of one that Go or Sprig has.
pub fn function(name: &str) -> Option<Function> {
    if go_template::is_built_in(name) {
        return None;
    }
    let name = name.to_owned();
    match library::provides(&name) {
        Ok(true) => Some(Function::new(move |Rest(given): Rest<Value>| call(&name, &given))),
        Ok(false) => None,
        Err(error) => Some(Function::failing(error.message)),
    }
}

fn call(name: &str, given: &[Value]) -> CallResult {
    let as_json = |value| Ok(serde_json::from_str(&json::encode(value, Layout::Compact)?)?);
    let arguments: Vec<_> = given.iter().map(as_json).collect::<CallResult<_>>()?;
    let result = library::call(name, &arguments).map_err(|error| error.message)?;
    // As a float, a million would print as 1e+06.
    match result.as_i64() {
        Some(whole) => Ok(Value::Int(whole)),
        None => Ok(json::decode(result.to_string().as_bytes())?),
    }
}
