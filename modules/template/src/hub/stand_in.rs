//! Fills the empty Secret that a preview gives in place of one that it lacks.

use base64::prelude::*;
use go_template::{CallResult, Map, Value};

/// No object from a cluster lacks a UID, so none can pass for a stand-in.
const MARK: &str = "/metadata/annotations/strew.dev~1stand-in";

pub fn is_stand_in(secret: &Value) -> bool {
    secret.pointer(MARK).is_some() && secret.pointer("/metadata/uid").is_none()
}

/// Gives it the key that is asked for, or else each that the template's `source` seems to name.
pub fn fill(secret: &Value, asked: Option<&str>, source: &str) -> CallResult<()> {
    let (Value::Map(fields), Some(Value::String(name))) =
        (secret, secret.pointer("/metadata/name"))
    else {
        return Ok(());
    };
    let mut keys: Vec<_> = asked.map_or_else(|| keys_named_in(source).collect(), |key| vec![key]);
    keys.extend(keys.is_empty().then_some("stand-in"));
    let value = |key: &str| BASE64_STANDARD.encode(format!("STAND-IN-FOR-{name}-{key}")).into();
    let data: Map = keys.into_iter().map(|key| (key, value(key))).collect();
    fields.insert("data".into(), data.into())
}

/// As in `.data.token`, `index $secret.data "tls.crt"` and `dig "data" "token"`.
fn keys_named_in(source: &str) -> impl Iterator<Item = &str> {
    source.split("data").skip(1).filter_map(|rest| {
        let (start, others) = match rest.strip_prefix('.') {
            Some(field) => (field, "_"),
            None => {
                let quoted = rest.trim_start_matches(['\\', '"', ')']).strip_prefix(' ')?;
                (quoted.trim_start_matches([' ', '\\']).strip_prefix(['"', '`'])?, "_-.")
            }
        };
        let mut words = start.split(|mark: char| !mark.is_alphanumeric() && !others.contains(mark));
        words.next().filter(|key| !key.is_empty())
    })
}
