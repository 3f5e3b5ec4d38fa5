//! Kubernetes objects. Needs the `objects` grant, and `secretData` to see what a Secret holds.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Result, Selector, imports, parse};

/// The objects of one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// Such as `apps/v1`.
    pub api_version: String,
    /// Such as `Deployment`.
    pub kind: String,
    /// None for a cluster-scoped kind, or for every namespace.
    pub namespace: Option<String>,
}

impl Query {
    /// Objects of a cluster-scoped kind, or those of every namespace.
    pub fn new(api_version: &str, kind: &str) -> Self {
        Self { api_version: api_version.to_owned(), kind: kind.to_owned(), namespace: None }
    }

    /// Only the objects of one namespace.
    pub fn within(self, namespace: &str) -> Self {
        Self { namespace: Some(namespace.to_owned()), ..self }
    }

    /// The object of that name, if it exists.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        imports::objects::get(self, name)?.map(|json| parse::json(json)).transpose()
    }

    /// The matching objects, sorted by namespace and name.
    pub fn list<T: DeserializeOwned>(&self, selector: &Selector) -> Result<Vec<T>> {
        let objects = imports::objects::list(self, selector)?;
        objects.iter().map(parse::json).collect()
    }
}
