//! Go's `pem` package.

use crate::base64;

/// One block. Its headers are not kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block<'a> {
    /// Such as `CERTIFICATE`.
    pub label: &'a [u8],
    /// What the base64 text stands for.
    pub bytes: Vec<u8>,
}

/// Writes a block in lines of 64 characters.
pub fn encode(label: &str, bytes: &[u8]) -> String {
    let body: String = bytes.chunks(48).map(|line| base64::encode(line) + "\n").collect();
    format!("-----BEGIN {label}-----\n{body}-----END {label}-----\n")
}

/// The first sound block, whatever stands around it.
pub fn decode(text: &[u8]) -> Option<Block<'_>> {
    let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
    lines.split_inclusive(|line| line.starts_with(b"-----END ")).find_map(block)
}

fn block<'a>(lines: &[&'a [u8]]) -> Option<Block<'a>> {
    const BEGIN: &[u8] = b"-----BEGIN ";
    let (last, lines) = lines.split_last()?;
    let start = lines.iter().rposition(|line| line.windows(BEGIN.len()).any(|w| w == BEGIN))?;
    let label = marked(lines[start], BEGIN)?;
    let lines = &lines[start + 1..];
    let headers = lines.iter().take_while(|line| line.contains(&b':')).count();
    if marked(last, b"-----END ")? != label || (headers > 0 && headers == lines.len()) {
        return None;
    }
    let mut body = lines[headers..].concat();
    body.retain(|byte| !is_blank(byte));
    Some(Block { label, bytes: base64::decode(&body).ok()? })
}

/// The label in a line that starts with `mark`.
fn marked<'a>(line: &'a [u8], mark: &[u8]) -> Option<&'a [u8]> {
    let line = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
    let last = line.iter().rposition(|byte| !is_blank(byte))?;
    line[..=last].strip_prefix(mark)?.strip_suffix(b"-----")
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}
