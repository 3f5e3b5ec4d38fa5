use std::sync::Arc;

use strew_sandbox::Error;

use crate::Object;

/// What an API would make of one parent.
pub struct Rendering {
    pub parent: Arc<Object>,
    pub objects: Vec<Arc<Object>>,
    /// Their pointers are into the parent.
    pub problems: Vec<Error>,
}
