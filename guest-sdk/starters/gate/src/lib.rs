//! A gate: decides whether a wave of a rollout, or a Promotion, may go on.

use serde::Deserialize;
use strew_sdk::Result;
use strew_sdk::gate::{Decision, Gate, Wave};

/// What module.yaml has under `config`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AvoidLabel {
    label: String,
}

impl Gate for AvoidLabel {
    type Config = Self;

    // `Decision::fail` would say that the revision is bad.
    fn check(config: Self, wave: &Wave) -> Result<Decision> {
        let labelled = wave.clusters.iter().find(|it| it.labels.contains_key(&config.label));
        Ok(match labelled {
            Some(cluster) => Decision::wait(format!("{} is in {}", cluster.name, config.label)),
            None => Decision::open(),
        })
    }
}

strew_sdk::gate!(AvoidLabel);

#[cfg(test)]
mod tests {
    use strew_sdk::json;
    use strew_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn a_wave_waits_for_a_labelled_cluster() {
        let check = |labels| {
            let host = FakeHost::new().with_cluster("west", labels);
            host.check::<AvoidLabel>(json!({"label": "maintenance"}), &host.wave("prod"))
        };
        assert_eq!(check(&[]), Ok(Decision::open()));
        assert_eq!(check(&[("maintenance", "")]), Ok(Decision::wait("west is in maintenance")));
    }
}
