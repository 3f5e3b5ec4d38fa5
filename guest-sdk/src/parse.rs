//! Files and replies, as any type that can hold them.
//!
//! YAML is read as kubectl and Helm read it, so `yes` is true and `010` is eight.
//!
//! ```
//! let replicas: Vec<u32> = strew_sdk::parse::yaml("[1, 010]")?;
//! assert_eq!(replicas, [1, 8]);
//! # Ok::<(), strew_sdk::Error>(())
//! ```

use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// One JSON value.
pub fn json<T: DeserializeOwned>(text: impl AsRef<[u8]>) -> Result<T> {
    Ok(serde_json::from_slice(text.as_ref())?)
}

/// The first document of a YAML text. An empty text is null.
pub fn yaml<T: DeserializeOwned>(text: impl AsRef<[u8]>) -> Result<T> {
    Ok(serde_json::from_value(go_yaml::from_slice(text.as_ref()).map_err(Error::invalid)?)?)
}

/// Every document of a YAML text that is not empty.
pub fn yaml_documents<T: DeserializeOwned>(text: impl AsRef<[u8]>) -> Result<Vec<T>> {
    let documents = go_yaml::documents(text.as_ref());
    documents.map(|it| Ok(serde_json::from_value(it.map_err(Error::invalid)?.value)?)).collect()
}
