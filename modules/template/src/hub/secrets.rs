//! Keeps what templates read from Secrets out of their errors, which quote values freely.

use std::cell::RefCell;
use std::collections::HashSet;

use base64::prelude::*;

/// A run this long gives a value away even if the template has cut, quoted or recased it.
const TELLING: usize = 8;
const MASK: &[u8] = b"<redacted>";

/// The values that have been read, in lower case, both encoded and decoded.
#[derive(Default)]
pub struct Secrets(RefCell<Vec<Vec<u8>>>);

impl Secrets {
    pub fn note(&self, base64: &[u8]) {
        let decoded = BASE64_STANDARD.decode(base64).unwrap_or_default();
        let forms = [base64, decoded.trim_ascii()].into_iter().filter(|form| !form.is_empty());
        self.0.borrow_mut().extend(forms.map(<[u8]>::to_ascii_lowercase));
    }

    /// Each row is another cluster's, whose errors must owe nothing to this one's reads.
    pub fn forget(&self) {
        self.0.take();
    }

    /// What also stands in the `public` text is no secret, and masking it would tell that it is one.
    pub fn redact(&self, message: &str, public: &str) -> String {
        let (values, lower) = (self.0.borrow(), message.to_ascii_lowercase().into_bytes());
        let public = public.to_ascii_lowercase().into_bytes();
        let runs: HashSet<_> =
            values.iter().flat_map(|value| value.windows(value.len().min(TELLING))).collect();
        let is_word = |place: Option<usize>| {
            place.and_then(|it| lower.get(it)).is_some_and(u8::is_ascii_alphanumeric)
        };

        let mut hidden = vec![false; lower.len()];
        for length in 1..=TELLING {
            for (start, run) in
                lower.windows(length).enumerate().filter(|(_, run)| runs.contains(run))
            {
                // A short value inside a longer word is chance.
                let is_chance = length < TELLING
                    && (is_word(start.checked_sub(1)) || is_word(Some(start + length)));
                if !is_chance && !public.windows(length).any(|other| other == run) {
                    hidden[start..start + length].fill(true);
                }
            }
        }
        let mut shown = Vec::new();
        for (place, byte) in message.bytes().enumerate() {
            if !hidden[place] {
                shown.push(byte);
            } else if place == 0 || !hidden[place - 1] {
                shown.extend(MASK);
            }
        }
        String::from_utf8_lossy(&shown).into_owned()
    }
}
