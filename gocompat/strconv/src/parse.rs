//! Text to numbers and booleans.

use std::fmt;

use NumErrorKind::{Range, Syntax};

/// `*strconv.NumError`; displays as `strconv.ParseInt: parsing "x": invalid syntax`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NumError {
    function: &'static str,
    input: Vec<u8>,
    /// What was wrong with the input.
    pub kind: NumErrorKind,
}

/// Why a number was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumErrorKind {
    /// It is not a number.
    Syntax,
    /// It does not fit. Go also returns the nearest value that does.
    Range,
}

impl fmt::Display for NumError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = if self.kind == Syntax { "invalid syntax" } else { "value out of range" };
        write!(f, "strconv.{}: parsing {}: {reason}", self.function, crate::quote(&self.input))
    }
}

impl std::error::Error for NumError {}

fn blame(function: &'static str, input: &[u8]) -> impl FnOnce(NumErrorKind) -> NumError {
    move |kind| NumError { function, input: input.to_vec(), kind }
}

/// `strconv.ParseBool`.
pub fn parse_bool(text: impl AsRef<[u8]>) -> Result<bool, NumError> {
    match text.as_ref() {
        b"1" | b"t" | b"T" | b"true" | b"TRUE" | b"True" => Ok(true),
        b"0" | b"f" | b"F" | b"false" | b"FALSE" | b"False" => Ok(false),
        other => Err(blame("ParseBool", other)(Syntax)),
    }
}

/// `strconv.Atoi`.
pub fn atoi(text: impl AsRef<[u8]>) -> Result<i64, NumError> {
    signed(text.as_ref(), 10).map_err(blame("Atoi", text.as_ref()))
}

/// `strconv.ParseInt(text, base, 64)`. Base 0 reads a prefix and allows underscores.
pub fn parse_int(text: impl AsRef<[u8]>, base: u32) -> Result<i64, NumError> {
    signed(text.as_ref(), base).map_err(blame("ParseInt", text.as_ref()))
}

/// `strconv.ParseUint(text, base, 64)`. Base 0 reads a prefix and allows underscores.
pub fn parse_uint(text: impl AsRef<[u8]>, base: u32) -> Result<u64, NumError> {
    unsigned(text.as_ref(), base).map_err(blame("ParseUint", text.as_ref()))
}

/// `strconv.ParseFloat(text, 64)`.
pub fn parse_float(text: impl AsRef<[u8]>) -> Result<f64, NumError> {
    float(text.as_ref()).map_err(blame("ParseFloat", text.as_ref()))
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

fn split_prefix(text: &[u8]) -> Option<(u32, &[u8])> {
    match text {
        [_, _] => None,
        [b'0', b'b' | b'B', rest @ ..] => Some((2, rest)),
        [b'0', b'o' | b'O', rest @ ..] => Some((8, rest)),
        [b'0', b'x' | b'X', rest @ ..] => Some((16, rest)),
        _ => None,
    }
}

/// An underscore must precede a digit, and follow a digit or the base prefix.
fn underscores_separate_digits(text: &[u8]) -> bool {
    let base = split_prefix(text).map(|(base, _)| base);
    let is_digit = |at: usize| {
        text.get(at).is_some_and(|&b| char::from(b).is_digit(base.unwrap_or(10).max(10)))
    };
    (0..text.len())
        .filter(|&at| text[at] == b'_')
        .all(|at| at > 0 && (is_digit(at - 1) || at == 2 && base.is_some()) && is_digit(at + 1))
}

fn signed(text: &[u8], base: u32) -> Result<i64, NumErrorKind> {
    let (negative, digits) = split_sign(text);
    let magnitude = i128::from(unsigned(digits, base)?);
    i64::try_from(if negative { -magnitude } else { magnitude }).map_err(|_| Range)
}

fn unsigned(text: &[u8], base: u32) -> Result<u64, NumErrorKind> {
    let (radix, digits) = match (base, text) {
        (_, []) | (1 | 37.., _) => return Err(Syntax),
        (0, [b'0', ..]) => split_prefix(text).unwrap_or((8, text)),
        (0, _) => (10, text),
        _ => (base, text),
    };
    let value =
        digits.iter().filter(|&&byte| base != 0 || byte != b'_').try_fold(0u64, |sum, &byte| {
            let digit = char::from(byte).to_digit(radix).ok_or(Syntax)?;
            sum.checked_mul(radix.into()).and_then(|sum| sum.checked_add(digit.into())).ok_or(Range)
        })?;
    if underscores_separate_digits(text) { Ok(value) } else { Err(Syntax) }
}

fn float(text: &[u8]) -> Result<f64, NumErrorKind> {
    if text.eq_ignore_ascii_case(b"nan") {
        return Ok(f64::NAN);
    }
    let (negative, body) = split_sign(text);
    let sign = if negative { -1.0 } else { 1.0 };
    if body.eq_ignore_ascii_case(b"inf") || body.eq_ignore_ascii_case(b"infinity") {
        return Ok(sign * f64::INFINITY);
    }
    if !matches!(body, [b'0'..=b'9' | b'.', ..]) || !underscores_separate_digits(body) {
        return Err(Syntax);
    }
    let mut body = std::borrow::Cow::from(str::from_utf8(body).map_err(|_| Syntax)?);
    if body.contains('_') {
        body = body.replace('_', "").into();
    }
    let magnitude = match body.strip_prefix("0x").or(body.strip_prefix("0X")) {
        Some(hex) => hex_float(hex),
        None => body.parse().ok(),
    };
    let magnitude = magnitude.ok_or(Syntax)?;
    if magnitude.is_finite() { Ok(sign * magnitude) } else { Err(Range) }
}

/// Reads `1.8p3`, rounding to the nearest float with ties to even.
fn hex_float(text: &str) -> Option<f64> {
    let (digits, power) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let (negative, power) = split_sign(power.as_bytes());
    if power.is_empty() || whole.len() + fraction.len() == 0 {
        return None;
    }
    let power = power.iter().try_fold(0, |sum: i64, &byte| {
        Some((sum * 10 + i64::from(char::from(byte).to_digit(10)?)).min(1 << 40))
    })?;
    let mut exponent = if negative { -power } else { power } - 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits beyond the precision matter only as a tie-breaker.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    if mantissa == 0 {
        return Some(0.0);
    }
    let top = exponent + i64::from(mantissa.ilog2());
    if !(-1075..=1023).contains(&top) {
        return Some(if top < 0 { 0.0 } else { f64::INFINITY });
    }
    // Scale so that the last bit a float can keep is bit 64.
    let last = (top - 52).max(-1074);
    let scaled = u128::from(mantissa) << (64 + exponent - last);
    let (kept, dropped) = ((scaled >> 64) as u64, scaled as u64);
    let round_up = dropped > 1 << 63 || dropped == 1 << 63 && kept % 2 == 1;
    Some(f64::from_bits((((last + 1074) as u64) << 52) + kept + u64::from(round_up)))
}
