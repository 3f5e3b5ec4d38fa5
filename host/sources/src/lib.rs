//! Reads git repositories and HTTP endpoints. It is handed credentials, and never looks them up.
//!
//! Every read blocks, takes a [`Window`], and shares its answer only with readers that have the
//! same credentials.

pub mod git;
pub mod http;

use std::time::{Duration, Instant};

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
