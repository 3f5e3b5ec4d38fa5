//! CRDs for a cluster that does not have KubeRocketCI's. Objects are interchangeable between the two.

use serde_json::{Value, json};
use strew_engine::schema::{crd, open};

use crate::{CD_PIPELINE, CODEBASE, GIT_SERVER, IMAGE_STREAM, STAGE};

pub fn crds() -> Vec<Value> {
    let (text, integer) = (json!({"type": "string"}), json!({"type": "integer"}));
    let name = json!({"type": "string", "minLength": 2});
    let text_or = |default: &str| json!({"type": "string", "default": default});
    let names = json!({"type": "array", "items": text, "minItems": 1});

    let pipeline = open(
        json!({"name": name, "applications": names, "inputDockerStreams": names}),
        json!({
            "deploymentType": text_or("container"),
            "applicationsToPromote": {"type": "array", "items": text, "nullable": true},
        }),
    );
    let immutable = json!([{"rule": "self == oldSelf", "message": "Value is immutable"}]);
    let mut source = open(json!({}), json!({"type": text_or("default")}));
    source["default"] = json!({"type": "default"});
    let stage = open(
        json!({
            "name": name, "cdPipeline": name, "order": integer,
            "namespace": {"type": "string", "x-kubernetes-validations": immutable},
        }),
        json!({
            "triggerType": {"type": "string", "default": "Manual", "enum": ["Auto", "Manual", "Auto-stable"]},
            "clusterName": text_or("in-cluster"),
            "triggerTemplate": text_or("deploy"),
            "source": source,
        }),
    );
    let versioning = open(json!({"type": text}), json!({}));
    let codebase = open(
        json!({"type": text, "defaultBranch": text, "gitServer": text, "gitUrlPath": text, "versioning": versioning}),
        json!({}),
    );
    let server =
        open(json!({"gitHost": text, "sshPort": integer}), json!({"gitUser": text_or("git")}));
    let stream = open(json!({"codebase": text, "imageName": text}), json!({}));
    [
        (CD_PIPELINE, pipeline),
        (STAGE, stage),
        (CODEBASE, codebase),
        (GIT_SERVER, server),
        (IMAGE_STREAM, stream),
    ]
    .map(|(kind, spec)| crd(&kind, "Namespaced", json!({"spec": spec})))
    .into()
}
