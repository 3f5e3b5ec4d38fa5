//! Leader election, in client-go's way so that either controller can follow the other.

use std::time::Duration;

use http::Method;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::{ApiError, ApiServer};
use crate::{Key, Kind, Metadata, Object};

const LEASE: Kind = Kind::known("coordination.k8s.io/v1", "Lease");
const DURATION: Duration = Duration::from_secs(15);
/// A leader gives up this long after its last renewal, well before another may take over.
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const RENEWAL: Duration = Duration::from_secs(2);
/// How often a standby reads the Lease.
const POLL: Duration = Duration::from_millis(500);
/// A standby sees a renewal late, and its lapse too. Without this, a change of leader would take
/// longer than [`DURATION`].
const HEAD_START: Duration = Duration::from_millis(1500);

pub(crate) struct Lease {
    api: ApiServer,
    key: Key,
    identity: String,
    /// The record as last seen, and since when it has been so. Other machines' clocks are not used.
    seen: Option<(Record, Instant)>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("lost the Lease {0}")]
pub struct LeaseLost(Key);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record {
    holder_identity: String,
    lease_duration_seconds: u64,
    acquire_time: Option<String>,
    renew_time: Option<String>,
    lease_transitions: i32,
}

impl Lease {
    pub(crate) fn new(api: ApiServer, key: Key) -> Self {
        let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
        let identity = format!("{host}_{:x}", jiff::Timestamp::now().as_nanosecond());
        Self { api, key, identity, seen: None }
    }

    /// Waits until this process is the leader.
    pub(super) async fn acquire(&mut self) {
        tracing::info!(lease = %self.key, "waiting to become the leader");
        loop {
            match timeout(RENEW_DEADLINE, self.claim()).await {
                Ok(Ok(true)) => {
                    return tracing::info!(identity = self.identity, "became the leader");
                }
                Ok(Err(error)) if !error.is_stale_view() => {
                    tracing::warn!(lease = %self.key, "cannot take the Lease: {error}");
                    sleep(RENEWAL).await;
                }
                _ => {}
            }
            sleep(POLL).await;
        }
    }

    /// Renews the Lease for as long as it can. Writing must stop when this returns.
    pub(super) async fn hold(&mut self) -> LeaseLost {
        loop {
            let deadline = self.api.lease_deadline.lock().unwrap_or_else(Instant::now);
            let renewal = async {
                sleep(RENEWAL).await;
                self.claim().await
            };
            match timeout_at(deadline, renewal).await {
                Ok(Ok(true)) => {}
                Ok(Err(error)) => {
                    tracing::warn!(lease = %self.key, "cannot renew the Lease: {error}")
                }
                Ok(Ok(false)) | Err(_) => {
                    *self.api.lease_deadline.lock() = Some(Instant::now());
                    return LeaseLost(self.key.clone());
                }
            }
        }
    }

    /// Lets the next leader start at once. Writing must have stopped.
    pub(super) async fn release(&self) -> Result<(), ApiError> {
        let Some(lease) = self.api.get(&LEASE, &self.key).await? else { return Ok(()) };
        let record: Record = lease.get("spec")?;
        if record.holder_identity != self.identity {
            return Ok(());
        }
        let free = Record { holder_identity: String::new(), lease_duration_seconds: 1, ..record };
        self.store(lease, &free).await
    }

    /// Whether anyone holds it. One whose holder has died seems held until it has been watched
    /// for its whole duration.
    pub(crate) async fn is_held(&mut self) -> Result<bool, ApiError> {
        Ok(self.observe().await?.2)
    }

    /// The Lease, its record, and whether that is still in force.
    async fn observe(&mut self) -> Result<(Object, Record, bool), ApiError> {
        let lease = self.api.get(&LEASE, &self.key).await?.unwrap_or_else(|| {
            let (name, namespace) = (self.key.name.to_string(), self.key.namespace.to_string());
            Object::new(LEASE, Metadata { name, namespace, ..Metadata::default() })
        });
        let record: Record = lease.get("spec")?;
        self.seen.take_if(|(seen, _)| *seen != record);
        let (_, since) = self.seen.get_or_insert_with(|| (record.clone(), Instant::now()));

        let lasts =
            since.elapsed() + HEAD_START < Duration::from_secs(record.lease_duration_seconds);
        let is_in_force = lasts && !record.holder_identity.is_empty();
        Ok((lease, record, is_in_force))
    }

    /// Takes or renews the Lease, unless another holds it.
    async fn claim(&mut self) -> Result<bool, ApiError> {
        let asked = Instant::now();
        let (lease, mut record, is_in_force) = self.observe().await?;
        let now = Some(format!("{:.6}", jiff::Timestamp::now()));
        if record.holder_identity != self.identity {
            // A leader that finds another's name has been ousted, however briefly.
            if is_in_force || self.api.lease_deadline.lock().is_some() {
                return Ok(false);
            }
            record.holder_identity.clone_from(&self.identity);
            record.acquire_time.clone_from(&now);
            record.lease_transitions += i32::from(lease.metadata.uid.is_some());
        }
        record.renew_time = now;
        record.lease_duration_seconds = DURATION.as_secs();
        self.store(lease, &record).await?;
        *self.api.lease_deadline.lock() = Some(asked + RENEW_DEADLINE);
        Ok(true)
    }

    /// The object's resourceVersion makes this fail if another wrote first.
    async fn store(&self, mut lease: Object, record: &Record) -> Result<(), ApiError> {
        lease.set("spec", record);
        let (method, path) = match lease.metadata.resource_version {
            Some(_) => (Method::PUT, self.api.object_path(&LEASE, &self.key).await?),
            None => (Method::POST, self.api.collection_path(&LEASE, &self.key.namespace).await?),
        };
        self.api.send(method, &path, &lease.to_json()).await.map(drop)
    }
}
