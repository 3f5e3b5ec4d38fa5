//! HTTP requests that may change something. Needs the `http` grant.

pub use crate::bindings::network::Manner;
use crate::host::http::{Request, Response};
pub use crate::imports::network::pause;
use crate::{Result, imports};

/// Ten seconds, and a reply of at most 2 MiB.
impl Default for Manner {
    fn default() -> Self {
        let (insecure, proxy, as_repository, save_to) = Default::default();
        Self {
            timeout_milliseconds: 10_000,
            limit: 2 << 20,
            insecure,
            proxy,
            as_repository,
            save_to,
        }
    }
}

impl Request {
    /// Makes the request once, as only a step can. Every status is an answer.
    pub fn call(&self, manner: &Manner) -> Result<Response> {
        imports::network::call(self, manner)
    }
}
