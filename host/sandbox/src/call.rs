use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crate::grants::Access;
use crate::{Error, Host, Module, Permit};

/// A place in an evaluation's stack of module calls: what may be done there, and until when.
#[derive(Clone)]
pub struct Call {
    shared: Arc<Shared>,
    depth: u32,
    /// The custom modules on the stack. All of them must be granted whatever is done.
    restrictions: Vec<(Arc<str>, Arc<Permit>)>,
}

struct Shared {
    host: Arc<dyn Host>,
    deadline: Instant,
    reads: AtomicU64,
    failure: OnceLock<Error>,
}

impl Call {
    /// The bottom of the stack, from which the host itself calls modules.
    pub fn root(host: Arc<dyn Host>, deadline: Instant) -> Self {
        let shared = Shared { host, deadline, reads: AtomicU64::new(0), failure: OnceLock::new() };
        Self { shared: Arc::new(shared), depth: 0, restrictions: Vec::new() }
    }

    pub fn host(&self) -> &dyn Host {
        &*self.shared.host
    }

    /// The first read or nested call that failed, even if a module went on without it.
    pub fn failure(&self) -> Option<&Error> {
        self.shared.failure.get()
    }

    /// Whether the custom module of this name is on the stack.
    pub fn is_within(&self, module: &str) -> bool {
        self.restrictions.iter().any(|(name, _)| **name == *module)
    }

    /// Whether any custom module is on the stack.
    pub fn is_restricted(&self) -> bool {
        !self.restrictions.is_empty()
    }

    /// Whether the evaluation's time is up, or it has been cancelled.
    pub(crate) fn is_over(&self) -> bool {
        Instant::now() > self.shared.deadline || self.host().is_cancelled()
    }

    pub(crate) fn depth(&self) -> u32 {
        self.depth
    }

    pub(crate) fn enter(&self, module: &Module) -> Self {
        let mut inner = Self { depth: self.depth + 1, ..self.clone() };
        inner.restrictions.extend(module.permit.clone().map(|own| (module.name.clone(), own)));
        inner
    }

    pub(crate) fn permit(&self, access: Access) -> Result<(), Error> {
        self.restrictions.iter().try_for_each(|(module, permit)| permit.check(module, access))
    }

    /// Counts a read, and returns how many there have been.
    pub(crate) fn count_read(&self) -> u64 {
        self.shared.reads.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(crate) fn note<T>(&self, outcome: Result<T, Error>) -> Result<T, Error> {
        outcome.inspect_err(|error| {
            self.shared.failure.get_or_init(|| error.clone());
        })
    }
}
