//! The controller: keeps each set's Applications and status as they should be.

mod finalizer;
mod roll;
mod stage;
mod status;
mod upkeep;

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use strew_engine::rollout::{Record, gathering_time};
use strew_engine::{
    Action, Children, Controller, DELETIONS_HELD, Engine, EventApi, Events, Guards, Informer, Key,
    Object, Ownership, Reader, ReconcileError, Reconciler, ShardAssignment, Source, Write, Writer,
};
use strew_sandbox::Error;

use self::status::Outcome;
pub use self::status::{Status, reason};
use self::upkeep::Upkeep;
use crate::application::live;
use crate::argocd::{clusters, projects};
use crate::metrics::{GitHubMetrics, SetCollector, Timings};
use crate::plan::Planner;
use crate::set::Handling;
use crate::{APPLICATION, APPLICATION_SET, Settings, Tuning};

type Context<'a> = strew_engine::Context<'a, Operator>;

/// Upstream's, which is the only one that its Role may update.
pub const LEASE: &str = "58ac56fa.applicationsets.argoproj.io";

/// Changes of health and sync state are gathered for at least this long into one write of the set's status.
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

struct Sets;

impl Operator {
    /// Starts to watch, but not to write.
    pub fn new(
        engine: Arc<Engine>,
        writer: Arc<Writer>,
        settings: Settings,
        tuning: Tuning,
    ) -> Result<Arc<Self>, OpenToTenants> {
        let Settings { namespace, providers, .. } = &settings;
        let watched = tuning.watched_namespace(namespace);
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
        controller.start(&self, Sets, self.tuning.concurrent_reconciliations.into())?;
        // A set that has been reconciled is woken by its own reads.
        self.engine.store.open(&self.sets).follow(move |old, new| {
            if let (None, Some(set)) = (old, new)
                && self.serves(set)
            {
                controller.wake(&set.key());
            }
        });
        Ok(())
    }

    fn applications(&self) -> Source {
        live::source(self.sets.namespace.as_deref())
    }

    fn planner<'a>(&'a self, reader: &'a Arc<Reader>, set: &'a Arc<Object>) -> Planner<'a> {
        let (engine, settings) = (&self.engine, &self.settings);
        Planner { engine, settings, reader, set, applications: self.applications() }
    }

    /// How many of a set's Applications are written at once.
    fn concurrency(&self) -> usize {
        self.tuning.concurrent_application_updates.into()
    }
}

impl strew_engine::Operator for Operator {
    fn api(&self) -> &str {
        "applicationset"
    }

    fn engine(&self) -> &Engine {
        &self.engine
    }

    fn writer(&self) -> &Writer {
        &self.writer
    }

    fn events(&self) -> Option<&Events> {
        Some(&self.events)
    }
}

impl Reconciler for Sets {
    const NAME: &str = "applicationset";

    type Operator = Operator;
    type Key = Key;
    type State = Upkeep;

    fn reconcile(&self, context: &Context, upkeep: &mut Upkeep) -> Result<Action, ReconcileError> {
        let started = Instant::now();
        let action = context.with_object(&context.operator.sets, |set| {
            if set.metadata.is_terminating() {
                return finalizer::finalize(context, &set)
                    .map_err(|it| it.because(reason::DELETING));
            }
            let result = upkeep.run(context, &set);
            report(context, &set, &result, &upkeep.guards)?;
            result?.map_or(Ok(()), Err)
        });
        context.operator.timings.observe(context.key, started.elapsed());
        action
    }

    fn shard_assignment(_: &Operator, key: &Key, _: &Reader) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::With(APPLICATION_SET, key.clone()))
    }

    fn forget(operator: &Operator, key: &Key) {
        operator.timings.forget(key);
    }
}

/// Writes the status if it differs. A hold outranks the faults of single Applications there.
fn report(
    context: &Context,
    set: &Arc<Object>,
    result: &Result<Option<ReconcileError>, ReconcileError>,
    guards: &Guards,
) -> Result<(), ReconcileError> {
    if result.as_ref().is_err_and(|error| error.failure().is_none()) {
        return Ok(());
    }
    let (operator, set) = (context.operator, &context.latest(set));
    let old: Status = set.status()?;
    let hold = guards.hold(old.hold());
    let outcome = match (result, hold) {
        (Ok(_), Some(message)) => Outcome::Failed(DELETIONS_HELD, message.to_owned()),
        (Ok(None), None) => Outcome::UpToDate,
        (Err(error), _) | (Ok(Some(error)), None) => match error.failure() {
            Some(failure) => Outcome::Failed(failure.reason(), failure.to_string()),
            None => return Ok(()),
        },
    };
    let delay = STATUS_DELAY.max(gathering_time(old.owned()));
    let reader = context.slow_reader(move || Instant::now() + delay);
    let Ok(owned) = reader.list(&operator.applications(), live::owned_by(set), live::same_state)
    else {
        return Ok(());
    };
    let rolling = operator.settings.progressive
        && Handling::of(set).map_or(true, |handling| handling.steps().is_some());
    let kept = if rolling { old.clone() } else { old.clone().without_rollout() };
    // A damaged record is the reconcile's failure already.
    let record = Record::of(set).ok().flatten();
    let new = kept.after(&outcome, &owned, operator.tuning.max_resources_status_count);
    let new = new.holding(hold).frozen(guards.freeze()).staged(record.as_ref());
    Write::status(set, &old, &new).map_or(Ok(()), |write| context.write(&write))
}
