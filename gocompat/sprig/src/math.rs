//! Integer arithmetic, rounding and sequences. Integers wrap around, as in Go.

use std::iter;

use go_template::{CallResult, Element, Function, Limit, List, Rest, Value, limits};

use crate::Values;
use crate::convert::{to_float, to_int};

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "add" => Function::new(|Rest(terms): Values| {
            Value::Int64(terms.iter().map(to_int).fold(0, i64::wrapping_add))
        }),
        "add1" => Function::new(|value| Value::Int64(to_int(&value).wrapping_add(1))),
        "sub" => Function::new(|a, b| Value::Int64(to_int(&a).wrapping_sub(to_int(&b)))),
        "mul" => fold_integers(i64::wrapping_mul),
        "div" => division(i64::wrapping_div),
        "mod" => division(i64::wrapping_rem),
        "max" | "biggest" => fold_integers(i64::max),
        "min" => fold_integers(i64::min),
        "maxf" => fold_floats(larger),
        "minf" => fold_floats(|a, b| -larger(-a, -b)),
        "floor" => Function::new(|value| to_float(&value).floor()),
        "ceil" => Function::new(|value| to_float(&value).ceil()),
        "round" => Function::new(round),
        "until" => Function::new(|stop: i64| until(0, stop, if stop < 0 { -1 } else { 1 })),
        "untilStep" => Function::new(until),
        "seq" => Function::new(seq),
        _ => return None,
    })
}

fn fold_integers(combine: fn(i64, i64) -> i64) -> Function {
    Function::new(move |first, Rest(rest): Values| {
        Value::Int64(rest.iter().map(to_int).fold(to_int(&first), combine))
    })
}

fn fold_floats(combine: fn(f64, f64) -> f64) -> Function {
    Function::new(move |first, Rest(rest): Values| {
        rest.iter().map(to_float).fold(to_float(&first), combine)
    })
}

fn division(divide: fn(i64, i64) -> i64) -> Function {
    Function::new(move |dividend, divisor| match to_int(&divisor) {
        0 => Err("runtime error: integer divide by zero".into()),
        divisor => Ok(Value::Int64(divide(to_int(&dividend), divisor))),
    })
}

/// `math.Max`, where only infinity beats NaN.
fn larger(a: f64, b: f64) -> f64 {
    if (a.is_nan() || b.is_nan()) && a.max(b) != f64::INFINITY {
        f64::NAN
    } else if a == b && a.is_sign_positive() {
        a
    } else if a == b {
        b
    } else {
        a.max(b)
    }
}

fn round(value: Value, places: i64, Rest(threshold): Rest<f64>) -> f64 {
    let scale = power_of_ten(places);
    let scaled = to_float(&value) * scale;
    let up = scaled.fract() >= threshold.first().copied().unwrap_or(0.5);
    (if up { scaled.ceil() } else { scaled.floor() }) / scale
}

/// `math.Pow(10, exponent)` with its rounding errors, which are those of repeated squaring.
/// Squaring five has the same errors, and does not overflow on the way.
fn power_of_ten(exponent: i64) -> f64 {
    let exponent = exponent.clamp(-400, 400);
    let squares = iter::successors(Some(5.0), |square: &f64| Some(square * square));
    let bits = (0..9).map(|bit| exponent.abs() >> bit & 1 == 1);
    let fives: f64 = iter::zip(bits, squares).filter_map(|(set, s)| set.then_some(s)).product();
    let twos = f64::from_bits(((1023 + exponent) as u64) << 52);
    (if exponent < 0 { fives.recip() } else { fives }) * twos
}

fn steps(start: i64, stop: i64, step: i64) -> Result<impl Iterator<Item = i64>, Limit> {
    let steps = iter::successors(Some(start), move |at| Some(at.wrapping_add(step)))
        .take_while(move |&at| step > 0 && at < stop || step < 0 && at > stop);
    limits::items(steps.clone().take(limits::ITEMS + 1).count())?;
    Ok(steps)
}

fn until(start: i64, stop: i64, step: i64) -> CallResult<List> {
    Ok(List::appended(Element::Int, steps(start, stop, step)?.map(Value::Int).collect()))
}

fn seq(Rest(numbers): Rest<i64>) -> CallResult<String> {
    let (first, step, last) = match numbers[..] {
        [last] => (1, None, last),
        [first, last] => (first, None, last),
        [first, step, last] if first <= last || step <= 0 => (first, Some(step), last),
        _ => return Ok(String::new()),
    };
    let direction = if last < first { -1 } else { 1 };
    let numbers = steps(first, last.wrapping_add(direction), step.unwrap_or(direction))?;
    Ok(numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(" "))
}
