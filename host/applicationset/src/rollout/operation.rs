//! The `operation` by which a rollout has Argo CD sync an Application.

use serde_json::{Value, json};

use crate::application::Wanted;

const REASON: &str = "ApplicationSet RollingSync triggered a sync of this Application resource";

/// The sync that the Application's own automation would have made.
pub fn sync_operation(wanted: &Wanted) -> Value {
    // Any JSON is a `Value`. The policy's parts are passed on as they are.
    let spec: Value = wanted.object.get("spec").unwrap_or_default();
    let policy = &spec["syncPolicy"];
    let mut operation = json!({
        "initiatedBy": {"username": "applicationset-controller", "automated": true},
        "info": [{"name": "Reason", "value": REASON}],
        "sync": {},
        "retry": policy.get("retry").unwrap_or(&json!({"limit": 5})),
    });
    if let Some(options) = policy.get("syncOptions") {
        operation["sync"]["syncOptions"] = options.clone();
    }
    if wanted.prunes {
        operation["sync"]["prune"] = true.into();
    }
    operation
}
