//! CRDs: parts to write them with, and what an API server does by them.

mod structural;

use serde_json::{Value, json};

pub use self::structural::{Schema, Violation};
use crate::Kind;

/// An object that keeps whatever else it is given, since other programs read more.
pub fn open(required: Value, mut properties: Value) -> Value {
    let mut names = Vec::new();
    for (name, schema) in required.as_object().into_iter().flatten() {
        properties[name] = schema.clone();
        names.push(name);
    }
    json!({"type": "object", "required": names, "properties": properties, "x-kubernetes-preserve-unknown-fields": true})
}

/// Of a kind that has a status, besides the top-level fields that are `required`.
pub fn crd(kind: &Kind, scope: &str, required: Value) -> Value {
    let plural = format!("{}s", kind.name.to_lowercase());
    let schema = open(required, json!({"status": open(json!({}), json!({}))}));
    let version = json!({
        "name": kind.api_version.rsplit('/').next(), "served": true, "storage": true,
        "subresources": {"status": {}}, "schema": {"openAPIV3Schema": schema},
    });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{}", kind.group())},
        "spec": {"group": kind.group(), "scope": scope, "names": {"kind": kind.name, "plural": plural}, "versions": [version]},
    })
}
