//! The labels, annotations and names that upstream's other components know, and strew's own.

use strew_engine::Key;

pub const ROOT_LABEL: &str = "policy.open-cluster-management.io/root-policy";
pub const PLACEMENT_LABEL: &str = "cluster.open-cluster-management.io/placement";

pub const TRIGGER_UPDATE: &str = "policy.open-cluster-management.io/trigger-update";
pub const DISABLE_TEMPLATES: &str = "policy.open-cluster-management.io/disable-templates";
pub const TEMPLATE_ERROR: &str = "policy.open-cluster-management.io/hub-templates-error";
pub const INITIALIZATION_VECTOR: &str = "policy.open-cluster-management.io/encryption-iv";

/// On a root, `true` or `false` in place of `--keep-last-good-replicas`.
pub const KEEP_LAST_GOOD: &str = "strew.dev/keep-last-good-replicas";

/// How a value of [`TRIGGER_UPDATE`] starts when a key's rotation set it.
pub const ROTATION_TRIGGER: &str = "rotate-key-";
pub const KEY_SECRET: &str = "policy-encryption-key";

pub fn replica_name(root: &Key) -> String {
    format!("{}.{}", root.namespace, root.name)
}

/// A namespace's name has no dot, so the first one divides the two.
pub fn root_of(replica_name: &str) -> Option<Key> {
    replica_name.split_once('.').map(|(namespace, name)| Key::new(namespace, name))
}
