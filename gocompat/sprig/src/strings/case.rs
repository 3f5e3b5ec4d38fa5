//! Changes of case. Each turns an invalid byte into U+FFFD.

use std::mem;

use go_strconv::unicode::{is_digit, is_letter, is_lower, is_upper, to_lower, to_title, to_upper};
use go_strconv::utf8;

use super::words::is_connector;

pub fn map(text: &[u8], change: impl FnMut(char) -> char) -> Vec<u8> {
    let mut changed = String::with_capacity(text.len());
    changed.extend(utf8::runes(text).map(change));
    changed.into()
}

/// Changes each rune that starts the text or follows a separator.
fn map_initials(text: &[u8], separates: fn(char) -> bool, change: fn(char) -> char) -> Vec<u8> {
    let mut initial = true;
    map(text, |rune| if mem::replace(&mut initial, separates(rune)) { change(rune) } else { rune })
}

pub fn title(text: &[u8]) -> Vec<u8> {
    let separates = |rune: char| {
        rune.is_whitespace()
            || rune.is_ascii() && !(rune == '_' || is_letter(rune) || is_digit(rune))
    };
    map_initials(text, separates, to_title)
}

pub fn untitle(text: &[u8]) -> Vec<u8> {
    map_initials(text, char::is_whitespace, to_lower)
}

pub fn swap(text: &[u8]) -> Vec<u8> {
    let mut initial = true;
    map(text, |rune| match mem::replace(&mut initial, rune.is_whitespace()) {
        true if is_lower(rune) => to_title(rune),
        false if is_lower(rune) => to_upper(rune),
        _ if is_letter(rune) => to_lower(rune),
        _ => rune,
    })
}

/// `some_words` to `SomeWords`. A word's leading run of capitals keeps only its first.
pub fn pascal(text: &[u8]) -> Vec<u8> {
    let text = utf8::lossy(text);
    let words = text.trim_start_matches(is_connector);
    let mut out = text[..text.len() - words.len()].to_owned();
    if words.is_empty() {
        // xstrings writes the last of nothing but connectors twice.
        out.extend(text.chars().next_back());
    }
    let (mut previous, mut in_capitals) = (None, false);
    for rune in words.chars() {
        if !is_connector(rune) && previous.is_none_or(is_connector) {
            out.truncate(out.len() - previous.map_or(0, char::len_utf8));
            out.push(to_upper(rune));
            in_capitals = is_upper(rune);
        } else {
            in_capitals &= is_upper(rune);
            out.push(if in_capitals { to_lower(rune) } else { rune });
        }
        previous = Some(rune);
    }
    out.into()
}
