use strew_test_support::*;

use super::{probe, render};

/// The probe's set fails with this cause, and another is printed all the same.
#[track_caller]
fn fails(action: &str, arguments: &[&str], cause: &str) {
    let outcome = probe(action, "clusters: true", &[list_set("fine", &["a"])], arguments);
    assert_eq!(
        outcome.exits(1).says("ApplicationSet argocd/probed: module").says(cause).names(),
        ["fine-a"]
    );
}

#[test]
fn a_loop_runs_out_of_cpu_time() {
    fails("loop", &["--max-cpu=500ms"], "probe used more than 500ms of CPU time (--max-cpu)");
}

#[test]
fn a_loop_runs_out_of_time_in_all() {
    probe("loop", "", &[], &["--max-cpu=1h", "--max-time=2s"])
        .exits(1)
        .says("its parent had taken 2s (--max-time)");
}

#[test]
fn modules_run_where_there_is_too_little_address_space_for_a_pool() {
    let mut command = std::process::Command::new("sh");
    // 128 GiB.
    command.args(["-c", r#"ulimit -v 134217728 && exec "$0" render -"#]).arg(strew().get_program());
    command.envs(strew().get_envs().filter_map(|(name, value)| Some((name, value?))));
    let outcome = Outcome::of(command.current_dir("/"), &stream(&[list_set("s", &["a"])]));
    assert_eq!(outcome.exits(0).names(), ["s-a"]);
}

#[test]
fn memory_is_bounded() {
    fails("eat", &[], "probe needs more than 256.0 MiB of memory (--max-memory)");
}

#[test]
fn output_is_bounded() {
    fails(
        "{bytes: 2000000}",
        &["--max-output=1MiB"],
        "probe returned more than 1.0 MiB (--max-output)",
    );
}

#[test]
fn nesting_is_bounded() {
    fails("{recurse: probe}", &[], "probe is nested more than 16 calls deep (--max-depth)");
    fails("{recurse: probe}", &["--max-depth=64"], "probe is nested more than 64 calls deep");
}

#[test]
fn the_stack_is_bounded() {
    fails("overflow", &[], "probe overflowed its stack");
}

#[test]
fn reads_are_bounded() {
    fails("read-forever", &["--max-objects=10"], "made more than 1020 reads");
}

#[test]
fn a_panic_or_a_trap_is_reported() {
    fails("panic", &[], "the probe gave up");
    fails("trap", &[], "probe trapped");
}

#[test]
fn a_row_that_is_no_object_is_refused() {
    probe("not-an-object", "", &[], &[]).exits(1).says("expected a map");
}

#[test]
fn rows_are_bounded_in_a_module_a_matrix_and_a_set() {
    assert_eq!(probe("{rows: 3}", "", &[], &["--max-objects=3"]).exits(0).names().len(), 3);
    fails("{rows: 4}", &["--max-objects=3"], "probe returned more than 3 rows (--max-objects)");
    let lists = "[list: {elements: [a: 1, a: 2]}, list: {elements: [b: 1, b: 2]}]";
    for spec in [
        format!("spec: {{generators: {lists}}}"),
        format!("spec: {{generators: [matrix: {{generators: {lists}}}]}}"),
    ] {
        render(&[with(list_set("s", &[]), &spec)], &["--max-objects=3"])
            .exits(1)
            .says("(--max-objects)");
    }
}

#[test]
fn a_modules_log_is_cut_short() {
    assert_eq!(
        probe("chatter", "", &[], &[]).exits(0).stderr.matches("warning: chatter").count(),
        100
    );
}

#[test]
fn a_runaway_template_is_stopped() {
    for (template, cause) in [
        (r#"{{define "a"}}{{template "a"}}{{end}}{{template "a"}}"#, "depth"),
        ("{{until 1000000000}}", "limit"),
        ("{{range 9000000000}}{{end}}", "limit of 10000000 steps"),
    ] {
        render(&[set("s", "list: {elements: [id: a]}", template)], &[]).exits(1).says(cause);
    }
}
