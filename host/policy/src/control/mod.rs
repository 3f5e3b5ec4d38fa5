//! The controller: six reconcilers over one cache, named as upstream names them.
//!
//! A root's turn works out where it goes and publishes that, which wakes the replicas that it
//! concerns. A replica's turn evaluates one root for one cluster, and is otherwise woken only by
//! what its templates read and by changes to the replica itself.

mod automation;
mod keys;
mod metrics;
mod notices;
mod replicas;
mod roots;
mod sets;
mod status;

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use parking_lot::RwLock;
use strew_engine::{
    ApiError, ApiServer, Controller, Engine, EventApi, Events, Informer, Key, Next, Object, Reader,
    Reads, Reconciler, Turn, Writer,
};

use self::metrics::RootMetrics;
use self::notices::Refusals;
use crate::cache::{self, everywhere};
use crate::lookups::Identities;
pub use crate::placement::Rules;
use crate::placement::{Decisions, Placed};
use crate::replica::Replicator;
use crate::root::Root;
use crate::{AUTOMATION, BINDING, DECISION, Options, PLACEMENT, POLICY_SET, RULE};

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
    replica_queue: Controller<Key>,
    status_queue: Controller<Key>,
    root_metrics: RootMetrics,
    refusals: Refusals,
    /// Watched from the start, so that a standby that takes over is ready at once.
    caches: Vec<Arc<Informer>>,
}

/// A root, and where it goes.
struct Distribution {
    root: Root,
    placed: Placed,
    /// Why replicas that are no longer placed must stay for now.
    hold: Option<String>,
}

/// Why a turn could not finish. It is tried again.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{0}")]
    Read(String),
    #[error(transparent)]
    Request(#[from] ApiError),
}

impl From<strew_sandbox::Error> for Failure {
    fn from(error: strew_sandbox::Error) -> Self {
        Self::Read(error.message)
    }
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
            replica_queue: Controller::default(),
            status_queue: Controller::default(),
            root_metrics: RootMetrics::default(),
            refusals: Refusals::default(),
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
        let tuning = &self.tuning;
        let [roots, sets, automations, keys] = std::array::from_fn(|_| Controller::default());
        self.launch(&roots, roots::Roots, tuning.root_policy_max_concurrency)?;
        self.launch(
            &self.replica_queue,
            replicas::Replicas,
            tuning.replicated_policy_max_concurrency,
        )?;
        self.launch(&self.status_queue, status::Statuses, tuning.policy_status_max_concurrency)?;
        self.launch(&keys, keys::Keys, tuning.key_rotation_max_concurrency)?;
        self.launch(&sets, sets::Sets, 1)?;
        self.launch(&automations, automation::Automations, 1)?;

        let store = &self.engine.store;
        // A unit that has had a turn is woken by its own reads.
        let firsts = [
            (everywhere(POLICY_SET), sets),
            (everywhere(AUTOMATION), automations),
            (cache::keys(), keys),
        ];
        for (source, queue) in firsts {
            store.open(&source).follow(move |old, new| {
                if let (None, Some(new)) = (old, new) {
                    queue.wake(&new.key());
                }
            });
        }
        let replicas = self.replica_queue.clone();
        store.open(&cache::policies()).follow(move |old, new| {
            let is_root = |policy: Option<&Object>| policy.is_some_and(|it| !cache::is_replica(it));
            let Some(key) = new.or(old).map(Object::key) else { return };
            if is_root(new) && !is_root(old) {
                roots.wake(&key);
            }
            if replicas::is_concerned(old, new) {
                replicas.wake(&key);
            }
        });
        Ok(())
    }

    fn launch<R: Reconciler<Key = Key>>(
        self: &Arc<Self>,
        queue: &Controller<Key>,
        reconciler: fn(Arc<Self>) -> R,
        workers: u16,
    ) -> io::Result<()> {
        queue.start(Arc::new(reconciler(self.clone())), workers.into(), &self.engine)
    }

    /// Runs one turn, whose reads take the place of the last one's and wake the next.
    fn pass(
        &self,
        turn: &Turn<Key>,
        reads: &mut Option<Reads>,
        work: impl FnOnce(&Arc<Reader>) -> Result<Next, Failure>,
    ) -> Next {
        Self::pass_with(self.engine.reader(turn.since, turn.wake()), reads, work)
    }

    fn pass_with(
        reader: Arc<Reader>,
        reads: &mut Option<Reads>,
        work: impl FnOnce(&Arc<Reader>) -> Result<Next, Failure>,
    ) -> Next {
        reads.iter().for_each(Reads::log_cause);
        let outcome = work(&reader);
        match reads.insert(reader.finish()).is_waiting() {
            true => outcome.unwrap_or(Next::Wait(None)),
            false => outcome.unwrap_or_else(retry),
        }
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

pub fn holds_deletions(root: &Object) -> bool {
    notices::hold(&status::RootStatus::of(root).details).is_some()
}

fn is_cluster(reader: &Reader, namespace: &str) -> Result<bool, Failure> {
    Ok(reader.get(&cache::clusters(), Key::new("", namespace), cache::any_state)?.is_some())
}

fn retry(failure: Failure) -> Next {
    match failure {
        Failure::Request(ApiError::Refused { code: 409, .. } | ApiError::Stopped) => {
            tracing::debug!("{failure}");
        }
        _ => tracing::warn!("{failure}"),
    }
    Next::Retry(None)
}
