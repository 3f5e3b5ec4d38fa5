//! YAML read and written as Go programs do it, error text included.
//!
//! The functions here follow `sigs.k8s.io/yaml`, which passes go-yaml v2's values through JSON.
//! [`documents`] follows kubectl, and [`v3`] follows go-yaml v3.
//!
//! ```
//! let value = go_yaml::from_slice(b"{a10: yes, a2: 010, b: '1.0'}")?;
//! assert_eq!(go_yaml::to_string(&value), "a2: 8\na10: true\nb: \"1.0\"\n");
//! # Ok::<(), go_yaml::Error>(())
//! ```

mod data;
mod decode;
mod documents;
mod error;
mod go_syntax;
mod json;
mod locate;
mod node;
mod resolve;
mod syntax;
mod timestamp;
pub mod v3;
mod write;

use serde_json::Value;

pub use documents::{Document, documents};
pub use error::{Error, ErrorKind, Position};
pub use locate::locate;
pub use node::{Body, Node};
use syntax::Source;
use write::Layout;

/// How deep collections and merges may nest.
pub const MAX_DEPTH: usize = 256;

/// How many bytes of text the aliases of one document may repeat.
pub const MAX_ALIASED_BYTES: usize = 64 << 20;

/// The major version of go-yaml to follow.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    V2,
    V3,
}

/// Reads the first document, as `YAMLToJSON` does. No document at all is `null`.
pub fn from_slice(yaml: &[u8]) -> Result<Value, Error> {
    json::from_tree(&Source::new(yaml).parse(Dialect::V2)?)
}

/// Writes a document as `Marshal` does.
///
/// The few strings that `Marshal` refuses or alters are written faithfully; [`from_json_text`]
/// keeps those faults.
pub fn to_string(value: &Value) -> String {
    write::document(value, Layout::V2)
}

/// Rewrites JSON text as YAML, as `JSONToYAML` does. `Marshal` is this after `json.Marshal`.
pub fn from_json_text(json: &[u8]) -> Result<String, Error> {
    let data = decode::v2(&Source::new(json).parse(Dialect::V2)?)?;
    Ok(write::document(&data, Layout::V2))
}
