//! Keeps one replica as its root wants it, or removes it.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use strew_engine::{
    Action, Change, Key, Memo, Metadata, Object, Reader, ReconcileError, Reconciler,
    ShardAssignment, TransformResult, Write, log_cause,
};
use strew_sandbox::{Error, ErrorKind};

use super::staging::Assignment;
use super::{Context, Distribution, Operator, keys};
use crate::cache::{self, Digest, any_state};
use crate::cipher::{Cipher, ClusterKey, Vector};
use crate::lookups::Secrets;
use crate::names::{INITIALIZATION_VECTOR, KEY_SECRET, root_of};
use crate::replica::{Order, Replica, brief};
use crate::rollout::{STAMP, Stamp};
use crate::{POLICY, plan};

const REASON: &str = "PolicyPropagation";
/// What replicas have to tell their root is gathered for this long into one of its reconciles.
const ROOT_DELAY: Duration = Duration::from_millis(100);

pub struct Replicas;

/// What an evaluation started from, besides its reads, and what came of it. There is one for each
/// replica, so it holds no object.
pub struct Evaluated {
    revision: u64,
    is_stamped: bool,
    enforcement: Option<Box<str>>,
    key_fingerprint: Option<u64>,
    delivery: Delivery,
}

enum Delivery {
    /// The digest of what the hub stored, which a mutating webhook may have altered. It is empty
    /// until the hub has.
    Written(Arc<OnceLock<Digest>>),
    Dropped,
    Refused,
}

/// Whether a change to a Policy is one that a replica's reconcile must look at.
pub fn is_concerned(old: Option<&Object>, new: Option<&Object>) -> bool {
    let gist = |policy: Option<&Object>| {
        let Metadata { uid, deletion_timestamp, .. } = &policy?.metadata;
        Some((Digest::of_cached(policy?)?, uid.clone(), deletion_timestamp.is_some()))
    };
    gist(old) != gist(new)
}

impl Reconciler for Replicas {
    const NAME: &str = "replicated-policy";

    type Operator = Operator;
    type Key = Key;
    type State = Box<Memo<Evaluated>>;

    fn reconcile(
        &self,
        context: &Context,
        state: &mut Self::State,
    ) -> Result<Action, ReconcileError> {
        let (operator, key) = (context.operator, context.key);
        let live = operator.untracked_reader().get(&cache::policies(), key.clone(), any_state)?;
        let Some(distribution) = root_of(&key.name).and_then(|it| operator.distribution(&it))
        else {
            return remove_orphan(context, live);
        };
        if distribution.root.is_paused || distribution.freeze.is_some() {
            return Ok(Action::AwaitChange);
        }
        context.act_for(&cache::policies(), distribution.root.policy.key());
        let is_placed = distribution.placed.delivery(&key.namespace).is_some();
        if is_placed && live.as_ref().is_none_or(|live| !live.metadata.is_terminating()) {
            if let Some(assignment) = assignment(context, &distribution, live.as_deref()) {
                keep_up(context, &distribution, &assignment, live, state)?;
            }
            return Ok(Action::AwaitChange);
        }
        // Whatever was known of it is forgotten with its state. Its going wakes this again.
        operator.drops.set(&distribution.root.policy.key(), &key.namespace, false);
        log_cause("its root is not placed here");
        withdraw(context, &distribution, live).map(|()| Action::Forget)
    }

    fn shard_assignment(_: &Operator, key: &Key, _: &Reader) -> Result<ShardAssignment, Error> {
        Ok(root_of(&key.name)
            .map_or(ShardAssignment::Every, |root| ShardAssignment::With(POLICY, root)))
    }
}

/// None leaves the replica as it is, until its root's rollout wakes it.
fn assignment(
    context: &Context,
    owner: &Distribution,
    live: Option<&Object>,
) -> Option<Assignment> {
    if !owner.root.is_staged {
        return Some(Assignment { root: owner.root.clone(), stamp: None });
    }
    let staging = context.operator.stagings.get(&owner.root.policy.key());
    staging.filter(|it| it.basis == owner.root.revision)?.assignment(&context.key.namespace, live)
}

/// Stamps a wanted replica. A new stamp goes by the live one's spec and events, which the cache lacks.
fn stamp(
    context: &Context,
    wanted: &mut Object,
    revision: &str,
    live: Option<&Object>,
) -> Result<(), ReconcileError> {
    let kept = live.filter(|live| Stamp::of(live).is_some_and(|it| it.revision == revision));
    let stamp = match kept.and_then(|live| live.annotation(STAMP)) {
        Some(kept) => kept.to_owned(),
        None => {
            let whole = live.map(|live| {
                let whole = context.operator.writer.get_live(&POLICY, &live.key());
                whole.map_err(|error| ReconcileError::request("read", live, error))
            });
            let whole = whole.transpose()?.flatten();
            Stamp::new(revision, whole.as_ref(), wanted, Timestamp::now()).to_json()
        }
    };
    wanted.metadata.annotations.insert(STAMP, &stamp);
    Ok(())
}

fn keep_up(
    context: &Context,
    owner: &Arc<Distribution>,
    assignment: &Assignment,
    live: Option<Arc<Object>>,
    memo: &mut Memo<Evaluated>,
) -> Result<(), ReconcileError> {
    let (operator, root, cluster) =
        (context.operator, owner.root.policy.key(), &context.key.namespace);
    let cause = match memo.peek() {
        Some(last) if last.revision != assignment.root.revision => Some("its root changed"),
        Some(last) if last.is_stamped != assignment.stamp.is_some() => Some("its rollout changed"),
        Some(last) if last.holds(context, owner, live.as_deref()) => None,
        Some(_) => Some("it, its binding or its key changed"),
        None => Some("its root is placed here"),
    };
    match cause {
        Some(cause) => {
            log_cause(cause);
            memo.invalidate();
        }
        None => owner.batches.skip(cluster),
    }
    let prepared = cause.and_then(|_| owner.prepared(context, live.as_deref()));
    let (reader, replica) = prepared.map(|it| (it.reader, it.replica)).unzip();
    let evaluated = context.memo_with(memo, reader, |context| {
        evaluate(context, owner, assignment, live.clone(), replica)
    });
    let is_dropped = evaluated.as_ref().map(|it| matches!(it.delivery, Delivery::Dropped));
    let is_news = match is_dropped {
        Ok(is_dropped) => operator.drops.set(&root, cluster, is_dropped),
        Err(error) => error.failure().is_some() && operator.drops.give_up(&root, cluster),
    };
    if is_news && owner.root.is_staged {
        operator.rollout_queue.wake_at(&root, Instant::now() + ROOT_DELAY);
    }
    if is_news && live.is_some() {
        operator.root_queue.wake_at(&root, Instant::now() + ROOT_DELAY);
    }
    if is_dropped.map_err(Clone::clone)? { withdraw(context, owner, live) } else { Ok(()) }
}

impl Evaluated {
    /// Whether the binding, the cluster's key and the replica are still as it found or left them.
    fn holds(&self, context: &Context, owner: &Distribution, live: Option<&Object>) -> bool {
        let cluster = &context.key.namespace;
        // A key that was deleted is made anew only when there is something new to encrypt.
        let has_other_key = |used| {
            let (reader, key) =
                (context.operator.untracked_reader(), Key::new(cluster, KEY_SECRET));
            let secret = reader.get(&cache::keys(), key, any_state).ok().flatten();
            let current = secret.and_then(|secret| ClusterKey::current(&secret).ok());
            current.is_some_and(|current| current.fingerprint() != used)
        };
        let is_intact = match &self.delivery {
            Delivery::Written(stored) => {
                live.and_then(Digest::of_cached).is_some_and(|found| stored.get() == Some(&found))
            }
            Delivery::Dropped | Delivery::Refused => true,
        };
        is_intact
            && owner.placed.delivery(cluster).is_some_and(|it| it.enforcement == self.enforcement)
            && !self.key_fingerprint.is_some_and(has_other_key)
    }
}

fn evaluate(
    context: &Context,
    owner: &Arc<Distribution>,
    Assignment { root, stamp: revision }: &Assignment,
    live: Option<Arc<Object>>,
    prepared: Option<Result<Replica, Error>>,
) -> Result<Evaluated, ReconcileError> {
    let (operator, cluster) = (context.operator, &*context.key.namespace);
    let enforcement = owner.placed.delivery(cluster).and_then(|it| it.enforcement.clone());
    let vector = live.as_ref().and_then(|live| live.annotation(INITIALIZATION_VECTOR));
    let cluster_key = root.needs_key().then(|| keys::ensure(context, cluster)).transpose()?;
    let key_fingerprint = cluster_key.as_ref().map(ClusterKey::fingerprint);
    let cipher = cluster_key.map(|cluster_key| {
        let adopted = vector.or(root.policy.annotation(INITIALIZATION_VECTOR));
        let vector = adopted.and_then(Vector::parse).map_or_else(Vector::generate, Ok)?;
        Ok::<_, Error>(Cipher::Aes(cluster_key, vector))
    });
    let cipher = cipher.transpose()?;
    let order = Order {
        root,
        reader: &context.reader,
        earlier: None,
        cluster,
        enforcement: enforcement.as_deref(),
        vector,
        cipher,
        secrets: Secrets::Real,
    };

    let describe = |fault: &Error| {
        format!("Failed to resolve templates for cluster {cluster}: {}", brief(fault))
    };
    let replica = match prepared {
        Some(filled) => filled.and_then(|filled| operator.replicator.transform(&order, filled)),
        None => operator.replicator.replicate(&order),
    };
    let replica = replica.map_err(|error| {
        ReconcileError::from(Error { message: describe(&error), ..error }).because(REASON)
    });
    let Replica { mut object, result, fault, .. } = replica?;
    revision
        .iter()
        .try_for_each(|revision| stamp(context, &mut object, revision, live.as_deref()))?;
    let kept = plan::last_good(root, &operator.replicator.options, fault.as_ref(), live.as_ref());
    let notice = match &result {
        TransformResult::Dropped => None,
        TransformResult::Refused(refusal) => Some(refusal),
        TransformResult::Kept | TransformResult::Changed => kept.as_ref().map(|(_, why)| why),
    };
    give_notice(context, &root.policy, notice);
    let change = || kept.map_or_else(|| plan::change(object, live), |(live, _)| Change::Keep(live));
    let delivery = match result {
        TransformResult::Dropped => Delivery::Dropped,
        TransformResult::Refused(_) => Delivery::Refused,
        TransformResult::Kept | TransformResult::Changed => match change() {
            Change::Keep(live) => Delivery::Written(Arc::new(Digest::of_live(&live).into())),
            change => {
                if let Some(message) = fault.as_ref().map(describe) {
                    tracing::warn!("{message}");
                    operator.propagation_events.warning(&root.policy, REASON, message);
                }
                Delivery::Written(deliver(context, owner.clone(), &change))
            }
        },
    };
    // A lookup that is refused is woken when it is allowed. A token is not, so that is retried.
    if fault.is_some_and(|fault| fault.kind == ErrorKind::Denied && is_about_account(&fault)) {
        context.retry();
    }
    Ok(Evaluated {
        revision: root.revision,
        is_stamped: revision.is_some(),
        enforcement,
        key_fingerprint,
        delivery,
    })
}

/// Keeps the root's status up to date with why a replica is not written.
fn give_notice(context: &Context, root: &Object, refusal: Option<&Error>) {
    let (operator, cluster) = (context.operator, &context.key.namespace);
    if refusal.is_some_and(|refusal| refusal.kind == ErrorKind::Unavailable) {
        context.retry();
    }
    if operator.refusals.set(&root.key(), cluster, refusal.map(|it| &*it.message)) {
        operator.status_queue.wake(&root.key());
        if let Some(Error { message, .. }) = refusal {
            tracing::warn!("{message}");
            let message = format!("For cluster {cluster}, {message}");
            operator.propagation_events.warning(root, REASON, message);
        }
    }
}

/// Ends the reconcile with the change. Gives the place for the digest of what the hub stores.
fn deliver(context: &Context, owner: Arc<Distribution>, change: &Change) -> Arc<OnceLock<Digest>> {
    let message = format!(
        "Policy {} was {} cluster {}",
        owner.root.policy.key(),
        if change.before().is_some() { "updated for" } else { "propagated to" },
        context.key.namespace,
    );
    let place = Arc::new(OnceLock::new());
    let (operator, digest) = (context.operator.clone(), place.clone());
    context.apply_last(change, move |stored| {
        digest.get_or_init(|| Digest::of(stored));
        operator.writer.log(&message);
        operator.propagation_events.normal(&owner.root.policy, REASON, message);
    });
    place
}

/// Deletes a replica that its root does not want, once the guards have checked the root as a whole.
fn withdraw(
    context: &Context,
    root: &Distribution,
    live: Option<Arc<Object>>,
) -> Result<(), ReconcileError> {
    let live = live.filter(|live| cache::is_replica(live) && !live.metadata.is_terminating());
    match live {
        Some(live) if root.clearance.covers(&live) => return context.prune(&live, &root.clearance),
        None if root.hold.is_none() => {}
        // The root may not have seen it yet, or may be holding it though it has gone.
        _ => context
            .operator
            .root_queue
            .wake_at(&root.root.policy.key(), Instant::now() + ROOT_DELAY),
    }
    Ok(())
}

/// Deletes a replica whose root is gone. A person asked for that, so the brake has no say in it.
fn remove_orphan(context: &Context, live: Option<Arc<Object>>) -> Result<Action, ReconcileError> {
    let live = live.filter(|live| cache::is_replica(live) && !live.metadata.is_terminating());
    let Some(live) = live else { return Ok(Action::Forget) };
    if let Some(root) = root_of(live.name()) {
        // The root has yet to be placed, and wakes this when it is.
        if exists(context.operator, &root)? {
            return Ok(Action::Forget);
        } else if !plan::is_ours(&live, &context.reader)? {
            return Ok(Action::AwaitChange);
        }
    }
    log_cause("its root is gone");
    context.write(&Write::Delete(live)).map(|()| Action::Forget)
}

fn exists(operator: &Operator, root: &Key) -> Result<bool, Error> {
    // A root also leaves a shard's cache when it loses a label.
    let is_live = || operator.writer.get_live(&POLICY, root).map_err(Error::unavailable);
    Ok(operator.untracked_reader().get(&cache::policies(), root.clone(), any_state)?.is_some()
        || (operator.engine.shard().is_some() && is_live()?.is_some()))
}

fn is_about_account(fault: &Error) -> bool {
    fault.pointer.as_deref().is_some_and(|pointer| pointer.starts_with("/spec/hubTemplateOptions"))
}
