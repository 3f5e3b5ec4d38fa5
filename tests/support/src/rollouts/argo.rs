//! Plays Argo CD's application controller. [`super::story`] compares it with the real one.

use std::cell::RefCell;

use jiff::Timestamp;
use reqwest::Method;
use serde_json::{Value, json};

use super::staged;
use crate::{Namespace, list_set, name_of, with};

/// What syncs a namespace's Applications, and the branch that they follow.
pub trait ArgoCd {
    /// Pushes a commit. What one whose name starts with `bad` deploys is Degraded, and one whose
    /// name starts with `broken` cannot be synced.
    fn push(&self, name: &str);

    /// Lets it do some work.
    fn play(&self);

    /// The name of the commit whose manifests an Application's cluster has.
    fn deployed(&self, application: &Value) -> String;
}

/// A commit's name stands for its hash.
pub struct PlayedArgoCd<'a> {
    pub namespace: &'a Namespace<'a>,
    pub head: RefCell<String>,
}

/// The set `s`, with the steps `canary` and `prod`. An element's name starts with its step's.
pub fn staged_set(elements: &[&str], strategy: &str) -> Value {
    let step =
        |ring| json!({"matchExpressions": [{"key": "ring", "operator": "In", "values": [ring]}]});
    let spec = json!({
        "syncPolicy": {"preserveResourcesOnDeletion": true},
        "strategy": {"type": "RollingSync", "rollingSync": {"steps": [step("canary"), step("prod")]}},
        "template": {
            "metadata": {"labels": {"ring": r#"{{first (splitList "-" .id)}}"#}},
            "spec": {"syncPolicy": {"automated": {"prune": true}, "retry": {"limit": 0}}},
        },
    });
    staged(with(list_set("s", elements), &json!({"spec": spec}).to_string()), strategy)
}

impl<'a> PlayedArgoCd<'a> {
    pub fn new(namespace: &'a Namespace<'a>, head: &str) -> Self {
        Self { namespace, head: RefCell::new(head.into()) }
    }

    /// Syncs one Application if it is asked to, and reports what has changed.
    pub fn reconcile(&self, application: &Value) {
        let clock = || format!("{:.0}", Timestamp::now());
        let mut status = self.status(application, &clock());
        if status != application["status"] {
            status["reconciledAt"] = clock().into();
            let metadata = json!({"resourceVersion": application["metadata"]["resourceVersion"]});
            let patch = json!({"metadata": metadata, "operation": null, "status": status});
            let path = format!("{}/{}", self.namespace.path("Application"), name_of(application));
            self.namespace.plane.request(Method::PATCH, &path, &patch);
        }
    }

    fn status(&self, application: &Value, now: &str) -> Value {
        let (mut status, spec) =
            (with(json!({}), &application["status"].to_string()), &application["spec"]);
        if let Some(sync) = application["operation"].get("sync") {
            let is_broken = sync["revision"].as_str().unwrap().starts_with("broken");
            let phase = if is_broken { "Failed" } else { "Succeeded" };
            status["operationState"] =
                json!({"operation": application["operation"], "phase": phase, "startedAt": now});
            let mut history = status["history"].as_array().cloned().unwrap_or_default();
            let source = sync.get("source").unwrap_or(&spec["source"]);
            let entry = json!({"id": history.len(), "revision": sync["revision"], "source": source, "deployStartedAt": now, "deployedAt": now});
            history.extend((!is_broken).then_some(entry));
            status["history"] = history.into();
        }
        let (last, head) = (last_sync(&status), self.head.borrow());
        let is_synced = last["revision"] == **head && last["source"] == spec["source"];
        let health = match last["revision"].as_str() {
            None => "Missing",
            Some(commit) if commit.starts_with("bad") => "Degraded",
            Some(_) => "Healthy",
        };
        status["health"] = json!({"status": health});
        status["sync"] = json!({
            "status": if is_synced { "Synced" } else { "OutOfSync" },
            "revision": **head,
            "comparedTo": {"source": spec["source"], "destination": spec["destination"]},
        });
        status
    }
}

impl ArgoCd for PlayedArgoCd<'_> {
    fn push(&self, name: &str) {
        self.head.replace(name.into());
    }

    fn play(&self) {
        self.namespace.list("Application").iter().for_each(|it| self.reconcile(it));
    }

    fn deployed(&self, application: &Value) -> String {
        last_sync(&application["status"])["revision"].as_str().unwrap_or("nothing").into()
    }
}

fn last_sync(status: &Value) -> Value {
    status["history"].as_array().and_then(|history| history.last()).cloned().unwrap_or_default()
}
