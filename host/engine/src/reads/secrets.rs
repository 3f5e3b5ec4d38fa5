use std::collections::BTreeSet;

use base64::prelude::*;
use parking_lot::Mutex;

use crate::{Kind, Object};

/// A shorter value is a setting such as `no`, and masking it would only garble the text.
const SHORTEST: usize = 4;

/// What modules have been shown of Secrets, so that it can be kept out of what they say.
#[derive(Default)]
pub(crate) struct Secrets(Mutex<Option<BTreeSet<String>>>);

impl Secrets {
    pub(crate) fn note(&self, secret: &str) {
        let Ok(secret) = Object::parse(Kind::SECRET, secret) else { return };
        secret.decoded("data").values().for_each(|value| self.hide(value));
    }

    pub(crate) fn hide(&self, value: &[u8]) {
        let forms = [BASE64_STANDARD.encode(value), String::from_utf8_lossy(value).trim().into()];
        let forms = forms.into_iter().filter(|_| value.trim_ascii().len() >= SHORTEST);
        self.0.lock().get_or_insert_default().extend(forms);
    }

    pub(crate) fn any_shown(&self) -> bool {
        self.0.lock().is_some()
    }

    pub(crate) fn mask(&self, text: &str) -> String {
        let shown = self.0.lock();
        let mut values: Vec<_> = shown.iter().flatten().collect();
        // One may be a part of another.
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        values.into_iter().fold(text.to_owned(), |text, value| text.replace(value, "<redacted>"))
    }
}
