//! Anchors, aliases, tags and directives.

use super::cursor::{Cursor, Mark};
use super::flow_scalar::hexadecimal;
use super::token::{Kind, Token};
use crate::Error;

const NO_SEPARATION: &str = "did not find expected whitespace or line break";
const NO_URI: &str = "did not find expected tag URI";

pub fn anchor<'a>(cursor: &mut Cursor<'a>, kind: Kind) -> Result<Token<'a>, Error> {
    let start = cursor.mark;
    cursor.advance(1);
    let name = cursor.take_while(is_name);
    let ended =
        cursor.at_word_end() || cursor.rest().starts_with(['?', ':', ',', ']', '}', '%', '@', '`']);
    let problem = "did not find expected alphabetic or numeric character";
    cursor.require(ended && !name.is_empty(), start, problem)?;
    Ok(Token::with_text(kind, start, name))
}

/// Scans `!<verbatim>`, `!handle!suffix`, `!suffix` or `!`. The first and last have no handle.
pub fn tag<'a>(cursor: &mut Cursor<'a>) -> Result<Token<'a>, Error> {
    let start = cursor.mark;
    let (handle, suffix) = if cursor.rest().starts_with("!<") {
        cursor.advance(2);
        let uri = required_uri(cursor, start)?;
        let closed = cursor.eat('>');
        cursor.require(closed, start, "did not find the expected '>'")?;
        ("", uri)
    } else if let Some(handle) = named_handle(cursor) {
        (handle, required_uri(cursor, start)?)
    } else {
        cursor.advance(1);
        let suffix = uri(cursor, start)?;
        if suffix.is_empty() { ("", "!".into()) } else { ("!", suffix) }
    };
    cursor.require(cursor.at_word_end(), start, NO_SEPARATION)?;
    Ok(Token { handle, ..Token::with_text(Kind::Tag, start, suffix) })
}

pub fn directive<'a>(cursor: &mut Cursor<'a>) -> Result<Token<'a>, Error> {
    let start = cursor.mark;
    cursor.advance(1);
    let name = cursor.take_while(is_name);
    cursor.require(!name.is_empty(), start, "could not find expected directive name")?;
    cursor.require(cursor.at_word_end(), start, "found unexpected non-alphabetical character")?;
    cursor.take_blanks();
    let token = match name {
        "YAML" => version_directive(cursor, start)?,
        "TAG" => tag_directive(cursor, start)?,
        _ => return Err(cursor.error_at(start, start, "found unknown directive name")),
    };
    cursor.finish_line(start)?;
    Ok(token)
}

fn version_directive<'a>(cursor: &mut Cursor<'a>, start: Mark) -> Result<Token<'a>, Error> {
    let number = |cursor: &mut Cursor<'a>| {
        let digits = cursor.take_while(|rune| rune.is_ascii_digit());
        cursor.require(digits.len() <= 2, start, "found extremely long version number")?;
        digits
            .parse::<u8>()
            .map_err(|_| cursor.error(start, "did not find expected version number"))
    };
    let major = number(cursor)?;
    let dotted = cursor.eat('.');
    cursor.require(dotted, start, "did not find expected digit or '.' character")?;
    let minor = number(cursor)?;
    Ok(Token::with_text(Kind::VersionDirective, start, format!("{major}.{minor}")))
}

fn tag_directive<'a>(cursor: &mut Cursor<'a>, start: Mark) -> Result<Token<'a>, Error> {
    let handle = named_handle(cursor)
        .or_else(|| (cursor.eat('!') && cursor.take_while(is_name).is_empty()).then_some("!"))
        .ok_or_else(|| cursor.error(start, "did not find expected '!'"))?;
    let separated = !cursor.take_blanks().is_empty();
    cursor.require(separated, start, "did not find expected whitespace")?;
    let prefix = required_uri(cursor, start)?;
    cursor.require(cursor.at_word_end(), start, NO_SEPARATION)?;
    Ok(Token { handle, ..Token::with_text(Kind::TagDirective, start, prefix) })
}

/// Takes `!!` or `!name!`, if that comes next.
fn named_handle<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let start = cursor.mark;
    let after = cursor.rest().strip_prefix('!')?.trim_start_matches(is_name).strip_prefix('!')?;
    cursor.advance(cursor.rest().len() - after.len());
    Some(cursor.since(start))
}

fn required_uri(cursor: &mut Cursor, start: Mark) -> Result<String, Error> {
    let uri = uri(cursor, start)?;
    cursor.require(!uri.is_empty(), start, NO_URI)?;
    Ok(uri)
}

fn uri(cursor: &mut Cursor, start: Mark) -> Result<String, Error> {
    let mut uri = Vec::new();
    loop {
        let run = cursor.take_while(|rune| is_name(rune) || ";/?:@&=+$,.!~*'()[]".contains(rune));
        uri.extend(run.bytes());
        if cursor.peek() != Some('%') {
            return Ok(go_strconv::utf8::lossy(&uri).into_owned());
        }
        let lead = escaped_octet(cursor, start)?;
        let width = lead.leading_ones();
        cursor.require(
            matches!(width, 0 | 2..=4),
            start,
            "found an incorrect leading UTF-8 octet",
        )?;
        uri.push(lead);
        for _ in 1..width {
            let octet = escaped_octet(cursor, start)?;
            let continues = octet.leading_ones() == 1;
            cursor.require(continues, start, "found an incorrect trailing UTF-8 octet")?;
            uri.push(octet);
        }
    }
}

fn escaped_octet(cursor: &mut Cursor, start: Mark) -> Result<u8, Error> {
    let octet = cursor.rest().strip_prefix('%').and_then(|digits| hexadecimal(digits, 2));
    let octet = octet.ok_or_else(|| cursor.error(start, "did not find URI escaped octet"))?;
    cursor.advance(3);
    Ok(octet as u8)
}

fn is_name(rune: char) -> bool {
    rune.is_ascii_alphanumeric() || matches!(rune, '_' | '-')
}
