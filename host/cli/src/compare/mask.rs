//! Decides which keys and values of an object a report may show.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde_json::{Map, Value};
use strew_engine::{Object, Rendering};
use strew_sources::git::redact_within;

use super::fields::value_of;

const MASKED: &str = "(masked)";

/// Hides what may have come from a Secret.
///
/// A template can turn a Secret into anything, so the mask does not look for Secrets' values.
/// Where one may have been read, it shows only what is known to be public: line by line, and
/// within a line, the text around a template's actions.
pub struct Mask {
    /// None if no Secret can have been read, so that everything is public.
    public: Option<Public>,
}

/// The keys and values that owe nothing to a Secret.
#[derive(Default)]
struct Public {
    values: HashSet<Value>,
    /// Every public key and string, each on its own line. A key may be spelt out within a string,
    /// as in a patch or a raw template.
    text: String,
    /// The lines of those strings, without their indentation.
    lines: HashSet<String>,
    /// For each line that holds actions: the text before the first, and after the last.
    frames: BTreeSet<(String, String)>,
}

impl Mask {
    /// The mask for the objects of these evaluations. If any read a Secret, only what the parents
    /// spell out is public, and what they make when no Secret is real.
    pub fn of(renderings: &[&Rendering]) -> Arc<Self> {
        let public = renderings.iter().any(|it| it.has_read_secrets).then(|| {
            let mut public = Public::default();
            let objects =
                renderings.iter().flat_map(|it| it.without_secrets.iter().chain([&*it.parent]));
            objects.for_each(|object| public.add(&value_of(object)));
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

    /// Whether it hides more than the logins in URLs.
    pub fn hides_values(&self) -> bool {
        self.public.is_some()
    }

    /// Whether an object's spec holds anything that may have come from a Secret.
    pub fn hides_part_of(&self, object: &Object) -> bool {
        let spec = value_of(object)["spec"].take();
        let mut shown = spec.clone();
        self.apply_to(&mut shown);
        shown != spec
    }

    /// Masks an object's states before and after a change. A value that differs still does.
    pub fn apply(&self, states: &mut [Option<Value>; 2]) {
        let originals = states.clone();
        for (side, (state, word)) in states.iter_mut().zip(["before", "after"]).enumerate() {
            let Some(Value::Object(fields)) = state else { continue };
            // The keys of the two outer levels are Kubernetes' own.
            for (key, value) in fields {
                let other = originals[1 - side].as_ref().and_then(|other| other.get(key));
                match (&**key, value) {
                    ("apiVersion" | "kind", _) => {}
                    ("metadata", Value::Object(metadata)) => metadata
                        .iter_mut()
                        .filter(|(key, _)| !matches!(key.as_str(), "name" | "namespace"))
                        .for_each(|(key, it)| self.hide(it, other.and_then(|o| o.get(key)), word)),
                    (_, value) => self.hide(value, other, word),
                }
            }
        }
    }

    /// Masks a value that has no other state, such as a row's parameters.
    pub fn apply_to(&self, value: &mut Value) {
        self.hide(value, None, "");
    }

    /// Masks one side's value. `other` is the other side's, and `word` names this side.
    fn hide(&self, value: &mut Value, other: Option<&Value>, word: &str) {
        match value {
            Value::Object(fields) => {
                for (key, field) in fields.iter_mut() {
                    self.hide(field, other.and_then(|other| other.get(key)), word);
                }
                self.hide_keys(fields, other.and_then(Value::as_object));
            }
            Value::Array(items) => items
                .iter_mut()
                .enumerate()
                .for_each(|(at, it)| self.hide(it, other.and_then(|o| o.get(at)), word)),
            _ if let Some(public) =
                self.public.as_ref().filter(|it| !it.values.contains(value)) =>
            {
                let differs = other.is_some_and(|other| other != value);
                let mark = if differs { &format!("(masked, {word})") } else { MASKED };
                *value = match value.as_str().filter(|_| !public.lines.is_empty()) {
                    Some(text) => public.shown_of(text, other.and_then(Value::as_str), mark),
                    None => mark.to_owned(),
                }
                .into();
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

    /// Numbers the keys that are not public. Both sides give a key the same number.
    fn hide_keys(&self, fields: &mut Map<String, Value>, other: Option<&Map<String, Value>>) {
        let Some(public) = &self.public else { return };
        let keys = fields.keys().chain(other.into_iter().flat_map(Map::keys));
        let hidden: BTreeSet<_> = keys.filter(|key| !public.has_key(key)).cloned().collect();
        for (key, number) in hidden.iter().zip(1..) {
            if let Some(value) = fields.remove(key) {
                fields.insert(format!("(masked key {number})"), value);
            }
        }
    }
}

/// If the states are a Secret's, masks its values, and its annotations that may copy them. Its keys stay.
pub fn hide_secret_data(states: &mut [Option<Value>; 2]) {
    let (originals, mask) = (states.clone(), Mask { public: Some(Public::default()) });
    for (side, (state, word)) in states.iter_mut().zip(["before", "after"]).enumerate() {
        let Some(secret) = state.as_mut().filter(|it| it["kind"] == "Secret") else { continue };
        for pointer in ["/data", "/stringData", "/metadata/annotations"] {
            let other = originals[1 - side].as_ref().and_then(|other| other.pointer(pointer));
            match secret.pointer_mut(pointer) {
                Some(Value::Object(fields)) => {
                    let is_public =
                        |key: &str| pointer.ends_with("annotations") && is_directive(key);
                    for (key, value) in fields.iter_mut().filter(|(key, _)| !is_public(key)) {
                        mask.hide(value, other.and_then(|other| other.get(key)), word);
                    }
                }
                Some(malformed) => mask.hide(malformed, other, word),
                None => {}
            }
        }
    }
}

/// Whether an annotation tells Argo CD or Helm what to do.
fn is_directive(key: &str) -> bool {
    ["argocd.argoproj.io/", "helm.sh/"].iter().any(|prefix| key.starts_with(prefix))
}

impl Public {
    fn add(&mut self, value: &Value) {
        match value {
            Value::Object(fields) => {
                for (key, field) in fields {
                    self.add(&key.as_str().into());
                    self.add(field);
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.add(item)),
            leaf => {
                if self.values.insert(leaf.clone())
                    && let Value::String(text) = leaf
                {
                    self.text.extend([text.as_str(), "\n"]);
                    text.lines().for_each(|line| self.add_line(line.trim()));
                }
            }
        }
    }

    fn add_line(&mut self, line: &str) {
        self.lines.insert(line.to_owned());
        if let (Some((before, _)), Some((_, after))) =
            (line.split_once("{{"), line.rsplit_once("}}"))
        {
            self.frames.insert((before.to_owned(), after.to_owned()));
        }
    }

    /// A text with `mark` for what is not public. A line that the other side has too is no change,
    /// and its mark is the plain one.
    fn shown_of(&self, text: &str, other: Option<&str>, mark: &str) -> String {
        let unchanged: HashSet<_> = other.iter().flat_map(|it| it.split('\n')).collect();
        let show = |line: &str| {
            let content = line.trim();
            if text.contains('\n') && (content.is_empty() || self.lines.contains(content)) {
                return redact_within(line);
            }
            let fits = |(before, after): &&(String, String)| {
                content.strip_prefix(before).is_some_and(|rest| rest.ends_with(after))
            };
            let frame = self.frames.iter().filter(fits).max_by_key(|(a, b)| a.len() + b.len());
            let (before, after) = frame.map_or(("", ""), |(a, b)| (a, b));
            let indent = &line[..line.len() - line.trim_start().len()];
            let mark = if unchanged.contains(line) { MASKED } else { mark };
            format!("{indent}{}{mark}{}", redact_within(before), redact_within(after))
        };
        let mut lines: Vec<_> = text.split('\n').map(show).collect();
        // Masked lines may only have moved, which must still show as a change.
        let count = |text: &str| text.split('\n').count();
        let has_moved = other.is_some_and(|other| {
            other != text
                && count(other) == count(text)
                && text.split('\n').all(|it| unchanged.contains(it))
        });
        lines.extend(has_moved.then(|| mark.to_owned()));
        lines.join("\n")
    }

    fn has_key(&self, key: &str) -> bool {
        self.values.contains(&key.into()) || self.text.contains(key)
    }
}
