use serde_json::Value;

/// CRDs for a hub that does not have Open Cluster Management's. Objects are interchangeable.
pub fn crds() -> Vec<Value> {
    parse(include_bytes!("crds.yaml"))
}

/// The CRDs by which a preview reads files if it has no hub's own.
pub fn schemas() -> Vec<Value> {
    let is_for_policies = |crd: &Value| crd["spec"]["group"] == crate::POLICY.group();
    let own = crds().into_iter().filter(is_for_policies);
    own.chain(parse(include_bytes!("preview/schemas.yaml"))).collect()
}

fn parse(yaml: &[u8]) -> Vec<Value> {
    let documents = go_yaml::documents(yaml);
    documents.map(|document| document.expect("the embedded CRDs are valid YAML").value).collect()
}
