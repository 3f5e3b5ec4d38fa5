use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The object that a module acts for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parent {
    /// Such as `argoproj.io/v1alpha1`.
    pub api_version: String,
    /// Such as `ApplicationSet`.
    pub kind: String,
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
}

/// More of a parent's metadata.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Metadata {
    /// Empty if the parent is only in a file.
    pub uid: String,
    /// Its labels.
    pub labels: BTreeMap<String, String>,
    /// Without copies of the object, and without those that only steer strew, such as a pause.
    pub annotations: BTreeMap<String, String>,
}

/// A cluster that something is meant for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Target {
    /// Its name.
    pub name: String,
    /// Its labels.
    pub labels: BTreeMap<String, String>,
}

impl Target {
    /// For tests.
    pub fn new(name: &str, labels: &[(&str, &str)]) -> Self {
        Self { name: name.into(), labels: map(labels) }
    }
}

pub(crate) fn map(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect()
}
