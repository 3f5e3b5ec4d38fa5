//! HTTP requests that may change something. Needs the `http` grant.

use serde::{Deserialize, Serialize};

use crate::host::http::{Request, Response};
use crate::{Result, imports};

/// How to make a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manner {
    /// For the whole exchange.
    pub timeout_milliseconds: u32,
    /// The most bytes that the reply may have.
    pub limit: u32,
    /// Accept any certificate.
    pub insecure: bool,
    /// Needs the `http` grant too.
    pub proxy: Option<String>,
    /// A git repository whose password is the token for its provider's API, and goes nowhere else.
    /// Needs the `credentials` and `push` grants.
    pub as_repository: Option<String>,
    /// Where in the workspace the body of a 2xx reply is to go.
    pub save_to: Option<String>,
}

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

/// Waits, for a minute at most. To wait longer, end the step as [waiting](super::Outcome::waiting).
pub fn pause(milliseconds: u32) {
    imports::network::pause(milliseconds);
}
