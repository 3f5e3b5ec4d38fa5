//! Makes and rotates the key Secret in each cluster's namespace.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use strew_engine::{
    Key, Kind, Metadata, Next, Object, Reader, Reads, Reconciler, StringMap, Turn, Write, now,
};

use super::{Failure, Operator};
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
pub(super) fn ensure(operator: &Operator, cluster: &str) -> Result<ClusterKey, Failure> {
    let key = Key::new(cluster, KEY_SECRET);
    if let Some(secret) = operator.untracked_reader().get(&cache::keys(), key, any_state)? {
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
    // If another replica's turn was first, this fails, and the next try finds that key.
    operator.writer.write(&Write::Create(Arc::new(secret)))?;
    Ok(fresh)
}

pub struct Keys(pub Arc<Operator>);

#[derive(Default)]
pub struct KeyState {
    reads: Option<Reads>,
    /// A rotation has happened, and not all of its roots have been marked.
    owes_marks: bool,
}

impl Reconciler for Keys {
    const NAME: &str = "policy-encryption-keys";

    type Key = Key;
    type State = KeyState;

    fn reconcile(&self, turn: &Turn<Key>, KeyState { reads, owes_marks }: &mut KeyState) -> Next {
        let is_first_sight = reads.is_none();
        self.0.pass(turn, reads, |reader| {
            let Some(secret) =
                reader.get(&cache::keys(), turn.key.clone(), Object::same_content)?
            else {
                return Ok(Next::Forget);
            };
            let readers =
                self.encrypted_replicas(secret.namespace(), &self.0.untracked_reader())?;
            readers.iter().for_each(|(replica, _)| self.0.replica_queue.wake(replica));

            let annotations = &secret.metadata.annotations;
            let is_manual =
                annotations.get(DISABLE_ROTATION).is_some_and(|it| it.eq_ignore_ascii_case("true"));
            if is_manual || *owes_marks {
                // After a restart, a root that bears a mark has been told already.
                let untold = readers.iter().map(|(_, root)| root).filter(|root| {
                    let mark = root.metadata.annotations.get(TRIGGER_UPDATE);
                    !(is_first_sight && mark.is_some_and(|mark| mark.starts_with(ROTATION_TRIGGER)))
                });
                self.mark(untold, &secret)?;
                *owes_marks = false;
            }
            if is_manual || self.0.engine.shard().is_some_and(|shard| !shard.is_default()) {
                return Ok(Next::Wait(None));
            }
            match self.time_left(&secret) {
                Some(left) => self
                    .drop_bad_previous_key(&secret)
                    .map(|()| Next::Wait(Some(Instant::now() + left))),
                // The Secret's change brings the next turn.
                None => {
                    self.rotate(&secret).map(|()| *owes_marks = true).map(|()| Next::Wait(None))
                }
            }
        })
    }
}

impl Keys {
    /// None if the key is due, or is no key.
    fn time_left(&self, secret: &Object) -> Option<Duration> {
        ClusterKey::of(secret, "key")?;
        let rotated: Timestamp = secret.metadata.annotations.get(LAST_ROTATED)?.parse().ok()?;
        let lifetime =
            SignedDuration::from_hours(24 * i64::from(self.0.tuning.encryption_key_rotation));
        let left = Duration::try_from(lifetime - Timestamp::now().duration_since(rotated)).ok()?;
        Some(left.min(LONGEST_WAIT))
    }

    fn rotate(&self, secret: &Object) -> Result<(), Failure> {
        let previous = ClusterKey::of(secret, "key").map(|key| key.to_base64()).unwrap_or_default();
        let mut rotated = secret.clone();
        rotated.metadata.annotations.insert(LAST_ROTATED, &now());
        self.store(
            rotated,
            &[("previousKey", &previous), ("key", &ClusterKey::generate()?.to_base64())],
        )?;
        tracing::info!("rotated the encryption key");
        Ok(())
    }

    fn drop_bad_previous_key(&self, secret: &Object) -> Result<(), Failure> {
        let is_set = secret.decoded("data").get("previousKey").is_some_and(|key| !key.is_empty());
        if is_set && ClusterKey::of(secret, "previousKey").is_none() {
            self.store(secret.clone(), &[("previousKey", "")])?;
        }
        Ok(())
    }

    /// Upstream's role may update this Secret, but not patch it.
    fn store(&self, mut secret: Object, entries: &[(&str, &str)]) -> Result<(), Failure> {
        let mut data: StringMap = secret.get("data").unwrap_or_default();
        entries.iter().for_each(|(name, value)| data.insert(name, value));
        secret.set("data", &data);
        Ok(self.0.writer.write(&Write::Replace(Arc::new(secret)))?)
    }

    /// Each of the cluster's replicas that has an initialization vector, with its root.
    fn encrypted_replicas(
        &self,
        cluster: &str,
        reader: &Reader,
    ) -> Result<Vec<(Key, Arc<Object>)>, Failure> {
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
            if replica
                .is_some_and(|it| it.metadata.annotations.get(INITIALIZATION_VECTOR).is_some())
            {
                found.push((key, root));
            }
        }
        Ok(found)
    }

    fn mark<'a>(
        &self,
        roots: impl Iterator<Item = &'a Arc<Object>>,
        secret: &Object,
    ) -> Result<(), Failure> {
        let rotated = secret.metadata.annotations.get(LAST_ROTATED).unwrap_or_default();
        let mark = format!("{ROTATION_TRIGGER}{}-{rotated}", secret.namespace());
        let mut writes = roots.filter_map(|root| {
            Write::edit(root, |root| root.metadata.annotations.insert(TRIGGER_UPDATE, &mark))
        });
        Ok(writes.try_for_each(|write| self.0.writer.write(&write))?)
    }
}
