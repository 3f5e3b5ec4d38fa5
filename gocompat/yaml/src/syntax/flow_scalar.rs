//! Plain and quoted scalars, which fold their line breaks.

use std::borrow::Cow;

use super::cursor::{Cursor, Mark, ends_word, is_blank, is_break};
use super::token::{Kind, Token};
use crate::Error;

/// Scans an unquoted scalar and the white space after it. Its lines start at `indent` or further.
pub fn plain<'a>(
    cursor: &mut Cursor<'a>,
    indent: usize,
    in_flow: bool,
) -> Result<Token<'a>, Error> {
    let start = cursor.mark;
    let mut text = Cow::Borrowed("");
    let mut gap = "";
    while !cursor.at_document_marker() && cursor.peek() != Some('#') {
        let word = cursor.take_until(|rune, rest| match rune {
            ':' => ends_word(rest),
            ',' | '?' | '[' | ']' | '{' | '}' => in_flow,
            _ => is_blank(rune) || is_break(rune),
        });
        if word.is_empty() {
            break;
        }
        if cursor.mark.line == start.line {
            text = cursor.since(start).into();
        } else {
            fold(gap, text.to_mut());
            text.to_mut().push_str(word);
        }
        gap = take_gap(cursor, indent, start)?;
        if gap.is_empty() || !in_flow && cursor.mark.column < indent {
            break;
        }
    }
    Ok(Token::with_text(Kind::Plain, start, text))
}

pub fn quoted<'a>(cursor: &mut Cursor<'a>, quote: char) -> Result<Token<'a>, Error> {
    let start = cursor.mark;
    let escape = if quote == '"' { '\\' } else { '\'' };
    let mut text = String::new();
    cursor.advance(1);
    loop {
        let cut_short = cursor.at_document_marker();
        cursor.require(!cut_short, start, "found unexpected document indicator")?;
        let is_special = |rune| rune == quote || rune == escape || is_blank(rune) || is_break(rune);
        text.push_str(cursor.take_while(|rune| !is_special(rune)));
        if cursor.peek().is_none() {
            return Err(cursor.error_at(start, start, "found unexpected end of stream"));
        } else if cursor.eat(quote) {
            if quote == '"' || !cursor.eat(quote) {
                return Ok(Token::with_text(Kind::Text, start, text));
            }
            text.push(quote);
        } else if !cursor.eat(escape) {
            fold(take_gap(cursor, 0, start)?, &mut text);
        } else if cursor.take_break().is_some() {
            text.extend(breaks(take_gap(cursor, 0, start)?));
        } else {
            text.push(unescape(cursor, start)?);
        }
    }
}

/// Moves over blanks and line breaks. No tab may stand in a line's first `indent` columns.
fn take_gap<'a>(cursor: &mut Cursor<'a>, indent: usize, scalar: Mark) -> Result<&'a str, Error> {
    let start = cursor.mark;
    cursor.take_blanks();
    while cursor.take_break().is_some() {
        cursor.take_while(|rune| rune == ' ');
        let indents_by_tab = cursor.mark.column < indent && cursor.peek() == Some('\t');
        cursor.require(
            !indents_by_tab,
            scalar,
            "found a tab character that violates indentation",
        )?;
        cursor.take_blanks();
    }
    Ok(cursor.since(start))
}

/// Appends what the white space between two words stands for.
fn fold(gap: &str, text: &mut String) {
    let mut breaks = breaks(gap).peekable();
    match breaks.next() {
        None => text.push_str(gap),
        Some('\n') if breaks.peek().is_none() => text.push(' '),
        Some('\n') => {}
        Some(separator) => text.push(separator),
    }
    text.extend(breaks);
}

fn breaks(gap: &str) -> impl Iterator<Item = char> {
    gap.char_indices().filter_map(|(at, rune)| match rune {
        ' ' | '\t' => None,
        '\r' if gap[at..].starts_with("\r\n") => None,
        '\r' | '\u{85}' => Some('\n'),
        _ => Some(rune),
    })
}

/// Reads what follows a backslash.
fn unescape(cursor: &mut Cursor, start: Mark) -> Result<char, Error> {
    let rune = match cursor.peek() {
        Some('x') => return code_point(cursor, 2, start),
        Some('u') => return code_point(cursor, 4, start),
        Some('U') => return code_point(cursor, 8, start),
        Some(itself @ (' ' | '\t' | '"' | '\'' | '\\')) => itself,
        letter => {
            let named = NAMED_ESCAPES.iter().find(|&&(name, _)| Some(name) == letter);
            named.ok_or_else(|| cursor.error(start, "found unknown escape character"))?.1
        }
    };
    cursor.advance(1);
    Ok(rune)
}

/// The letter after a backslash, and the character that it stands for.
pub const NAMED_ESCAPES: [(char, char); 13] = [
    ('n', '\n'),
    ('t', '\t'),
    ('r', '\r'),
    ('0', '\0'),
    ('a', '\x07'),
    ('b', '\x08'),
    ('v', '\x0B'),
    ('f', '\x0C'),
    ('e', '\x1B'),
    ('N', '\u{85}'),
    ('_', '\u{A0}'),
    ('L', '\u{2028}'),
    ('P', '\u{2029}'),
];

fn code_point(cursor: &mut Cursor, digits: usize, start: Mark) -> Result<char, Error> {
    cursor.advance(1);
    let code = hexadecimal(cursor.rest(), digits)
        .ok_or_else(|| cursor.error(start, "did not find expected hexdecimal number"))?;
    let rune = char::from_u32(code)
        .ok_or_else(|| cursor.error(start, "found invalid Unicode character escape code"))?;
    cursor.advance(digits);
    Ok(rune)
}

/// The number that the first `digits` characters of `text` spell.
pub fn hexadecimal(text: &str, digits: usize) -> Option<u32> {
    text.get(..digits)?.chars().try_fold(0, |code, digit| Some(code << 4 | digit.to_digit(16)?))
}
