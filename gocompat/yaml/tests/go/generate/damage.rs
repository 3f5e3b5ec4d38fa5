//! Ways to spoil a document.

use go_testkit::{Pick, Rng};

const FRAGMENTS: &[&str] = &[
    " ",
    " ",
    "  ",
    "\n",
    "\n",
    "\n  ",
    "\t",
    "\r",
    "\r\n",
    "\u{85}",
    "\u{2028}",
    "a",
    "b",
    "1",
    "0",
    "é",
    "-",
    "- ",
    "? ",
    "?",
    ":",
    ": ",
    ": ",
    ",",
    "[",
    "]",
    "{",
    "}",
    "[]",
    "{}",
    "{{",
    "}}",
    "#",
    " # c",
    "&p ",
    "*p",
    "&",
    "*",
    "!",
    "!!",
    "!<",
    ">",
    "|",
    "+",
    "'",
    "\"",
    "\\",
    "\\/",
    "\\ud800",
    "\\x",
    "%",
    "%C3",
    "%80",
    "@",
    "`",
    "\n---",
    "\n--- ",
    "\n...\n",
    "\n%YAML 1.1\n",
    "\n%TAG ! x\n",
    "%YAML ",
    "%TAG ",
    "<<",
];

const BAD_BYTES: &[&[u8]] = &[
    b"\0",
    b"\x7f",
    b"\x80",
    b"\xc3",
    b"\xc0\x80",
    b"\xc2\x80",
    b"\xe2\x82",
    b"\xed\xa0\x80",
    b"\xef\xbf\xbe",
    b"\xf4\x90\x80\x80",
    b"\xff",
    b"\xd8\xd8",
    b"\xdc\xdc",
];

pub fn soup(rng: &mut Rng) -> String {
    rng.concatenation(FRAGMENTS, 12)
}

pub fn edit(rng: &mut Rng, mut text: String) -> String {
    for _ in 0..rng.u8(1..4) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.ceil_char_boundary(start + rng.pick(&[0, 0, 0, 1, 1, 2, 8, 1000]));
        let replacement = if start < end && rng.bool() { "" } else { rng.pick(FRAGMENTS) };
        text.replace_range(start..end, replacement);
    }
    text
}

/// Mostly plain UTF-8; sometimes with other line ends, another encoding or a bad byte.
pub fn encode(rng: &mut Rng, text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
    let mut bytes = match rng.u8(..40) {
        0 => marked.into(),
        1 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        3 => text.replace('\n', "\r\n").into(),
        _ => Vec::from(text),
    };
    if rng.one_in(25) {
        let at = rng.usize(..=bytes.len());
        bytes.splice(at..at, rng.pick(BAD_BYTES).iter().copied());
    }
    bytes
}
