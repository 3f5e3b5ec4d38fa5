//! Go's `fmt`.

mod directive;
mod float;
mod printer;
mod scalar;

use printer::Printer;

pub use directive::sprintf;

use crate::{Kind, Limit, Str, Value};

/// Appends `value` as `%v` prints it.
pub fn append(out: &mut Vec<u8>, value: &Value) -> Result<(), Limit> {
    Printer::new(out).operand(value, 'v')
}

/// `value` as `%v` prints it.
pub fn to_string(value: &Value) -> Result<Str, Limit> {
    match value {
        Value::String(text) => Ok(text.clone()),
        _ => sprint(std::slice::from_ref(value)).map(Str::from),
    }
}

/// `fmt.Sprint`, which puts a space between two operands if neither is a string.
pub fn sprint(operands: &[Value]) -> Result<Vec<u8>, Limit> {
    join(operands, |left, right| left.kind() != Kind::String && right.kind() != Kind::String)
}

/// `fmt.Sprintln`.
pub fn sprintln(operands: &[Value]) -> Result<Vec<u8>, Limit> {
    let mut line = join(operands, |_, _| true)?;
    line.push(b'\n');
    Ok(line)
}

fn join(operands: &[Value], spaced: fn(&Value, &Value) -> bool) -> Result<Vec<u8>, Limit> {
    let mut out = Vec::new();
    let mut printer = Printer::new(&mut out);
    for (index, operand) in operands.iter().enumerate() {
        if index > 0 && spaced(&operands[index - 1], operand) {
            printer.write(" ");
        }
        printer.operand(operand, 'v')?;
    }
    Ok(out)
}
