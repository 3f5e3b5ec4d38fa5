//! The machinery that every API stands on. It knows none of them.
//!
//! - A [`Store`] holds Kubernetes objects, whether they came from files or from watches.
//! - A [`Reader`] is the one way to look at them, at git and at HTTP. It notes each read, so that a
//!   change wakes only the work whose answer it changes.
//! - An [`Evaluation`] runs modules for one parent over a reader. It has no side effects.
//! - A [`Plan`] compares what is wanted with what exists, and a [`Writer`] carries it out.
//! - A [`Controller`] runs an API's [`Reconciler`] on worker threads, while it holds a [`Lease`].
//!
//! Reconciling is plain blocking code. Only the conversation with the API server is async.

mod cluster;
mod control;
mod evaluation;
mod metrics;
mod modules;
mod object;
mod plan;
mod reads;
mod rendering;
mod store;

use std::sync::Arc;
use std::time::Instant;

use strew_sources::Window;
use strew_sources::git::Git;
use strew_sources::http::Http;

pub use crate::cluster::{
    ApiError, ApiServer, Events, Lease, LeaseLost, Manner, Pace, Writer, now,
};
pub use crate::control::{Controller, Next, Reconciler, Turn};
pub use crate::evaluation::{Evaluation, GitAccess, GitRelay, GitRoute, Scope};
pub use crate::metrics::Metrics;
pub use crate::modules::{MODULE_LABEL, ModuleFiles, Modules};
pub use crate::object::{Key, Kind, Metadata, Object, OwnerReference, StringMap, pointer_step};
pub use crate::plan::{Change, Plan, Policy, Write};
pub use crate::reads::{Memo, Reader, Reads, Wake};
pub use crate::rendering::Rendering;
pub use crate::store::{Collection, Filter, Index, Source, Store, Trim, View};

/// What all the evaluations of a process share.
pub struct Engine {
    pub store: Arc<Store>,
    pub modules: Modules,
    pub git: Arc<Git>,
    pub http: Arc<Http>,
    pub metrics: Metrics,
}

impl Engine {
    /// A reader for work that became due at `since`. `wake` is called if one of its answers changes.
    pub fn reader(&self, since: Instant, wake: Wake) -> Arc<Reader> {
        let deadline = Instant::now() + self.modules.limits().deadline;
        Arc::new(Reader::new(self.store.clone(), Window { not_before: since, deadline }, wake))
    }
}
