//! Gives both controllers the same random edits under the same random ignore rules.

use std::fs;

use serde_json::Value;
use strew_test_support::cases::Suite;
use strew_test_support::*;

use crate::{Peers, Tally};

const SEEDS: usize = 300;
/// How many of them `cargo test` repeats.
const RECORDED: usize = 40;

pub fn compare(peers: &Peers, records: bool, tally: &mut Tally) {
    let suite = Suite::own();
    let [expected, found] = [Peers::argo_cd, Peers::strew].map(|start| {
        let namespace = peers.namespace(&suite, "https://git.example.com/apps.git");
        let _controller = start(peers, &suite, &namespace);
        ignore_rules::outcomes(&namespace, SEEDS)
    });
    for (seed, (expected, found)) in expected.iter().zip(&found).enumerate() {
        tally.compare(format_args!("ignore rules: seed {seed}"), expected, found);
    }
    if records {
        let kept = Value::from(&expected[..RECORDED]);
        fs::write(project(ignore_rules::RECORDING), go_yaml::to_string(&kept)).unwrap();
    }
}
