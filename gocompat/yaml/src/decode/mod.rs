//! From a tree of nodes to values: tags are applied, aliases expanded and merges done.

mod scalar;
mod v2;
mod v3;
mod walk;

use std::collections::BTreeMap;

pub(crate) use scalar::scalar;
pub use v2::decode as v2;
pub use v3::decode as v3;

use crate::data::{Data, Scalar};

/// Assigns as Go does: of the two zeros, the later one stays as the key.
fn set(map: &mut BTreeMap<Scalar, Data>, key: Scalar, value: Data) {
    if key == Scalar::Float(0.0) {
        map.remove(&key);
    }
    map.insert(key, value);
}
