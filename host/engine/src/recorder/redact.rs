//! Takes the secrets out of what was read.
//!
//! Nothing that modules made of them has to be found: the caller evaluates again over the result.

use std::collections::BTreeMap;

use base64::prelude::*;
use serde_json::Value;
use strew_recording::{Question, Recording};

use crate::Object;

/// As long as an AES-256 key, since it may have to stand in for one.
const PLACEHOLDER: &str = "REDACTEDREDACTEDREDACTEDREDACTED";
/// A shorter value is replaced in its Secret, but not wherever else the same letters stand.
const SHORTEST_SOUGHT: usize = 8;
/// Modules page and follow redirects by these. Any other may be a cookie or a token.
const KEPT_HEADERS: [&str; 7] = [
    "content-type",
    "link",
    "location",
    "x-ms-continuationtoken",
    "x-next-page",
    "x-total",
    "x-total-count",
];

/// What is to be replaced throughout, and by what.
#[derive(Default)]
struct Sought(BTreeMap<String, String>);

pub fn redact(mut recording: Recording) -> serde_json::Result<Recording> {
    let mut sought = Sought::default();
    recording.calls.clear();
    for object in recording.sources.values_mut().flat_map(|source| source.objects.values_mut()) {
        // The host's own credentials never reached a module, so there is nowhere to seek them.
        Sought::default().empty(object);
    }
    recording.exchanges.retain(|exchange| {
        !matches!(
            exchange.question,
            Question::Generate { .. } | Question::Render { .. } | Question::Call { .. }
        )
    });
    for exchange in &mut recording.exchanges {
        match (&exchange.question, exchange.answer.get_mut("Ok")) {
            (Question::Get { .. }, Some(object)) => sought.empty_text(object)?,
            (Question::List { .. }, Some(Value::Array(objects))) => {
                objects.iter_mut().try_for_each(|object| sought.empty_text(object))?;
            }
            (Question::Send { .. }, Some(response)) => {
                if let Some(headers) = response["headers"].as_array_mut() {
                    headers.retain(|header| KEPT_HEADERS.iter().any(|name| header[0] == *name));
                }
            }
            _ => {}
        }
    }
    let mut all = serde_json::to_value(&recording)?;
    sought.replace_in(&mut all);
    serde_json::from_value(all)
}

impl Sought {
    fn empty_text(&mut self, json: &mut Value) -> serde_json::Result<()> {
        if let Value::String(text) = json {
            let mut object = serde_json::from_str(text)?;
            self.empty(&mut object);
            *text = object.to_string();
        }
        Ok(())
    }

    /// Blanks an object's copies of itself. If it is a Secret, the placeholder takes the place of
    /// each value.
    fn empty(&mut self, object: &mut Value) {
        for key in Object::from_value(object).iter().flat_map(Object::copies) {
            object["metadata"]["annotations"][key] = "".into();
        }
        object["metadata"]
            .as_object_mut()
            .into_iter()
            .for_each(|it| it.retain(|_, field| !field.is_null()));
        let is_secret = ["Secret", "secrets"].iter().any(|kind| object["kind"] == *kind);
        let data = object.get_mut("data").and_then(Value::as_object_mut).filter(|_| is_secret);
        for value in data.into_iter().flat_map(|data| data.values_mut()) {
            let encoded = std::mem::replace(value, BASE64_STANDARD.encode(PLACEHOLDER).into());
            let encoded = encoded.as_str().unwrap_or_default();
            let plain = BASE64_STANDARD.decode(encoded).unwrap_or_default();
            let plain = String::from_utf8_lossy(&plain);
            if plain.trim().len() >= SHORTEST_SOUGHT {
                let in_url =
                    url::form_urlencoded::byte_serialize(plain.trim().as_bytes()).collect();
                let in_json = Value::from(plain.trim()).to_string().trim_matches('"').to_owned();
                self.0.extend(
                    [plain.trim().to_owned(), in_url, in_json]
                        .map(|form| (form, PLACEHOLDER.into())),
                );
                self.0.insert(encoded.into(), BASE64_STANDARD.encode(PLACEHOLDER));
            }
        }
    }

    fn replace_in(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                // Backwards, a value comes before any that it starts with.
                for (secret, placeholder) in self.0.iter().rev() {
                    *text = text.replace(secret, placeholder);
                }
                *text = strew_sources::git::redact_within(text);
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.replace_in(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.replace_in(field)),
            _ => {}
        }
    }
}
