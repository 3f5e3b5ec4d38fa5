mod copies;
mod kind;
mod metadata;
mod packed;
mod pointer;
mod string_map;
mod untyped;

use std::collections::BTreeMap;
use std::fmt;

use base64::prelude::*;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

pub use self::kind::Kind;
pub use self::metadata::{Key, Metadata, OwnerReference};
pub use self::packed::Packed;
pub use self::pointer::{dotted, pointer_step};
pub use self::string_map::StringMap;
pub use self::untyped::Untyped;

/// A Kubernetes object. Its other fields stay JSON text, which is several times smaller than a
/// tree, and are parsed by whoever needs them.
#[derive(Clone)]
pub struct Object {
    pub kind: Kind,
    pub metadata: Metadata,
    /// Sorted by name.
    fields: Vec<(Box<str>, Box<RawValue>)>,
}

impl Object {
    pub fn new(kind: Kind, metadata: Metadata) -> Self {
        Self { kind, metadata, fields: Vec::new() }
    }

    /// An object that has nothing yet but its name.
    pub fn blank(kind: Kind, namespace: &str, name: &str) -> Self {
        let (name, namespace) = (name.to_owned(), namespace.to_owned());
        Self::new(kind, Metadata { name, namespace, ..Metadata::default() })
    }

    /// The kind is given, since the items of a list do not always say it.
    pub fn parse(kind: Kind, json: &str) -> serde_json::Result<Self> {
        Ok(serde_json::from_str::<Untyped>(json)?.of_kind(kind))
    }

    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    pub fn namespace(&self) -> &str {
        &self.metadata.namespace
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.metadata.labels.get(key)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata.annotations.get(key)
    }

    pub fn key(&self) -> Key {
        Key::new(self.namespace(), self.name())
    }

    /// A top-level field, as JSON text.
    pub fn raw(&self, field: &str) -> Option<&str> {
        self.find(field).ok().map(|place| self.fields[place].1.get())
    }

    /// A top-level field. One that is absent or null is the type's default.
    pub fn get<'a, T: Deserialize<'a> + Default>(&'a self, field: &str) -> serde_json::Result<T> {
        Ok(serde_json::from_str::<Option<T>>(self.raw(field).unwrap_or("null"))?
            .unwrap_or_default())
    }

    /// The `spec`, which a user wrote. An error names the field at fault and points to it.
    pub fn spec<'a, T: Deserialize<'a>>(&'a self) -> Result<T, strew_sandbox::Error> {
        pointer::parse("spec", self.raw("spec").unwrap_or("{}"))
    }

    /// The `status`. One that is absent is the type's default, and one that does not parse is an
    /// error: taken for empty, it would say that nothing has happened yet.
    pub fn status<'a, T: Deserialize<'a> + Default>(&'a self) -> Result<T, strew_sandbox::Error> {
        let status: Result<Option<T>, _> =
            pointer::parse("status", self.raw("status").unwrap_or("null"));
        status.map(Option::unwrap_or_default).map_err(|error| {
            strew_sandbox::Error::invalid(format_args!("{self} is malformed: {}", error.message))
        })
    }

    /// Sets a top-level field. A value that has no JSON form, such as a map whose keys are not
    /// strings, is a mistake in the caller.
    pub fn set(&mut self, field: &str, value: &impl Serialize) {
        let json = serde_json::value::to_raw_value(value).expect("the value is plain JSON");
        self.set_raw(field, json);
    }

    pub fn set_raw(&mut self, field: &str, json: Box<RawValue>) {
        match self.find(field) {
            Ok(place) => self.fields[place].1 = json,
            Err(place) => {
                self.fields.reserve_exact(1);
                self.fields.insert(place, (field.into(), json));
            }
        }
    }

    /// Gives a field the value that it has in another object, or removes it if it has none there.
    pub fn copy_field(&mut self, field: &str, from: &Self) {
        match from.find(field) {
            Ok(place) => self.set_raw(field, from.fields[place].1.clone()),
            Err(_) => self.retain(|name| name != field),
        }
    }

    /// Applying a file leaves the status of the object that it replaces.
    pub fn inherit_status(&mut self, replaced: &Self) {
        if matches!(self.raw("status"), None | Some("null" | "{}"))
            && replaced.raw("status").is_some()
        {
            self.copy_field("status", replaced);
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.fields.retain(|(name, _)| keep(name));
    }

    /// The object without what a cluster adds to it.
    pub fn definition(&self) -> Self {
        let Metadata { name, namespace, labels, annotations, finalizers, .. } =
            self.metadata.clone();
        let metadata =
            Metadata { name, namespace, labels, annotations, finalizers, ..Metadata::default() };
        let fields = self.fields.iter().filter(|(name, _)| &**name != "status").cloned().collect();
        Self { kind: self.kind.clone(), metadata, fields }
    }

    /// Reads JSON that says its own kind.
    pub fn from_value(value: &serde_json::Value) -> serde_json::Result<Self> {
        let [api_version, kind] =
            ["apiVersion", "kind"].map(|key| value[key].as_str().unwrap_or_default());
        Self::parse(Kind::new(api_version, kind), &value.to_string())
    }

    /// Whether the two differ only in what a cluster gives an object, such as its status.
    pub fn same_definition(&self, other: &Self) -> bool {
        self.definition().same_content(&other.definition())
    }

    /// Whether all is equal but the counters that any write moves.
    pub fn same_content(&self, other: &Self) -> bool {
        self.metadata.same_content(&other.metadata) && self.fields().eq(other.fields())
    }

    /// A Secret's `data` or a ConfigMap's `binaryData`, decoded.
    pub fn decoded(&self, field: &str) -> BTreeMap<String, Vec<u8>> {
        let encoded: StringMap = self.get(field).unwrap_or_default();
        let decode =
            |(key, text): (&str, &str)| Some((key.to_owned(), BASE64_STANDARD.decode(text).ok()?));
        encoded.iter().filter_map(decode).collect()
    }

    /// The reference by which this object owns and controls another.
    pub fn as_controller(&self) -> OwnerReference {
        OwnerReference {
            api_version: self.kind.api_version.as_ref().into(),
            kind: self.kind.name.as_ref().into(),
            name: self.name().into(),
            uid: self.metadata.uid.clone().unwrap_or_default(),
            controller: Some(true),
            block_owner_deletion: Some(true),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("an object is plain JSON")
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        self.fields.iter().map(|(name, json)| (&**name, json.get()))
    }

    fn find(&self, field: &str) -> Result<usize, usize> {
        self.fields.binary_search_by(|(name, _)| (**name).cmp(field))
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("apiVersion", &self.kind.api_version)?;
        map.serialize_entry("kind", &self.kind.name)?;
        map.serialize_entry("metadata", &self.metadata)?;
        self.fields.iter().try_for_each(|(name, json)| map.serialize_entry(name, json))?;
        map.end()
    }
}

/// Names the object and shows nothing of what it holds, since it may be a Secret.
impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.key())
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
