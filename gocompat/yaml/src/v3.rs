//! YAML as go-yaml v3 reads it into, and writes it from, an `interface{}`.
//!
//! Unlike v2, it takes `yes` and `on` for strings, reads timestamps, refuses duplicate keys, lets
//! a mapping's own keys beat merged ones, indents sequences and never wraps a line.

use serde_json::Value;

pub use crate::data::{Data, Scalar};
use crate::syntax::Source;
pub use crate::timestamp::Timestamp;
use crate::write::{self, Layout};
use crate::{Dialect, Error, decode, json};

/// Reads the first document, as `Unmarshal` does.
pub fn from_slice(yaml: &[u8]) -> Result<Data, Error> {
    decode::v3(&Source::new(yaml).parse(Dialect::V3)?)
}

/// Reads the first document, as `Unmarshal` followed by `json.Marshal` does.
pub fn to_json(yaml: &[u8]) -> Result<Value, Error> {
    let source = Source::new(yaml);
    let tree = source.parse(Dialect::V3)?;
    json::marshal(decode::v3(&tree)?).map_err(|fault| fault.within(&tree))
}

/// Writes a document as an `Encoder` does after `SetIndent(indent)`. `Marshal` indents by 4.
pub fn to_string(data: &Data, indent: usize) -> String {
    write::document(data, Layout::v3(indent))
}

/// The same as `gopkg.in/yaml.v3` 3.0.1 does it, which loses a string's leading line break.
pub fn to_string_as_3_0_1(data: &Data, indent: usize) -> String {
    write::document(data, Layout::v3_0_1(indent))
}
