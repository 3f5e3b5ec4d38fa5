mod automation;
mod process;
mod render;
mod replication;
mod safety;
mod templates;

use serde_json::Value;
use strew_test_support::hub::Hub;

/// Which of the two clusters have a replica.
fn delivered(hub: &Hub, root: &str) -> [bool; 2] {
    [0, 1].map(|cluster| hub.replica(cluster, root).is_object())
}

fn status(hub: &Hub, kind: &str, name: &str) -> Value {
    hub.home.get(kind, name)["status"].take()
}
