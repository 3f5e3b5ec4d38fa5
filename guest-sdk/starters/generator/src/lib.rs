//! A generator: turns what an ApplicationSet gives it into rows, each of which makes an Application.

use serde::Deserialize;
use strew_sdk::{Context, Error, Generated, Generator, Result, Row, json};

/// What the set has under `plugin.input.parameters`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spec {
    shards: u32,
}

struct Shards;

impl Generator for Shards {
    type Spec = Spec;

    // To read clusters, objects, git or HTTP, see `strew_sdk::host` and the grants in module.yaml.
    fn generate(spec: Spec, _: &Context) -> Result<Generated> {
        // No rows would delete every Application, so return an error when in doubt.
        if spec.shards == 0 {
            return Err(Error::invalid("there must be at least one shard").at("/shards"));
        }
        (0..spec.shards).map(|shard| Row::new(&json!({"shard": shard.to_string()}))).collect()
    }
}

strew_sdk::generator!(Shards);

#[cfg(test)]
mod tests {
    use strew_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn each_shard_gets_a_row() {
        let rows = FakeHost::new().generate::<Shards>(json!({"shards": 2}));
        assert_eq!(rows, Ok(vec![json!({"shard": "0"}), json!({"shard": "1"})]));
    }
}
