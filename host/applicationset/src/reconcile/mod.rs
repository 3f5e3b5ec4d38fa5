//! The controller: keeps each set's Applications and status as they should be.
//!
//! A pass has three stages, and each is redone only if what it read has changed: expanding (which
//! calls modules), validating, and applying.

mod apply;
mod roll;
mod status;
mod upkeep;

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use strew_engine::{
    Brake, Children, Controller, Engine, EventApi, Events, Informer, Key, Memo, Next, Object,
    Ownership, Reader, Reads, Reconciler, ShardAssignment, Source, TEMPLATE_ANNOTATION, Turn,
    Write, Writer, is_paused, log_cause,
};
use strew_sandbox::{Error, ErrorKind};

use self::apply::{Halt, Pass};
use self::status::Outcome;
pub use self::status::Status;
use self::upkeep::{Kept, Upkeep};
use crate::application::live;
use crate::argocd::{clusters, projects};
use crate::expand::{Failure, expand};
use crate::metrics::{GitHubMetrics, SetCollector, Timings};
use crate::set::{Handling, REFRESH_ANNOTATION, SKIP_ANNOTATION};
use crate::{APPLICATION, APPLICATION_SET, Settings, Tuning};

/// Upstream's, which is the only one that its Role may update.
pub const LEASE: &str = "58ac56fa.applicationsets.argoproj.io";

/// A set that failed is evaluated again after this long at most.
const RETRY: Duration = Duration::from_secs(180);
/// Changes of health and sync state are gathered for this long into one write of the set's status.
const STATUS_DELAY: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
#[error(
    "with --applicationset-namespaces, a tenant could send Secrets to any server: give \
     --allowed-scm-providers, or --enable-scm-providers=false"
)]
pub struct OpenToTenants;

pub struct Operator {
    pub(crate) engine: Arc<Engine>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) tuning: Tuning,
    pub(crate) writer: Arc<Writer>,
    timings: Timings,
    events: Events,
    sets: Source,
    /// Watched from the start, so that a replica that takes over is ready at once.
    caches: [Arc<Informer>; 4],
}

#[derive(Default)]
pub struct SetState {
    expansion: Memo<Result<Kept, Failure>>,
    upkeep: Upkeep,
    /// What the last pass looked at, which wakes the next.
    watching: Vec<Reads>,
    outages: u32,
    interval: Option<Duration>,
}

impl Operator {
    /// Starts to watch, but not to write.
    pub fn new(
        engine: Arc<Engine>,
        writer: Arc<Writer>,
        settings: Settings,
        tuning: Tuning,
    ) -> Result<Arc<Self>, OpenToTenants> {
        let Settings { namespace, providers, .. } = &settings;
        let watched = tuning.applicationset_namespaces.is_empty().then_some(&**namespace);
        if watched.is_none()
            && providers.enable_scm_providers != Some(false)
            && providers.allowed_scm_providers.is_empty()
        {
            return Err(OpenToTenants);
        }
        let all = Source::new(APPLICATION_SET, watched);
        let children = Children {
            kind: APPLICATION,
            source: |set| Source::new(APPLICATION, Some(&set.namespace)),
            parent_of: live::set_of,
            are_inherited: false,
        };
        engine.divide(Ownership { parents: all.clone(), children: Some(children) });
        // Whole, it is the watch that pipelines have too.
        let sets = if engine.shard().is_some() { all.divided() } else { all };
        let sources = [
            sets.clone(),
            live::source(watched),
            clusters::source(namespace),
            projects::source(namespace),
        ];
        let github_metrics = (tuning.enable_github_api_metrics == Some(true))
            .then(|| GitHubMetrics::register(&engine.metrics));
        let operator = Arc::new(Self {
            caches: sources.map(|source| engine.store.open(&source)),
            events: Events::start(writer.clone(), EventApi::Core, "applicationset-controller"),
            settings: Arc::new(Settings {
                git_interval: tuning.requeue_after,
                github_metrics,
                ..settings
            }),
            timings: Timings::register(&engine.metrics),
            engine,
            tuning,
            writer,
            sets,
        });
        let collector = SetCollector {
            operator: Arc::downgrade(&operator),
            labels: operator.tuning.metrics_applicationset_labels.clone(),
        };
        operator
            .engine
            .metrics
            .register(|registry| registry.register_collector(Box::new(collector)));
        Ok(operator)
    }

    pub(crate) fn all_sets(&self) -> Vec<Arc<Object>> {
        let mut sets = self.engine.store.open(&self.sets).peek();
        sets.retain(|set| self.serves(set));
        sets
    }

    fn serves(&self, set: &Object) -> bool {
        set.namespace() == self.settings.namespace
            || self
                .tuning
                .applicationset_namespaces
                .iter()
                .any(|pattern| pattern.matches(set.namespace()))
    }

    pub fn is_ready(&self) -> bool {
        self.caches.iter().all(|cache| cache.is_synced())
    }

    pub fn start(self: Arc<Self>) -> io::Result<()> {
        let controller = Controller::default();
        controller.start(
            self.clone(),
            self.tuning.concurrent_reconciliations.into(),
            &self.engine,
        )?;
        // A set that has had a turn is woken by its own reads.
        self.engine.store.open(&self.sets).follow(move |old, new| {
            if let (None, Some(set)) = (old, new)
                && self.serves(set)
            {
                controller.wake(&set.key());
            }
        });
        Ok(())
    }

    fn pass(&self, turn: &Turn<Key>, reader: &Arc<Reader>, state: &mut SetState) -> Next {
        let set = match reader.get(&self.sets, turn.key.clone(), Object::same_content) {
            Ok(Some(set)) => set,
            Ok(None) => return Next::Forget,
            Err(_) => return Next::Wait(None),
        };
        if is_paused(&set) {
            tracing::info!("the set is paused");
            return Next::Wait(None);
        }
        if set.metadata.is_terminating() {
            let pass = Pass { operator: self, reader, set: &set };
            let Err(halt) = pass.finalize() else { return Next::Wait(None) };
            if let Halt::Failed(_, message) = halt {
                tracing::warn!("cannot finish deleting the set: {message}");
            }
            return Next::Retry(None);
        }

        let (expansion, evidence) = state.expansion.refresh(|| {
            state.upkeep.start_over();
            self.expand(turn, &set, &mut state.outages, &mut state.interval)
        });
        let due = evidence.next_poll();
        let (outcome, next) = match expansion {
            Err(_) if evidence.is_waiting() => return Next::Wait(due),
            Err(failure) => (Outcome::of(failure), Next::Wait(due)),
            Ok(expansion) => match state.upkeep.run(self, turn, &set, expansion, evidence) {
                Ok(outcome) => (outcome, Next::Wait(due)),
                Err(Halt::Outdated) => return Next::Retry(due),
                Err(Halt::Failed(reason, message)) => {
                    (Outcome::Failed(reason, message), Next::Retry(due))
                }
            },
        };
        // A rollout may have written to the status meanwhile.
        let latest = reader.get(&self.sets, set.key(), Object::same_content).ok().flatten();
        let set = latest.filter(|latest| latest.metadata.uid == set.metadata.uid).unwrap_or(set);
        let slow_reader = self.engine.reader(turn.since, turn.wake_within(STATUS_DELAY));
        let reported = self.report(&set, &outcome, &state.upkeep.brake, &slow_reader);
        state.watching.push(slow_reader.finish());
        if reported { next } else { Next::Retry(due) }
    }

    fn expand(
        &self,
        turn: &Turn<Key>,
        set: &Arc<Object>,
        outages: &mut u32,
        interval: &mut Option<Duration>,
    ) -> (Result<Kept, Failure>, Reads) {
        let reader = self.engine.reader(turn.since, turn.wake());
        let current = reader.get(&self.sets, set.key(), same_blueprint);
        let expansion =
            expand(&self.engine, &self.settings, &reader, set, Some(set.as_controller()));
        let mut reads = reader.finish();
        if !matches!(current, Ok(Some(current)) if same_blueprint(set, &current)) {
            reads.invalidate();
        }
        let fault = match &expansion {
            Ok(expansion) => expansion.awaits_recovery().then_some(ErrorKind::Unavailable),
            Err(failure) => Some(failure.error().kind),
        };
        match fault {
            None => (*outages, *interval) = (0, reads.shortest_interval()),
            Some(kind) => {
                let mut delay = interval.map_or(RETRY, |interval| interval.min(RETRY));
                if kind == ErrorKind::Unavailable {
                    *outages += 1;
                    delay = delay.min(Duration::from_secs(1 << (*outages).min(8)));
                }
                reads.expire_after(delay);
            }
        }
        reads.expire_after(self.tuning.cache_sync_period);
        (expansion.map(Kept::from), reads)
    }

    /// Writes the status if it differs, and says whether it is now right.
    fn report(&self, set: &Arc<Object>, outcome: &Outcome, brake: &Brake, reader: &Reader) -> bool {
        let Ok(owned) = reader.list(
            &live::source(self.sets.namespace.as_deref()),
            live::owned_by(set),
            live::same_state,
        ) else {
            return true;
        };
        let old: Status = set.get("status").unwrap_or_default();
        let rolling = self.settings.progressive
            && Handling::of(set).map_or(true, |handling| handling.steps().is_some());
        let kept = if rolling { &old } else { &old.without_rollout() };
        let new = kept.after(outcome, &owned, self.tuning.max_resources_status_count);
        let new = new.holding(brake.message(old.hold()));
        let Some(write) = Write::status(set, &old, &new) else { return true };
        if let Outcome::Failed(_, message) = outcome {
            tracing::error!("{message}");
        }
        let written = self.writer.write(&write);
        written.inspect_err(|error| tracing::warn!("cannot write the status: {error}")).is_ok()
    }
}

impl Reconciler for Operator {
    const NAME: &str = "applicationset";

    type Key = Key;
    type State = SetState;

    fn reconcile(&self, turn: &Turn<Key>, state: &mut SetState) -> Next {
        // These keep their watches open until this pass has its own.
        let earlier = std::mem::take(&mut state.watching);
        match earlier.last() {
            Some(reads) => reads.log_cause(),
            None => log_cause("the first look at it"),
        }
        let started = Instant::now();
        let reader = self.engine.reader(started, turn.wake());
        let next = self.pass(turn, &reader, state);
        match next {
            Next::Forget => self.timings.forget(&turn.key),
            _ => self.timings.observe(&turn.key, started.elapsed()),
        }
        state.watching.push(reader.finish());
        next
    }

    fn shard_assignment(&self, key: &Key, _: &Arc<Reader>) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::With(APPLICATION_SET, key.clone()))
    }

    fn release(&self, key: &Key) {
        self.timings.forget(key);
    }
}

pub fn holds_deletions(set: &Object) -> bool {
    set.get::<Status>("status").is_ok_and(|status| status.hold().is_some())
}

/// Asking for a refresh counts as a change, and its acknowledgement does not.
fn same_blueprint(old: &Object, new: &Object) -> bool {
    let [asked_before, asked] =
        [old, new].map(|set| set.metadata.annotations.get(REFRESH_ANNOTATION));
    old.metadata.uid == new.metadata.uid
        && old.raw("spec") == new.raw("spec")
        && [SKIP_ANNOTATION, TEMPLATE_ANNOTATION]
            .iter()
            .all(|key| old.annotation(key) == new.annotation(key))
        && (asked.is_none() || asked == asked_before)
}
