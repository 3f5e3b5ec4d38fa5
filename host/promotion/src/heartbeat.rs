//! The Lease by which Kargo's interface tells that a shard has a controller. It locks nothing.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use strew_engine::{Kind, Object, Write, Writer};

use crate::{Settings, keys};

const LIFE: Duration = Duration::from_secs(30);

pub fn beat_forever(writer: &Writer, settings: &Settings) {
    let shard = &settings.shard_name;
    let name = format!("kargo-controller-{}", if shard.is_empty() { "unnamed" } else { shard });
    let mut lease = Object::blank(
        Kind::known("coordination.k8s.io/v1", "Lease"),
        &settings.kargo_namespace,
        &name,
    );
    lease.metadata.labels.insert(keys::CONTROLLER, shard);
    let mut was_heard = true;
    loop {
        let spec = json!({"holderIdentity": name, "leaseDurationSeconds": LIFE.as_secs(), "renewTime": format!("{:.6}", jiff::Timestamp::now())});
        lease.set("spec", &spec);
        let outcome = writer.get_live(&lease.kind, &lease.key()).and_then(|live| {
            lease.metadata.resource_version =
                live.as_ref().and_then(|live| live.metadata.resource_version.clone());
            writer.write(&if live.is_some() { Write::Replace } else { Write::Create }(Arc::new(
                lease.clone(),
            )))
        });
        if let (Err(error), true) = (&outcome, was_heard) {
            tracing::warn!("cannot renew {lease}: {error}");
        }
        was_heard = outcome.is_ok();
        std::thread::sleep(LIFE / 3);
    }
}
