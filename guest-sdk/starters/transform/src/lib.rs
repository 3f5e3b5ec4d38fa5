//! A transform: sees each object before it is written, and keeps, changes, drops or denies it.

use serde::Deserialize;
use strew_sdk::{Candidate, Parent, Result, Transform, Value, Verdict};

/// What module.yaml has under `config`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RequireLabel {
    label: String,
}

impl Transform for RequireLabel {
    type Config = Self;

    fn new(config: Self, _: &Parent) -> Result<Self> {
        Ok(config)
    }

    // To alter the object instead, edit it and return `Verdict::change(&object)`.
    fn transform(&mut self, candidate: &Candidate) -> Result<Verdict> {
        let object: Value = candidate.object()?;
        Ok(match object["metadata"]["labels"].get(&self.label) {
            Some(_) => Verdict::Keep,
            None => Verdict::Deny(format!("it needs the label {}", self.label)),
        })
    }
}

strew_sdk::transform!(RequireLabel);

#[cfg(test)]
mod tests {
    use strew_sdk::json;
    use strew_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn only_an_object_with_the_label_is_kept() {
        let review = |labels| {
            let object = json!({"metadata": {"labels": labels}});
            FakeHost::new().transform::<RequireLabel>(json!({"label": "team"}), object)
        };
        assert_eq!(review(json!({"team": "web"})), Ok(Verdict::Keep));
        assert_eq!(review(json!({})), Ok(Verdict::Deny("it needs the label team".into())));
    }
}
