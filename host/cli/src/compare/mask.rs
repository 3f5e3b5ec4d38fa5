//! Decides which values of an object a report may show.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;
use strew_engine::Rendering;
use strew_sources::git::redact_within;

use super::fields::value_of;

/// Hides what may have come from a Secret.
///
/// A template can turn a Secret into anything, so the mask does not look for Secrets' values.
/// Where one may have been read, it shows only what is known to be public.
pub struct Mask {
    /// None if no Secret can have been read, so that everything is public.
    public: Option<Public>,
}

/// The values that owe nothing to a Secret.
#[derive(Default)]
struct Public {
    values: HashSet<Value>,
}

impl Mask {
    /// The mask for the objects of these evaluations. If any read a Secret, only what the parents
    /// spell out is public.
    pub fn of(renderings: &[&Rendering]) -> Arc<Self> {
        let public = renderings.iter().any(|it| it.has_read_secrets).then(|| {
            let mut public = Public::default();
            renderings.iter().for_each(|it| public.add(&value_of(&it.parent)));
            public
        });
        Arc::new(Self { public })
    }

    /// The mask for objects in a cluster, whose writer may have read Secrets that none of these
    /// evaluations did. A value is public only if one of them accounts for it.
    pub fn of_unknown_origin(renderings: &[&Rendering]) -> Arc<Self> {
        if renderings.iter().any(|it| it.has_read_secrets) {
            return Self::of(renderings);
        }
        let mut public = Public::default();
        for rendering in renderings {
            let objects = rendering.objects.iter().chain([&rendering.parent]);
            objects.for_each(|object| public.add(&value_of(object)));
        }
        Arc::new(Self { public: Some(public) })
    }

    /// Masks an object's states before and after a change. A value that differs still does.
    pub fn apply(&self, states: &mut [Option<Value>; 2]) {
        let originals = states.clone();
        for (side, (state, word)) in states.iter_mut().zip(["before", "after"]).enumerate() {
            let Some(state) = state else { continue };
            let own_names = ["name", "namespace"].map(|key| state["metadata"][key].clone());
            let header = ["apiVersion", "kind"].map(|key| state[key].clone());
            self.hide(state, originals[1 - side].as_ref(), word);
            [state["metadata"]["name"], state["metadata"]["namespace"]] = own_names;
            [state["apiVersion"], state["kind"]] = header;
        }
    }

    /// Masks one side's value. `other` is the other side's, and `word` names this side.
    fn hide(&self, value: &mut Value, other: Option<&Value>, word: &str) {
        match value {
            Value::Object(fields) => fields
                .iter_mut()
                .for_each(|(key, it)| self.hide(it, other.and_then(|o| o.get(key)), word)),
            Value::Array(items) => items
                .iter_mut()
                .enumerate()
                .for_each(|(at, it)| self.hide(it, other.and_then(|o| o.get(at)), word)),
            _ if self.public.as_ref().is_some_and(|public| !public.values.contains(value)) => {
                let differs = other.is_some_and(|other| other != value);
                *value =
                    if differs { format!("(masked, {word})") } else { "(masked)".into() }.into();
            }
            Value::String(text) => {
                let shown = redact_within(text);
                let only_login_differs = other
                    .and_then(Value::as_str)
                    .is_some_and(|other| other != text && redact_within(other) == shown);
                *text = if only_login_differs {
                    format!("{shown} (login masked, {word})")
                } else {
                    shown
                };
            }
            _ => {}
        }
    }
}

impl Public {
    fn add(&mut self, value: &Value) {
        match value {
            Value::Object(fields) => fields.values().for_each(|field| self.add(field)),
            Value::Array(items) => items.iter().for_each(|item| self.add(item)),
            leaf => _ = self.values.insert(leaf.clone()),
        }
    }
}
