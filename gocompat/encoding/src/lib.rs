//! Base64, base32 and PEM as Go's `encoding` packages treat them.
//!
//! Other decoders refuse input that Go accepts, and blame other bytes. That matters because
//! Sprig's `b64dec` returns the error's text as its result.

pub mod base32;
pub mod base64;
pub mod pem;

/// Text that cannot be decoded. It prints as Go's `CorruptInputError` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("illegal {encoding} data at input byte {position}")]
pub struct CorruptInput {
    encoding: &'static str,
    position: usize,
}

/// Regroups `from`-bit digits as `to`-bit digits, and drops the bits left over.
fn regroup(digits: impl IntoIterator<Item = u8>, from: u32, to: u32) -> Vec<u8> {
    let mut regrouped = Vec::new();
    let (mut pending, mut bits) = (0u32, 0);
    for digit in digits {
        pending = pending << from | u32::from(digit);
        bits += from;
        while bits >= to {
            bits -= to;
            regrouped.push((pending >> bits & ((1 << to) - 1)) as u8);
        }
    }
    regrouped
}

/// Writes digits of `alphabet`, padded to whole groups.
fn encode(bytes: &[u8], alphabet: &[u8], group: usize) -> String {
    let bits = alphabet.len().ilog2();
    let mut digits = regroup(bytes.iter().copied().chain([0]), 8, bits);
    digits.truncate((bytes.len() * 8).div_ceil(bits as usize));
    let padding = digits.len().next_multiple_of(group) - digits.len();
    let symbols = digits.into_iter().map(|digit| char::from(alphabet[usize::from(digit)]));
    symbols.chain(std::iter::repeat_n('=', padding)).collect()
}

fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}
