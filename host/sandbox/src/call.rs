use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crate::grants::Access;
use crate::limits::Exceeded;
use crate::{Error, Host, Limits, Module, Permit};

/// A place in an evaluation's stack of module calls: what may be done there, and until when.
#[derive(Clone)]
pub struct Call {
    shared: Arc<Shared>,
    depth: u32,
    /// The custom modules on the stack. All of them must be granted whatever is done.
    restrictions: Vec<(Arc<str>, Arc<Permit>)>,
    /// In a batch whose items each have an evaluation of their own: those evaluations' calls.
    items: Vec<Call>,
}

struct Shared {
    host: Arc<dyn Host>,
    deadline: Instant,
    reads: AtomicU64,
    has_nested: AtomicBool,
    failure: OnceLock<Error>,
}

impl Call {
    /// The bottom of the stack, from which the host itself calls modules.
    pub fn root(host: Arc<dyn Host>, deadline: Instant) -> Self {
        let (reads, has_nested, failure) = Default::default();
        let shared = Arc::new(Shared { host, deadline, reads, has_nested, failure });
        Self { shared, depth: 0, restrictions: Vec::new(), items: Vec::new() }
    }

    /// One call on behalf of several evaluations. What the module reads after it has begun an item
    /// is read by that item's evaluation, and a failure spoils only that one.
    pub fn batch(first: &Self, items: Vec<Self>) -> Self {
        Self { items, ..Self::root(first.shared.host.clone(), first.shared.deadline) }
    }

    /// Whether a module has asked for anything. In a batch, that is before its first item.
    pub fn has_asked(&self) -> bool {
        self.shared.reads.load(Ordering::Relaxed) > 0
            || self.shared.has_nested.load(Ordering::Relaxed)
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
        let mut restrictions = self.restrictions.clone();
        restrictions.extend(module.permit.clone().map(|own| (module.name.clone(), own)));
        Self { shared: self.shared.clone(), depth: self.depth + 1, restrictions, items: Vec::new() }
    }

    pub(crate) fn items(&self) -> &[Self] {
        &self.items
    }

    pub(crate) fn permit(&self, access: Access) -> Result<(), Error> {
        self.restrictions.iter().try_for_each(|(module, permit)| permit.check(module, access))
    }

    /// Checks a read against the grants and the limit, makes it, and remembers if it fails.
    pub(crate) fn read<T>(
        &self,
        limits: &Limits,
        access: Access,
        read: impl FnOnce(&dyn Host) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.note(self.permit(access).and_then(|()| {
            if self.shared.reads.fetch_add(1, Ordering::Relaxed) >= limits.reads() {
                let exceeded = Exceeded::Reads(limits.reads());
                return Err(Error::invalid(format_args!("modules {exceeded}")));
            }
            read(self.host())
        }))
    }

    pub(crate) fn note_nested(&self) {
        self.shared.has_nested.store(true, Ordering::Relaxed);
    }

    pub(crate) fn note<T>(&self, outcome: Result<T, Error>) -> Result<T, Error> {
        outcome.inspect_err(|error| {
            self.shared.failure.get_or_init(|| error.clone());
        })
    }
}
