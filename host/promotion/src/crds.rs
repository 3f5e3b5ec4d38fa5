//! CRDs for a cluster that does not have Kargo's. Objects are interchangeable between the two.

use serde_json::{Value, json};
use strew_engine::schema::{crd, open};

use crate::KINDS;

pub fn crds() -> Vec<Value> {
    let (text, anything) = (json!({"type": "string"}), open(json!({}), json!({})));
    let list = json!({"type": "array", "items": anything, "minItems": 1});
    let origin =
        open(json!({"kind": {"type": "string", "enum": ["Warehouse"]}, "name": text}), json!({}));
    let requests = json!({"type": "array", "minItems": 1, "items": open(json!({"origin": origin, "sources": anything}), json!({}))});
    let describe = |kind: &strew_engine::Kind| {
        let required = match &*kind.name {
            "Warehouse" => {
                json!({"spec": open(json!({"subscriptions": list}), json!({"interval": {"type": "string", "default": "5m0s"}}))})
            }
            "Freight" => json!({"origin": origin}),
            "Stage" => json!({"spec": open(json!({"requestedFreight": requests}), json!({}))}),
            "Promotion" => json!({"spec": open(json!({"stage": text, "steps": list}), json!({}))}),
            "PromotionTask" | "ClusterPromotionTask" => {
                json!({"spec": open(json!({"steps": list}), json!({}))})
            }
            _ => json!({}),
        };
        crd(
            kind,
            if kind.name.starts_with("Cluster") || kind.name == "Project" {
                "Cluster"
            } else {
                "Namespaced"
            },
            required,
        )
    };
    KINDS.iter().map(describe).collect()
}
