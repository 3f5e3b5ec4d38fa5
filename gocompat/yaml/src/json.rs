//! From Go's values to JSON. The recursion uses plain loops, which need far less stack than
//! `collect`.

use std::collections::BTreeMap;

use go_strconv::utf8::lossy;
use go_strconv::{Notation, format_float_json, format_float_v, format_float32};
use serde_json::{Map, Value};

use crate::data::{Data, Scalar};
use crate::syntax::Tree;
use crate::{Error, ErrorKind, decode, locate};

/// Something that JSON cannot hold.
pub struct Fault {
    problem: String,
    /// The keys and indexes that lead to it, innermost first.
    path: Vec<String>,
}

/// Reads a tree as `YAMLToJSON` does.
pub fn from_tree(tree: &Tree) -> Result<Value, Error> {
    let mut data = decode::v2(tree)?;
    name_keys(&mut data).and_then(|()| marshal(data)).map_err(|fault| fault.within(tree))
}

/// Turns every key into a string.
fn name_keys(data: &mut Data) -> Result<(), Fault> {
    match data {
        Data::List(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                name_keys(item).map_err(|fault| fault.under(index))?;
            }
        }
        Data::Map(entries) => {
            let mut fields = BTreeMap::new();
            for (key, mut value) in std::mem::take(entries) {
                let name = key_name(key).map_err(|key| unsupported_key(&key, &value))?;
                name_keys(&mut value).map_err(|fault| fault.under(lossy(&name)))?;
                fields.insert(name, value);
            }
            *data = Data::Object(fields);
        }
        Data::Scalar(_) | Data::Object(_) => {}
    }
    Ok(())
}

/// What a key is called in JSON. One that has no name there is handed back.
pub fn key_name(key: Scalar) -> Result<Vec<u8>, Scalar> {
    Ok(match key {
        Scalar::String(name) => name,
        Scalar::Bool(flag) => flag.to_string().into(),
        Scalar::Int(int) => int.to_string().into(),
        Scalar::Float(float) => match crate::write::non_finite((float as f32).into()) {
            Some(name) => name.into(),
            None => format_float32(float as f32, Notation::General, None).into(),
        },
        Scalar::Null | Scalar::Uint(_) | Scalar::Time(_) => return Err(key),
    })
}

fn unsupported_key(key: &Scalar, value: &Data) -> Fault {
    let key = match key {
        Scalar::Null => "%!s(<nil>), key: <nil>".into(),
        _ => format!("uint64, key: {}", key.go_syntax()),
    };
    let value = if *value == Data::NULL { "<nil>".into() } else { value.go_syntax() };
    Fault::new(format!("unsupported map key of type: {key}, value: {value}"))
}

/// The JSON that `json.Marshal` writes.
pub fn marshal(data: Data) -> Result<Value, Fault> {
    match data {
        Data::Scalar(scalar) => marshal_scalar(scalar),
        Data::List(items) => {
            let mut array = Vec::with_capacity(items.len());
            for item in items {
                array.push(marshal(item).map_err(|fault| fault.under(array.len()))?);
            }
            Ok(Value::Array(array))
        }
        Data::Object(fields) => {
            let mut object = Map::new();
            for (name, value) in fields {
                let name = into_string(name);
                let value = marshal(value).map_err(|fault| fault.under(&name))?;
                object.insert(name, value);
            }
            Ok(Value::Object(object))
        }
        Data::Map(_) => Err(Fault::new(format!("json: unsupported type: {}", data.go_type()))),
    }
}

fn marshal_scalar(scalar: Scalar) -> Result<Value, Fault> {
    Ok(match scalar {
        Scalar::Null => Value::Null,
        Scalar::Bool(flag) => flag.into(),
        Scalar::Int(int) => int.into(),
        Scalar::Uint(uint) => uint.into(),
        // Going through Go's text makes a whole number an integer.
        Scalar::Float(float) => match format_float_json(float) {
            Some(text) => text.parse().map_or(float.into(), Value::Number),
            None => {
                return Err(Fault::new(format!(
                    "json: unsupported value: {}",
                    format_float_v(float)
                )));
            }
        },
        Scalar::String(bytes) => into_string(bytes).into(),
        Scalar::Time(time) if time.offset.is_some_and(|offset| offset.abs() >= 24 * 3600) => {
            let cause = "Time.MarshalJSON: timezone hour outside of range [0,23]";
            return Err(Fault::new(format!(
                "json: error calling MarshalJSON for type time.Time: {cause}"
            )));
        }
        Scalar::Time(time) => time.to_string().into(),
    })
}

fn into_string(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| lossy(error.as_bytes()).into_owned())
}

impl Fault {
    fn new(problem: String) -> Self {
        Self { problem, path: Vec::new() }
    }

    fn under(mut self, step: impl ToString) -> Self {
        self.path.push(step.to_string());
        self
    }

    pub fn within(self, tree: &Tree) -> Error {
        let node = locate::nearest(tree, self.path.into_iter().rev());
        Error::new(ErrorKind::NotJson, self.problem, tree.position(node))
    }
}
