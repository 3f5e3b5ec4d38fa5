//! Decoding UTF-8 and UTF-16, and refusing what YAML does not allow.

use std::borrow::Cow;

use super::parser;
use super::scanner::Scanner;
use super::tree::Tree;
use crate::{Dialect, Error, ErrorKind, Position};

/// go-yaml decodes this many bytes at a time, and never sees a fault in a block it does not reach.
const BLOCK: usize = 512;

/// The text of a stream, up to its first bad character.
pub struct Source<'a> {
    text: Cow<'a, str>,
    fault: Option<Fault>,
}

struct Fault {
    problem: &'static str,
    /// Where in the text the block with the bad character starts.
    block: usize,
}

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
}

enum Undecodable {
    Truncated(&'static str),
    /// What is wrong, and how many bytes it takes to tell.
    Invalid(&'static str, usize),
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let (encoding, start) = match bytes {
            [0xFF, 0xFE, ..] => (Encoding::Utf16(u16::from_le_bytes), 2),
            [0xFE, 0xFF, ..] => (Encoding::Utf16(u16::from_be_bytes), 2),
            [0xEF, 0xBB, 0xBF, ..] => (Encoding::Utf8, 3),
            _ => (Encoding::Utf8, 0),
        };
        if let (Encoding::Utf8, Ok(text)) = (encoding, str::from_utf8(&bytes[start..]))
            && text.chars().all(is_allowed)
        {
            return Self { text: text.into(), fault: None };
        }
        Self::transcode(bytes, start, encoding)
    }

    fn transcode(bytes: &[u8], mut offset: usize, encoding: Encoding) -> Self {
        let mut text = String::new();
        let (mut block, mut block_end) = (0, BLOCK);
        while offset < bytes.len() {
            let next = match encoding {
                Encoding::Utf8 => next_utf8(&bytes[offset..]),
                Encoding::Utf16(unit) => next_utf16(&bytes[offset..], unit),
            };
            let (next, width) = match next {
                Ok((rune, width)) if is_allowed(rune) => (Ok(rune), width),
                Ok((_, width)) => (Err("control characters are not allowed"), width),
                Err(Undecodable::Invalid(problem, width)) => (Err(problem), width),
                Err(Undecodable::Truncated(problem)) => (Err(problem), BLOCK + 1),
            };
            if offset + width > block_end {
                (block, block_end) = (text.len(), offset + BLOCK);
            }
            match next {
                Ok(rune) => text.push(rune),
                Err(problem) => {
                    return Self { text: text.into(), fault: Some(Fault { problem, block }) };
                }
            }
            offset += width;
        }
        Self { text: text.into(), fault: None }
    }

    /// Parses the first document.
    pub(crate) fn parse(&self, dialect: Dialect) -> Result<Tree<'_>, Error> {
        let mut scanner = Scanner::new(&self.text, dialect);
        let tree = parser::first_document(&mut scanner);
        match &self.fault {
            Some(fault) if scanner.cursor.has_seen(fault.block) => {
                Err(Error::new(ErrorKind::Encoding, fault.problem, Position::after(&self.text)))
            }
            _ => tree,
        }
    }
}

fn is_allowed(rune: char) -> bool {
    matches!(rune, ' '..='~' | '\n' | '\t' | '\r' | '\u{85}' | '\u{A0}'..='\u{FFFD}' | '\u{10000}'..)
}

fn next_utf8(bytes: &[u8]) -> Result<(char, usize), Undecodable> {
    let (width, least) = match bytes[0].leading_ones() {
        0 => return Ok((bytes[0].into(), 1)),
        2 => (2, 0x80),
        3 => (3, 0x800),
        4 => (4, 0x10000),
        _ => return Err(Undecodable::Invalid("invalid leading UTF-8 octet", 1)),
    };
    let invalid = |problem| Undecodable::Invalid(problem, width);
    let tail =
        bytes.get(1..width).ok_or(Undecodable::Truncated("incomplete UTF-8 octet sequence"))?;
    if tail.iter().any(|byte| byte.leading_ones() != 1) {
        return Err(invalid("invalid trailing UTF-8 octet"));
    }
    let head = u32::from(bytes[0] & (0x7F >> width));
    let code = tail.iter().fold(head, |code, byte| code << 6 | u32::from(byte & 0x3F));
    if code < least {
        return Err(invalid("invalid length of a UTF-8 sequence"));
    }
    Ok((char::from_u32(code).ok_or(invalid("invalid Unicode character"))?, width))
}

fn next_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<(char, usize), Undecodable> {
    let units = bytes.as_chunks().0.iter().map(|&pair| unit(pair));
    match char::decode_utf16(units).next() {
        Some(Ok(rune)) => Ok((rune, rune.len_utf16() * 2)),
        None => Err(Undecodable::Truncated("incomplete UTF-16 character")),
        Some(Err(error)) if error.unpaired_surrogate() >= 0xDC00 => {
            Err(Undecodable::Invalid("unexpected low surrogate area", 2))
        }
        _ if bytes.len() < 4 => Err(Undecodable::Truncated("incomplete UTF-16 surrogate pair")),
        _ => Err(Undecodable::Invalid("expected low surrogate area", 4)),
    }
}
