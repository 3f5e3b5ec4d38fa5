//! Edits of JSON, TOML and YAML text, for the promotion steps that change users' files.
//!
//! Each edit is read back before it counts. After an error, the text is as it was.

pub mod json;
pub mod toml;
pub mod yaml;

/// Why a text was not read or changed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Toml(#[from] toml_edit::TomlError),
    #[error(transparent)]
    Yaml(#[from] go_yaml::Error),
    #[error("the file is not JSON")]
    NotJson,
    #[error("a part of the key is empty")]
    EmptyKey,
    #[error("queries and wildcards are not supported: name the key or index")]
    Query,
    #[error("{0} is not an index up to {max}", max = json::MAX_INDEX)]
    BadIndex(String),
    #[error("key path not found")]
    KeyNotFound,
    #[error("{0} is defined more than once")]
    RepeatedKey(String),
    #[error("key path does not address a scalar node")]
    TargetNotScalar,
    #[error("the value is not a scalar")]
    ValueNotScalar,
    #[error("the file would not read back with just this change, so it is left as it is")]
    NotAsAsked,
}

type Result<T> = std::result::Result<T, Error>;

/// The parts of `a.b\.c.:0`: a backslash escapes, and a leading colon only marks a number as a name.
fn split_key(key: &str) -> Result<Vec<String>> {
    let (mut parts, mut part, mut letters) = (Vec::new(), String::new(), key.trim().chars());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => part.extend(letters.next()),
            '.' => parts.push(std::mem::take(&mut part)),
            ':' if part.is_empty() => {}
            other => part.push(other),
        }
    }
    parts.push(part);
    if parts.iter().any(String::is_empty) { Err(Error::EmptyKey) } else { Ok(parts) }
}
