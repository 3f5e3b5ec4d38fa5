//! What a misbehaving module costs the other parents, and the process. See docs/explanation/performance.md.

use std::time::{Duration, Instant};

use strew_test_support::*;

const EDITS: usize = 20;

fn main() {
    let namespace = Namespace::default();
    namespace.apply(&[
        module_config_map("m", module("probe"), "grants: {clusters: true}"),
        list_set("good", &["0"]),
    ]);
    let controller = namespace.start(&["--client-qps=0"]);
    namespace.await_up_to_date("good");
    controller.await_log("loaded a module");

    let mut number = 0;
    for action in [
        "{rows: 1}",
        "loop",
        "eat",
        "{bytes: 100000000}",
        "{rows: 4000000000}",
        "chatter",
        "read-forever",
        "{recurse: m}",
    ] {
        let mut slowest = Duration::ZERO;
        for _ in 0..EDITS {
            number += 1;
            // Each edit has the module misbehave anew.
            namespace.apply(&[with(
                module_set("bad", "m", action),
                &format!("spec: {{template: {{spec: {{source: {{path: p{number}}}}}}}}}"),
            )]);
            let started = Instant::now();
            namespace.apply(&[list_set("good", &[&number.to_string()])]);
            becomes(|| namespace.get("Application", &format!("good-{number}")).is_object(), true);
            slowest = slowest.max(started.elapsed());
        }
        controller.await_idle(1);
        println!(
            "{action}: another set's slowest of {EDITS} edits took {slowest:.0?}; {:.0} MiB afterwards, {:.0} MiB at most so far",
            controller.memory("VmRSS:"),
            controller.peak_memory()
        );
    }
}
