//! Prunes, defaults and validates the files' objects by their CRDs, as an API server would.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;
use strew_engine::dotted;
use strew_engine::schema::{Schema, Violation};
use strew_engine::{ApiServer, Key, Kind, Object};

use super::{Contents, Manifest, Origin};
use crate::apis::APIS;
use crate::diagnostic::Diagnostic;
use crate::predict::is_parent;

const CRD: Kind = Kind::known("apiextensions.k8s.io/v1", "CustomResourceDefinition");

/// The `spec` of a CRD.
#[derive(Deserialize)]
struct Definition {
    versions: Vec<Version>,
}

#[derive(Deserialize)]
struct Version {
    name: String,
    schema: Validation,
}

#[derive(Deserialize)]
struct Validation {
    #[serde(rename = "openAPIV3Schema")]
    schema: Schema,
}

/// An object that would be refused is moved among the broken ones. A snapshot's have been stored already.
pub fn conform(all: &mut [Contents], server: Option<&ApiServer>) {
    let definitions = definitions(all, server);
    for contents in all.iter_mut().filter(|it| it.file.origin != Origin::Snapshot) {
        let Contents { manifests, broken, broken_parents, .. } = contents;
        manifests.retain_mut(|manifest| {
            let Some(definition) = definitions.get(&manifest.object.kind) else { return true };
            let Err(refusal) = definition.conform(manifest) else { return true };
            if is_parent(&manifest.object) { &mut *broken_parents } else { &mut *broken }
                .push(refusal);
            false
        });
    }
}

/// For each kind in the files that an API has a CRD for: the files' own CRD, or else the
/// cluster's, or else that one.
fn definitions(all: &[Contents], server: Option<&ApiServer>) -> HashMap<Kind, Definition> {
    let objects = || all.iter().flat_map(|contents| &contents.manifests).map(|it| &it.object);
    let mut kinds: Vec<_> = objects().map(|object| &object.kind).collect();
    kinds.sort();
    kinds.dedup();
    let built_in: Vec<_> = APIS.iter().flat_map(|api| api.schemas()).collect();
    let find = |kind: &Kind| {
        let describes = |it: &&Value| {
            it["spec"]["names"]["kind"] == *kind.name && it["spec"]["group"] == kind.group()
        };
        let usual = built_in.iter().find(describes)?;
        let name = usual["metadata"]["name"].as_str()?;
        let written = objects().rfind(|it| it.kind == CRD && it.name() == name).cloned();
        let own = written.or_else(|| installed(server?, name)).and_then(|crd| {
            let unusable = |error: &strew_sandbox::Error| {
                tracing::warn!("the CRD {name} is not used: {}", error.message);
            };
            crd.spec().inspect_err(unusable).ok()
        });
        own.or_else(|| Definition::deserialize(&usual["spec"]).ok())
    };
    kinds.into_iter().filter_map(|kind| Some((kind.clone(), find(kind)?))).collect()
}

fn installed(server: &ApiServer, name: &str) -> Option<Object> {
    let found = server.get_blocking(&CRD, &Key::new("", name));
    let note = |_: &_| tracing::info!("the cluster's CRDs cannot be read, so strew's own are used");
    found.inspect_err(note).ok()?
}

impl Definition {
    fn conform(&self, Manifest { object, place }: &mut Manifest) -> Result<(), Diagnostic> {
        let version = object.kind.api_version.rsplit('/').next().unwrap_or_default();
        let Some(Version { schema: Validation { schema }, .. }) =
            self.versions.iter().find(|it| it.name == version)
        else {
            tracing::warn!("{object} is not validated, since its CRD has no version {version}");
            return Ok(());
        };
        if schema.has_rules() {
            tracing::info!("the CEL rules in the CRD of {} are not checked", object.kind);
        }
        let mut value = serde_json::to_value(&*object).unwrap_or_default();
        let pruned = schema.conform(&mut value).map_err(|Violation { pointer, message }| {
            let field = if pointer.is_empty() { "it".into() } else { dotted(&pointer) };
            Diagnostic::new(format!("the API server would refuse {object}: {field} {message}"))
                .at(place, &pointer, None)
        })?;
        for pointer in pruned {
            let (file, line) = (&place.file.name, place.position(&pointer).line);
            let field = dotted(&pointer);
            tracing::warn!("{object} loses {field}, which its CRD does not have ({file}:{line})");
        }
        *object = Object::from_value(&value).unwrap_or_else(|_| object.clone());
        Ok(())
    }
}
