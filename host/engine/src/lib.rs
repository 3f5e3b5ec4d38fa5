//! The machinery that every API stands on. It knows none of them.
//!
//! - A [`Store`] holds Kubernetes objects, whether they came from files or from watches.
//! - A [`Reader`] is the one way to look at them, at git and at HTTP. It notes each read, so that a
//!   change wakes only the work whose answer it changes.
//! - An [`Evaluation`] runs modules for one parent over a reader. It has no side effects.
//! - A [`Plan`] compares what is wanted with what exists. It passes the [`Guards`], and then a
//!   [`Writer`] carries it out or a [`Rendering`] shows it.
//! - A [`rollout`] decides which children get a new revision now, and which have to wait.
//! - A [`Controller`] drives an API's [`Reconciler`] on worker threads, after an [`Election`].
//!
//! Reconciling is plain blocking code. Only the conversation with the API server is async.

mod backoff;
mod cluster;
mod driver;
mod evaluation;
mod guard;
mod metrics;
mod modules;
mod object;
mod plan;
mod reads;
mod recorder;
mod review;
pub mod rollout;
pub mod schema;
mod shard;
mod sink;
mod store;
pub mod supervisor;
#[cfg(test)]
mod testing;

use std::sync::Arc;
use std::time::{Duration, Instant};

use strew_sources::git::Git;
use strew_sources::http::Http;

pub use crate::cluster::{
    ApiError, ApiServer, Awaited, Discovery, Election, EventApi, Events, LeaseLost, RateLimiter,
    WriteOptions, Writer, now,
};
pub use crate::driver::{
    Action, Context, Controller, Failure, Memo, Operator, ReconcileError, Reconciler, WorkKey,
    log_cause,
};
pub use crate::evaluation::{
    Evaluation, GateQuery, GitAccess, GitRelay, GitRoute, OnlyObjects, Scope, Subject,
    TEMPLATE_ANNOTATION, TransformResult, as_shown,
};
pub use crate::guard::{
    Budget, CONTROLS, DeletionLimits, FROZEN, Guarded, Guards, PAUSE_ANNOTATION,
    THRESHOLD_ANNOTATION, Threshold, is_paused,
};
pub use crate::metrics::{ControllerMetrics, Metrics};
pub use crate::modules::{
    MODULE_LABEL, Manifest, MatchableKinds, ModuleError, ModuleFile, ModuleFiles, ModuleSettings,
    Modules, module_config_map,
};
pub use crate::object::{
    Key, Kind, Metadata, Object, OwnerReference, Packed, StringMap, Untyped, dotted, pointer_step,
};
pub use crate::plan::{Certainty, Change, Conventions, Plan, Prune, Pruning, Write};
pub use crate::reads::{Evidence, ReadError, Reader, Reads, Tracker, Wake};
pub use crate::recorder::{Cost, Recorder, redact};
pub use crate::review::Review;
pub use crate::rollout::Gated;
pub use crate::shard::{Children, Ownership, SHARD_LABEL, Shard, ShardAssignment};
pub use crate::sink::apply::{Clearance, DELETIONS_HELD};
pub use crate::sink::forecast::{Forecast, Outlook};
pub use crate::sink::preview::{Fact, Purpose, Read, Rendering, Unselected};
pub use crate::sink::shadow::Shadow;
pub use crate::store::{CacheTransform, Filter, Index, Informer, Predicate, Source, Store};

/// What all the evaluations of a process share.
pub struct Engine {
    pub store: Arc<Store>,
    pub modules: Modules,
    pub git: Arc<Git>,
    pub http: Arc<Http>,
    /// How often a URL is read again for a module that does not say. Zero is never.
    pub http_poll_interval: Duration,
    pub metrics: Metrics,
    pub purpose: Purpose,
    pub recorder: Option<Arc<Recorder>>,
    pub deletions: DeletionLimits,
    /// If there is one, nothing is written.
    pub shadow: Option<Arc<Shadow>>,
    pub awaited: Awaited,
}

impl Engine {
    /// If there is one, only its parents are served.
    pub fn shard(&self) -> Option<&Arc<Shard>> {
        self.store.shard.as_ref()
    }

    /// Has the shards, if there are any, split these parents between them.
    pub fn divide(&self, ownership: Ownership) {
        if let Some(shard) = self.shard() {
            shard.divide(&self.store, ownership);
        }
    }

    /// A reader for work that became due at `since`. `wake` is called if one of its answers changes.
    pub fn reader(&self, since: Instant, wake: Wake) -> Arc<Reader> {
        Arc::new(Reader::new(self, since, wake))
    }

    /// A reader for a promotion step, which may take longer than other work.
    pub fn step_reader(&self, wake: Wake) -> Arc<Reader> {
        Arc::new(Reader::with_timeout(
            self,
            Instant::now(),
            wake,
            self.modules.limits().step_deadline,
        ))
    }

    /// An untracked reader that keeps its answers, for [`Reader::sees_the_same_as`].
    pub fn comparable_reader(&self, since: Instant) -> Arc<Reader> {
        Arc::new(Reader::new(self, since, Arc::new(|| {})).keeping_answers())
    }

    /// A reader whose answers may change without waking anything.
    pub fn untracked_reader(&self, since: Instant) -> Arc<Reader> {
        self.reader(since, Arc::new(|| {}))
    }
}
