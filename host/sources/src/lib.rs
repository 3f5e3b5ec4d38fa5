//! Reads git repositories, HTTP endpoints and OCI registries, and runs Helm and Kustomize. It is
//! handed credentials, and never looks them up.
//!
//! Every read blocks, takes a [`Window`], and shares its answer only with readers that have the
//! same credentials.

mod cancellation;
mod concurrent;
pub mod dns;
pub mod git;
pub mod http;
mod rate_limiter;
mod redact;
pub mod registry;
mod shared;
pub mod tools;

pub use self::cancellation::Cancellation;
pub use self::concurrent::concurrently;
pub use self::rate_limiter::RateLimiter;
pub use self::redact::Redactor;

use std::hash::{Hash, Hasher};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

/// When a read may take place.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// An answer that was asked for before this is too old to be shared.
    pub not_before: Instant,
    pub deadline: Instant,
}

impl Window {
    fn remaining(self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}

/// The outer errors of a chain tend to quote URLs.
fn innermost(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

/// A name that gives nothing away, for a value that holds a password.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Fingerprint([u8; 32]);

impl Fingerprint {
    fn of(value: impl Hash) -> Self {
        struct Digesting(Sha256);

        impl Hasher for Digesting {
            fn write(&mut self, bytes: &[u8]) {
                self.0.update(bytes);
            }

            fn finish(&self) -> u64 {
                self.0.clone().finalize().iter().fold(0, |hash, &byte| hash << 8 | u64::from(byte))
            }
        }

        let mut digesting = Digesting(Sha256::new());
        value.hash(&mut digesting);
        Self(digesting.0.finalize().into())
    }
}
