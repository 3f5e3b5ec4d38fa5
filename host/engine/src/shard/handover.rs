//! Moves parents between shards.
//!
//! The old shard lets go once its last reconcile for the parent has ended, unless its Lease has lapsed
//! and the new one takes the parent itself. The new one labels the children, and only then acts.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use go_labels::{Condition, Selector};
use serde_json::json;
use strew_sandbox::Error;

use super::{
    ARRIVING, HOLDER, SHARD_LABELS_ONLY, Shard, Watched, desired_shard, lease_of, same_shard_labels,
};
use crate::cluster::Lease;
use crate::{
    Action, ApiError, Context, Controller, Engine, Events, Filter, Key, Object, Operator,
    ReconcileError, Reconciler, Write, Writer,
};

/// How often to see whether a reconcile has ended, or a Lease has lapsed.
const RECHECK: Duration = Duration::from_millis(500);
const CONCURRENT_WRITES: usize = 8;

struct Handovers {
    /// The parents' kind, in lower case.
    kind: String,
    shard: Arc<Shard>,
    watched: Arc<Watched>,
    engine: Arc<Engine>,
    writer: Arc<Writer>,
    usual_lease: Key,
}

/// Moves the parents of one kind. Its state is the Leases of the shards that it waits for.
struct Mover;

impl Shard {
    /// Call it while holding the shard's Lease.
    pub fn start_handovers(
        self: &Arc<Self>,
        engine: &Arc<Engine>,
        writer: &Arc<Writer>,
        usual_lease: &Key,
    ) -> io::Result<()> {
        for (kind, watched) in self.ownerships.read().iter() {
            let handovers = Handovers {
                kind: kind.name.to_lowercase(),
                shard: self.clone(),
                watched: watched.clone(),
                engine: engine.clone(),
                writer: writer.clone(),
                usual_lease: usual_lease.clone(),
            };
            // A whole kind is one work item, so that parents that arrive together share a listing.
            let controller = Controller::default();
            controller.start(&Arc::new(handovers), Mover, 1)?;
            controller.wake(&Key::new("", &kind.name));
        }
        Ok(())
    }
}

impl Operator for Handovers {
    fn api(&self) -> &str {
        &self.kind
    }

    fn engine(&self) -> &Engine {
        &self.engine
    }

    fn writer(&self) -> &Writer {
        &self.writer
    }

    fn events(&self) -> Option<&Events> {
        None
    }
}

impl Reconciler for Mover {
    const NAME: &str = "shard";
    type Operator = Handovers;
    type Key = Key;
    type State = HashMap<String, Lease>;

    fn reconcile(
        &self,
        context: &Context<Handovers>,
        leases: &mut Self::State,
    ) -> Result<Action, ReconcileError> {
        context.operator.move_parents(context, leases).map(|()| Action::AwaitChange)
    }
}

impl Handovers {
    fn move_parents(
        &self,
        context: &Context<Self>,
        leases: &mut HashMap<String, Lease>,
    ) -> Result<(), ReconcileError> {
        let parents = context.reader.list_of(&self.watched.parents, Filter::All, same_shard_labels);
        let mut arrived = Vec::new();
        let mut earlier = std::mem::take(leases);
        let mut outcomes = Vec::new();
        let mut held = HashMap::new();
        for parent in parents.map_err(|_| ReconcileError::Waiting)? {
            let is_wanted = desired_shard(&parent) == self.shard.name();
            let is_ready = match parent.label(HOLDER) {
                Some(holder) if holder == self.shard.name() && is_wanted => {
                    arrived.extend(parent.label(ARRIVING).is_some().then(|| parent.clone()));
                    continue;
                }
                Some(holder) if holder == self.shard.name() => {
                    !self.watched.reconciles.lock().contains_key(&parent.key())
                }
                _ if !is_wanted => continue,
                None => true,
                Some(holder) => !*held.entry(holder.to_owned()).or_insert_with(|| {
                    let lease = earlier.remove(holder).unwrap_or_else(|| self.lease(holder));
                    self.is_held(leases.entry(holder.to_owned()).or_insert(lease))
                }),
            };
            match is_ready {
                true => outcomes.push(self.assign(parent)),
                false => context.requeue_after(RECHECK),
            }
        }
        outcomes.into_iter().fold(self.receive(&arrived), Result::and).map_err(|error| match error
            .is_stale_view()
        {
            true => ReconcileError::Conflict,
            false => Error::unavailable(error).context("cannot hand a parent over").into(),
        })
    }

    fn lease(&self, shard: &str) -> Lease {
        Lease::new(self.writer.api().clone(), lease_of(shard, &self.usual_lease))
    }

    fn is_held(&self, lease: &mut Lease) -> bool {
        self.writer.api().runtime().block_on(lease.is_held()).unwrap_or_else(|error| {
            tracing::warn!("cannot tell whether another shard is alive: {error}");
            true
        })
    }

    /// Gives a parent to the shard that it names, unless it has changed since it was seen.
    fn assign(&self, parent: Arc<Object>) -> Result<(), ApiError> {
        let is_new = parent.label(HOLDER).is_none() && parent.raw("status").is_none();
        let children = self.watched.ownership.children.as_ref();
        let may_have_children = children.is_some_and(|it| it.are_inherited || !is_new);
        let labels =
            json!({HOLDER: desired_shard(&parent), ARRIVING: may_have_children.then_some("true")});
        let guard = &parent.metadata.resource_version;
        let patch = json!({"metadata": {"resourceVersion": guard, "labels": labels}});
        self.writer.write(&Write::Patch { live: parent.clone(), patch })?;
        self.writer.log(format_args!("gave {parent} to the shard {}", desired_shard(&parent)));
        Ok(())
    }

    fn receive(&self, parents: &[Arc<Object>]) -> Result<(), ApiError> {
        if let Some(children) = &self.watched.ownership.children {
            let keys: HashSet<_> = parents.iter().map(|parent| parent.key()).collect();
            for mut source in keys.iter().map(children.source).collect::<HashSet<_>>() {
                let elsewhere = Condition::NoneOf(vec![self.shard.name().to_owned()]);
                source.labels.0.extend(Selector::on(HOLDER, elsewhere).0);
                let mut strays = self.writer.list_live(&source.transformed(&SHARD_LABELS_ONLY))?;
                strays.retain(|it| (children.parent_of)(it).is_some_and(|key| keys.contains(&key)));
                let writes: Vec<_> = strays.into_iter().map(|it| self.shard.claim(it)).collect();
                self.writer
                    .write_all(&writes, CONCURRENT_WRITES)
                    .into_iter()
                    .try_for_each(|it| it.map(drop))?;
            }
        }
        parents.iter().try_for_each(|parent| {
            let guard = &parent.metadata.resource_version;
            let patch = json!({"metadata": {"resourceVersion": guard, "labels": {ARRIVING: null}}});
            self.writer.write(&Write::Patch { live: parent.clone(), patch })
        })
    }
}

impl Shard {
    /// The write that brings a child into this shard's cache.
    pub(crate) fn claim(&self, child: Object) -> Write {
        let patch = json!({"metadata": {"uid": child.metadata.uid, "labels": {HOLDER: self.name}}});
        Write::Patch { live: Arc::new(child), patch }
    }
}
