use std::fs;

use super::*;

fn example(file: &str) -> String {
    fs::read_to_string(project("examples/rollout").join(file)).unwrap()
}

/// The example, and a copy of it with one edit in one of its files.
fn edited(file: &str, from: &str, to: &str) -> Folder {
    let folder = Folder::with(&[]);
    for name in ["fleet.yaml", "gates.yaml", "policy.yaml", "set.yaml"] {
        let text = example(name);
        assert!(name != file || text.contains(from));
        folder.write(&format!("old/{name}"), &text);
        folder.write(
            &format!("new/{name}"),
            if name == file { text.replace(from, to) } else { text },
        );
    }
    folder
}

#[test]
fn a_diff_shows_the_waves_of_a_change_and_the_gates_that_are_closed_now() {
    let folder = edited("policy.yaml", "baseline", "restricted");
    let diff = || folder.strew(&["diff", "--manifests=false", "--base", "old", "new"]);
    diff()
        .exits(1)
        .prints("a new revision goes by waves: canary (1), then prod (2, after approval)");
    folder.write(
        "new/gates.yaml",
        stream(&[closed_gate("office-hours", ""), closed_gate("year-end", "match: {}")]),
    );
    diff()
        .prints("wave canary would wait now: gate office-hours is closed")
        .prints("it is frozen now, so its changes wait: gate year-end is closed");

    let folder = edited("set.yaml", "path: web", "path: web-v2");
    folder
        .strew(&["diff", "--manifests=false", "--base", "old", "new"])
        .prints("goes by waves: 1 (1), then 2 (2, after approval)");
}

#[test]
fn a_strategy_that_cannot_be_followed_is_refused_at_its_line() {
    for (file, from, to, cause) in [
        (
            "policy.yaml",
            "approve: [prod]",
            "approve: [production]",
            "there is no wave \"production\"",
        ),
        ("policy.yaml", "minSuccessTime", "minSuccess", "unknown field `minSuccess`"),
        ("set.yaml", "approve: [2]", "approve: [3]", "there is no wave 3, only 1, 2"),
        ("set.yaml", "approve: [2]", "maxConcurrency: 1", "a set goes by its steps' maxUpdate"),
        (
            "set.yaml",
            "type: RollingSync",
            "type: AllAtOnce",
            "the steps of its strategy RollingSync",
        ),
    ] {
        let line =
            example(file).lines().position(|it| it.contains("strew.dev/rollout")).unwrap() + 1;
        edited(file, from, to)
            .strew(&["render", "new"])
            .exits(1)
            .says(cause)
            .says(&format!("{file}:{line}:"));
    }
}
