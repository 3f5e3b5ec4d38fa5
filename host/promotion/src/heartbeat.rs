//! The Lease by which Kargo's interface tells that a shard has a controller. It locks nothing.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;
use strew_engine::{ApiError, Kind, Object, Write, Writer};

use crate::{Settings, keys};

const LIFE: Duration = Duration::from_secs(30);

pub struct Heartbeat {
    lease: Object,
    /// It is locked for each request, so that no beat follows the deletion.
    state: Mutex<State>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// A standby must not delete its leader's.
    Silent,
    Beating,
    Stopped,
}

impl Heartbeat {
    pub fn new(settings: &Settings) -> Self {
        let shard = &settings.shard_name;
        let name = format!("kargo-controller-{}", if shard.is_empty() { "unnamed" } else { shard });
        let kind = Kind::known("coordination.k8s.io/v1", "Lease");
        let mut lease = Object::blank(kind, &settings.kargo_namespace, &name);
        lease.metadata.labels.insert(keys::CONTROLLER, shard);
        Self { lease, state: Mutex::new(State::Silent) }
    }

    pub fn beat_forever(&self, writer: &Writer) {
        let mut was_heard = true;
        loop {
            let outcome = self.beat(writer);
            if let (Err(error), true) = (&outcome, was_heard) {
                tracing::warn!("cannot renew {}: {error}", self.lease);
            }
            was_heard = outcome.is_ok();
            std::thread::sleep(LIFE / 3);
        }
    }

    pub fn stop(&self, writer: &Writer) {
        if std::mem::replace(&mut *self.state.lock(), State::Stopped) != State::Beating {
            return;
        }
        let live = writer.get_live(&self.lease.kind, &self.lease.key());
        let delete = |live: Object| writer.write(&Write::Delete(Arc::new(live)));
        if let Err(error) = live.and_then(|live| live.map_or(Ok(()), delete)) {
            tracing::warn!("cannot delete {}, which expires by itself: {error}", self.lease);
        }
    }

    fn beat(&self, writer: &Writer) -> Result<(), ApiError> {
        let mut state = self.state.lock();
        if *state == State::Stopped {
            return Ok(());
        }
        *state = State::Beating;
        let (mut lease, now) = (self.lease.clone(), format!("{:.6}", jiff::Timestamp::now()));
        let spec = json!({"holderIdentity": lease.name(), "leaseDurationSeconds": LIFE.as_secs(), "renewTime": now});
        lease.set("spec", &spec);
        let live = writer.get_live(&lease.kind, &lease.key())?;
        let write = if live.is_some() { Write::Replace } else { Write::Create };
        lease.metadata.resource_version = live.and_then(|live| live.metadata.resource_version);
        writer.write(&write(Arc::new(lease)))
    }
}
