//! Credentials that a server lends for a while.

use std::time::Duration;

use jiff::Timestamp;
use quick_cache::sync::{Cache, GuardResult};

use super::{Error, too_slow};
use crate::{Fingerprint, Window};

/// A credential is renewed this long before it ends, so that it outlasts the read that it is for.
const MARGIN: Duration = Duration::from_secs(300);

/// A credential, and when it ends.
pub(super) type Lease<T> = (T, Timestamp);

pub(super) struct Leases<T>(Cache<Fingerprint, Lease<T>>);

impl<T: Clone> Leases<T> {
    pub(super) fn new() -> Self {
        Self(Cache::new(1024))
    }

    pub(super) fn get(
        &self,
        key: Fingerprint,
        window: Window,
        renew: impl FnOnce() -> Result<Lease<T>, Error>,
    ) -> Result<T, Error> {
        self.0.remove_if(&key, |(_, end)| *end < Timestamp::now() + MARGIN);
        match self.0.get_value_or_guard(&key, Some(window.remaining())) {
            GuardResult::Value((kept, _)) => Ok(kept),
            GuardResult::Guard(place) => {
                renew().inspect(|lease| drop(place.insert(lease.clone()))).map(|(new, _)| new)
            }
            GuardResult::Timeout => Err(too_slow()),
        }
    }

    pub(super) fn forget(&self, key: Fingerprint) {
        self.0.remove(&key);
    }

    pub(super) fn forget_where(&self, is_refused: impl Fn(&T) -> bool) {
        self.0.retain(|_, (credential, _)| !is_refused(credential));
    }
}
