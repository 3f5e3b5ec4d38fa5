//! Digests and base encodings.

use go_encoding::{CorruptInput, base32, base64};
use go_template::{Function, Str};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

pub fn function(name: &str) -> Option<Function> {
    let convert: fn(&[u8]) -> Vec<u8> = match name {
        "b64enc" => |bytes| base64::encode(bytes).into(),
        "b32enc" => |bytes| base32::encode(bytes).into(),
        "b64dec" => |text| base64::decode(text).unwrap_or_else(as_result),
        "b32dec" => |text| base32::decode(text).unwrap_or_else(as_result),
        "sha1sum" => |bytes| hex(&Sha1::digest(bytes)).into(),
        "sha256sum" => |bytes| hex(&Sha256::digest(bytes)).into(),
        "sha512sum" => |bytes| hex(&Sha512::digest(bytes)).into(),
        "adler32sum" => |bytes| adler2::adler32_slice(bytes).to_string().into(),
        _ => return None,
    };
    Some(Function::new(move |text: Str| convert(&text)))
}

/// Sprig's decoders do not fail: they return the complaint.
fn as_result(error: CorruptInput) -> Vec<u8> {
    error.to_string().into()
}

pub fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xF]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
