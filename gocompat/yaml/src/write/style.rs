//! Choosing how to write a string.

use crate::syntax::is_break;
use crate::{Dialect, resolve};

#[derive(Clone, Copy)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
}

impl Style {
    pub(crate) fn of(text: &str, dialect: Dialect) -> Self {
        if resolve::is_ambiguous(text, dialect) {
            Self::DoubleQuoted
        } else if text.bytes().fold(true, |ascii, byte| ascii & matches!(byte, b' '..=b'~')) {
            Self::of_line(text)
        } else {
            Self::of_unusual(text, dialect)
        }
    }

    /// For printable text without line breaks.
    fn of_line(text: &str) -> Self {
        let bytes = text.as_bytes();
        let misleads = matches!(
            bytes,
            [b' ' | b'#' | b',' | b'[' | b']' | b'{' | b'}' | b'&' | b'*' | b'!', ..]
                | [b'|' | b'>' | b'\'' | b'"' | b'%' | b'@' | b'`', ..]
                | [b'-' | b'?']
                | [b'-' | b'?', b' ', ..]
                | [b'-', b'-', b'-', ..]
                | [b'.', b'.', b'.', ..]
                | [.., b' ' | b':']
        ) || bytes.windows(2).any(|pair| matches!(pair, b": " | b" #"));
        if misleads { Self::SingleQuoted } else { Self::Plain }
    }

    fn of_unusual(text: &str, dialect: Dialect) -> Self {
        let is_block = text.contains('\n');
        let keeps_tabs = is_block && dialect == Dialect::V3;
        let mut pairs = text.chars().zip(text.chars().skip(1));
        if !text.chars().all(|rune| is_printable(rune) || rune == '\t' && keeps_tabs)
            || pairs.clone().any(|(first, second)| first == ' ' && is_break(second))
        {
            Self::DoubleQuoted
        } else if is_block {
            if text.ends_with(' ') { Self::DoubleQuoted } else { Self::Literal }
        } else if pairs.any(|(first, second)| is_break(first) && second == ' ') {
            Self::DoubleQuoted
        } else if text.contains(is_break) {
            Self::SingleQuoted
        } else {
            Self::of_line(text)
        }
    }
}

/// Whether go-yaml writes the character as it is. It escapes all past U+FFFF, emoji included.
pub fn is_printable(rune: char) -> bool {
    matches!(rune, '\n' | ' '..='~' | '\u{A0}'..='\u{FFFD}') && rune != '\u{FEFF}'
}
