//! The little of DER that keys and certificates need.
//!
//! Reading follows Go's `asn1`, which allows extra fields at the end of a sequence and whose
//! complaints reach the user.

mod read;

pub use read::{Error, Reader, dotted};

pub const BOOLEAN: u8 = 0x01;
pub const INTEGER: u8 = 0x02;
pub const BIT_STRING: u8 = 0x03;
pub const OCTET_STRING: u8 = 0x04;
pub const OID: u8 = 0x06;
pub const SEQUENCE: u8 = 0x30;
pub const SET: u8 = 0x31;
/// Add the field's number.
pub const EXPLICIT: u8 = 0xA0;
/// Add the field's number.
pub const IMPLICIT: u8 = 0x80;
pub const NULL: &[u8] = &[0x05, 0];

pub fn element(tag: u8, content: &[u8]) -> Vec<u8> {
    let len = content.len().to_be_bytes();
    match without_leading_zeros(&len) {
        &[short @ ..0x80] => [&[tag, short], content].concat(),
        [] => vec![tag, 0],
        long => [&[tag, 0x80 | long.len() as u8], long, content].concat(),
    }
}

pub fn sequence(elements: &[&[u8]]) -> Vec<u8> {
    element(SEQUENCE, &elements.concat())
}

/// From a big-endian number without a sign.
pub fn integer(magnitude: &[u8]) -> Vec<u8> {
    match without_leading_zeros(magnitude) {
        digits @ [..0x80, ..] => element(INTEGER, digits),
        digits => element(INTEGER, &[&[0], digits].concat()),
    }
}

pub fn bit_string(bytes: &[u8]) -> Vec<u8> {
    element(BIT_STRING, &[&[0], bytes].concat())
}

pub fn oid(encoded: &[u8]) -> Vec<u8> {
    element(OID, encoded)
}

pub fn without_leading_zeros(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|&&byte| byte == 0).count()..]
}
