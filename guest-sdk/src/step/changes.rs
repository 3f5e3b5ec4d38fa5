//! Changes to Kubernetes objects. Needs the `patch` grant for the kind. A step reaches its own
//! Project's objects, and the Applications that authorize its Stage.

#[doc(hidden)]
pub use crate::Error;
pub use crate::host::objects::Query;
use crate::{Result, imports};

#[doc(hidden)]
pub type Json = String;

/// Applies a JSON merge patch, to the `status` subresource if that is all that it holds.
pub fn patch(query: &Query, name: &str, patch: &str) -> Result<()> {
    imports::changes::patch(query, name, patch)
}
