//! Makes and rotates the key Secret in each cluster's namespace.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use strew_engine::{
    Action, Key, Kind, Metadata, Object, Reader, ReconcileError, Reconciler, StringMap, Write,
    is_paused, now,
};

use super::{Context, Operator};
use crate::cache::{self, any_state};
use crate::cipher::ClusterKey;
use crate::names::{
    INITIALIZATION_VECTOR, KEY_SECRET, ROTATION_TRIGGER, TRIGGER_UPDATE, replica_name,
};

const LAST_ROTATED: &str = "policy.open-cluster-management.io/last-rotated";
const DISABLE_ROTATION: &str = "policy.open-cluster-management.io/disable-rotation";
/// A timer does not follow the wall clock, so a long wait is taken in steps.
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

/// The cluster's key, which is made if there is none.
pub(super) fn ensure(context: &Context, cluster: &str) -> Result<ClusterKey, ReconcileError> {
    let key = Key::new(cluster, KEY_SECRET);
    if let Some(secret) = context.operator.untracked_reader().get(&cache::keys(), key, any_state)? {
        return Ok(ClusterKey::current(&secret)?);
    }
    let metadata = Metadata {
        name: KEY_SECRET.to_owned(),
        namespace: cluster.to_owned(),
        labels: StringMap::from_iter([("cluster.open-cluster-management.io/backup", "policy")]),
        annotations: StringMap::from_iter([(LAST_ROTATED, now().as_str())]),
        ..Metadata::default()
    };
    let (mut secret, fresh) = (Object::new(Kind::SECRET, metadata), ClusterKey::generate()?);
    secret.set("data", &StringMap::from_iter([("key", fresh.to_base64().as_str())]));
    // If another replica's reconcile was first, this fails, and the next try finds that key.
    context.create(secret)?;
    Ok(fresh)
}

pub struct Keys;

#[derive(Default)]
pub struct KeyState {
    has_been_seen: bool,
    /// A rotation has happened, and not all of its roots have been marked.
    owes_marks: bool,
}

impl Reconciler for Keys {
    const NAME: &str = "policy-encryption-keys";

    type Operator = Operator;
    type Key = Key;
    type State = KeyState;

    fn reconcile(&self, context: &Context, state: &mut KeyState) -> Result<Action, ReconcileError> {
        context.with_object(&cache::keys(), |secret| keep_up(context, &secret, state))
    }
}

fn keep_up(context: &Context, secret: &Object, state: &mut KeyState) -> Result<(), ReconcileError> {
    let operator = context.operator;
    let is_first_sight = !std::mem::replace(&mut state.has_been_seen, true);
    let readers = encrypted_replicas(secret.namespace(), &operator.untracked_reader())?;
    readers.iter().for_each(|(replica, _)| operator.replica_queue.wake(replica));

    let is_manual =
        secret.annotation(DISABLE_ROTATION).is_some_and(|it| it.eq_ignore_ascii_case("true"));
    if is_manual || state.owes_marks {
        // After a restart, a root that bears a mark has been told already.
        let untold = readers.iter().map(|(_, root)| root).filter(|root| {
            let mark = root.annotation(TRIGGER_UPDATE);
            !(is_first_sight && mark.is_some_and(|mark| mark.starts_with(ROTATION_TRIGGER)))
        });
        mark(context, untold, secret)?;
        state.owes_marks = false;
    }
    if is_manual || operator.engine.shard().is_some_and(|shard| !shard.is_default()) {
        return Ok(());
    }
    match time_left(operator, secret) {
        Some(left) => drop_bad_previous_key(context, secret).map(|()| context.requeue_after(left)),
        // The Secret's change brings the next reconcile.
        None => rotate(context, secret).map(|()| state.owes_marks = true),
    }
}

/// None if the key is due, or is no key.
fn time_left(operator: &Operator, secret: &Object) -> Option<Duration> {
    ClusterKey::of(secret, "key")?;
    let rotated: Timestamp = secret.metadata.annotations.get(LAST_ROTATED)?.parse().ok()?;
    let lifetime =
        SignedDuration::from_hours(24 * i64::from(operator.tuning.encryption_key_rotation));
    let left = Duration::try_from(lifetime - Timestamp::now().duration_since(rotated)).ok()?;
    Some(left.min(LONGEST_WAIT))
}

fn rotate(context: &Context, secret: &Object) -> Result<(), ReconcileError> {
    let previous = ClusterKey::of(secret, "key").map(|key| key.to_base64()).unwrap_or_default();
    let mut rotated = secret.clone();
    rotated.metadata.annotations.insert(LAST_ROTATED, &now());
    store(
        context,
        rotated,
        &[("previousKey", &previous), ("key", &ClusterKey::generate()?.to_base64())],
    )?;
    tracing::info!("rotated the encryption key");
    Ok(())
}

fn drop_bad_previous_key(context: &Context, secret: &Object) -> Result<(), ReconcileError> {
    let is_set = secret.decoded("data").get("previousKey").is_some_and(|key| !key.is_empty());
    if is_set && ClusterKey::of(secret, "previousKey").is_none() {
        store(context, secret.clone(), &[("previousKey", "")])?;
    }
    Ok(())
}

/// Upstream's role may update this Secret, but not patch it.
fn store(
    context: &Context,
    mut secret: Object,
    entries: &[(&str, &str)],
) -> Result<(), ReconcileError> {
    let mut data: StringMap = secret.get("data").unwrap_or_default();
    entries.iter().for_each(|(name, value)| data.insert(name, value));
    secret.set("data", &data);
    context.write(&Write::Replace(Arc::new(secret)))
}

/// Each of the cluster's replicas that has an initialization vector, with its root.
fn encrypted_replicas(
    cluster: &str,
    reader: &Reader,
) -> Result<Vec<(Key, Arc<Object>)>, ReconcileError> {
    static ROOTS: strew_engine::Index = strew_engine::Index {
        name: "roots",
        values: |policy| {
            if cache::is_replica(policy) { Vec::new() } else { vec![String::new()] }
        },
    };
    let mut found = Vec::new();
    let roots = strew_engine::Filter::Indexed(&ROOTS, String::new());
    for root in reader.list(&cache::policies(), roots, any_state)? {
        let key = Key::new(cluster, &replica_name(&root.key()));
        let replica = reader.get(&cache::policies(), key.clone(), any_state)?;
        if replica.is_some_and(|it| it.metadata.annotations.get(INITIALIZATION_VECTOR).is_some()) {
            found.push((key, root));
        }
    }
    Ok(found)
}

fn mark<'a>(
    context: &Context,
    roots: impl Iterator<Item = &'a Arc<Object>>,
    secret: &Object,
) -> Result<(), ReconcileError> {
    let rotated = secret.metadata.annotations.get(LAST_ROTATED).unwrap_or_default();
    let mark = format!("{ROTATION_TRIGGER}{}-{rotated}", secret.namespace());
    let mut writes = roots.filter(|root| !is_paused(root)).filter_map(|root| {
        Write::edit(root, |root| root.metadata.annotations.insert(TRIGGER_UPDATE, &mark))
    });
    writes.try_for_each(|write| context.write(&write))
}
