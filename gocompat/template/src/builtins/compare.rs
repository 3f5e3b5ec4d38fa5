//! `eq`, `lt` and their kin.

use std::rc::Rc;

use crate::{CallError, CallResult, Kind, Rest, Value, fmt};

/// The kinds that compare with each other.
#[derive(PartialEq)]
enum Class {
    Integer,
    Basic(Kind),
    Other,
}

fn class(value: &Value) -> Class {
    match value.kind() {
        Kind::Int | Kind::Int64 | Kind::Uint8 | Kind::Uint64 => Class::Integer,
        kind @ (Kind::Bool | Kind::Float64 | Kind::Complex128 | Kind::String) => Class::Basic(kind),
        _ => Class::Other,
    }
}

pub fn equals_any(value: Value, Rest(candidates): Rest<Value>) -> CallResult<bool> {
    if candidates.is_empty() {
        return Err("missing argument for comparison".into());
    }
    for candidate in &candidates {
        if equal(&value, candidate)? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn equal(a: &Value, b: &Value) -> CallResult<bool> {
    let type_of = |value: &Value| Value::from(value.type_name());
    match (a, b) {
        (Value::String(a), Value::String(b)) => Ok(a == b),
        (Value::Nil, other) | (other, Value::Nil) => Ok(other.is_nil()),
        _ if class(a) != class(b) => Err(incompatible(a, b)),
        _ if class(a) == Class::Integer => Ok(a.integer() == b.integer()),
        _ if a.kind() != b.kind() => {
            let operands = [a.clone(), type_of(a), type_of(b), b.clone()];
            Err(describe("non-comparable types %s: %v, %s: %v", &operands))
        }
        _ if a.is_nil() || b.is_nil() => Ok(a.is_nil() == b.is_nil()),
        (Value::List(_) | Value::Map(_), _) => {
            Err(describe("non-comparable type %s: %v", &[b.clone(), type_of(b)]))
        }
        (Value::Object(left), Value::Object(right)) if a.kind() == Kind::Pointer => {
            Ok(Rc::ptr_eq(left, right))
        }
        _ => Ok(a.deep_equal(b)?),
    }
}

pub fn less(a: &Value, b: &Value) -> CallResult<bool> {
    match (a, b, class(a), class(b)) {
        (Value::String(a), Value::String(b), ..) => Ok(a < b),
        (Value::Float(a), Value::Float(b), ..) => Ok(a < b),
        (.., Class::Integer, Class::Integer) => Ok(a.integer() < b.integer()),
        (.., left, right) if left != right && left != Class::Other && right != Class::Other => {
            Err(incompatible(a, b))
        }
        _ => Err("invalid type for comparison".into()),
    }
}

pub fn less_or_equal(a: &Value, b: &Value) -> CallResult<bool> {
    Ok(less(a, b)? || equal(a, b)?)
}

fn incompatible(a: &Value, b: &Value) -> CallError {
    format!("incompatible types for comparison: {} and {}", a.type_name(), b.type_name()).into()
}

fn describe(format: &str, operands: &[Value]) -> CallError {
    match fmt::sprintf(format.as_bytes(), operands) {
        Ok(message) => go_strconv::utf8::lossy(&message).into(),
        Err(limit) => limit.into(),
    }
}
