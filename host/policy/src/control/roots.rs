//! Places each root, and wakes the replicas for which that changes something.

use std::sync::Arc;
use std::time::Instant;

use serde_json::json;
use strew_engine::{
    Brake, Key, Next, Object, Pruning, Reader, Reads, Reconciler, ShardAssignment, Turn, Write,
};
use strew_sandbox::Error;

use super::status::RootStatus;
use super::{Distribution, Failure, Operator, is_cluster, notices};
use crate::POLICY;
use crate::cache::{self, any_state, same_spec};
use crate::names::replica_name;
use crate::placement::Placed;
use crate::root::Root;

pub struct Roots(pub Arc<Operator>);

impl Reconciler for Roots {
    const NAME: &str = "root-policy-spec";

    type Key = Key;
    type State = (Option<Reads>, Brake);

    fn reconcile(&self, turn: &Turn<Key>, (reads, brake): &mut Self::State) -> Next {
        self.0.pass(turn, reads, |reader| self.handle(&turn.key, reader, brake))
    }

    fn shard_assignment(&self, key: &Key, _: &Arc<Reader>) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::With(POLICY, key.clone()))
    }

    fn release(&self, key: &Key) {
        self.0.distributions.write().remove(key);
        self.0.root_metrics.forget(key);
        self.0.refusals.forget(key);
    }
}

impl Roots {
    fn handle(&self, key: &Key, reader: &Reader, brake: &mut Brake) -> Result<Next, Failure> {
        let operator = &self.0;
        let policy = reader.get(&cache::policies(), key.clone(), same_blueprint)?;
        let Some(policy) = policy.filter(|policy| !cache::is_replica(policy)) else {
            self.publish(key, None)?;
            self.release(key);
            return Ok(Next::Forget);
        };
        if is_cluster(reader, &key.namespace)? {
            // A replica that has lost its label is repaired, which keeps its status.
            if operator.owner(key).is_none() && !policy.metadata.is_terminating() {
                operator.writer.write(&Write::Delete(policy))?;
                operator
                    .writer
                    .log("deleted a Policy that is no replica from a cluster's namespace");
            }
            return Ok(Next::Wait(None));
        }

        let started = Instant::now();
        let outcome = self.place(&policy, reader, brake);
        operator.root_metrics.observe(key, started.elapsed(), outcome.is_ok());
        outcome.map(|()| Next::Wait(None))
    }

    fn place(
        &self,
        policy: &Arc<Object>,
        reader: &Reader,
        brake: &mut Brake,
    ) -> Result<(), Failure> {
        let (operator, key, root) = (&self.0, policy.key(), Root::new(policy)?);
        let placed = Placed::of(&root, &operator.decisions(reader))?;
        let details = RootStatus::of(policy).details;
        operator.refusals.restore(&key, &details);

        // Disabling a policy is a wish for all of its replicas to go.
        let children = operator.untracked_reader().list(
            &cache::policies(),
            cache::replicas_of(&key),
            any_state,
        )?;
        let mut prunes = children.clone();
        prunes
            .retain(|replica| !root.is_disabled && placed.delivery(replica.namespace()).is_none());
        let (threshold, recorded) =
            (operator.replicator.options.policy_deletion_brake, notices::hold(&details));
        let pruning =
            Pruning { parent: policy, children: &children, prunes: &prunes, threshold, recorded };
        let hold = brake.check(&operator.engine, &pruning).map(str::to_owned);

        let distribution = Distribution { root, placed, hold };
        if let Some(message) = distribution.hold.as_deref().filter(|it| recorded != Some(it))
            && !distribution.root.is_paused
        {
            // Before any replica is created, which would hide the need for the hold.
            let [old, new] = [details.clone(), operator.refusals.details(&distribution, &details)];
            let write = Write::status(policy, &json!({"details": old}), &json!({"details": new}));
            write.iter().try_for_each(|write| operator.writer.write(write))?;
            tracing::error!("{message}");
            operator.propagation_events.warning(policy, "DeletionsHeld", message.to_owned());
        }
        self.publish(&key, Some(Arc::new(distribution)))
    }

    fn publish(&self, key: &Key, new: Option<Arc<Distribution>>) -> Result<(), Failure> {
        let operator = &self.0;
        let existing = operator.untracked_reader().list(
            &cache::policies(),
            cache::replicas_of(key),
            any_state,
        )?;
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
        let [before, after] =
            [&old, &new].map(|it| it.as_ref().map(|it| (it.root.revision, it.root.is_paused)));
        let is_revised = before != after;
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
