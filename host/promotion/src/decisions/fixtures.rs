//! Objects for the tables, written in YAML.

use std::sync::Arc;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use strew_engine::{Kind, Object};

use crate::conditions::Conditions;
use crate::model::{Freight, Promotion, Stage};
use crate::{FREIGHT, PROMOTION, STAGE};

/// Every table is read at noon. In its YAML, `@11:30` stands for a time on the same day.
pub fn noon() -> Timestamp {
    "2025-01-01T12:00:00Z".parse().unwrap()
}

#[track_caller]
pub fn yaml<T: DeserializeOwned>(text: &str) -> T {
    let mut parts = text.split('@');
    let mut text = parts.next().unwrap().to_owned();
    text.extend(parts.map(|part| format!("'2025-01-01T{}:00Z'{}", &part[..5], &part[5..])));
    serde_json::from_value(go_yaml::from_slice(text.as_bytes()).unwrap()).unwrap()
}

/// An object in the Project `shop`. Its `fields` are merged into its `defaults`.
#[track_caller]
pub fn object(kind: Kind, name: &str, defaults: &str, fields: &str) -> Arc<Object> {
    let mut object = json!({"metadata": {"namespace": "shop", "name": name}});
    for layer in [defaults, fields] {
        merge(&mut object, yaml(&format!("{{{layer}}}")));
    }
    Arc::new(Object::parse(kind, &object.to_string()).unwrap())
}

/// The Stage `test`, which has a step and takes Freight straight from the Warehouse `app`.
#[track_caller]
pub fn stage(fields: &str) -> Stage {
    let spec = format!(
        "spec: {{requestedFreight: [{}], promotionTemplate: {{spec: {{steps: [{{uses: x}}]}}}}}}",
        request("app", "direct: true")
    );
    Stage::parse(object(STAGE, "test", &spec, fields)).unwrap()
}

/// The same Stage, with these sources for its Freight.
#[track_caller]
pub fn stage_with_sources(sources: &str) -> Stage {
    stage(&format!("spec: {{requestedFreight: [{}]}}", request("app", sources)))
}

/// An entry of `requestedFreight`.
pub fn request(warehouse: &str, sources: &str) -> String {
    format!("{{origin: {{kind: Warehouse, name: {warehouse}}}, sources: {{{sources}}}}}")
}

/// Freight from the Warehouse `app`, before it is parsed.
#[track_caller]
pub fn freight_object(name: &str, fields: &str) -> Arc<Object> {
    object(FREIGHT, name, "origin: {kind: Warehouse, name: app}", fields)
}

#[track_caller]
pub fn freight(name: &str, fields: &str) -> Freight {
    Freight::parse(freight_object(name, fields)).unwrap()
}

/// A Promotion of the Freight `v1` to the Stage `test`.
#[track_caller]
pub fn promotion(name: &str, phase: &str, fields: &str) -> Promotion {
    let defaults = format!("spec: {{stage: test, freight: v1}}, status: {{phase: '{phase}'}}");
    Promotion::parse(object(PROMOTION, name, &defaults, fields)).unwrap()
}

/// Promotions from words such as `a:Failed b:Pending`.
pub fn promotions(words: &str) -> Vec<Promotion> {
    let pairs = words.split_whitespace().map(|word| word.split_once(':').unwrap());
    pairs.map(|(name, phase)| promotion(name, phase, "")).collect()
}

/// A condition's status and reason, such as `False Unhealthy`, or nothing if it is absent.
pub fn condition(conditions: &Conditions, name: &str) -> String {
    conditions.get(name).map(|it| format!("{:?} {}", it.status, it.reason)).unwrap_or_default()
}

fn merge(target: &mut Value, patch: Value) {
    match patch {
        Value::Object(fields) if target.is_object() => {
            fields.into_iter().for_each(|(key, value)| merge(&mut target[key], value));
        }
        other => *target = other,
    }
}
