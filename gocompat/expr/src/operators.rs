use std::cmp::Ordering;

use go_regexp::Regexp;
use go_time::Duration;

use crate::Value::{self, Float, Int, Text};
use crate::{BUDGET, Error, Result, fail};

pub fn unary(operator: &str, operand: &Value) -> Result<Value> {
    match (operator, operand) {
        ("not" | "!", _) => Ok((!operand.bool()?).into()),
        ("-", Int(number)) => Ok(Int(number.wrapping_neg())),
        ("-", _) => Ok(Float(-operand.float()?)),
        _ => Ok(operand.clone()),
    }
}

pub fn binary(operator: &str, left: &Value, right: &Value) -> Result<Value> {
    let is = |test: fn(Ordering) -> bool| Ok(compare(left, right)?.is_some_and(test).into());
    match operator {
        "==" => Ok(equal(left, right).into()),
        "!=" => Ok((!equal(left, right)).into()),
        "<" => is(Ordering::is_lt),
        ">" => is(Ordering::is_gt),
        "<=" => is(Ordering::is_le),
        ">=" => is(Ordering::is_ge),
        "in" => holds(right, left).map(Value::from),
        "matches" | "contains" | "startsWith" | "endsWith" if left.is_nil() || right.is_nil() => {
            Ok(false.into())
        }
        "matches" => {
            Ok(Regexp::new(right.text()?).map_err(Error::new)?.is_match(left.text()?).into())
        }
        "contains" => Ok(left.text()?.contains(right.text()?).into()),
        "startsWith" => Ok(left.text()?.starts_with(right.text()?).into()),
        "endsWith" => Ok(left.text()?.ends_with(right.text()?).into()),
        ".." => match (left.int()?, right.int()?) {
            (first, last) if last.saturating_sub(first) >= BUDGET => fail("memory budget exceeded"),
            (first, last) => Ok((first..=last).map(Int).collect()),
        },
        _ => arithmetic(operator, left, right).ok_or_else(|| invalid(operator, left, right)),
    }
}

fn arithmetic(operator: &str, left: &Value, right: &Value) -> Option<Value> {
    use Value::{Duration as Span, Time};
    Some(match (left, operator, right) {
        (Int(left), "+", Int(right)) => Int(left.wrapping_add(*right)),
        (Int(left), "-", Int(right)) => Int(left.wrapping_sub(*right)),
        (Int(left), "*", Int(right)) => Int(left.wrapping_mul(*right)),
        (_, "%", _) => Int(whole(left)?.checked_rem(whole(right)?)?),
        (Text(left), "+", Text(right)) => format!("{left}{right}").into(),
        (Time(time), "+", Span(span)) | (Span(span), "+", Time(time)) => Time(time.plus(*span)),
        (Time(time), "-", Span(span)) => Time(time.plus(Duration(span.0.wrapping_neg()))),
        (Time(left), "-", Time(right)) => Span(left.since(right)),
        (Span(left), "+", Span(right)) => Span(Duration(left.0.wrapping_add(right.0))),
        (Span(left), "-", Span(right)) => Span(Duration(left.0.wrapping_sub(right.0))),
        (Span(Duration(span)), "*", Int(factor) | Span(Duration(factor)))
        | (Int(factor), "*", Span(Duration(span))) => Span(Duration(span.wrapping_mul(*factor))),
        (Span(span), "*", Float(factor)) | (Float(factor), "*", Span(span)) => {
            Float(span.0 as f64 * factor)
        }
        _ => {
            let (left, right) = (left.float().ok()?, right.float().ok()?);
            Float(match operator {
                "+" => left + right,
                "-" => left - right,
                "*" => left * right,
                "/" => left / right,
                _ => left.powf(right),
            })
        }
    })
}

/// An integer that has been through JSON is a float.
fn whole(number: &Value) -> Option<i64> {
    number.int().ok().filter(|_| number.float().is_ok_and(|number| number.fract() == 0.0))
}

fn holds(collection: &Value, item: &Value) -> Result<bool> {
    match collection {
        Value::Nil => Ok(false),
        Value::Map(map) => Ok(map.entries.contains_key(&item.to_string())),
        Value::Object(object) => Ok(object.field(item.text()?).is_some()),
        _ => Ok(collection.list()?.iter().any(|each| equal(each, item))),
    }
}

pub fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Nil, Value::Nil) => true,
        (Value::Bool(left), Value::Bool(right)) => left == right,
        (Value::Bytes(left), Value::Bytes(right)) => left == right,
        (Value::List(left), Value::List(right)) => {
            left.len() == right.len()
                && left.iter().zip(&**right).all(|(left, right)| equal(left, right))
        }
        (Value::Map(left), Value::Map(right)) => {
            let mut values = left.entries.values().zip(right.entries.values());
            left.entries.keys().eq(right.entries.keys())
                && values.all(|(left, right)| equal(left, right))
        }
        (Value::Object(_), Value::Object(_)) => left.to_json() == right.to_json(),
        _ => compare(left, right) == Ok(Some(Ordering::Equal)),
    }
}

/// None if either is not a number in the sense of NaN.
pub fn compare(left: &Value, right: &Value) -> Result<Option<Ordering>> {
    Ok(match (left, right) {
        (Int(left), Int(right)) => Some(left.cmp(right)),
        (Text(left), Text(right)) => Some(left.cmp(right)),
        (Value::Time(left), Value::Time(right)) => Some(left.compare(right)),
        (Value::Duration(left), Value::Duration(right)) => Some(left.0.cmp(&right.0)),
        _ => match (left.float(), right.float()) {
            (Ok(left), Ok(right)) => left.partial_cmp(&right),
            _ => return Err(invalid("<", left, right)),
        },
    })
}

fn invalid(operator: &str, left: &Value, right: &Value) -> Error {
    match right {
        Int(0) if operator == "%" => Error::new("integer divide by zero"),
        _ => Error(format!(
            "invalid operation: {} {operator} {}",
            left.type_name(),
            right.type_name()
        )),
    }
}
