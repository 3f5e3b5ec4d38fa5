//! The parts that tests play in a staged rollout, and ways to follow one.

mod argo;
mod spokes;
pub mod story;

use serde_json::{Value, json};

pub use self::argo::{ArgoCd, PlayedArgoCd, staged_set};
pub use self::spokes::Spokes;
use crate::{Namespace, annotated, eventually, module_of};

pub fn staged(parent: Value, strategy: &str) -> Value {
    annotated(parent, "strew.dev/rollout", strategy)
}

/// The ConfigMap of a gate, whose manifest is given as YAML.
pub fn gate(name: &str, manifest: &str) -> Value {
    module_of("gate", name, None, manifest)
}

/// A gate that is closed, and holds what `more` matches.
pub fn closed_gate(name: &str, more: &str) -> Value {
    let window = json!({"from": "2020-01-01T00:00:00Z", "until": "2100-01-01T00:00:00Z"});
    gate(name, &format!("{{builtin: window, config: {window}, {more}}}"))
}

/// A parent's rollout record, or null.
pub fn record_of(parent: &Value) -> Value {
    let text = parent["metadata"]["annotations"]["strew.dev/rollout-status"].as_str();
    text.map_or(Value::Null, |text| serde_json::from_str(text).unwrap())
}

/// Plays the fleet's part until a parent's rollout has a message with this text, and gives its record.
#[track_caller]
pub fn play_until(home: &Namespace, kind: &str, name: &str, play: impl Fn(), text: &str) -> Value {
    eventually(|| {
        play();
        let record = record_of(&home.get(kind, name));
        let has_text = record["message"].as_str().is_some_and(|message| message.contains(text));
        if has_text { Ok(record) } else { Err((text, record)) }
    })
}
