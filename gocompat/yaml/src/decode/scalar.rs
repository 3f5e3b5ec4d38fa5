//! The value of a scalar node, by its tag or else its looks.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use crate::data::Scalar;
use crate::{Dialect, resolve};

/// Go's decoder ignores the unused bits of the last character.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

pub(crate) fn scalar(
    text: &str,
    plain: bool,
    tag: Option<&str>,
    dialect: Dialect,
) -> Result<Scalar, String> {
    let value = match tag.filter(|&tag| tag != "!" || dialect == Dialect::V2) {
        None if plain => resolve::implicit(text, dialect),
        Some("!!binary") => Some(binary(text)?),
        Some(tag @ ("!!null" | "!!bool" | "!!int" | "!!float" | "!!timestamp")) => {
            Some(tagged(text, tag, dialect)?)
        }
        _ => None,
    };
    // v2 recognises timestamps, but hands them on as written.
    let value = value.filter(|value| dialect == Dialect::V3 || !matches!(value, Scalar::Time(_)));
    Ok(value.unwrap_or_else(|| Scalar::String(text.into())))
}

fn binary(text: &str) -> Result<Scalar, &'static str> {
    let bytes = BASE64.decode(text.replace(['\r', '\n'], ""));
    bytes.map(Scalar::String).map_err(|_| "!!binary value contains invalid base64 data")
}

fn tagged(text: &str, tag: &str, dialect: Dialect) -> Result<Scalar, String> {
    let value = resolve::implicit(text, dialect);
    let found = match value {
        Some(Scalar::Int(int)) if tag == "!!float" => return Ok(Scalar::Float(int as f64)),
        Some(Scalar::Time(_)) if tag == "!!timestamp" => tag,
        Some(Scalar::Null) => "!!null",
        Some(Scalar::Bool(_)) => "!!bool",
        Some(Scalar::Int(_) | Scalar::Uint(_)) => "!!int",
        Some(Scalar::Float(_)) => "!!float",
        _ => "!!str",
    };
    value
        .filter(|_| found == tag)
        .ok_or_else(|| format!("cannot decode {found} `{text}` as a {tag}"))
}
