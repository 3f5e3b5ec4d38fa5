use serde_json::Value;

/// CRDs for a hub that does not have Open Cluster Management's. Objects are interchangeable.
pub fn crds() -> Vec<Value> {
    let documents = go_yaml::documents(include_bytes!("crds.yaml"));
    documents.map(|document| document.expect("the embedded CRDs are valid YAML").value).collect()
}
