use std::collections::BTreeSet;

use base64::prelude::*;
use parking_lot::Mutex;

use crate::{Kind, Object};

/// A shorter value is a setting such as `no`, and masking it would only garble the text.
const SHORTEST: usize = 4;

/// What modules have been shown of Secrets, so that it can be kept out of what they say.
#[derive(Default)]
pub(crate) struct Secrets(Mutex<Option<BTreeSet<Vec<u8>>>>);

impl Secrets {
    pub(crate) fn note(&self, secret: &str) {
        let Ok(secret) = Object::parse(Kind::SECRET, secret) else { return };
        secret.decoded("data").values().for_each(|value| self.hide(value));
    }

    pub(crate) fn hide(&self, value: &[u8]) {
        let is_telling = value.trim_ascii().len() >= SHORTEST;
        self.0.lock().get_or_insert_default().extend(is_telling.then(|| value.to_vec()));
    }

    pub(crate) fn hidden(&self) -> BTreeSet<Vec<u8>> {
        self.0.lock().clone().unwrap_or_default()
    }

    pub(crate) fn any_shown(&self) -> bool {
        self.0.lock().is_some()
    }

    pub(crate) fn mask(&self, text: &str) -> String {
        let forms = |value: &Vec<u8>| {
            [BASE64_STANDARD.encode(value), String::from_utf8_lossy(value).trim().into()]
        };
        let mut values: Vec<_> = self.0.lock().iter().flatten().flat_map(forms).collect();
        // One may be a part of another.
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        values.into_iter().fold(text.to_owned(), |text, value| text.replace(&value, "<redacted>"))
    }
}
