//! What the fake host does in the place of git, the tools and the API server: it notes each call,
//! and gives what it was told to.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::FakeHost;
use super::imports::current;
use crate::{Error, Result, Value, json};

/// A call that a step has made of [`repositories`](crate::step::repositories),
/// [`tools`](crate::step::tools) or [`changes`](crate::step::changes).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// The function's name, such as `push`.
    pub name: &'static str,
    /// Its arguments, in order.
    pub arguments: Value,
}

#[derive(Clone, Default)]
pub(super) struct Effects {
    results: HashMap<String, Result<Value>>,
    /// Clones of a fake share them.
    made: Arc<Mutex<Vec<Effect>>>,
}

impl FakeHost {
    /// Says what each call of a step's function, such as `helm_template`, gives. Without this, one
    /// that gives nothing succeeds, `commit`, `follow` and `push` give true, `integrate` is done,
    /// `signer` finds none, and any other fails.
    pub fn with_effect(mut self, name: &str, result: Result<impl Serialize>) -> Self {
        self.effects.results.insert(name.into(), result.map(|value| json!(value)));
        self
    }

    /// The calls of those functions so far.
    pub fn effects(&self) -> Vec<Effect> {
        self.effects.made.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

fn effect<T: DeserializeOwned>(
    name: &'static str,
    arguments: Value,
    usual: Option<T>,
) -> Result<T> {
    let Effects { results, made } = current().effects;
    made.lock().unwrap_or_else(PoisonError::into_inner).push(Effect { name, arguments });
    match results.get(name) {
        Some(result) => Ok(serde_json::from_value(result.clone()?)?),
        None => usual.ok_or_else(|| {
            Error::unavailable(format_args!("the fake host was not given a result for {name}"))
        }),
    }
}

pub mod repositories {
    use super::*;
    use crate::step::repositories::*;

    pub fn clone(cloning: &Cloning) -> Result<()> {
        effect("clone", json!([cloning]), Some(()))
    }

    pub fn describe(path: &str) -> Result<Head> {
        effect("describe", json!([path]), None)
    }

    pub fn clear(path: &str) -> Result<()> {
        effect("clear", json!([path]), Some(()))
    }

    pub fn commit(path: &str, message: &str, author: Option<&Author>) -> Result<bool> {
        effect("commit", json!([path, message, author]), Some(true))
    }

    pub fn tag(path: &str, name: &str, message: &str, force: bool) -> Result<()> {
        effect("tag", json!([path, name, message, force]), Some(()))
    }

    pub fn integrate(path: &str, branch: &str) -> Result<Integration> {
        effect("integrate", json!([path, branch]), Some(Integration::Done))
    }

    pub fn follow(path: &str, branch: &str, discard: bool) -> Result<bool> {
        effect("follow", json!([path, branch, discard]), Some(true))
    }

    pub fn push(path: &str, reference: &str, force: bool) -> Result<bool> {
        effect("push", json!([path, reference, force]), Some(true))
    }

    pub fn signer(path: &str, commit: &str) -> Result<Option<String>> {
        effect("signer", json!([path, commit]), Some(None))
    }

    pub fn compare(remote: &Remote, branch: &str, other: &str) -> Result<Comparison> {
        effect("compare", json!([remote, branch, other]), None)
    }
}

pub mod tools {
    use super::*;
    use crate::step::tools::*;

    pub fn helm_template(release: &Release) -> Result<String> {
        effect("helm_template", json!([release]), None)
    }

    pub fn helm_dependencies(chart: &str, update: bool) -> Result<()> {
        effect("helm_dependencies", json!([chart, update]), Some(()))
    }

    pub fn kustomize_build(path: &str, platform: &Platform) -> Result<String> {
        effect("kustomize_build", json!([path, platform]), None)
    }

    pub fn oci_download(
        reference: &str,
        media_type: Option<&str>,
        path: &str,
        insecure: bool,
    ) -> Result<()> {
        effect("oci_download", json!([reference, media_type, path, insecure]), Some(()))
    }

    pub fn oci_copy(
        source: &str,
        destination: &str,
        annotations: &[(String, String)],
        insecure: bool,
    ) -> Result<String> {
        effect("oci_copy", json!([source, destination, annotations, insecure]), None)
    }
}

pub mod changes {
    use super::*;
    use crate::host::objects::Query;

    pub fn patch(query: &Query, name: &str, patch: &str) -> Result<()> {
        effect("patch", json!([query, name, patch]), Some(()))
    }
}
