//! What `.` is.

use go_template::{Element, Map, Object, Value, json};
use strew_sdk::{Error, Result, Row};

const FIELDS: [&str; 3] = ["ManagedClusterName", "ManagedClusterLabels", "PolicyMetadata"];

/// A struct, so that a misspelt field is an error.
struct Context(Map);

impl Object for Context {
    fn type_name(&self) -> &'static str {
        "propagator.templateCtx"
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        FIELDS.map(|name| (name, self.0.get(name).unwrap_or_default())).into()
    }
}

pub fn load(row: &Row) -> Result<Value> {
    let Value::Map(row) = json::decode(row.parameters.as_bytes()).map_err(Error::invalid)? else {
        return Err(Error::invalid("a row's parameters must be an object"));
    };
    as_string_map(&row, "ManagedClusterLabels")?;
    if let Some(Value::Map(metadata)) = row.get("PolicyMetadata") {
        as_string_map(&metadata, "labels")?;
        as_string_map(&metadata, "annotations")?;
    }
    Ok(Value::object(Context(row)))
}

/// Makes an entry a `map[string]string`, which is nil if the entry was null.
fn as_string_map(parent: &Map, key: &str) -> Result<()> {
    let map = parent.get(key).filter(|value| !value.is_nil()).unwrap_or_else(|| Map::nil().into());
    map.narrow("", Element::String);
    parent.insert(key.into(), map).map_err(Error::invalid)
}
