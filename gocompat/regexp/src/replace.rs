//! Replacement templates.

use go_strconv::{unicode, utf8};

use crate::program::Program;
use crate::search::Search;
use crate::{Error, MAX_REPLACED_LEN, MAX_SIZE};

pub enum Piece<'a> {
    Text(&'a [u8]),
    /// The first of these groups that took part in the match; several may share a name.
    Groups(Vec<usize>),
}

pub fn replace(program: &Program, text: &[u8], pieces: &[Piece]) -> Result<Vec<u8>, Error> {
    let last_groups = pieces.iter().filter_map(|piece| match piece {
        Piece::Groups(groups) => groups.last().copied(),
        Piece::Text(_) => None,
    });
    let last_group = last_groups.max().unwrap_or(0);
    // Each instruction may hold a thread, and each thread a copy of every group.
    if program.code.len().saturating_mul(last_group) > MAX_SIZE {
        return Err(Error::TooLarge);
    }
    let mut replaced = Vec::new();
    let mut write = |bytes: &[u8]| {
        let fits = replaced.len() + bytes.len() <= MAX_REPLACED_LEN;
        fits.then(|| replaced.extend(bytes)).ok_or(Error::TooLong)
    };
    let mut search = Search::new(program, text, last_group);
    let mut written = 0;
    while let Some(found) = search.next_match() {
        let whole = found.group(0).unwrap_or_default();
        write(&text[written..whole.start])?;
        written = whole.end;
        for piece in pieces {
            write(match piece {
                Piece::Text(bytes) => bytes,
                Piece::Groups(groups) => {
                    &text[groups.iter().find_map(|&index| found.group(index)).unwrap_or_default()]
                }
            })?;
        }
    }
    write(&text[written..])?;
    Ok(replaced)
}

pub fn pieces<'a>(mut template: &'a [u8], names: &[Vec<u8>]) -> Result<Vec<Piece<'a>>, Error> {
    let mut pieces = Vec::new();
    while let Some(dollar) = template.iter().position(|&byte| byte == b'$') {
        // A name is looked up among all groups, and all may have it.
        if pieces.len().saturating_mul(names.len()) > MAX_SIZE {
            return Err(Error::TooLarge);
        }
        let after = &template[dollar + 1..];
        if let Some((name, rest)) = take_name(after) {
            pieces.extend([Piece::Text(&template[..dollar]), Piece::Groups(groups(name, names))]);
            template = rest;
        } else {
            pieces.push(Piece::Text(&template[..=dollar]));
            template = after.strip_prefix(b"$").unwrap_or(after);
        }
    }
    pieces.push(Piece::Text(template));
    Ok(pieces)
}

/// A name is as long as it can be: `$1x` is `${1x}`.
fn take_name(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (text, close) = text.strip_prefix(b"{").map_or((text, ""), |inner| (inner, "}"));
    let in_name = |rune| rune == '_' || unicode::is_letter(rune) || unicode::is_digit(rune);
    let len = utf8::runes(text).take_while(|&rune| in_name(rune)).map(char::len_utf8).sum();
    let (name, rest) = text.split_at(len);
    Some((name, rest.strip_prefix(close.as_bytes())?)).filter(|_| len > 0)
}

fn groups(name: &[u8], names: &[Vec<u8>]) -> Vec<usize> {
    let may_be_number = matches!(name, b"0" | [b'1'..=b'9', ..]) && name.len() <= 9;
    match utf8::lossy(name).parse() {
        Ok(index) if may_be_number => Vec::from_iter((index < names.len()).then_some(index)),
        _ => (0..names.len()).filter(|&index| names[index] == name).collect(),
    }
}
