//! JSON decoded into structs as Go's `encoding/json` does it.
//!
//! A key names a field whatever its case, and `null` gives the zero value of any type. The keys of
//! a map stay as they are.
//!
//! ```
//! #[derive(serde::Deserialize)]
//! struct Manifest {
//!     size: u64,
//!     layers: Vec<String>,
//! }
//!
//! let manifest: Manifest = go_json::from_slice(br#"{"Size": 1, "layers": null}"#)?;
//! assert_eq!((manifest.size, manifest.layers.len()), (1, 0));
//! # Ok::<(), serde_json::Error>(())
//! ```

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde_json::{Error, Map, Value};

/// Decodes as `json.Unmarshal` does.
pub fn from_slice<T: DeserializeOwned>(json: &[u8]) -> Result<T, Error> {
    from_value(serde_json::from_slice(json)?)
}

/// The same, for JSON that has been parsed.
pub fn from_value<T: DeserializeOwned>(json: Value) -> Result<T, Error> {
    T::deserialize(Decoder(json))
}

/// Spells each key that names one of a struct's fields as that field is spelt. A key that is
/// spelt so already wins over one that is not.
pub fn spell_as_fields(object: &mut Map<String, Value>, fields: &[&str]) {
    let misspelt = object.keys().filter(|key| !fields.contains(&key.as_str()));
    let field_of = |key: &String| fields.iter().find(|field| field.eq_ignore_ascii_case(key));
    let renames: Vec<_> = misspelt.filter_map(|key| Some((key.clone(), field_of(key)?))).collect();
    for (key, field) in renames {
        let value = object.remove(&key).unwrap_or_default();
        object.entry(*field).or_insert(value);
    }
}

struct Decoder(Value);

/// Writes the methods for types whose zero value is this JSON.
macro_rules! with_zero {
    ($zero:expr => $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            Self(if self.0.is_null() { $zero.into() } else { self.0 }).deserialize_any(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Decoder {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Array(items) => {
                SeqDeserializer::new(items.into_iter().map(Self)).deserialize_any(visitor)
            }
            Value::Object(entries) => {
                let entries = entries.into_iter().map(|(key, value)| (key, Self(value)));
                MapDeserializer::new(entries).deserialize_any(visitor)
            }
            scalar => scalar.deserialize_any(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        mut self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match &mut self.0 {
            Value::Object(object) => spell_as_fields(object, fields),
            // serde would take the items for the fields, in order.
            Value::Array(_) => return self.0.deserialize_map(visitor),
            _ => {}
        }
        self.deserialize_map(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.0.deserialize_enum(name, variants, visitor)
    }

    with_zero!(false => deserialize_bool);
    with_zero!("" => deserialize_str deserialize_string);
    with_zero!(Vec::<Value>::new() => deserialize_seq);
    with_zero!(Map::new() => deserialize_map);
    with_zero!(0 => deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);
    with_zero!(0 => deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    with_zero!(0 => deserialize_f32 deserialize_f64);

    serde::forward_to_deserialize_any! {
        char bytes byte_buf unit unit_struct tuple tuple_struct identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Decoder {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    #[derive(Debug, Default, serde::Deserialize)]
    #[serde(default)]
    struct Outer {
        inner: Vec<Inner>,
        labels: BTreeMap<String, String>,
    }

    #[derive(Debug, Default, serde::Deserialize)]
    #[serde(default)]
    struct Inner {
        size: u64,
    }

    #[test]
    fn fields_match_in_any_case_and_nulls_are_zero_at_any_depth() {
        let json = br#"{"INNER": [{"Size": 2}, null, {"size": null}], "Labels": {"Env": null}}"#;
        let Outer { inner, labels } = super::from_slice(json).unwrap();
        assert_eq!(Vec::from_iter(inner.iter().map(|it| it.size)), [2, 0, 0]);
        assert_eq!(labels, [("Env".into(), String::new())].into());
    }

    #[test]
    fn a_value_of_another_type_is_an_error() {
        for json in ["[]", r#"{"inner": {}}"#, r#"{"inner": [{"size": "2"}]}"#] {
            assert!(super::from_slice::<Outer>(json.as_bytes()).is_err(), "{json}");
        }
    }
}
