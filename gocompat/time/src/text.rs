//! Small pieces of reading and quoting that times and durations share.

use std::fmt::{self, Write};

/// Prints as `time` quotes: every byte outside ASCII in hexadecimal.
pub struct Quoted<'a>(pub &'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b'"' | b'\\' => write!(f, "\\{}", char::from(byte))?,
                b' '..0x80 => f.write_char(byte.into())?,
                _ => write!(f, "\\x{byte:02x}")?,
            }
        }
        f.write_char('"')
    }
}

pub fn take_while<'a>(text: &mut &'a [u8], wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|byte| wanted(byte)).count());
    *text = rest;
    taken
}

pub fn take_digits<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    take_while(text, u8::is_ascii_digit)
}

pub fn eat(text: &mut &[u8], prefix: &[u8]) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

/// Takes a `+` or `-` and returns it as 1 or -1.
pub fn take_sign(text: &mut &[u8]) -> Option<i64> {
    eat(text, b"+").then_some(1).or_else(|| eat(text, b"-").then_some(-1))
}

/// The value of nothing but digits, if it is at most 2⁶³. No digits are zero.
pub fn number(digits: &[u8]) -> Option<u64> {
    digits.iter().try_fold(0, |value, &digit| with_digit(value, digit))
}

pub fn with_digit(value: u64, digit: u8) -> Option<u64> {
    let longer = value.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into());
    longer.filter(|&longer| longer <= 1 << 63)
}
