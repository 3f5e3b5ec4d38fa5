//! Functions for templates: `{{ shardOf .name 4 }}`, or `{{hub shardOf .ManagedClusterName 4 hub}}`.

use std::num::NonZeroU32;

use strew_sdk::{Functions, Result, Value};

struct Sharding;

impl Functions for Sharding {
    const NAMES: &[&str] = &["shardOf"];

    fn call(_name: &str, given: Vec<Value>) -> Result<Value> {
        let (text, shards): (String, NonZeroU32) = strew_sdk::arguments(given)?;
        let hash =
            text.bytes().fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        Ok((hash % shards).into())
    }
}

strew_sdk::functions!(Sharding);

#[cfg(test)]
mod tests {
    use strew_sdk::json;
    use strew_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn a_name_has_a_shard_unless_there_are_none() {
        let shard =
            |count: u32| FakeHost::new().call::<Sharding>("shardOf", [json!("a"), json!(count)]);
        assert_eq!(shard(4), Ok(json!(1)));
        assert!(shard(0).is_err());
    }
}
