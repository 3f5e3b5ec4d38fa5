//! The series of watches. They belong to the process, since every cluster and every identity that
//! it watches has a store of its own.

use std::sync::LazyLock;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use super::{Counts, Gauges, Labels, result};
use crate::{ApiError, Kind};

static FAMILIES: LazyLock<Families> = LazyLock::new(Families::default);

#[derive(Default)]
struct Families {
    states: Gauges,
    lists: Counts,
    events: Counts,
    errors: Counts,
}

/// How an informer is being kept current.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WatchState {
    Watching,
    /// RBAC allows it to list, but not to watch.
    Polling,
    /// Its last list or watch failed.
    Failing,
}

/// The series of one informer.
pub(crate) struct WatchMetrics {
    kind: String,
    events: Counter,
    /// The gauge of its state, to which it adds 1.
    state: Option<Gauge>,
}

pub(super) fn register(registry: &mut Registry) {
    let Families { states, lists, events, errors } = &*FAMILIES;
    registry.register("strew_watches", "Informers, by their state", states.clone());
    registry.register("strew_watch_lists", "Lists that informers made", lists.clone());
    registry.register("strew_watch_events", "Changes that watches delivered", events.clone());
    registry.register("strew_watch_errors", "Watches that ended in an error", errors.clone());
}

impl WatchMetrics {
    /// Templates can ask for any kind, so those that the server does not have share one label.
    pub(crate) fn new(served: Option<&Kind>) -> Self {
        let kind = served.map_or_else(|| "unknown".to_owned(), Kind::to_string);
        let events = FAMILIES.events.get_or_create_owned(&vec![("kind", kind.clone())]);
        Self { kind, events, state: None }
    }

    pub(crate) fn set_state(&mut self, state: WatchState) {
        let name = match state {
            WatchState::Watching => "watching",
            WatchState::Polling => "polling",
            WatchState::Failing => "failing",
        };
        let gauge = FAMILIES.states.get_or_create_owned(&self.labels(("state", name.into())));
        gauge.inc();
        self.clear_state();
        self.state = Some(gauge);
    }

    pub(crate) fn count_list(&self, succeeded: bool) {
        FAMILIES.lists.get_or_create(&self.labels(result(succeeded))).inc();
    }

    pub(crate) fn count_event(&self) {
        self.events.inc();
    }

    pub(crate) fn count_error(&self, error: &ApiError) {
        let reason = match error {
            ApiError::TimedOut => "timeout",
            ApiError::Throttled { .. } => "throttled",
            ApiError::Refused { code: 410, .. } => "expired",
            ApiError::Refused { code: 401 | 403, .. } => "denied",
            _ => "other",
        };
        FAMILIES.errors.get_or_create(&self.labels(("reason", reason.into()))).inc();
    }

    fn clear_state(&mut self) {
        if let Some(gauge) = self.state.take() {
            gauge.dec();
        }
    }

    fn labels(&self, other: (&'static str, String)) -> Labels {
        vec![("kind", self.kind.clone()), other]
    }
}

impl Drop for WatchMetrics {
    fn drop(&mut self) {
        self.clear_state();
    }
}
