//! PolicyGenerators, whose inputs are for the managed clusters and are no objects of the hub.

use serde_json::Value;

use crate::POLICY;

/// The files and folders that a document reads, if it is a PolicyGenerator.
pub fn generator_inputs(document: &Value) -> Option<Vec<String>> {
    let group = document["apiVersion"].as_str()?.split('/').next()?;
    (document["kind"] == "PolicyGenerator" && group == POLICY.group()).then(|| {
        let mut paths = Vec::new();
        collect(document, &mut paths);
        paths
    })
}

fn collect(settings: &Value, paths: &mut Vec<String>) {
    for (key, value) in settings.as_object().into_iter().flatten() {
        match (key.as_str(), value) {
            ("path" | "placementPath" | "placementRulePath", Value::String(path)) => {
                paths.push(path.clone())
            }
            // These are manifests' own fields.
            ("patches", _) => {}
            (_, Value::Array(items)) => items.iter().for_each(|item| collect(item, paths)),
            _ => collect(value, paths),
        }
    }
}
