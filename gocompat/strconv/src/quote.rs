//! Go string and rune literals.

use std::fmt::Write;

use crate::{unicode, utf8};

const NAMED_ESCAPES: [(char, u8); 8] = [
    ('\x07', b'a'),
    ('\x08', b'b'),
    ('\x0c', b'f'),
    ('\n', b'n'),
    ('\r', b'r'),
    ('\t', b't'),
    ('\x0b', b'v'),
    ('\\', b'\\'),
];

/// `strconv.Quote`, which is also `%q`.
pub fn quote(text: impl AsRef<[u8]>) -> String {
    literal(text.as_ref(), '"', unicode::is_print)
}

/// `strconv.QuoteToASCII`.
pub fn quote_ascii(text: impl AsRef<[u8]>) -> String {
    literal(text.as_ref(), '"', is_ascii_print)
}

/// `strconv.QuoteRune`.
pub fn quote_rune(rune: char) -> String {
    literal(rune.encode_utf8(&mut [0; 4]).as_bytes(), '\'', unicode::is_print)
}

/// `strconv.QuoteRuneToASCII`.
pub fn quote_rune_ascii(rune: char) -> String {
    literal(rune.encode_utf8(&mut [0; 4]).as_bytes(), '\'', is_ascii_print)
}

/// `strconv.CanBackquote`.
pub fn can_backquote(text: impl AsRef<[u8]>) -> bool {
    let breaks =
        |rune: char| matches!(rune, '`' | '\u{feff}') || rune.is_ascii_control() && rune != '\t';
    str::from_utf8(text.as_ref()).is_ok_and(|text| !text.contains(breaks))
}

fn is_ascii_print(rune: char) -> bool {
    matches!(rune, ' '..='~')
}

fn literal(text: &[u8], mark: char, verbatim: fn(char) -> bool) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push(mark);
    for (rune, bytes) in utf8::pieces(text) {
        let code = u32::from(rune);
        let _infallible = match (bytes, NAMED_ESCAPES.iter().find(|(named, _)| *named == rune)) {
            (_, Some(&(_, letter))) => write!(out, "\\{}", char::from(letter)),
            _ if rune == mark => write!(out, "\\{mark}"),
            ([byte @ (..b' ' | 0x7f..)], _) => write!(out, "\\x{byte:02x}"),
            _ if verbatim(rune) => out.write_char(rune),
            _ if code < 0x10000 => write!(out, "\\u{code:04x}"),
            _ => write!(out, "\\U{code:08x}"),
        };
    }
    out.push(mark);
    out
}

/// `strconv.Unquote`; `None` is its `invalid syntax`.
pub fn unquote(text: impl AsRef<[u8]>) -> Option<Vec<u8>> {
    let (mark, mut rest) = match text.as_ref() {
        [b'`', raw @ .., b'`'] if !raw.contains(&b'`') => {
            return Some(raw.iter().copied().filter(|&byte| byte != b'\r').collect());
        }
        [mark @ (b'"' | b'\''), body @ .., end] if mark == end && !body.contains(&b'\n') => {
            (*mark, body)
        }
        _ => return None,
    };
    let mut out = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        let (rune, tail) = unquote_char(rest, mark)?;
        match rest {
            [b'\\', b'x' | b'0'..=b'7', ..] => out.push(rune as u8),
            _ => utf8::push(&mut out, rune),
        }
        if mark == b'\'' && !tail.is_empty() {
            return None;
        }
        rest = tail;
    }
    Some(out)
}

/// `strconv.UnquoteChar`: the first character or escape inside a literal quoted with `mark`, and
/// what follows it.
pub fn unquote_char(text: &[u8], mark: u8) -> Option<(char, &[u8])> {
    fn number(text: &[u8], length: usize, radix: u32) -> Option<(char, &[u8])> {
        let (digits, rest) = text.split_at_checked(length)?;
        let code = digits
            .iter()
            .try_fold(0, |sum, &b| Some(sum * radix + char::from(b).to_digit(radix)?))?;
        Some((char::from_u32(code)?, rest))
    }
    match text {
        [b'\\', b'x', rest @ ..] => number(rest, 2, 16),
        [b'\\', b'u', rest @ ..] => number(rest, 4, 16),
        [b'\\', b'U', rest @ ..] => number(rest, 8, 16),
        [b'\\', b'0'..=b'3', ..] => number(&text[1..], 3, 8),
        [b'\\', escaped, rest @ ..] if *escaped == mark => Some((mark.into(), rest)),
        [b'\\', escaped, rest @ ..] => NAMED_ESCAPES
            .iter()
            .find(|(_, letter)| letter == escaped)
            .map(|&(rune, _)| (rune, rest)),
        [first, ..] if *first == mark || *first == b'\\' => None,
        _ => utf8::decode(text).map(|(rune, width)| (rune, &text[width..])),
    }
}
