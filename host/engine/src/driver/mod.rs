//! The one driver of every API's controllers.
//!
//! A [`Reconciler`] says what one work item should be. The driver runs it whenever something that
//! it read changes, keeps its [`Memo`]s, polls its sources, backs off after failures, and reports
//! those in the log, as Events and in metrics.

mod backlog;
mod bulkhead;
mod context;
mod controller;
mod error;
mod memo;
mod pool;
mod queue;
mod report;

use std::fmt::Display;
use std::hash::Hash;
use std::sync::Arc;
use std::time::{Duration, Instant};

use strew_sandbox::Error;

pub(crate) use self::backlog::LastWrite;
pub(crate) use self::bulkhead::Permits;
pub use self::context::Context;
pub use self::controller::Controller;
pub use self::error::{Failure, ReconcileError};
pub use self::memo::Memo;
pub(crate) use self::queue::Requeue;
use crate::{Engine, Events, Reader, ShardAssignment, Writer};

/// Work that has failed is tried again after this long at most, as Argo CD tries a set.
const LONGEST_BACKOFF: Duration = Duration::from_secs(180);

/// What the controllers of one API share.
pub trait Operator: Send + Sync + 'static {
    /// The longest wait between tries while an outage lasts.
    const OUTAGE_BACKOFF: Duration = LONGEST_BACKOFF;

    /// Tells its controllers from others of the same name in one process.
    fn api(&self) -> &str;
    fn engine(&self) -> &Engine;
    fn writer(&self) -> &Writer;
    /// Where its Events go, if it has any.
    fn events(&self) -> Option<&Events>;
}

/// Brings one work item, such as one parent, to where it should be.
pub trait Reconciler: Send + Sync + 'static {
    /// Names the controller in logs and metrics.
    const NAME: &str;

    type Operator: Operator;
    type Key: WorkKey;
    /// What is kept in memory between an item's reconciles.
    type State: Default + Send;

    fn reconcile(
        &self,
        context: &Context<Self::Operator, Self::Key>,
        state: &mut Self::State,
    ) -> Result<Action, ReconcileError>;

    /// Which shard reconciles an item. It is asked before each reconcile, where there are shards.
    fn shard_assignment(
        _: &Self::Operator,
        _: &Self::Key,
        _: &Reader,
    ) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::Every)
    }

    /// Drops what is known of an item outside its state, since it is gone or another shard's.
    fn forget(_: &Self::Operator, _: &Self::Key) {}
}

/// What names a work item.
pub trait WorkKey: Clone + Eq + Hash + Ord + Display + Send + Sync + 'static {}

impl<K: Clone + Eq + Hash + Ord + Display + Send + Sync + 'static> WorkKey for K {}

/// What becomes of a work item after a reconcile that succeeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// It runs again when one of its reads changes, or at a time that it has asked for.
    AwaitChange,
    /// Its state and its reads are dropped.
    Forget,
}

/// Has the rest of the reconcile's log say what called for it.
pub fn log_cause(cause: &str) {
    tracing::Span::current().record("cause", cause);
}

/// Asks for a work item to be reconciled: at a time, or else at once.
type Schedule = Arc<dyn Fn(Option<Instant>) + Send + Sync>;
