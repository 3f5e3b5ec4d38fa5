use serde_json::{Value, json};
use strew_test_support::*;

use super::{by_environment, moved, path_of, settled};

const HELD: &str = "DeletionsHeld";

fn numbered(name: &str, prefix: &str, count: usize) -> Value {
    let ids: Vec<_> = (0..count).map(|number| format!("{prefix}{number}")).collect();
    list_set(name, &ids.iter().map(String::as_str).collect::<Vec<_>>())
}

/// Runs the command that the status gives.
fn release(namespace: &Namespace, set: &str) {
    let verdict = namespace.verdict(set);
    let (_, command) = verdict["message"].as_str().unwrap().split_once("run: kubectl ").unwrap();
    namespace.kubectl(command);
}

#[test]
fn emptying_a_directory_of_200_deletes_none_until_the_hold_is_released() {
    let repository = Repository::with(&[("README", "")]);
    (0..200).for_each(|number| drop(repository.0.write(&format!("apps/a{number}/file"), "")));
    repository.commit(&[]);
    let server = GitServer::http(&repository);
    let (namespace, controller) = settled(&[git_set("s", &server.url)], &["--client-qps=0"]);

    repository.git(&["rm", "-r", "apps"]);
    repository.commit(&[]);
    namespace.await_verdict("s", HELD, "holding 200 Application objects");
    assert!(namespace.await_event(HELD).contains("strew.dev/release-deletions="));
    assert_eq!(controller.metric("strew_deletions_held", r#"name="s""#), 200.0);

    drop(controller);
    let controller = namespace.start(&["--client-qps=0"]);
    namespace.patch(
        "ApplicationSet",
        "s",
        "metadata: {annotations: {strew.dev/release-deletions: rwrong}}",
    );
    namespace.refresh("s");
    assert_eq!(namespace.applications().len(), 200);
    release(&namespace, "s");
    namespace.await_up_to_date("s");
    assert_eq!(
        (namespace.applications().len(), controller.metric("strew_deletions_held", "")),
        (0, 0.0)
    );
}

#[test]
fn a_mass_rename_applies_the_rest_and_stays_held_though_it_is_no_longer_most() {
    let (namespace, controller) = settled(&[numbered("s", "old", 12)], &[]);
    namespace.apply(&[numbered("s", "new", 20)]);
    namespace.await_verdict("s", HELD, "holding 12");
    becomes(|| namespace.applications().len(), 32);

    // Neither another error nor a restart loses the hold.
    namespace.apply(&[set("s", "list: {elements: [id: a]}", "{{fail `no`}}")]);
    namespace.await_verdict("s", "RenderTemplateParamsError", "");
    drop(controller);
    namespace.apply(&[numbered("s", "new", 20)]);
    let _controller = namespace.start(&[]);
    namespace.await_verdict("s", HELD, "holding 12");
    assert_eq!(namespace.applications().len(), 32);

    // A release is of exactly what was held.
    let stale =
        namespace.verdict("s")["message"].as_str().unwrap().rsplit_once('=').unwrap().1.to_owned();
    namespace.apply(&[annotated(numbered("s", "new", 19), "strew.dev/release-deletions", &stale)]);
    namespace.await_verdict("s", HELD, "holding 13");
    assert_eq!(namespace.applications().len(), 32);
}

#[test]
fn relabelling_forty_clusters_with_one_command_deletes_nothing() {
    let mut fleet: Vec<_> = (0..40).map(|number| cluster(&format!("c{number}"), "prod")).collect();
    fleet.push(by_environment("s", "prod"));
    let (namespace, _controller) = settled(&fleet, &[]);
    namespace.kubectl("label secret -l env=prod env=production --overwrite");
    namespace.await_verdict("s", HELD, "holding 40 Application objects");
    assert_eq!(namespace.applications().len(), 40);
}

#[test]
fn a_bad_row_does_not_hide_a_mass_rename_from_the_brake() {
    let renamed = |prefix, bad: &str| {
        let name = format!(
            "spec: {{template: {{metadata: {{name: 's-{prefix}{{{{.id}}}}{{{{if eq .id `{bad}`}}}}{{{{fail `no`}}}}{{{{end}}}}'}}}}}}"
        );
        annotated(with(numbered("s", "n", 13), &name), "strew.dev/skip-bad-rows", "true")
    };
    let (namespace, controller) = settled(&[renamed("old", "none")], &[]);
    namespace.apply(&[renamed("new", "n0")]);
    becomes(|| namespace.applications().len(), 13 + 12);

    drop(controller);
    namespace.apply(&[renamed("new", "none")]);
    let _controller = namespace.start(&[]);
    becomes(|| namespace.applications().len(), 13 + 13);
    namespace.await_verdict("s", HELD, "holding 13");
}

#[test]
fn a_pause_stops_a_long_plan_between_two_writes() {
    let own = |set| annotated(set, "strew.dev/deletion-brake", "off");
    let namespace = Namespace::default();
    let pause_midway = |wanted: usize, has_begun: &dyn Fn(usize) -> bool| {
        namespace.patch("ApplicationSet", "s", "metadata: {annotations: {strew.dev/paused: null}}");
        let controller = namespace.start(&["--client-qps=1", "--client-burst=1"]);
        becomes(|| has_begun(namespace.applications().len()), true);
        namespace.patch(
            "ApplicationSet",
            "s",
            "metadata: {annotations: {strew.dev/paused: 'true'}}",
        );
        let at_pause = namespace.applications().len();
        controller.await_log("/s is paused");
        let at_end = namespace.applications().len();
        assert!(at_end != wanted && at_end.abs_diff(at_pause) <= 2, "{at_pause}, then {at_end}");
    };
    namespace.apply(&[own(numbered("s", "n", 60))]);
    pause_midway(60, &|count| count > 0);

    namespace.patch("ApplicationSet", "s", "metadata: {annotations: {strew.dev/paused: null}}");
    let controller = namespace.start(&["--client-qps=0"]);
    becomes(|| namespace.applications().len(), 60);
    drop(controller);
    namespace.apply(&[own(numbered("s", "n", 0))]);
    pause_midway(0, &|count| count < 60);
}

#[test]
fn the_threshold_is_the_controllers_unless_a_set_has_its_own() {
    let own = |set, value| annotated(set, "strew.dev/deletion-brake", value);
    let sets = |left| {
        [
            numbered("flag", "n", left),
            own(numbered("off", "n", left), "off"),
            own(numbered("own", "n", left), "3,0%"),
        ]
    };
    let (namespace, _controller) = settled(&sets(4), &["--deletion-brake=2,50%"]);
    namespace.apply(&sets(1));
    namespace.await_verdict("flag", HELD, "holding 3");
    becomes(|| namespace.applications().len(), 4 + 1 + 1);
}

#[test]
fn a_budget_holds_a_fault_that_empties_many_small_sets() {
    let (namespace, _controller) =
        settled(&["a", "b"].map(|name| numbered(name, "n", 2)), &["--deletion-budget=3/1h"]);
    namespace.apply(&[numbered("a", "n", 0)]);
    becomes(|| namespace.applications(), ["b-n0", "b-n1"]);
    namespace.apply(&[numbered("b", "n", 0)]);
    namespace.await_verdict("b", HELD, "--deletion-budget");
    assert_eq!(namespace.applications().len(), 2);
    release(&namespace, "b");
    becomes(|| namespace.applications().len(), 0);
}

#[test]
fn a_paused_set_writes_nothing_until_it_is_resumed() {
    let (namespace, controller) = settled(&[list_set("s", &["a", "b"])], &[]);
    namespace.apply(&[annotated(moved(list_set("s", &["a"])), "strew.dev/paused", "true")]);
    controller.await_log("/s is paused");
    controller.await_idle(2);
    assert_eq!((namespace.applications().len(), path_of(&namespace, "s-a")), (2, json!("app")));
    namespace.apply(&[moved(list_set("s", &["a"]))]);
    becomes(|| (namespace.applications().len(), path_of(&namespace, "s-a")), (1, json!("moved")));
}

#[test]
fn a_write_is_logged_with_its_cause_commit_and_modules() {
    let repository = Repository::with(&[("apps/a/file", "")]);
    let server = GitServer::http(&repository);
    let (namespace, controller) = settled(&[git_set("s", &server.url)], &[]);
    let span_of = |message: &str| {
        controller.await_log(&json!(message).to_string());
        let lines: Vec<Value> =
            controller.log().lines().map(|line| line.parse().unwrap()).collect();
        lines.into_iter().find(|line| line["message"] == message).unwrap()["span"].take()
    };
    let commit = repository.commit(&[("apps/b/file", "")]);
    let span = span_of(r#"created Application "s-b""#);
    assert_eq!(span["cause"], format!("a look at {}", server.url));
    assert!(
        [&commit, "git@sha256:", "template@sha256:"]
            .iter()
            .all(|it| span["using"].as_str().unwrap().contains(it)),
        "{span}"
    );

    controller.await_idle(2);
    namespace.patch("Application", "s-a", "spec: {source: {path: drift}}");
    assert_eq!(
        span_of(r#"updated Application "s-a""#)["cause"],
        format!("Application {}/s-a changed", namespace.name)
    );
}
