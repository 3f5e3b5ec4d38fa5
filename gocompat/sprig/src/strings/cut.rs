//! Taking parts of a string.

use std::collections::BTreeSet;

use go_strconv::utf8;
use go_template::{CallResult, Str, limits};
use memchr::memmem;

const ELLIPSIS: &[u8] = b"...";

pub fn trim<'a>(text: &'a [u8], unwanted: &dyn Fn(char) -> bool) -> &'a [u8] {
    let (mut kept, mut offset) = (None, 0);
    for (rune, bytes) in utf8::pieces(text) {
        if !unwanted(rune) {
            kept.get_or_insert(offset..offset).end = offset + bytes.len();
        }
        offset += bytes.len();
    }
    &text[kept.unwrap_or_default()]
}

pub fn trim_set<'a>(runes: &[u8], text: &'a [u8]) -> &'a [u8] {
    let mut set = BTreeSet::new();
    set.extend(utf8::runes(runes));
    trim(text, &|rune| set.contains(&rune))
}

/// The first `count` bytes, or the last if it is negative.
pub fn truncate(count: i64, text: Str) -> Str {
    match usize::try_from(count.unsigned_abs()) {
        Ok(kept) if kept < text.len() && count < 0 => text[text.len() - kept..].into(),
        Ok(kept) if kept < text.len() => text[..kept].into(),
        _ => text,
    }
}

pub fn substring(start: i64, end: i64, text: Str) -> CallResult<Str> {
    let length = text.len() as i64;
    let bounds = match (start, end) {
        (..0, ..0) => format!("[:{end}]"),
        (..0, _) if end > length => format!("[:{end}] with length {length}"),
        _ => {
            let (start, end) = (start.max(0), if end < 0 { length } else { end.min(length) });
            if start <= end {
                return Ok(text[start as usize..end as usize].into());
            }
            format!("[{start}:{end}]")
        }
    };
    Err(format!("runtime error: slice bounds out of range {bounds}").into())
}

/// At most `width` bytes that include position `from`, with an ellipsis at each cut end.
pub fn abbreviate(text: &[u8], from: i64, width: i64) -> Vec<u8> {
    if width < if from > 0 { 7 } else { 4 } || text.len() as i64 <= width {
        return text.into();
    }
    let room = width as usize - ELLIPSIS.len();
    match from.clamp(0, (text.len() - room) as i64) as usize {
        ..=4 => [&text[..room], ELLIPSIS].concat(),
        from => [ELLIPSIS, &abbreviate(&text[from..], 0, room as i64)].concat(),
    }
}

/// goutils reads each byte as a character of Latin-1.
fn is_latin1_space(byte: &u8) -> bool {
    char::from(*byte).is_whitespace()
}

fn from_latin1<'a>(bytes: impl Iterator<Item = &'a u8>) -> Vec<u8> {
    bytes.copied().map(char::from).collect::<String>().into()
}

pub fn without_spaces(text: &[u8]) -> Vec<u8> {
    if !text.iter().any(is_latin1_space) {
        return text.into();
    }
    from_latin1(text.split(is_latin1_space).flatten())
}

pub fn initials(text: &[u8]) -> Vec<u8> {
    from_latin1(text.split(is_latin1_space).filter_map(<[u8]>::first))
}

/// `strings.SplitN`: at most `count` parts, unless that is negative.
pub fn split<'a>(text: &'a [u8], separator: &[u8], count: i64) -> CallResult<Vec<&'a [u8]>> {
    if count == 0 || text.is_empty() && separator.is_empty() {
        return Ok(Vec::new());
    }
    let most = usize::try_from(count).unwrap_or(usize::MAX);
    let (mut parts, mut rest) = (Vec::new(), text);
    while parts.len() + 1 < most {
        let cut = match separator {
            [] => utf8::decode(rest).map(|(_, width)| width).filter(|&width| width < rest.len()),
            [byte] => memchr::memchr(*byte, rest),
            _ => memmem::find(rest, separator),
        };
        let Some(cut) = cut else { break };
        parts.push(&rest[..cut]);
        rest = &rest[cut + separator.len()..];
        limits::items(parts.len())?;
    }
    parts.push(rest);
    Ok(parts)
}
