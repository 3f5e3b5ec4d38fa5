//! Points an Application's OCI sources and Kustomize images at mirrors of their registries.

use std::collections::BTreeMap;

use serde::Deserialize;
use strew_sdk::{Candidate, Parent, Result, Transform, Value, Verdict};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mirror {
    /// What takes the place of each registry's host.
    mirrors: BTreeMap<String, String>,
}

impl Transform for Mirror {
    type Config = Self;

    fn new(config: Self, _: &Parent) -> Result<Self> {
        Ok(config)
    }

    fn transform(&mut self, candidate: &Candidate) -> Result<Verdict> {
        let before: Value = candidate.object()?;
        let mut after = before.clone();
        after
            .pointer_mut("/spec/source")
            .into_iter()
            .for_each(|source| self.rewrite_source(source));
        items(&mut after, "/spec/sources").for_each(|source| self.rewrite_source(source));
        if after == before { Ok(Verdict::Keep) } else { Verdict::change(&after) }
    }
}

impl Mirror {
    fn rewrite_source(&self, source: &mut Value) {
        source.get_mut("repoURL").into_iter().for_each(|url| self.rewrite(url));
        items(source, "/kustomize/images").for_each(|image| self.rewrite(image));
    }

    /// A reference may follow `oci://`, or the `NAME=` of a Kustomize override.
    fn rewrite(&self, value: &mut Value) {
        let Value::String(text) = value else { return };
        let start =
            if text.starts_with("oci://") { 6 } else { text.find('=').map_or(0, |at| at + 1) };
        let host = text[start..].split('/').next().unwrap_or_default();
        if let Some(mirror) = self.mirrors.get(host) {
            text.replace_range(start..start + host.len(), mirror);
        }
    }
}

fn items<'a>(value: &'a mut Value, pointer: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    value.pointer_mut(pointer).and_then(Value::as_array_mut).into_iter().flatten()
}

strew_sdk::transform!(Mirror);

#[cfg(test)]
mod tests {
    use strew_sdk::json;
    use strew_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn only_a_whole_host_is_rewritten() {
        let application = |url: &str, images: [&str; 2]| json!({"spec": {"sources": [{"repoURL": url, "kustomize": {"images": images}}]}});
        let before = application("oci://ghcr.io/a", ["b=ghcr.io/b:1", "ghcr.io.example/c"]);
        let after = application("oci://m/gh/a", ["b=m/gh/b:1", "ghcr.io.example/c"]);
        let verdict =
            FakeHost::new().transform::<Mirror>(json!({"mirrors": {"ghcr.io": "m/gh"}}), before);
        assert_eq!(verdict, Verdict::change(&after));
    }
}
