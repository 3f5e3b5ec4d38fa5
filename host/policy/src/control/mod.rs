//! The controller: upstream's six reconcilers over one cache, and one for staged rollouts.
//!
//! A root's reconcile works out where it goes, has the guards check the replicas that would be
//! pruned, and publishes both, which wakes the replicas that it concerns. A replica's reconcile
//! evaluates one root for one cluster, and is otherwise woken only by what its templates read and
//! by changes to the replica itself. If the root is staged, its rollout says which revision that is.

mod automation;
mod batches;
mod drops;
mod fleet;
mod keys;
mod metrics;
pub(crate) mod notices;
mod replicas;
mod rollouts;
mod roots;
mod sets;
mod staging;
mod status;

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use parking_lot::RwLock;
use strew_engine::{
    ApiError, ApiServer, Clearance, Controller, Engine, EventApi, Events, Informer, Key, Object,
    Reader, Reconciler, Writer,
};

use self::batches::Batches;
use self::drops::Drops;
use self::metrics::RootMetrics;
use self::notices::Refusals;
pub use self::notices::Subject;
use self::staging::Stagings;
pub(crate) use self::status::RootStatus;
use crate::cache::{self, everywhere};
use crate::lookups::Identities;
pub use crate::placement::Rules;
use crate::placement::{Decisions, Placed};
use crate::replica::Replicator;
use crate::root::Root;
use crate::{AUTOMATION, BINDING, DECISION, Options, PLACEMENT, POLICY_SET, RULE};

type Context<'a> = strew_engine::Context<'a, Operator>;

/// Upstream's, so that the two never write at once.
pub const LEASE: &str = "policy-propagator.open-cluster-management.io";

/// The controller's settings that change only how it works.
#[derive(Args, Clone)]
#[group(id = "policy tuning")]
#[command(next_help_heading = "Policies")]
pub struct Tuning {
    /// Days after which a cluster's encryption key is replaced
    #[arg(long, value_name = "DAYS", default_value_t = 30)]
    encryption_key_rotation: u32,

    /// How many encryption keys are rotated at once
    #[arg(long, value_name = "N", default_value_t = 10)]
    key_rotation_max_concurrency: u16,

    /// How many roots' statuses are written at once
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u16).range(1..))]
    policy_status_max_concurrency: u16,

    /// How many roots are placed at once
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u16).range(1..))]
    root_policy_max_concurrency: u16,

    /// How many replicas are evaluated and written at once
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u16).range(1..))]
    replicated_policy_max_concurrency: u16,

    /// How soon the token of a policy's ServiceAccount is renewed, and a refusal noticed
    #[arg(long, value_name = "DURATION", default_value = "112m", value_parser = humantime::parse_duration)]
    token_renewal: Duration,
}

impl Tuning {
    /// Upstream refuses these after its flags are parsed, with another exit code.
    pub fn check(&self) -> Result<(), &'static str> {
        match (self.encryption_key_rotation, self.key_rotation_max_concurrency) {
            (0, _) => Err("--encryption-key-rotation must be above 0"),
            (_, 0) => Err("--key-rotation-max-concurrency must be above 0"),
            _ => Ok(()),
        }
    }
}

pub struct Operator {
    engine: Arc<Engine>,
    writer: Arc<Writer>,
    propagation_events: Events,
    set_events: Events,
    replicator: Replicator,
    tuning: Tuning,
    rules: Rules,
    /// A root that is missing here has not been placed yet, or is gone.
    distributions: RwLock<HashMap<Key, Arc<Distribution>>>,
    root_queue: Controller<Key>,
    replica_queue: Controller<Key>,
    status_queue: Controller<Key>,
    rollout_queue: Controller<Key>,
    stagings: Stagings,
    root_metrics: RootMetrics,
    refusals: Refusals,
    drops: Drops,
    /// Watched from the start, so that a standby that takes over is ready at once.
    caches: Vec<Arc<Informer>>,
}

/// A root, and where it goes.
struct Distribution {
    /// The Policy that it was worked out from, without its status.
    written: Arc<Object>,
    root: Arc<Root>,
    placed: Placed,
    /// The last state of the Policy that was sent to all of its clusters at once.
    unstaged: Option<Arc<Object>>,
    /// Why none of its replicas may be written.
    freeze: Option<String>,
    /// Why replicas that are no longer wanted must stay for now.
    hold: Option<String>,
    /// The hold that the root's status had when it was placed.
    recorded_hold: Option<String>,
    /// The replicas that may be deleted.
    clearance: Clearance,
    batches: Batches,
}

impl Operator {
    /// Starts to watch, but not to write.
    pub fn new(
        engine: Arc<Engine>,
        api: ApiServer,
        writer: Arc<Writer>,
        options: Options,
        tuning: Tuning,
        rules: Rules,
    ) -> Self {
        engine.divide(cache::ownership());
        let kinds = [BINDING, POLICY_SET, AUTOMATION, PLACEMENT, DECISION].into_iter();
        let kinds = kinds.chain((rules == Rules::Watched).then_some(RULE));
        let sources =
            kinds.map(everywhere).chain([cache::policies(), cache::clusters(), cache::keys()]);
        // Asking for a token is a write.
        let issuer = engine.shadow.is_none().then_some((api, tuning.token_renewal));
        let identities = Identities::new(engine.store.clone(), issuer);
        Self {
            caches: sources.map(|source| engine.store.open(&source)).collect(),
            propagation_events: Events::start(
                writer.clone(),
                EventApi::Events,
                "policy-propagator",
            ),
            set_events: Events::start(writer.clone(), EventApi::Events, sets::Sets::NAME),
            replicator: Replicator { engine: engine.clone(), identities, options },
            distributions: RwLock::default(),
            root_queue: Controller::default(),
            replica_queue: Controller::default(),
            status_queue: Controller::default(),
            rollout_queue: Controller::default(),
            stagings: Stagings::default(),
            root_metrics: RootMetrics::default(),
            refusals: Refusals::default(),
            drops: Drops::default(),
            engine,
            writer,
            tuning,
            rules,
        }
    }

    /// The rules to follow when the operator has not said: watch them if the hub has the kind.
    pub async fn detect_rules(engine: &Engine, api: &ApiServer) -> Result<Rules, ApiError> {
        let is_offered = engine.awaited.is_offered(api, &RULE).await?;
        Ok(if is_offered { Rules::Watched } else { Rules::Unwatched })
    }

    pub fn is_ready(&self) -> bool {
        self.caches.iter().all(|cache| cache.is_synced())
    }

    pub fn start(self: Arc<Self>) -> io::Result<()> {
        let (tuning, store) = (&self.tuning, self.engine.store.clone());
        self.root_queue.start(&self, roots::Roots, tuning.root_policy_max_concurrency.into())?;
        self.rollout_queue.start(
            &self,
            rollouts::Rollouts,
            tuning.root_policy_max_concurrency.into(),
        )?;
        let workers = tuning.replicated_policy_max_concurrency.into();
        self.replica_queue.start(&self, replicas::Replicas, workers)?;
        let workers = tuning.policy_status_max_concurrency.into();
        self.status_queue.start(&self, status::Statuses, workers)?;
        let workers = tuning.key_rotation_max_concurrency.into();
        Controller::serve(&self, keys::Keys, &[store.open(&cache::keys())], workers)?;
        Controller::serve(&self, sets::Sets, &[store.open(&everywhere(POLICY_SET))], 1)?;
        Controller::serve(
            &self,
            automation::Automations,
            &[store.open(&everywhere(AUTOMATION))],
            1,
        )?;

        store.open(&cache::policies()).follow(move |old, new| {
            let is_root = |policy: Option<&Object>| policy.is_some_and(|it| !cache::is_replica(it));
            let Some(key) = new.or(old).map(Object::key) else { return };
            if is_root(new) && !is_root(old) {
                self.root_queue.wake(&key);
            }
            if replicas::is_concerned(old, new) {
                self.replica_queue.wake(&key);
            }
            old.zip(new).into_iter().for_each(|(old, new)| self.stagings.observe(old, new));
        });
        Ok(())
    }

    /// A reader whose answers may change without waking anything.
    fn untracked_reader(&self) -> Arc<Reader> {
        self.engine.untracked_reader(Instant::now())
    }

    fn decisions<'a>(&'a self, reader: &'a Reader) -> Decisions<'a> {
        Decisions { engine: &self.engine, reader, rules: self.rules }
    }

    fn distribution(&self, root: &Key) -> Option<Arc<Distribution>> {
        self.distributions.read().get(root).cloned()
    }

    /// The root that wants a replica with this key.
    fn owner(&self, replica: &Key) -> Option<Arc<Distribution>> {
        let distribution = self.distribution(&crate::names::root_of(&replica.name)?)?;
        distribution.placed.delivery(&replica.namespace).is_some().then_some(distribution)
    }
}

impl strew_engine::Operator for Operator {
    fn api(&self) -> &str {
        "policy"
    }

    fn engine(&self) -> &Engine {
        &self.engine
    }

    fn writer(&self) -> &Writer {
        &self.writer
    }

    fn events(&self) -> Option<&Events> {
        Some(&self.propagation_events)
    }
}

/// What strew has said in a root's status, each with what it is about.
pub fn notices_of(root: &Object) -> Result<Vec<(Subject, String)>, strew_sandbox::Error> {
    let RootStatus { details, .. } = root.status()?;
    Ok(notices::all(&details).map(|(subject, message)| (subject, message.to_owned())).collect())
}
