//! Annotations that hold a copy of their object.
//!
//! Tools that apply manifests keep what they last applied in an annotation, a Secret's data
//! included. Whoever leaves a field out of an object has to leave those out too. Other annotations
//! must stay, since templates make names of them.

use base64::prelude::*;
use serde_json::Value;

use super::{Kind, Metadata, Object, StringMap};

/// How the keys start under which some tools keep a copy, in whatever encoding.
const KNOWN_KEYS: [&str; 5] = [
    Metadata::LAST_APPLIED,
    "banzaicloud.com/last-applied",
    "kapp.k14s.io/original",
    "kopf.zalando.org/last-handled-configuration",
    "objectset.rio.cattle.io/applied",
];
/// A field whose name holds one of these, in any case, holds a credential.
const CREDENTIAL_WORDS: [&str; 4] = ["key", "password", "secret", "token"];
/// A shorter credential may be a word that an annotation holds by chance.
const SHORTEST_CREDENTIAL: usize = 16;
/// The most bytes that an annotation is decompressed to.
const LARGEST_COPY: usize = 4 << 20;

impl Object {
    /// Removes the annotations that hold a copy of the object, or one of a Secret's credentials.
    ///
    /// Call it while a Secret still has its data.
    pub fn remove_copies(&mut self) {
        self.copies().iter().for_each(|key| self.metadata.annotations.remove(key));
    }

    /// The keys of the annotations that [`Self::remove_copies`] removes.
    pub(crate) fn copies(&self) -> Vec<String> {
        if self.metadata.annotations.is_empty() {
            return Vec::new();
        }
        let original = Original::of(self);
        let copies = self.metadata.annotations.iter().filter(|(key, text)| {
            KNOWN_KEYS.iter().any(|known| key.starts_with(known))
                || original.is_in(text)
                || unpacked(text).is_some_and(|text| original.is_in(&text))
        });
        copies.map(|(key, _)| key.to_owned()).collect()
    }
}

/// What a copy of an object is known by.
struct Original<'a> {
    object: &'a Object,
    /// A Secret's `data`. It is empty for any other object.
    data: StringMap,
    credentials: Vec<String>,
}

impl<'a> Original<'a> {
    fn of(object: &'a Object) -> Self {
        let mut original = Self { object, data: StringMap::default(), credentials: Vec::new() };
        if object.kind.names(&Kind::SECRET) {
            original.data = object.get("data").unwrap_or_default();
            for (key, value) in object.decoded("data") {
                original.add_credentials(&key, &String::from_utf8_lossy(&value).into());
            }
        }
        original
    }

    /// Notes a field if it is a credential, and those within it if it is JSON.
    fn add_credentials(&mut self, name: &str, value: &Value) {
        match value {
            Value::Object(fields) => {
                fields.iter().for_each(|(key, it)| self.add_credentials(key, it))
            }
            Value::String(text) => {
                let document = serde_json::from_str(text).ok().filter(Value::is_object);
                let is_named =
                    CREDENTIAL_WORDS.iter().any(|word| name.to_lowercase().contains(word));
                if (is_named || document.is_some()) && text.trim().len() >= SHORTEST_CREDENTIAL {
                    self.credentials.extend([text.trim().to_owned(), BASE64_STANDARD.encode(text)]);
                }
                document.iter().for_each(|document| self.add_credentials(name, document));
            }
            _ => {}
        }
    }

    fn is_in(&self, text: &str) -> bool {
        let may_be_manifest = text.contains("data") || text.contains("stringData");
        self.credentials.iter().any(|credential| text.contains(credential))
            || (may_be_manifest
                && go_yaml::from_slice(text.as_bytes()).is_ok_and(|it| self.is_within(&it)))
    }

    /// Whether a document, or a map in it, is some version of the object. An old version's
    /// credentials differ from today's, and may still work.
    fn is_within(&self, document: &Value) -> bool {
        let has_identity = document["kind"] == *self.object.kind.name
            && document["metadata"]["name"] == self.object.name();
        let has_data = ["data", "stringData"]
            .iter()
            .any(|field| self.data.iter().any(|(key, _)| document[field].get(key).is_some()));
        let mut parts = document.as_object().into_iter().flat_map(|fields| fields.values());
        has_identity || has_data || parts.any(|part| self.is_within(part))
    }
}

/// The text within base64, which may be compressed too.
fn unpacked(text: &str) -> Option<String> {
    let bytes = BASE64_STANDARD_NO_PAD.decode(text.trim().trim_end_matches('=')).ok()?;
    String::from_utf8(strew_sandbox::decompress(&bytes, LARGEST_COPY).ok()?.into_owned()).ok()
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::Compression;
    use flate2::write::GzEncoder;
    use serde_json::json;

    use super::*;

    const TOKEN: &str = "0123456789-abcdefghij";
    const OLD_COPY: &str = r#"{"kind":"Secret","metadata":{"name":"c"},"data":{"config":"b2xk"}}"#;

    fn is_removed(key: &str, text: &str) -> bool {
        let config =
            json!({"bearerToken": TOKEN, "awsAuthConfig": {"clusterName": "production-eu-west-1"}});
        let [name, config] = ["production-eu-west-1".into(), config.to_string()]
            .map(|value: String| BASE64_STANDARD.encode(value));
        let mut secret = Object::blank(Kind::SECRET, "argocd", "c");
        secret.set("data", &json!({"name": name, "config": config}));
        secret.metadata.annotations.insert(key, text);
        secret.remove_copies();
        secret.metadata.annotations.is_empty()
    }

    #[test]
    fn a_copy_is_removed_whichever_tool_wrote_it() {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(OLD_COPY.as_bytes()).unwrap();
        for (key, text) in [
            ("kapp.k14s.io/original", "in any encoding"),
            ("example.com/json", OLD_COPY),
            ("example.com/yaml", "applied:\n  stringData:\n    config: old\n"),
            ("example.com/base64", &BASE64_STANDARD.encode(OLD_COPY)),
            ("example.com/gzip", &BASE64_STANDARD.encode(gzip.finish().unwrap())),
            ("example.com/note", &format!("log in with {TOKEN}")),
        ] {
            assert!(is_removed(key, text), "{key}");
        }
    }

    #[test]
    fn what_templates_use_stays() {
        for text in [
            "production-eu-west-1",
            "data: {retention: 7d}",
            "{kind: Secret, metadata: {name: other}}",
        ] {
            assert!(!is_removed("example.com/original", text), "{text}");
        }
    }
}
