//! The fleet, without its credentials. Needs the `clusters` grant.

use serde::{Deserialize, Serialize};

use crate::{Result, Selector, imports};

/// One cluster of the fleet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cluster {
    /// Its name.
    pub name: String,
    /// The URL of its API server.
    pub server: String,
    /// The Argo CD project that it is kept for, if any.
    pub project: String,
    /// Sorted by key.
    pub labels: Vec<(String, String)>,
    /// Sorted by key.
    pub annotations: Vec<(String, String)>,
}

/// The clusters whose labels match.
pub fn list(selector: &Selector) -> Result<Vec<Cluster>> {
    imports::clusters::list(selector)
}

/// The namespace in which the fleet is described, such as Argo CD's.
pub fn namespace() -> String {
    imports::clusters::namespace()
}

impl Cluster {
    /// The value of one label.
    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }
}
