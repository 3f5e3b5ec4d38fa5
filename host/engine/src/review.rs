use serde::{Deserialize, Serialize};

use crate::Object;

/// A write that the API server asks an admission webhook about.
pub struct Review {
    /// None for a deletion.
    pub object: Option<Object>,
    /// None for a creation.
    pub old: Option<Object>,
    pub user: User,
    /// Nothing will be stored, so the webhook must change nothing either.
    pub dry_run: bool,
}

/// Someone whom the API server has authenticated.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct User {
    #[serde(rename(serialize = "user"))]
    pub username: String,
    pub uid: String,
    pub groups: Vec<String>,
    pub extra: serde_json::Map<String, serde_json::Value>,
}
