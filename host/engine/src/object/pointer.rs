//! JSON pointers, by which an error finds its line in the user's file.

use serde::Deserialize;
use serde_path_to_error::Segment;
use strew_sandbox::Error;

pub fn pointer_step(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// A JSON pointer as people write a field's path.
pub fn dotted(pointer: &str) -> String {
    pointer.trim_start_matches('/').replace('/', ".").replace("~1", "/").replace("~0", "~")
}

/// Parses one top-level field of an object.
pub(super) fn parse<'a, T: Deserialize<'a>>(field: &str, json: &'a str) -> Result<T, Error> {
    // Only a failure pays for tracking the path.
    serde_json::from_str(json).or_else(|_| parse_with_path(field, json))
}

fn parse_with_path<'a, T: Deserialize<'a>>(field: &str, json: &'a str) -> Result<T, Error> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(
        |error| {
            let inner = error.path().iter().filter_map(|segment| match segment {
                Segment::Seq { index } => Some(index.to_string()),
                Segment::Map { key } => Some(key.clone()),
                Segment::Enum { .. } | Segment::Unknown => None,
            });
            let path: Vec<_> = std::iter::once(field.to_owned()).chain(inner).collect();
            // Its line and column are those of JSON that the user never saw.
            let cause = error.inner().to_string();
            let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(start, _)| start);
            let pointer: String = path.iter().map(|step| pointer_step(step)).collect();
            Error::invalid(cause).context(path.join(".")).at(pointer)
        },
    )
}
