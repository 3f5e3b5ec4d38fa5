//! Applications that exist.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strew_engine::{CacheTransform, Filter, Index, Key, Object, Source, StringMap};
use strew_sandbox::Error;

use super::ignore::Ignorer;
use super::progress::Progress;
use super::{normalize, schema};
use crate::set::Handling;
use crate::{APPLICATION, APPLICATION_SET, Settings};

/// Other controllers keep their state in these.
const KEPT_ANNOTATIONS: [&str; 3] = [
    "notified.notifications.argoproj.io",
    "argocd.argoproj.io/refresh",
    "argocd.argoproj.io/hydrate",
];
const KEPT_FINALIZERS: [&str; 2] =
    ["pre-delete-finalizer.argocd.argoproj.io", "post-delete-finalizer.argocd.argoproj.io"];

/// Most of an Application is its status, of which a few words are needed.
static FOR_PLANNING: CacheTransform = CacheTransform {
    name: "application",
    apply: |application, held| {
        // Most changes are to the status, and a spec that strew has written is normal already.
        if held.is_none_or(|held| held.raw("spec") != application.raw("spec")) {
            let mut spec: Value = application.get("spec").unwrap_or_default();
            if schema::SPEC.conform(&mut spec).is_ok() {
                normalize(&mut spec);
                application.set("spec", &spec);
            }
        }
        // A status that does not parse stays whole, so that its readers meet the error.
        if let (Ok(progress), Ok(state)) = (Progress::observe(application), State::of(application))
        {
            application.set("progress", &progress);
            application.set("status", &state);
        }
        application.retain(|field| matches!(field, "spec" | "status" | "progress"));
    },
};

static BY_SET: Index = Index {
    name: "set",
    values: |application| set_of(application).iter().map(Key::to_string).collect(),
};

/// The part of an Application's status that its set reports.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub sync: Summary,
    pub health: Summary,
}

/// A sync or health status in one word, such as `Synced`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub status: String,
}

impl State {
    pub fn of(application: &Object) -> Result<Self, Error> {
        application.status()
    }
}

/// None is every namespace.
pub fn source(namespace: Option<&str>) -> Source {
    Source::new(APPLICATION, namespace).transformed(&FOR_PLANNING).divided()
}

pub fn set_of(application: &Object) -> Option<Key> {
    let owner = application.metadata.controller().filter(|owner| owner.is(&APPLICATION_SET))?;
    Some(Key::new(application.namespace(), &owner.name))
}

pub fn owned_by(set: &Object) -> Filter {
    Filter::Indexed(&BY_SET, set.key().to_string())
}

/// An Application without what the cluster and the cache have added to it.
pub fn definition(application: &Object) -> Object {
    let mut definition = application.definition();
    definition.retain(|field| field == "spec");
    definition
}

pub fn same_definition(old: &Object, new: &Object) -> bool {
    old.raw("spec") == new.raw("spec") && old.metadata.same_content(&new.metadata)
}

pub fn same_state(old: &Object, new: &Object) -> bool {
    old.raw("status") == new.raw("status")
}

pub fn same_progress(old: &Object, new: &Object) -> bool {
    let is_like = || {
        Progress::of(old)
            .ok()
            .zip(Progress::of(new).ok())
            .is_some_and(|(old, new)| old.is_like(new))
    };
    same_state(old, new) && (old.raw("progress") == new.raw("progress") || is_like())
}

/// Works out what one set's live Applications should become.
pub struct Reviser<'a> {
    set: &'a Object,
    annotations: Vec<&'a str>,
    labels: Vec<&'a str>,
    ignorer: Ignorer<'a>,
}

impl<'a> Reviser<'a> {
    pub fn new(
        set: &'a Object,
        handling: &'a Handling,
        settings: &'a Settings,
        ignorer: Ignorer<'a>,
    ) -> Self {
        let annotations = handling.preserved_annotations().chain(&settings.preserved_annotations);
        let labels = handling.preserved_labels().chain(&settings.preserved_labels);
        Self {
            set,
            annotations: annotations.map(String::as_str).chain(KEPT_ANNOTATIONS).collect(),
            labels: labels.map(String::as_str).collect(),
            ignorer,
        }
    }

    /// None if it is as it should be. An Application that has no controller is adopted.
    pub fn revise(&self, wanted: &Object, live: &Object) -> Result<Option<Object>, String> {
        let is_set = |owner: &strew_engine::OwnerReference| {
            owner.is(&APPLICATION_SET) && *owner.name == *self.set.name()
        };
        if let Some(other) = live.metadata.controller().filter(|owner| !is_set(owner)) {
            return Err(other.objection(&live.key()));
        }
        let labels = preserving(&wanted.metadata.labels, &live.metadata.labels, &self.labels);
        let annotations =
            preserving(&wanted.metadata.annotations, &live.metadata.annotations, &self.annotations);
        let finalizers = finalizers(wanted, live);
        let mut owners = live.metadata.owner_references.clone();
        if let Some(own) = wanted.metadata.controller() {
            match owners.iter_mut().find(|owner| is_set(owner)) {
                Some(earlier) => earlier.clone_from(own),
                None => owners.push(own.clone()),
            }
        }

        let old = &live.metadata;
        if wanted.raw("spec") == live.raw("spec")
            && (&labels, &annotations) == (&old.labels, &old.annotations)
            && (&finalizers, &owners) == (&old.finalizers, &old.owner_references)
        {
            return Ok(None);
        }
        let mut revised = live.clone();
        revised.copy_field("spec", wanted);
        // Only along with a change: Argo CD clears it after each sync, which would start another.
        revised.copy_field("operation", wanted);
        let new = &mut revised.metadata;
        (new.labels, new.annotations, new.finalizers, new.owner_references) =
            (labels, annotations, finalizers, owners);
        let revised = self.ignorer.restrain(live, revised).map_err(|error| error.message)?;
        // Else ignored fields could be blended into something that a transform would deny.
        if let Some(blend) = revised.as_ref().filter(|it| it.raw("spec") != wanted.raw("spec")) {
            self.ignorer.evaluation.validate(definition(blend)).map_err(|error| error.message)?;
        }
        Ok(revised)
    }
}

fn preserving(wanted: &StringMap, live: &StringMap, keys: &[&str]) -> StringMap {
    let mut merged = wanted.clone();
    for (key, value) in keys.iter().filter_map(|key| Some((key, live.get(key)?))) {
        merged.insert(key, value);
    }
    merged
}

fn finalizers(wanted: &Object, live: &Object) -> Vec<String> {
    let (mut finalizers, present) = (wanted.metadata.finalizers.clone(), &live.metadata.finalizers);
    for prefix in KEPT_FINALIZERS {
        for kept in present.iter().filter(|finalizer| finalizer.starts_with(prefix)) {
            if !finalizers.contains(kept) {
                finalizers.push(kept.clone());
            }
        }
    }
    if live.metadata.is_terminating() {
        // None may be added now, and the garbage collector's own must stay.
        let collector = |name: &str| matches!(name, "foregroundDeletion" | "orphan");
        return present
            .iter()
            .filter(|name| finalizers.contains(name) || collector(name))
            .cloned()
            .collect();
    }
    finalizers
}
