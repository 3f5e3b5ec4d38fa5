//! Building longer strings. Each is refused before it outgrows the limit.

use go_strconv::utf8;
use go_template::{CallResult, Rest, Str, Value, fmt, limits};
use memchr::memmem;

use crate::Values;
use crate::convert::{to_string, to_strings};

fn push(out: &mut Vec<u8>, parts: [&[u8]; 2]) -> CallResult<()> {
    limits::string_bytes(out.len() + parts[0].len() + parts[1].len())?;
    parts.iter().for_each(|part| out.extend_from_slice(part));
    Ok(())
}

fn join_with(items: &[Value], separator: &[u8], show: Show) -> CallResult<Vec<u8>> {
    let mut out = Vec::new();
    for (index, item) in items.iter().filter(|item| !matches!(item, Value::Nil)).enumerate() {
        push(&mut out, [if index == 0 { b"" } else { separator }, &show(item)?])?;
    }
    Ok(out)
}

pub fn join(separator: Str, items: Value) -> CallResult<Vec<u8>> {
    join_with(&to_strings(&items)?.items(), &separator, plain)
}

type Show = fn(&Value) -> CallResult<Str>;

/// The values that are not nil, with spaces between them.
pub fn spaced(Rest(values): Values, show: Show) -> CallResult<Vec<u8>> {
    join_with(&values, b" ", show)
}

pub fn plain(value: &Value) -> CallResult<Str> {
    Ok(fmt::to_string(value)?)
}

pub fn double_quoted(value: &Value) -> CallResult<Str> {
    Ok(go_strconv::quote(to_string(value)?).into())
}

pub fn single_quoted(value: &Value) -> CallResult<Str> {
    Ok([b"'", &*plain(value)?, b"'"].concat().into())
}

pub fn repeat(text: &[u8], count: i64) -> CallResult<Vec<u8>> {
    let count = u128::try_from(count).map_err(|_| "strings: negative Repeat count")?;
    let length = limits::string_bytes(count * text.len() as u128)?;
    Ok(text.repeat(length / text.len().max(1)))
}

pub fn replace(text: &[u8], old: &[u8], new: &[u8]) -> CallResult<Vec<u8>> {
    let (mut out, mut rest) = (Vec::with_capacity(text.len()), text);
    if old.is_empty() {
        utf8::pieces(text).try_for_each(|(_, rune)| push(&mut out, [new, rune]))?;
        rest = new;
    } else {
        while let Some(found) = memmem::find(rest, old) {
            push(&mut out, [&rest[..found], new])?;
            rest = &rest[found + old.len()..];
        }
    }
    out.extend_from_slice(rest);
    Ok(out)
}

pub fn indent(text: &[u8], width: i64) -> CallResult<Vec<u8>> {
    let margin = repeat(b" ", width)?;
    let indented = replace(text, b"\n", &[b"\n", &*margin].concat())?;
    Ok([margin, indented].concat())
}

/// Breaks lines at spaces; a longer word sticks out.
pub fn wrap(text: &[u8], width: i64) -> CallResult<Vec<u8>> {
    fill(text, width, b"\n", |rest, width| {
        memchr::memchr(b' ', &rest[width..]).map(|space| (width + space, width + space + 1))
    })
}

/// Breaks lines at spaces, and within a longer word.
pub fn wrap_with(text: &[u8], width: i64, newline: &[u8]) -> CallResult<Vec<u8>> {
    fill(text, width, if newline.is_empty() { b"\n" } else { newline }, |_, at| Some((at, at)))
}

/// Where a line ends and the next begins, if the text starts with a word beyond this width.
type BreakLongWord = fn(&[u8], usize) -> Option<(usize, usize)>;

fn fill(mut text: &[u8], width: i64, newline: &[u8], long: BreakLongWord) -> CallResult<Vec<u8>> {
    let width = usize::try_from(width.max(1)).unwrap_or(usize::MAX);
    let mut out = Vec::new();
    while text.len() > width {
        if let [b' ', rest @ ..] = text {
            text = rest;
            continue;
        }
        let space = memchr::memrchr(b' ', &text[..=width]).map(|space| (space, space + 1));
        let Some((end, next)) = space.or_else(|| long(text, width)) else { break };
        push(&mut out, [&text[..end], newline])?;
        text = &text[next..];
    }
    out.extend_from_slice(text);
    Ok(out)
}
