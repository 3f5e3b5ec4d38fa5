//! The `patch` transform: a JSON merge patch, and then a JSON patch.

use serde::Deserialize;
use strew_sdk::{Candidate, Error, Parent, Result, Transform, Value, Verdict};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Patch {
    /// RFC 7386.
    merge: Option<strew_sdk::Map<String, Value>>,
    /// RFC 6902.
    operations: Option<json_patch::Patch>,
}

impl Transform for Patch {
    type Config = Self;

    fn new(patch: Self, _: &Parent) -> Result<Self> {
        if patch.merge.is_none() && patch.operations.is_none() {
            return Err(Error::invalid("its config needs `merge` or `operations`"));
        }
        Ok(patch)
    }

    fn transform(&mut self, candidate: &Candidate) -> Result<Verdict> {
        let before: Value = candidate.object()?;
        let mut after = before.clone();
        if let Some(merge) = &self.merge {
            json_patch::merge(&mut after, &merge.clone().into());
        }
        if let Some(operations) = &self.operations {
            json_patch::patch(&mut after, operations).map_err(Error::invalid)?;
        }
        if after == before { Ok(Verdict::Keep) } else { Verdict::change(&after) }
    }
}

strew_sdk::transform!(Patch);

#[cfg(test)]
mod tests {
    use strew_sdk::json;
    use strew_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn the_merge_comes_before_the_operations() {
        let operations = json!([{"op": "add", "path": "/list/-", "value": 2}]);
        let config = json!({"merge": {"list": [1], "gone": null}, "operations": operations});
        let verdict = FakeHost::new().transform::<Patch>(config, json!({"gone": 1, "kept": 1}));
        assert_eq!(verdict, Verdict::change(&json!({"kept": 1, "list": [1, 2]})));
    }

    #[test]
    fn an_operation_that_does_not_apply_is_an_error() {
        let config = json!({"operations": [{"op": "remove", "path": "/absent"}]});
        let error = FakeHost::new().transform::<Patch>(config, json!({})).unwrap_err();
        assert!(error.message.contains("/absent"), "{error}");
    }
}
