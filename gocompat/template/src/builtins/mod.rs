//! The functions that every Go template has.

mod collections;
mod compare;
mod escape;

use crate::function::Body;
use crate::{Function, Rest, Str, Type, Value, fmt};

type Values = Rest<Value>;

pub fn function(name: &str) -> Option<Function> {
    let special = |body| Function { parameters: &[Type::ANY; 2], variadic: true, body };
    Some(match name {
        "and" => special(Body::ShortCircuit(false)),
        "or" => special(Body::ShortCircuit(true)),
        "call" => special(Body::Call),
        "not" => Function::new(|value: Value| !value.is_true()),
        "len" => Function::new(collections::len),
        "index" => Function::new(collections::index),
        "slice" => Function::new(collections::slice),
        "eq" => Function::new(compare::equals_any),
        "ne" => Function::new(|a, b| Ok(!compare::equal(&a, &b)?)),
        "lt" => Function::new(|a, b| compare::less(&a, &b)),
        "le" => Function::new(|a, b| compare::less_or_equal(&a, &b)),
        "gt" => Function::new(|a, b| Ok(!compare::less_or_equal(&a, &b)?)),
        "ge" => Function::new(|a, b| Ok(!compare::less(&a, &b)?)),
        "print" => Function::new(|Rest(values): Values| Ok(fmt::sprint(&values)?)),
        "println" => Function::new(|Rest(values): Values| Ok(fmt::sprintln(&values)?)),
        "printf" => {
            Function::new(|format: Str, Rest(values): Values| Ok(fmt::sprintf(&format, &values)?))
        }
        "html" => Function::new(|values| escape::apply(escape::html, values)),
        "js" => Function::new(|values| escape::apply(escape::js, values)),
        "urlquery" => Function::new(|values| escape::apply(escape::url_query, values)),
        _ => return None,
    })
}
