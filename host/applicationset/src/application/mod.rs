//! Applications: making one from a filled template, and comparing it with a live one.
//!
//! Both sides hold their spec as the same canonical JSON, so comparing is comparing text.

mod carry;
pub mod ignore;
pub mod live;
mod patch;
pub mod progress;
pub mod schema;
pub mod shape;

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use strew_engine::{Metadata, Object, OwnerReference, Subject, TransformResult, Untyped, dotted};
use strew_sandbox::Error;

use crate::{APPLICATION, RESOURCES_FINALIZER};

/// Flags that Argo CD disregards when it asks whether `kustomize` is empty.
const KUSTOMIZE_FLAGS: [&str; 5] = [
    "commonAnnotationsEnvsubst",
    "forceCommonAnnotations",
    "forceCommonLabels",
    "labelIncludeTemplates",
    "labelWithoutSelector",
];

/// An Application that a set wants.
#[derive(Serialize, Deserialize)]
pub struct Wanted {
    #[serde(deserialize_with = "application")]
    pub object: Arc<Object>,
    pub target: Target,
    /// Whether its automated syncs would prune, had a rollout not switched them off.
    pub prunes: bool,
    /// Why a transform forbids writing it.
    pub refusal: Option<Box<Error>>,
}

/// What an Application refers to, which must exist.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Target {
    pub project: Box<str>,
    pub destination: Destination,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Destination {
    pub server: Box<str>,
    pub name: Box<str>,
}

/// What the Applications of one set have in common.
pub struct Builder<'a> {
    pub namespace: &'a str,
    pub owner: Option<OwnerReference>,
    /// Whether deleting an Application deletes its workloads, if the template lists no finalizers.
    pub cascade: bool,
    /// Whether a rollout decides when to sync, in place of Argo CD's automation.
    pub rolled_out: bool,
}

impl Wanted {
    /// Finds one among those that are sorted by name.
    pub fn named<'a>(all: &'a [Self], name: &str) -> Option<&'a Self> {
        all.binary_search_by_key(&name, |it| it.object.name()).ok().map(|place| &all[place])
    }
}

impl Builder<'_> {
    /// Errors point into the set's spec.
    pub fn build(&self, mut filled: Value, patch: Option<&str>) -> Result<Wanted, Error> {
        schema::TEMPLATE.conform(&mut filled).map_err(|error| error.at("/template"))?;
        if self.cascade && filled["metadata"].get("finalizers").is_none() {
            filled["metadata"]["finalizers"] = [RESOURCES_FINALIZER].into();
        }
        if let Some(patch) = patch {
            let failed = |error: Error| error.context("templatePatch").at("/templatePatch");
            patch::apply(&mut filled, patch).map_err(failed)?;
        }
        self.finish(filled)
    }

    /// What transforms have made of an Application. None if it is no longer wanted.
    pub fn rebuild(
        &self,
        wanted: Wanted,
        Subject { object, result, .. }: Subject,
    ) -> Option<Wanted> {
        let refusal = match result {
            TransformResult::Kept => return Some(wanted),
            TransformResult::Dropped => return None,
            TransformResult::Refused(refusal) => refusal,
            TransformResult::Changed => match self.conformed(&object, wanted.prunes) {
                Ok(changed) => return Some(changed),
                Err(Error { message, pointer, .. }) => Error::invalid(format_args!(
                    "a transform left Application {} malformed: {}: {message}",
                    object.name(),
                    dotted(pointer.as_deref().unwrap_or_default())
                )),
            },
        };
        Some(Wanted { refusal: Some(refusal.into()), ..wanted })
    }

    fn conformed(&self, changed: &Object, pruned_before: bool) -> Result<Wanted, Error> {
        let mut changed = serde_json::to_value(changed).map_err(Error::invalid)?;
        schema::PATCHED.conform(&mut changed)?;
        // A rollout had switched automation off before the transform saw it.
        let still_prunes =
            pruned_before && changed["spec"]["syncPolicy"]["automated"]["prune"] == true;
        let wanted = self.finish(changed)?;
        Ok(Wanted { prunes: wanted.prunes || still_prunes, ..wanted })
    }

    fn finish(&self, mut filled: Value) -> Result<Wanted, Error> {
        let target = Target::deserialize(&filled["spec"]).map_err(Error::invalid)?;
        let mut metadata =
            Metadata::deserialize(filled["metadata"].take()).map_err(Error::invalid)?;
        metadata.namespace = self.namespace.to_owned();
        metadata.owner_references = self.owner.as_slice().to_vec();

        let mut prunes = false;
        if let Some(automated) =
            filled.pointer_mut("/spec/syncPolicy/automated").filter(|_| self.rolled_out)
        {
            prunes = automated["prune"] == true && automated["enabled"] != false;
            automated["enabled"] = false.into();
        }

        let mut object = Object::new(APPLICATION, metadata);
        normalize(&mut filled["spec"]);
        object.set("spec", &filled["spec"]);
        if let Some(operation) = filled.get("operation") {
            object.set("operation", operation);
        }
        Ok(Wanted { object: Arc::new(object), target, prunes, refusal: None })
    }
}

fn application<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Object>, D::Error> {
    Ok(Untyped::deserialize(deserializer)?.of_kind(APPLICATION).into())
}

/// Removes from a conformed spec what Argo CD's application controller would remove, or the two
/// would undo each other's writes for ever.
pub fn normalize(spec: &mut Value) {
    if spec["project"] == "" {
        spec["project"] = "default".into();
    }
    remove_if_empty(spec, "syncPolicy", &[]);
    let sources = match spec.get("sources").is_some() {
        true => spec["sources"].as_array_mut().map(Vec::as_mut_slice),
        false => spec.get_mut("source").map(std::slice::from_mut),
    };
    for source in sources.into_iter().flatten() {
        remove_if_empty(source, "helm", &[]);
        remove_if_empty(source, "kustomize", &KUSTOMIZE_FLAGS);
        remove_if_empty(source, "directory", &[]);
    }
}

fn remove_if_empty(parent: &mut Value, field: &str, disregarded: &[&str]) {
    if let Value::Object(parent) = parent
        && let Some(Value::Object(child)) = parent.get(field)
        && child.keys().all(|key| disregarded.contains(&key.as_str()))
    {
        parent.remove(field);
    }
}
