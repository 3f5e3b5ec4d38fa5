//! Number and character constants.

use go_strconv::{parse_float, parse_int, parse_uint, quote, unquote_char};

use super::lexer::is_word;
use crate::{CallResult, Value};

/// An untyped constant, in each form that holds it exactly.
pub struct Number {
    pub literal: Box<str>,
    pub int: Option<i64>,
    pub uint: Option<u64>,
    pub float: Option<f64>,
    /// What it is where no parameter asks for a type; `None` if it overflows `int`.
    pub untyped: Option<Value>,
}

impl Number {
    pub fn rune(literal: &str) -> CallResult<Self> {
        match unquote_char(&literal.as_bytes()[1..], b'\'').ok_or("invalid syntax")? {
            (rune, b"'") => Ok(Self::real(literal, u32::from(rune).into()).preferring_int()),
            _ => Err(format!("malformed character constant: {literal}").into()),
        }
    }

    pub fn parse(literal: &str) -> CallResult<Self> {
        let (first, second) = literal.split_at(literal.len() - after_number(literal).len());
        if !second.is_empty() {
            let (real, imaginary) = complex_parts(first, second)?;
            return Ok(Self::complex(literal, real, imaginary));
        }
        if let Some(Ok(imaginary)) = literal.strip_suffix('i').map(parse_float) {
            return Ok(Self::complex(literal, 0.0, imaginary));
        }
        let looks_fractional = literal.contains(['.', 'e', 'E', 'p', 'P']);
        let (int, uint) = (parse_int(literal, 0).ok(), parse_uint(literal, 0).ok());
        if let Some(float) = int.map(|int| int as f64).or(uint.map(|uint| uint as f64)) {
            let uint = uint.or((int == Some(0)).then_some(0));
            let number = Self { int, uint, ..Self::real(literal, float) };
            // Go overlooks the sign here, so that -0x1e is a float.
            let hexadecimal = literal.starts_with("0x") || literal.starts_with("0X");
            return Ok(if looks_fractional && !hexadecimal {
                number
            } else {
                number.preferring_int()
            });
        }
        match parse_float(literal) {
            Ok(float) if looks_fractional => Ok(Self::real(literal, float)),
            Ok(_) => Err(format!("integer overflow: {}", quote(literal)).into()),
            Err(_) => Err(format!("illegal number syntax: {}", quote(literal)).into()),
        }
    }

    fn real(literal: &str, float: f64) -> Self {
        let whole = (float.fract() == 0.0).then_some(float as i128);
        Self {
            literal: literal.into(),
            int: whole.and_then(|whole| whole.try_into().ok()),
            uint: whole.and_then(|whole| whole.try_into().ok()),
            float: Some(float),
            untyped: Some(float.into()),
        }
    }

    fn preferring_int(self) -> Self {
        Self { untyped: self.int.map(Value::Int), ..self }
    }

    fn complex(literal: &str, real: f64, imaginary: f64) -> Self {
        let number =
            Self { untyped: Some(Value::Complex(real, imaginary)), ..Self::real(literal, real) };
        if imaginary == 0.0 {
            number
        } else {
            Self { int: None, uint: None, float: None, ..number }
        }
    }
}

/// The parts of `1+2i`, which Go reads with `fmt.Sscan`.
fn complex_parts(real: &str, imaginary: &str) -> CallResult<(f64, f64)> {
    let imaginary = imaginary.strip_suffix('i').unwrap_or(imaginary);
    let scannable = |part: &str| {
        let digits = part.trim_start_matches(['+', '-']).as_bytes();
        !matches!(digits, [b'0', b'b' | b'B' | b'o' | b'O', ..] | [_, .., b'i'])
    };
    if !scannable(real) || !scannable(imaginary) || imaginary.len() == 1 {
        return Err("syntax error scanning complex number".into());
    }
    Ok((parse_float(real)?, parse_float(imaginary)?))
}

/// The length of the number that starts `text`.
pub fn measure(text: &str) -> Result<usize, String> {
    let mut rest = after_number(text);
    let complex = rest.starts_with(['+', '-']);
    if complex {
        rest = after_number(rest);
    }
    let stray = rest.chars().next().filter(|&next| is_word(next)).map_or(0, char::len_utf8);
    let number = &text[..text.len() - rest.len() + stray];
    if stray > 0 || complex && !number.ends_with('i') {
        return Err(format!("bad number syntax: {}", quote(number)));
    }
    Ok(number.len())
}

/// What follows the real or imaginary number that starts `text`.
fn after_number(text: &str) -> &str {
    fn optional<'a>(text: &'a str, any_of: &[char]) -> &'a str {
        text.strip_prefix(any_of).unwrap_or(text)
    }
    fn digits(text: &str, radix: u32) -> &str {
        text.trim_start_matches(|digit: char| digit == '_' || digit.is_digit(radix))
    }
    let text = optional(text, &['+', '-']);
    let (radix, exponent_marks, text): (_, &[char], _) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &['p', 'P'], &text[2..]),
        [b'0', b'o' | b'O', ..] => (8, &[], &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &[], &text[2..]),
        _ => (10, &['e', 'E'], text),
    };
    let mut rest = digits(text, radix);
    if let Some(fraction) = rest.strip_prefix('.') {
        rest = digits(fraction, radix);
    }
    if let Some(exponent) = rest.strip_prefix(exponent_marks) {
        rest = digits(optional(exponent, &['+', '-']), 10);
    }
    optional(rest, &['i'])
}
