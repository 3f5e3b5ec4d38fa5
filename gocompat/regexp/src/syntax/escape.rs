//! Single runes, written plainly or after a backslash.

use super::Cursor;
use crate::class::MAX_RUNE;
use crate::{Error, Problem};

pub fn literal(input: &mut Cursor) -> Result<u32, Error> {
    let start = *input;
    if !input.eat("\\") {
        return input.rune().map(u32::from);
    }
    if input.is_empty() {
        return Err(Problem::TrailingBackslash.at(b""));
    }
    let rune = match input.rune()? {
        'a' => Some(0x07),
        't' => Some(0x09),
        'n' => Some(0x0A),
        'v' => Some(0x0B),
        'f' => Some(0x0C),
        'r' => Some(0x0D),
        'x' if input.eat("{") => braced_hex(input)?,
        'x' => {
            let digits = input.rune()?.to_digit(16).zip(input.rune()?.to_digit(16));
            digits.map(|(high, low)| high * 16 + low)
        }
        // A lone digit would be a backreference.
        '1'..='7' if input.clone().digit(8).is_none() => None,
        first @ '0'..='7' => {
            let more = std::iter::from_fn(|| input.digit(8)).take(2);
            first.to_digit(8).map(|first| more.fold(first, |value, digit| value * 8 + digit))
        }
        other => (other.is_ascii() && !other.is_ascii_alphanumeric()).then_some(other.into()),
    };
    rune.ok_or_else(|| Problem::Escape.at(input.since(start)))
}

fn braced_hex(input: &mut Cursor) -> Result<Option<u32>, Error> {
    let mut value = None;
    while !input.eat("}") {
        let longer = input.rune()?.to_digit(16).map(|digit| value.unwrap_or(0) * 16 + digit);
        value = longer.filter(|&rune| rune <= MAX_RUNE);
        if value.is_none() {
            break;
        }
    }
    Ok(value)
}
