//! Go's `base32.StdEncoding`.

use crate::{CorruptInput, is_line_break, regroup};

const ALPHABET: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/// Encodes with padding.
pub fn encode(bytes: &[u8]) -> String {
    crate::encode(bytes, ALPHABET, 8)
}

/// Needs padding, but ignores line breaks, and a few bytes after the padding.
pub fn decode(text: &[u8]) -> Result<Vec<u8>, CorruptInput> {
    let text: Vec<u8> = text.iter().copied().filter(|&byte| !is_line_break(byte)).collect();
    let digits: Vec<u8> = text.iter().map_while(|&symbol| digit(symbol)).collect();
    let (end, in_group) = (digits.len(), digits.len() % 8);
    let tail = &text[end..];
    let fault = match tail {
        [] => (in_group > 0).then_some(end - in_group),
        [b'=', ..] if in_group >= 2 && tail.len() <= 8 => match tail.get(..8 - in_group) {
            None => Some(text.len()),
            Some(padding) => match padding.iter().position(|&byte| byte != b'=') {
                Some(stray) => Some(end + stray - 1),
                None => matches!(in_group, 3 | 6).then_some(end),
            },
        },
        _ => Some(end),
    };
    match fault {
        Some(position) => Err(CorruptInput { encoding: "base32", position }),
        None => Ok(regroup(digits, 5, 8)),
    }
}

fn digit(symbol: u8) -> Option<u8> {
    match symbol {
        b'A'..=b'Z' => Some(symbol - b'A'),
        b'2'..=b'7' => Some(symbol - b'2' + 26),
        _ => None,
    }
}
