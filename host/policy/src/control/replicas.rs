//! Keeps one replica as its root wants it, or removes it.

use std::sync::{Arc, OnceLock};

use strew_engine::{
    Key, Metadata, Next, Object, Reader, Reads, Reconciler, ShardAssignment, TransformResult, Turn,
    Write, log_cause,
};
use strew_sandbox::{Error, ErrorKind};

use super::{Distribution, Failure, Operator, is_cluster, keys, retry};
use crate::POLICY;
use crate::cache::{self, Digest, any_state};
use crate::cipher::{Cipher, ClusterKey, Vector};
use crate::names::{INITIALIZATION_VECTOR, KEY_SECRET, root_of};
use crate::replica::{Order, Replica, brief};

const REASON: &str = "PolicyPropagation";

pub struct Replicas(pub Arc<Operator>);

/// There is one for each replica, so it holds no object.
#[derive(Default)]
pub struct ReplicaState {
    reads: Option<Reads>,
    settled: Option<Settled>,
}

/// What the last evaluation started from, besides its reads, and what it left on the hub.
struct Settled {
    revision: u64,
    enforcement: Option<Box<str>>,
    key_fingerprint: Option<u64>,
    /// Of what the hub stored, which a mutating webhook may have altered. Empty until it has.
    digest: Arc<OnceLock<Digest>>,
}

/// Whether a change to a Policy is one that a replica's turn must look at.
pub fn is_concerned(old: Option<&Object>, new: Option<&Object>) -> bool {
    let gist = |policy: Option<&Object>| {
        let Metadata { uid, deletion_timestamp, .. } = &policy?.metadata;
        Some((Digest::of_cached(policy?)?, uid.clone(), deletion_timestamp.is_some()))
    };
    gist(old) != gist(new)
}

impl Reconciler for Replicas {
    const NAME: &str = "replicated-policy";

    type Key = Key;
    type State = Box<ReplicaState>;

    fn reconcile(&self, turn: &Turn<Key>, state: &mut Self::State) -> Next {
        let (operator, key) = (&self.0, &turn.key);
        let live = match operator.untracked_reader().get(&cache::policies(), key.clone(), any_state)
        {
            Ok(live) => live,
            Err(error) => return retry(error.into()),
        };
        if root_of(&key.name)
            .and_then(|root| operator.distribution(&root))
            .is_some_and(|it| it.root.is_paused)
        {
            return Next::Wait(None);
        }
        let owner = operator.owner(key);
        if let (Some(owner), Some(live)) = (&owner, &live)
            && self.is_settled(state, owner, live)
        {
            return Next::Wait(None);
        }
        let ReplicaState { reads, settled } = &mut **state;
        if !reads.as_ref().is_some_and(Reads::is_stale) {
            log_cause(match (settled.as_ref(), &owner) {
                (None, Some(_)) => "its root is placed here",
                (_, None) => "its root is not placed here",
                (Some(last), Some(owner)) if last.revision != owner.root.revision => {
                    "its root changed"
                }
                (Some(_), Some(_)) => "it, its binding or its key changed",
            });
        }
        *settled = None;
        operator.pass(turn, reads, |reader| match (owner, live) {
            // Its going wakes this again.
            (_, Some(live)) if live.metadata.is_terminating() => Ok(Next::Forget),
            (Some(owner), live) => self.deliver(turn, &owner, live, reader, settled),
            (None, Some(live)) if cache::is_replica(&live) => self.withdraw(live, reader),
            (None, _) => Ok(Next::Forget),
        })
    }

    fn shard_assignment(&self, key: &Key, _: &Arc<Reader>) -> Result<ShardAssignment, Error> {
        Ok(root_of(&key.name)
            .map_or(ShardAssignment::Every, |root| ShardAssignment::With(POLICY, root)))
    }
}

impl Replicas {
    fn is_settled(&self, state: &ReplicaState, owner: &Distribution, live: &Object) -> bool {
        let (Some(reads), Some(settled)) = (&state.reads, &state.settled) else { return false };
        // A key that was deleted is made anew only when there is something new to encrypt.
        let has_other_key = |used| {
            let key = Key::new(live.namespace(), KEY_SECRET);
            let secret =
                self.0.untracked_reader().get(&cache::keys(), key, any_state).ok().flatten();
            let current = secret.and_then(|secret| ClusterKey::current(&secret).ok());
            current.is_some_and(|current| current.fingerprint() != used)
        };
        let target = owner.placed.delivery(live.namespace());
        !reads.is_stale()
            && settled.revision == owner.root.revision
            && target.is_some_and(|target| target.enforcement == settled.enforcement)
            && Digest::of_cached(live).is_some_and(|found| settled.digest.get() == Some(&found))
            && !settled.key_fingerprint.is_some_and(has_other_key)
    }

    fn deliver(
        &self,
        turn: &Turn<Key>,
        owner: &Arc<Distribution>,
        live: Option<Arc<Object>>,
        reader: &Arc<Reader>,
        settled: &mut Option<Settled>,
    ) -> Result<Next, Failure> {
        let (operator, root, cluster) = (&self.0, &owner.root, &*turn.key.namespace);
        let enforcement = owner.placed.delivery(cluster).and_then(|it| it.enforcement.clone());
        let vector =
            live.as_ref().and_then(|live| live.metadata.annotations.get(INITIALIZATION_VECTOR));
        let cluster_key = root.needs_key().then(|| keys::ensure(operator, cluster)).transpose()?;
        let key_fingerprint = cluster_key.as_ref().map(ClusterKey::fingerprint);
        let cipher = cluster_key.map(|cluster_key| {
            let adopted = vector.or(root.policy.metadata.annotations.get(INITIALIZATION_VECTOR));
            let vector = adopted.and_then(Vector::parse).map_or_else(Vector::generate, Ok)?;
            Ok::<_, Error>(Cipher::Aes(cluster_key, vector))
        });
        let order = Order {
            root,
            cluster,
            enforcement: enforcement.as_deref(),
            vector,
            cipher: cipher.transpose()?,
        };

        let report = |fault: &Error| {
            let message =
                format!("Failed to resolve templates for cluster {cluster}: {}", brief(fault));
            operator.propagation_events.warning(&root.policy, REASON, message.clone());
            message
        };
        let Replica { object, result, fault, .. } = operator
            .replicator
            .replicate(reader, &order)
            .map_err(|error| match reader.is_waiting() {
            true => Failure::from(error),
            false => Failure::Read(report(&error)),
        })?;
        reader.log_citations();
        if let Some(next) = self.obey(&root.policy, &turn.key, result, live.clone())? {
            return Ok(next);
        }
        let digest = match live.as_deref().and_then(Digest::of_cached) {
            Some(digest) if digest == Digest::of(&object) => Arc::new(digest.into()),
            _ => {
                fault.iter().for_each(|fault| tracing::warn!("{}", report(fault)));
                self.write(turn, owner.clone(), object, live)
            }
        };
        // A lookup that is refused is woken when it is allowed. A token is not, so that is retried.
        if fault.is_some_and(|fault| fault.kind == ErrorKind::Denied && is_about_account(&fault)) {
            return Ok(Next::Retry(None));
        }
        *settled = Some(Settled { revision: root.revision, enforcement, key_fingerprint, digest });
        Ok(Next::Wait(None))
    }

    /// Ends the turn if transforms do not want the replica written.
    fn obey(
        &self,
        root: &Object,
        key: &Key,
        result: TransformResult,
        live: Option<Arc<Object>>,
    ) -> Result<Option<Next>, Failure> {
        let refusal = if let TransformResult::Refused(refusal) = &result {
            Some(&*refusal.message)
        } else {
            None
        };
        if self.0.refusals.set(&root.key(), &key.namespace, refusal) {
            self.0.status_queue.wake(&root.key());
            if let Some(refusal) = refusal {
                tracing::warn!("{refusal}");
                self.0.propagation_events.warning(
                    root,
                    REASON,
                    format!("For cluster {}, {refusal}", key.namespace),
                );
            }
        }
        Ok(match result {
            TransformResult::Kept | TransformResult::Changed => None,
            TransformResult::Refused(refusal) if refusal.kind == ErrorKind::Unavailable => {
                Some(Next::Retry(None))
            }
            TransformResult::Refused(_) => Some(Next::Wait(None)),
            TransformResult::Dropped => {
                live.into_iter().try_for_each(|live| self.delete(live))?;
                Some(Next::Wait(None))
            }
        })
    }

    /// Ends the turn. Gives the place for the digest of what the hub stores.
    fn write(
        &self,
        turn: &Turn<Key>,
        owner: Arc<Distribution>,
        mut replica: Object,
        live: Option<Arc<Object>>,
    ) -> Arc<OnceLock<Digest>> {
        let outcome = format!(
            "Policy {} was {} cluster {}",
            owner.root.policy.key(),
            if live.is_some() { "updated for" } else { "propagated to" },
            replica.namespace()
        );
        let write = match live {
            None => Write::Create(Arc::new(replica)),
            Some(live) => {
                let Metadata { labels, annotations, .. } = replica.metadata;
                replica.metadata = Metadata { labels, annotations, ..live.metadata.clone() };
                Write::Replace(Arc::new(replica))
            }
        };
        let place = Arc::new(OnceLock::new());
        let (operator, digest) = (self.0.clone(), place.clone());
        turn.end_with(&self.0.writer, write, move |stored| {
            let stored = stored.map_err(|error| retry(error.into())).map(|stored| {
                digest.get_or_init(|| Digest::of(&stored));
                operator.writer.log(&outcome);
                operator.propagation_events.normal(&owner.root.policy, REASON, outcome);
            });
            stored.is_ok()
        });
        place
    }

    /// Deletes a replica that no root wants, if it is this hub's to delete.
    fn withdraw(&self, live: Arc<Object>, reader: &Reader) -> Result<Next, Failure> {
        let operator = &self.0;
        if let Some(root) = root_of(live.name()) {
            let distribution = operator.distribution(&root);
            // The root has yet to be placed, or has just been, and wakes this when it is.
            if (distribution.is_none() && self.exists(&root)?)
                || operator.owner(&live.key()).is_some()
                || distribution.as_ref().is_some_and(|it| it.hold.is_some())
            {
                return Ok(Next::Forget);
            }
            // Elsewhere it may be the work of a higher hub, or for a hosted cluster.
            let is_disabled = distribution.is_some_and(|it| it.root.is_disabled);
            if !is_disabled && !is_cluster(reader, live.namespace())? {
                return Ok(Next::Wait(None));
            }
        }
        self.delete(live).map(|()| Next::Forget)
    }

    fn exists(&self, root: &Key) -> Result<bool, Failure> {
        let operator = &self.0;
        // A root also leaves a shard's cache when it loses a label.
        Ok(operator.untracked_reader().get(&cache::policies(), root.clone(), any_state)?.is_some()
            || (operator.engine.shard().is_some()
                && operator.writer.get_live(&POLICY, root)?.is_some()))
    }

    fn delete(&self, live: Arc<Object>) -> Result<(), Failure> {
        match self.0.writer.write(&Write::Delete(live.clone())) {
            Ok(()) => self.0.writer.log(format_args!("deleted {live}")),
            Err(strew_engine::ApiError::Refused { code: 404, .. }) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }
}

fn is_about_account(fault: &Error) -> bool {
    fault.pointer.as_deref().is_some_and(|pointer| pointer.starts_with("/spec/hubTemplateOptions"))
}
