//! Places each root, and wakes the replicas for which that changes something.

use std::sync::Arc;
use std::time::Instant;

use strew_engine::{Key, Next, Object, Reader, Reads, Reconciler, Turn, Write};

use super::{Distribution, Failure, Operator, is_cluster};
use crate::cache::{self, any_state, same_spec};
use crate::names::replica_name;
use crate::placement::Placed;
use crate::root::Root;

pub struct Roots(pub Arc<Operator>);

impl Reconciler for Roots {
    const NAME: &str = "root-policy-spec";

    type Key = Key;
    type State = Option<Reads>;

    fn reconcile(&self, turn: &Turn<Key>, reads: &mut Option<Reads>) -> Next {
        self.0.pass(turn, reads, |reader| self.handle(&turn.key, reader))
    }
}

impl Roots {
    fn handle(&self, key: &Key, reader: &Reader) -> Result<Next, Failure> {
        let operator = &self.0;
        let policy = reader.get(&cache::policies(), key.clone(), same_blueprint)?;
        let Some(policy) = policy.filter(|policy| !cache::is_replica(policy)) else {
            self.publish(key, None)?;
            operator.root_metrics.forget(key);
            return Ok(Next::Forget);
        };
        if is_cluster(reader, &key.namespace)? {
            // A replica that has lost its label is repaired, which keeps its status.
            if operator.owner(key).is_none() && !policy.metadata.is_terminating() {
                operator.writer.write(&Write::Delete(policy))?;
                tracing::info!("deleted a Policy that is no replica from a cluster's namespace");
            }
            return Ok(Next::Wait(None));
        }

        let started = Instant::now();
        let outcome = self.place(&policy, reader);
        operator.root_metrics.observe(key, started.elapsed(), outcome.is_ok());
        outcome.map(|()| Next::Wait(None))
    }

    fn place(&self, policy: &Object, reader: &Reader) -> Result<(), Failure> {
        let root = Root::new(policy)?;
        let placed = Placed::of(&root, &self.0.decisions(reader))?;
        self.publish(&policy.key(), Some(Arc::new(Distribution { root, placed })))
    }

    fn publish(&self, key: &Key, new: Option<Arc<Distribution>>) -> Result<(), Failure> {
        let operator = &self.0;
        let existing =
            operator.glance().list(&cache::policies(), cache::replicas_of(key), any_state)?;
        let old = match &new {
            Some(new) => operator.distributions.write().insert(key.clone(), new.clone()),
            None => operator.distributions.write().remove(key),
        };
        let is_disabled = |state: &&Arc<Distribution>| state.root.is_disabled;
        if let (None, Some(disabled)) =
            (old.as_ref().filter(is_disabled), new.as_ref().filter(is_disabled))
            && !existing.is_empty()
        {
            let message = format!("Policy {key} was disabled");
            operator.propagation_events.normal(&disabled.root.policy, "PolicyPropagation", message);
        }

        let name = replica_name(key);
        let wake = |cluster: &str| operator.replica_queue.wake(&Key::new(cluster, &name));
        let is_revised =
            old.as_ref().map(|old| old.root.revision) != new.as_ref().map(|new| new.root.revision);
        for (one, other) in [(&new, &old), (&old, &new)] {
            for (cluster, target) in one.iter().flat_map(|one| one.placed.deliveries()) {
                let counterpart = other.as_ref().and_then(|other| other.placed.delivery(cluster));
                if is_revised || counterpart.is_none_or(|it| it.enforcement != target.enforcement) {
                    wake(cluster);
                }
            }
        }
        let is_wanted =
            |cluster| new.as_ref().is_some_and(|new| new.placed.delivery(cluster).is_some());
        existing
            .iter()
            .map(|replica| replica.namespace())
            .filter(|it| !is_wanted(it))
            .for_each(wake);
        operator.status_queue.wake(key);
        Ok(())
    }
}

fn same_blueprint(old: &Object, new: &Object) -> bool {
    old.metadata.same_content(&new.metadata) && same_spec(old, new)
}
