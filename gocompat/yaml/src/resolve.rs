//! What unquoted text means.

use go_strconv::{parse_float, parse_int, parse_uint};

use crate::Dialect;
use crate::data::Scalar;
use crate::timestamp::Timestamp;

/// The value of `text`, unless it is just a string.
pub fn implicit(text: &str, dialect: Dialect) -> Option<Scalar> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Scalar::Null,
        "true" | "True" | "TRUE" => Scalar::Bool(true),
        "false" | "False" | "FALSE" => Scalar::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Scalar::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Scalar::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Scalar::Float(f64::NEG_INFINITY),
        _ => match text.as_bytes()[0] {
            b'.' => Scalar::Float(parse_float(text).ok()?),
            b'0'..=b'9' | b'+' | b'-' => {
                Timestamp::parse(text).map(Scalar::Time).or_else(|| number(text, dialect))?
            }
            _ if dialect == Dialect::V2 => Scalar::Bool(old_bool(text)?),
            _ => return None,
        },
    })
}

/// Whether some YAML 1.1 reader would take `text`, unquoted, for anything but a string.
pub fn is_ambiguous(text: &str, dialect: Dialect) -> bool {
    // The longest word with a meaning is `false`.
    if text.len() > 5 && text.as_bytes()[0].is_ascii_alphabetic() {
        return false;
    }
    implicit(text, dialect).is_some() || old_bool(text).is_some() || is_base_60(text)
}

fn old_bool(text: &str) -> Option<bool> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

fn number(text: &str, dialect: Dialect) -> Option<Scalar> {
    if !text.bytes().all(|byte| byte.is_ascii_hexdigit() || b"+-._xXoO".contains(&byte)) {
        return None;
    }
    let text = text.replace('_', "");
    if let Ok(int) = parse_int(&text, 0) {
        return Some(Scalar::Int(int));
    }
    if let Ok(uint) = parse_uint(&text, 0) {
        return Some(Scalar::Uint(uint));
    }
    // go-yaml also takes a sign after the prefix, as in `0b-11`.
    match text.split_at_checked(2) {
        Some(("0b", digits)) => parse_int(digits, 2).ok().map(Scalar::Int),
        Some(("0o", digits)) if dialect == Dialect::V3 => {
            parse_int(digits, 8).ok().map(Scalar::Int)
        }
        _ => parse_float(&text).ok().map(Scalar::Float),
    }
}

/// Whether `text` looks like `190:20:30.15`.
fn is_base_60(text: &str) -> bool {
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !text.starts_with(|first: char| first.is_ascii_digit()) {
        return false;
    }
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let is_place =
        |part: &str| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    whole.split_once(':').is_some_and(|(first, places)| {
        is_digits(first) && places.split(':').all(is_place) && is_digits(fraction)
    })
}
