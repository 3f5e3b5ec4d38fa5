//! Go's `base64.StdEncoding`.

use crate::{CorruptInput, is_line_break, regroup};

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Encodes with padding.
pub fn encode(bytes: &[u8]) -> String {
    encode_with(ALPHABET, bytes)
}

/// Encodes with padding, in other symbols.
pub fn encode_with(alphabet: &[u8; 64], bytes: &[u8]) -> String {
    crate::encode(bytes, alphabet, 4)
}

/// Needs padding, but ignores line breaks and the unused bits of the last digit.
pub fn decode(text: &[u8]) -> Result<Vec<u8>, CorruptInput> {
    let corrupt = |position| Err(CorruptInput { encoding: "base64", position });
    let symbols = text.iter().copied().enumerate().filter(|&(_, byte)| !is_line_break(byte));
    let mut symbols = symbols.peekable();
    let mut digits = Vec::with_capacity(text.len());
    while let Some(digit) = symbols.peek().and_then(|&(_, symbol)| digit(symbol)) {
        digits.push(digit);
        symbols.next();
    }
    match (digits.len() % 4, symbols.next()) {
        (0, None) | (3, Some((_, b'='))) => {}
        (2, Some((_, b'='))) => match symbols.next() {
            Some((_, b'=')) => {}
            Some((position, _)) => return corrupt(position - 1),
            None => return corrupt(text.len()),
        },
        (_, Some((position, _))) => return corrupt(position),
        (unfinished, None) => return corrupt(text.len() - unfinished),
    }
    match symbols.next() {
        Some((position, _)) => corrupt(position),
        None => Ok(regroup(digits, 6, 8)),
    }
}

fn digit(symbol: u8) -> Option<u8> {
    match symbol {
        b'A'..=b'Z' => Some(symbol - b'A'),
        b'a'..=b'z' => Some(symbol - b'a' + 26),
        b'0'..=b'9' => Some(symbol - b'0' + 52),
        b'+' => Some(62),
        b'/' => Some(63),
        _ => None,
    }
}
