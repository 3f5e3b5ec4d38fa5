//! Evaluates a root's replicas in batches, while many are due at once.
//!
//! The first reconcile of a batch fills the replicas of the next clusters too, with one call of each
//! built-in. Each has a reader of its own, so what wakes it later is as if it had been made alone.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use strew_engine::{Key, Object, Reader};
use strew_sandbox::Error;

use super::{Context, Distribution};
use crate::cache::{self, any_state};
use crate::lookups::Secrets;
use crate::names::INITIALIZATION_VECTOR;
use crate::replica::{Order, Replica};

const BATCH_SIZE: usize = 32;
/// A batch that takes longer is waiting for a slow source, and must not tie up the other workers.
const LONGEST_WAIT: Duration = Duration::from_millis(250);
/// A reader's time limit runs from its first read, so an older one is not used.
const LONGEST_KEPT: Duration = Duration::from_secs(5);

/// Those of one [`Distribution`].
#[derive(Default)]
pub struct Batches(Mutex<State>);

#[derive(Default)]
struct State {
    /// The clusters whose replicas have been woken to be evaluated, and are in no batch yet.
    due: BTreeSet<Box<str>>,
    batches: HashMap<Box<str>, Arc<Batch>>,
}

/// By cluster. It is locked while it is being made.
type Batch = Mutex<HashMap<Box<str>, Prepared>>;

/// A replica that was filled ahead of its reconcile, which is left to run the transforms.
pub struct Prepared {
    pub reader: Arc<Reader>,
    pub replica: Result<Replica, Error>,
    /// The live replica's, when this was made.
    vector: Option<String>,
    begun: Instant,
}

impl Batches {
    /// Takes over what an earlier distribution has left undone.
    pub fn expect<'a>(&self, clusters: impl Iterator<Item = &'a str>, earlier: Option<&Self>) {
        let undone = earlier.map(|it| std::mem::take(&mut it.0.lock().due)).unwrap_or_default();
        self.0.lock().due.extend(clusters.map(Box::from).chain(undone));
    }

    /// For a replica that has turned out to need no evaluation.
    pub fn skip(&self, cluster: &str) {
        let mut state = self.0.lock();
        state.due.remove(cluster);
        state.batches.remove(cluster);
    }
}

impl Distribution {
    /// The reconcile's own replica, if a batch has it and it still holds.
    pub fn prepared(&self, context: &Context, live: Option<&Object>) -> Option<Prepared> {
        let (cluster, mut state) = (&*context.key.namespace, self.batches.0.lock());
        let prepared = if let Some(batch) = state.batches.remove(cluster) {
            drop(state);
            batch.try_lock_for(LONGEST_WAIT)?.remove(cluster)
        } else {
            let own = state.due.take(cluster)?;
            let next = state.due.range(own.clone()..).take(BATCH_SIZE - 1);
            let (mut clusters, batch) = (Vec::from_iter(next.cloned()), Arc::<Batch>::default());
            for other in &clusters {
                state.due.remove(other);
                state.batches.insert(other.clone(), batch.clone());
            }
            let mut made = batch.lock();
            drop(state);
            clusters.push(own);
            *made = self.prepare(context, &clusters);
            made.remove(cluster)
        };
        let vector = live.and_then(|live| live.annotation(INITIALIZATION_VECTOR));
        let prepared = prepared.filter(|it| it.begun.elapsed() < LONGEST_KEPT);
        prepared.filter(|it| it.vector.as_deref() == vector && !it.reader.evidence().is_stale())
    }

    fn prepare(&self, context: &Context, clusters: &[Box<str>]) -> HashMap<Box<str>, Prepared> {
        let (operator, cached) = (context.operator, context.operator.untracked_reader());
        let begun = Instant::now();
        let inputs = clusters.iter().filter_map(|cluster| {
            let (key, target) =
                (Key::new(cluster, &context.key.name), self.placed.delivery(cluster)?);
            let live = cached.get(&cache::policies(), key.clone(), any_state).ok()?;
            let vector = live.and_then(|it| it.annotation(INITIALIZATION_VECTOR).map(String::from));
            Some((cluster, target, vector, context.reader_for(operator.replica_queue.waker(key))))
        });
        let inputs = Vec::from_iter(inputs);
        let orders = inputs.iter().map(|(cluster, target, vector, reader)| Order {
            root: &self.root,
            reader,
            earlier: None,
            cluster,
            enforcement: target.enforcement.as_deref(),
            vector: vector.as_deref(),
            cipher: None,
            secrets: Secrets::Real,
        });
        let replicas = operator.replicator.fill_all(&Vec::from_iter(&Vec::from_iter(orders)));
        let prepared =
            inputs.into_iter().zip(replicas).map(|((cluster, _, vector, reader), replica)| {
                (cluster.clone(), Prepared { reader, replica, vector, begun })
            });
        prepared.collect()
    }
}
