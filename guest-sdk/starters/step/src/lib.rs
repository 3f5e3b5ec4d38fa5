//! A promotion step: it leaves a note of the Promotion in the work directory.

use serde::Deserialize;
use strew_sdk::step::{Outcome, Step, StepContext, workspace};
use strew_sdk::{Result, json};

/// The step's `config`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    path: String,
}

struct Stamp;

impl Step for Stamp {
    type Config = Config;

    fn perform(config: Config, context: &StepContext) -> Result<Outcome> {
        let note = format!("{} runs {}\n", context.stage, context.promotion);
        workspace::write(&config.path, &note)?;
        Outcome::succeeded().with_output(&json!({"note": note}))
    }
}

strew_sdk::step!(Stamp);

#[cfg(test)]
mod tests {
    use strew_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn leaves_a_note() {
        let host = FakeHost::new();
        host.perform::<Stamp>(json!({"path": "out/NOTE"})).unwrap();
        assert_eq!(host.file("out/NOTE").unwrap(), b"test runs test.1\n");
    }
}
