//! The `operation` by which a rollout has Argo CD sync an Application.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use strew_engine::Object;
use strew_sandbox::Error;

use crate::application::Wanted;
use crate::application::progress::ROLLBACK_INFO;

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

/// The same, to a commit for each source.
pub fn pinned_sync(wanted: &Wanted, commits: &[String]) -> Value {
    let mut operation = sync_operation(wanted);
    let spec: Value = wanted.object.get("spec").unwrap_or_default();
    match spec.get("sources") {
        Some(_) => operation["sync"]["revisions"] = json!(commits),
        None => operation["sync"]["revision"] = json!(commits.first()),
    }
    operation
}

/// The sync to what a whole Application last deployed up to a time, if its history has that.
pub fn rollback_sync(wanted: &Wanted, live: &Object, until: &str) -> Result<Option<Value>, Error> {
    #[derive(Default, Deserialize)]
    struct Status {
        #[serde(default)]
        history: Vec<Map<String, Value>>,
    }
    let is_earlier = |entry: &Map<String, Value>| {
        let started = entry.get("deployStartedAt").or(entry.get("deployedAt"));
        started.and_then(Value::as_str).is_some_and(|started| started <= until)
    };
    let entry = live.status::<Status>()?.history.into_iter().rfind(is_earlier);
    Ok(entry.map(|mut entry| {
        let mut operation = sync_operation(wanted);
        let has_many =
            entry.get("sources").and_then(Value::as_array).is_some_and(|it| !it.is_empty());
        for field in if has_many { ["sources", "revisions"] } else { ["source", "revision"] } {
            operation["sync"][field] = entry.remove(field).unwrap_or_default();
        }
        operation["info"] =
            json!([{"name": ROLLBACK_INFO, "value": format!("to its last sync up to {until}")}]);
        operation
    }))
}
