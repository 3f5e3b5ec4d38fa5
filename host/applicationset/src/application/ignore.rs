//! `ignoreApplicationDifferences`: fields in which a live Application may differ from its template.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use strew_engine::{Evaluation, Metadata, Object};
use strew_sandbox::Error;

use super::carry::{Stripped, carry};
use super::{normalize, schema};

const KEPT_STATUS: [&str; 2] = [".status.sync.status", ".status.health.status"];

#[derive(Clone, Default, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Rule {
    /// Empty is every Application.
    name: String,
    json_pointers: Vec<String>,
    jq_path_expressions: Vec<String>,
}

/// The comparisons that found only ignored differences, so that a settled set runs no jq.
#[derive(Default)]
pub struct Tolerated(Mutex<HashMap<String, u64>>);

pub struct Ignorer<'a> {
    pub rules: &'a [Rule],
    pub evaluation: Evaluation,
    pub tolerated: &'a Tolerated,
}

impl Ignorer<'_> {
    /// Takes back the changes to ignored fields. None if there are no others.
    pub fn restrain(&self, live: &Object, mut revised: Object) -> Result<Option<Object>, Error> {
        let rules: Vec<_> = self
            .rules
            .iter()
            .filter(|rule| rule.name.is_empty() || rule.name == live.name())
            .collect();
        if rules.is_empty() {
            return Ok(Some(revised));
        }
        let documents = [live, &revised].map(document);
        let mut hasher = DefaultHasher::new();
        (&rules, &documents, live.raw("status")).hash(&mut hasher);
        let adopts = live.metadata.owner_references != revised.metadata.owner_references;
        if !adopts && self.tolerated.0.lock().get(live.name()) == Some(&hasher.finish()) {
            return Ok(None);
        }

        let mut bare = documents.clone();
        for rule in rules {
            self.strip(rule, live, &mut bare)?;
        }
        let normalized = bare.clone().map(tidied);
        let [old, new] = [0, 1].map(|side| Stripped {
            whole: &documents[side],
            bare: &bare[side],
            normalized: &normalized[side],
        });
        let result =
            if old.normalized == new.normalized { old.whole.clone() } else { carry(old, new) };
        let mut result = tidied(result);
        if result == documents[0] && !adopts {
            self.tolerated.0.lock().insert(live.name().to_owned(), hasher.finish());
            return Ok(None);
        }
        let Metadata { labels, annotations, finalizers, .. } =
            Metadata::deserialize(result["metadata"].take()).map_err(Error::invalid)?;
        revised.metadata = Metadata { labels, annotations, finalizers, ..revised.metadata };
        revised.set("spec", &result["spec"]);
        Ok(Some(revised))
    }

    /// As in Argo CD, a path that a document lacks, or an expression that fails on it, removes nothing.
    fn strip(&self, rule: &Rule, live: &Object, documents: &mut [Value; 2]) -> Result<(), Error> {
        for pointer in &rule.json_pointers {
            let step = |step: &str| Value::from(step.replace("~1", "/").replace("~0", "~"));
            let path = Vec::from_iter(pointer.split('/').skip(1).map(step));
            documents.iter_mut().for_each(|document| remove_at(document, &path));
        }
        for expression in &rule.jq_path_expressions {
            if tests_what_is_not_kept(expression) {
                return Err(Error::invalid(format_args!(
                    "ignoreApplicationDifferences: {expression:?} cannot be honoured: of an \
                     Application's status and operation, strew keeps only {}",
                    KEPT_STATUS.join(" and ")
                )));
            }
            let program = format!("[path({expression}\n)] | unique | reverse");
            let inputs = documents.each_ref().map(|it| with_surroundings(it, live).to_string());
            let found = self.evaluation.evaluate("jq", &program, &inputs);
            let found = found.map_err(|error| {
                error.context(format_args!("ignoreApplicationDifferences: {expression:?}"))
            })?;
            for (document, outputs) in documents.iter_mut().zip(found) {
                let paths = outputs.ok().and_then(|outputs| {
                    serde_json::from_str::<Vec<Vec<Value>>>(outputs.first()?).ok()
                });
                paths.iter().flatten().for_each(|path| remove_at(document, path));
            }
        }
        Ok(())
    }
}

/// A document with the fields that a rule may test, but that no template changes.
fn with_surroundings(document: &Value, live: &Object) -> Value {
    let mut whole = document.clone();
    whole["apiVersion"] = live.kind.api_version.as_ref().into();
    whole["kind"] = live.kind.name.as_ref().into();
    whole["status"] = live.get("status").unwrap_or_default();
    whole
}

/// Whether an expression decides by a part of an Application that the cache drops. It would find
/// nothing there, and so protect nothing. A plain path into such a part does no harm.
fn tests_what_is_not_kept(expression: &str) -> bool {
    let starts_path = |at: usize| {
        !expression[..at].ends_with(|it: char| it.is_alphanumeric() || "_]\"?".contains(it))
    };
    let is_kept = |at: usize| KEPT_STATUS.iter().any(|kept| expression[at..].starts_with(kept));
    let mut uses =
        [".status", ".operation"].into_iter().flat_map(|it| expression.match_indices(it));
    expression.contains(['(', ' ']) && uses.any(|(at, _)| starts_path(at) && !is_kept(at))
}

fn document(application: &Object) -> Value {
    let Metadata { name, namespace, labels, annotations, finalizers, .. } = &application.metadata;
    tidied(json!({
        "metadata": {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations, "finalizers": finalizers},
        "spec": application.get::<Value>("spec").unwrap_or_default(),
    }))
}

/// Without what Argo CD takes for absent.
fn tidied(mut document: Value) -> Value {
    if let Some(metadata) = document["metadata"].as_object_mut() {
        metadata.retain(|_, value| !value.is_null() && *value != json!({}) && *value != json!([]));
    }
    if schema::SPEC.conform(&mut document["spec"]).is_ok() {
        normalize(&mut document["spec"]);
    }
    document
}

fn child<'a>(parent: &'a mut Value, step: &Value) -> Option<&'a mut Value> {
    match parent {
        Value::Array(items) => place(items, step).map(|index| &mut items[index]),
        _ => parent.get_mut(step.as_str()?),
    }
}

fn remove_at(document: &mut Value, path: &[Value]) {
    let Some((step, leading)) = path.split_last() else { return };
    let Some(parent) = leading.iter().try_fold(document, child) else { return };
    match parent {
        Value::Array(items) => drop(place(items, step).map(|index| items.remove(index))),
        Value::Object(fields) => drop(step.as_str().and_then(|key| fields.remove(key))),
        _ => {}
    }
}

/// A negative index counts from the end.
fn place(items: &[Value], step: &Value) -> Option<usize> {
    let index = step.as_i64().or_else(|| step.as_str()?.parse().ok())?;
    let index = if index < 0 { index + items.len() as i64 } else { index };
    usize::try_from(index).ok().filter(|&index| index < items.len())
}
