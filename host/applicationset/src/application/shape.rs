//! Enough of Go's type system to treat JSON as Argo CD's structs treat it: which fields exist,
//! which vanish when empty, and how two values merge.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};
use strew_engine::pointer_step;
use strew_sandbox::Error;

#[derive(Clone, Copy)]
pub enum Shape {
    String,
    Bool,
    Integer,
    IntOrString,
    Any,
    List(&'static Shape),
    Map(&'static Shape),
    Struct(&'static [Field]),
}

pub struct Field {
    name: &'static str,
    shape: Shape,
    written: Written,
}

/// When Go writes a field.
#[derive(Clone, Copy, PartialEq)]
enum Written {
    Always,
    UnlessEmpty,
    /// A pointer, so `false` and `{}` differ from nothing.
    IfGiven,
}

pub const fn always(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, written: Written::Always }
}

pub const fn optional(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, written: Written::UnlessEmpty }
}

pub const fn pointer(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, written: Written::IfGiven }
}

impl Shape {
    /// Makes a value what Go would write after reading it. Errors point into the value.
    pub fn conform(self, value: &mut Value) -> Result<(), Error> {
        match (self, &mut *value) {
            (Self::Any, _) => whole_numbers(value),
            (_, Value::Null) => {
                *value = self.zero();
                self.conform(value)?;
            }
            (Self::String | Self::IntOrString, Value::String(_)) | (Self::Bool, Value::Bool(_)) => {
            }
            (Self::Integer | Self::IntOrString, Value::Number(number)) if number.is_i64() => {}
            (Self::List(shape), Value::Array(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    shape.conform(item).map_err(|error| error.at(format_args!("/{index}")))?;
                }
            }
            (Self::Map(shape), Value::Object(map)) => {
                for (key, item) in map {
                    shape.conform(item).map_err(|error| error.at(pointer_step(key)))?;
                }
            }
            (Self::Struct(fields), Value::Object(map)) => conform_struct(fields, map)?,
            _ => return Err(self.mismatch(value)),
        }
        Ok(())
    }

    /// JSON pointers to what [`Self::conform`] would drop for want of such a field.
    pub fn unknown_fields(self, value: &Value) -> Vec<String> {
        let within = |step: String, shape: Option<Self>, item| match shape {
            Some(shape) => {
                shape.unknown_fields(item).iter().map(|rest| format!("{step}{rest}")).collect()
            }
            None => vec![step],
        };
        match (self, value) {
            (Self::List(shape), Value::Array(items)) => (items.iter().enumerate())
                .flat_map(|(index, item)| within(format!("/{index}"), Some(*shape), item))
                .collect(),
            (Self::Struct(_), Value::Object(map)) => map
                .iter()
                .flat_map(|(key, item)| within(pointer_step(key), self.field(key), item))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Spells keys as their fields are spelt, since Go's JSON ignores case. Of two, the later wins.
    pub fn fold_case(self, value: &mut Value) {
        match (self, value) {
            (Self::List(shape), Value::Array(items)) => {
                items.iter_mut().for_each(|item| shape.fold_case(item))
            }
            (Self::Struct(fields), Value::Object(map)) => {
                for (key, mut item) in std::mem::take(map) {
                    let Some(field) =
                        fields.iter().find(|field| field.name.eq_ignore_ascii_case(&key))
                    else {
                        continue;
                    };
                    field.shape.fold_case(&mut item);
                    if let Some(earlier) = map.get(field.name).filter(|_| item.is_object()) {
                        field.shape.fill_gaps(&mut item, earlier);
                    }
                    map.insert(field.name.to_owned(), item);
                }
            }
            _ => {}
        }
    }

    /// Takes from `defaults` whatever is unset. Lists do not merge, and empty counts as unset.
    pub fn fill_gaps(self, value: &mut Value, defaults: &Value) {
        match (self, &mut *value, defaults) {
            (Self::Any, ..) => {}
            (_, Value::Object(map), Value::Object(defaults)) => {
                for (key, default) in defaults {
                    match (map.get_mut(key), self.field(key)) {
                        (Some(own), Some(shape)) => shape.fill_gaps(own, default),
                        _ => drop(map.insert(key.clone(), default.clone())),
                    }
                }
            }
            (_, own, _) if is_empty(own) && !is_empty(defaults) => own.clone_from(defaults),
            _ => {}
        }
    }

    /// The OpenAPI schema, for a CRD.
    pub fn schema(self) -> Value {
        match self {
            Self::String => json!({"type": "string"}),
            Self::Bool => json!({"type": "boolean"}),
            Self::Integer => json!({"type": "integer", "format": "int64"}),
            Self::IntOrString => json!({"x-kubernetes-int-or-string": true}),
            Self::Any => json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true}),
            Self::List(shape) => json!({"type": "array", "items": shape.schema()}),
            Self::Map(shape) => json!({"type": "object", "additionalProperties": shape.schema()}),
            Self::Struct(fields) => {
                let properties = fields.iter().map(|field| (field.name, field.shape.schema()));
                json!({"type": "object", "properties": properties.collect::<Value>()})
            }
        }
    }

    fn field(self, key: &str) -> Option<Self> {
        match self {
            Self::Map(shape) => Some(*shape),
            Self::Struct(fields) => {
                fields.iter().find(|field| field.name == key).map(|field| field.shape)
            }
            _ => None,
        }
    }

    fn zero(self) -> Value {
        match self {
            Self::String => json!(""),
            Self::Bool => json!(false),
            Self::Integer | Self::IntOrString => json!(0),
            Self::List(_) => json!([]),
            Self::Any | Self::Map(_) | Self::Struct(_) => json!({}),
        }
    }

    fn mismatch(self, value: &Value) -> Error {
        let describe = |value: &Value| match value {
            Value::Null | Value::String(_) => "a string",
            Value::Bool(_) => "true or false",
            Value::Number(number) if number.is_i64() => "a whole number",
            Value::Number(_) => "a number",
            Value::Array(_) => "a list",
            Value::Object(_) => "a map",
        };
        let advice = match (self, value) {
            (Self::String, Value::Bool(_) | Value::Number(_)) => ": quote it",
            (Self::Bool | Self::Integer, Value::String(_)) => {
                ": only templatePatch can template it"
            }
            _ => "",
        };
        Error::invalid(format_args!(
            "expected {}, found {}{advice}",
            describe(&self.zero()),
            describe(value)
        ))
    }
}

fn conform_struct(fields: &[Field], map: &mut Map<String, Value>) -> Result<(), Error> {
    for field in fields.iter().filter(|field| field.written == Written::Always) {
        if !map.contains_key(field.name) {
            map.insert(field.name.to_owned(), Value::Null);
        }
    }
    let mut outcome = Ok(());
    map.retain(|key, value| {
        let Some(field) = fields.iter().find(|field| field.name == key) else { return false };
        if value.is_null() && field.written != Written::Always {
            return false;
        }
        if let (Ok(()), Err(error)) = (&outcome, field.shape.conform(value)) {
            outcome = Err(error.at(pointer_step(key)));
        }
        field.written != Written::UnlessEmpty || !is_empty(value)
    });
    outcome
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::Bool(true) => false,
        Value::Number(number) => number.as_i64() == Some(0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.is_empty(),
    }
}

/// The API server gives `1.0` back as `1`.
fn whole_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(whole_numbers),
        Value::Object(map) => map.values_mut().for_each(whole_numbers),
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < 9e18);
            if let Some(whole) = whole {
                *value = json!(whole as i64);
            }
        }
        _ => {}
    }
}

/// Serialises a value with each struct's fields in their declared order.
pub struct InOrder<'a>(pub Shape, pub &'a Value);

impl Serialize for InOrder<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self(Shape::List(shape), Value::Array(items)) => {
                serializer.collect_seq(items.iter().map(|item| InOrder(*shape, item)))
            }
            Self(Shape::Struct(fields), Value::Object(map)) => {
                let entry =
                    |field: &Field| Some((field.name, InOrder(field.shape, map.get(field.name)?)));
                serializer.collect_map(fields.iter().filter_map(entry))
            }
            Self(_, other) => other.serialize(serializer),
        }
    }
}
