//! Arithmetic on floats, done in decimal: `addf 0.1 0.2` is 0.3.

mod number;

use go_template::{CallResult, Function, Rest, Value};
use number::{Decimal, Error, Operand};

use crate::Values;
use crate::convert::to_float;

type Operation = fn(Decimal, Operand) -> Result<Decimal, Error>;

pub fn function(name: &str) -> Option<Function> {
    let operation: Operation = match name {
        "add1f" => return Some(Function::new(|a| fold(Decimal::plus, &a, &[Value::Int(1)]))),
        "addf" => {
            let add = |Rest(terms): Values| fold(Decimal::plus, &Value::Int(0), &terms);
            return Some(Function::new(add));
        }
        "subf" => Decimal::minus,
        "mulf" => Decimal::times,
        "divf" => Decimal::over,
        _ => return None,
    };
    Some(Function::new(move |first, Rest(rest): Values| fold(operation, &first, &rest)))
}

fn fold(operation: Operation, first: &Value, rest: &[Value]) -> CallResult<f64> {
    let operand = |value| Operand::new(to_float(value));
    let apply = |result, value| operation(result, operand(value)?);
    Ok(rest.iter().try_fold(operand(first)?.into(), apply)?.to_float())
}
