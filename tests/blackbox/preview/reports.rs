use std::process::{Command, Stdio};

use serde_json::{Value, json};
use strew_test_support::*;

use super::{diff, numbered};
use crate::run::moved;

const HOSTILE: &str =
    "</script><img src=x onerror=document.body.remove()>``` @all \u{1b}[2J\u{202e}";

fn hostile(format: &str) -> Outcome {
    let source = json!({"path": HOSTILE, "helm": {"values": format!("a\n{HOSTILE}\n")}});
    let patch = json!({"spec": {"template": {"spec": {"source": source, "destination": {"server": HOSTILE}}}}});
    diff(&[numbered("s", 0..1)], &[with(numbered("s", 0..1), &patch.to_string())], &["-o", format])
}

#[test]
fn values_stay_text_in_a_terminal_and_in_markdown() {
    hostile("text").exits(1).prints(r"\u{1b}[2J\u{202e}").hides("\u{1b}");
    hostile("markdown").exits(1).prints("→ ````</script>").prints("````diff").hides("\u{1b}");
    let report: Value = serde_json::from_str(&hostile("json").stdout).unwrap();
    assert_eq!(
        report["changes"][0]["fields"][2],
        json!({"path": "spec.source.path", "before": "app", "after": HOSTILE})
    );
}

#[test]
fn values_stay_text_in_the_page() {
    let folder = Folder::with(&[]);
    let browser = Browser::showing(&folder.write("report.html", &hostile("html").stdout));
    assert!(browser.texts("img").is_empty());
    assert_eq!(browser.texts("#grid th[scope=col]"), [HOSTILE]);
}

#[test]
fn markdown_fits_a_comment_and_says_what_it_left_out() {
    let sets: Vec<_> = (0..900)
        .map(|number| list_set(&format!("a-set-with-a-long-name-{number}"), &["a"]))
        .collect();
    let outcome = diff(&sets, &[], &["-o=markdown"]);
    assert!(
        outcome.exits(1).prints("900 to delete").prints("more entries do not fit").stdout.len()
            < 65_536
    );
}

#[test]
fn the_page_filters_and_shows_each_diff_at_ten_thousand_objects() {
    let fleet = |sets: std::ops::Range<usize>, edit: fn(Value) -> Value| -> Vec<Value> {
        let on_clusters = |set| {
            with(set, "spec: {template: {spec: {destination: {server: null, name: '{{.id}}'}}}}")
        };
        sets.map(|number| edit(on_clusters(numbered(&format!("set{number}"), 0..100)))).collect()
    };
    let outcome = diff(&fleet(0..100, |set| set), &fleet(1..100, moved), &["-o=html"]);
    let folder = Folder::with(&[]);
    let browser = Browser::showing(&folder.write("report.html", &outcome.exits(1).stdout));
    assert_eq!(
        browser.texts("#summary"),
        ["100 to delete, 9900 to change, 0 to create, 0 unchanged"]
    );
    assert!(browser.texts("#grid td, details").len() < 5000);
    assert!(browser.texts("summary")[0].starts_with("delete argocd/set0-n0"));
    browser.click("#more");
    assert_eq!(browser.texts("details").len(), 200);

    browser.type_in("#filter", "SET77-n9 moved");
    assert_eq!(browser.texts("#count"), ["11 of 10000 objects"]);
    assert_eq!(browser.texts("#grid th[scope=row]"), ["ApplicationSet argocd/set77"]);
    browser.click("#grid td button");
    assert_eq!(
        browser.texts("details[open] .delete, details[open] .create").concat().replace(' ', ""),
        "-path:app\n+path:moved\n"
    );
    browser.click("#clear");
    assert_eq!(browser.texts("#count"), ["11 of 10000 objects"]);
}

#[test]
fn colour_and_progress_are_for_terminals_and_a_closed_pipe_is_no_error() {
    let folder =
        Folder::with(&[("before.yaml", &stream(&[numbered("s", 0..2000)])), ("after.yaml", "")]);
    let on_terminal = |variables: &[(&str, &str)]| {
        let line = format!(
            "{} diff after.yaml --base=before.yaml --manifests=false",
            strew().get_program().display()
        );
        let mut script = program("script");
        script
            .env_clear()
            .envs(strew().get_envs().filter_map(|(name, value)| Some((name, value?))));
        script.env("TERM", "xterm").envs(variables.iter().copied()).current_dir(folder.path());
        Outcome::of(script.args(["--quiet", "--command", &line, "/dev/null"]), "").stdout
    };
    let coloured = on_terminal(&[]);
    assert!(
        coloured.contains("\u{1b}[31mdelete") && coloured.contains("evaluating"),
        "{coloured:?}"
    );
    assert!(!on_terminal(&[("NO_COLOR", "1")]).contains("\u{1b}[31m"));

    let mut command = strew();
    command.current_dir(folder.path()).args([
        "diff",
        "after.yaml",
        "--base=before.yaml",
        "-o=json",
        "--manifests=false",
    ]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        String::from_utf8(output.stderr).unwrap().lines().all(|line| line.starts_with("note:"))
    );
}

#[test]
fn completions_offer_the_commands_flags() {
    let script = succeed(strew().args(["completions", "bash"]));
    let ask = "COMP_WORDS=(strew diff --max-del); COMP_CWORD=2; _strew strew --max-del diff; echo $COMPREPLY";
    Outcome::of(&mut Command::new("bash"), &format!("{script}\n{ask}")).prints("--max-deletions");
}

#[test]
fn no_name_drives_the_terminal_in_any_output_or_log() {
    const NAME: &str = "a\u{9b}2J\u{202e}z";
    let is_escaped = |text: &str| text.contains("2J") && !text.contains(['\u{9b}', '\u{202e}']);
    let edited =
        |patch: Value| with(list_set("s", &["a"]), &patch.to_string().replace('\u{9b}', "\\u009b"));
    let named = edited(
        json!({"metadata": {"name": NAME}, "spec": {"template": {"spec": {"source": {"path": NAME}}}}}),
    );
    let failing = edited(
        json!({"spec": {"template": {"metadata": {"name": format!("{{{{fail `{NAME}`}}}}")}}}}),
    );
    let folder = Folder::with(&[
        ("named.json", &named.to_string()),
        (&format!("{NAME}.json"), &failing.to_string()),
        ("empty.yaml", ""),
    ]);
    for command in [
        "render named.json -o=yaml",
        "render named.json -o=json",
        "render named.json -o=table",
        "diff named.json --base=empty.yaml --manifests=false -o=text",
        "diff named.json --base=empty.yaml --manifests=false -o=json",
        "diff named.json --base=empty.yaml --manifests=false -o=markdown",
        "diff named.json --base=empty.yaml --manifests=false -o=html",
        "explain app/s-a named.json",
        &format!("render {NAME}.json"),
        &format!("record appset/s {NAME}.json"),
    ] {
        let Outcome { stdout, stderr, .. } = folder.strew(&command.split(' ').collect::<Vec<_>>());
        assert!(is_escaped(&format!("{stdout}{stderr}")), "{command:?}: {stdout:?} {stderr:?}");
    }
    assert_eq!(folder.render(&["named.json"]).objects()[0]["spec"]["source"]["path"], NAME);

    let namespace = Namespace::default();
    // An applied manifest is YAML, which cannot hold the characters themselves.
    namespace.apply(&[set("s", "list: {elements: [id: a]}", r#"{{fail "a\u009b2J\u202ez"}}"#)]);
    let controller = namespace.start(&[]);
    controller.await_log("2J");
    assert!(is_escaped(&controller.log()), "{:?}", controller.log());
}
