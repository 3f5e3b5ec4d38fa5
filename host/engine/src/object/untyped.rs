use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};

use super::{Kind, Metadata, Object};

/// An object that has been read, in one pass over its JSON, and has yet to be given its kind.
pub struct Untyped(Object);

impl Untyped {
    pub fn of_kind(self, kind: Kind) -> Object {
        Object { kind, ..self.0 }
    }
}

impl<'de> Deserialize<'de> for Untyped {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Object::new(Kind::known("", ""), Metadata::default())))
    }
}

impl<'de> Visitor<'de> for Untyped {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let mut fields = BTreeMap::new();
        while let Some(field) = map.next_key::<Box<str>>()? {
            match &*field {
                "apiVersion" | "kind" => _ = map.next_value::<IgnoredAny>()?,
                "metadata" => self.0.metadata = map.next_value()?,
                _ => _ = fields.insert(field, map.next_value()?),
            }
        }
        self.0.fields.reserve_exact(fields.len());
        self.0.fields.extend(fields);
        Ok(self)
    }
}
