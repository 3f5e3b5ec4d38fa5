//! The commands that show a change, or a reason, before anything is written.

mod diff;
mod explain;
mod generators;
mod live;
mod placements;
mod policies;
mod reports;
mod secrets;

use serde_json::Value;
use strew_test_support::*;

/// Compares two files, whose Applications' sources do not exist.
fn diff(before: &[Value], after: &[Value], flags: &[&str]) -> Outcome {
    let folder = Folder::with(&[("before.yaml", &stream(before)), ("after.yaml", &stream(after))]);
    folder.strew(
        &[&["diff", "after.yaml", "--base=before.yaml", "--manifests=false"], flags].concat(),
    )
}

fn report(before: &[Value], after: &[Value]) -> Value {
    let outcome = diff(before, after, &["-o=json"]);
    outcome.stdout.parse().unwrap_or_else(|_| panic!("{}", outcome.stderr))
}

/// Each change to a child, such as `delete dev-1`, by its namespace.
fn changes(report: &Value) -> Vec<String> {
    let line = |it: &Value| format!("{} {}", it["action"], it["namespace"]).replace('"', "");
    report["changes"].as_array().unwrap().iter().map(line).collect()
}

/// Three clusters, and a Policy `p` that is bound to a Placement `p` of those in one environment.
fn placed(root: Value, environment: &str) -> Vec<Value> {
    let clusters = [("dev-1", "dev"), ("prod-1", "prod"), ("prod-2", "prod")];
    let clusters = clusters.map(|(name, environment)| hub::managed_cluster(name, environment));
    let placement = hub::selecting("p", &format!("{{env: {environment}}}"));
    [root, hub::binding("p", "Policy", "p"), placement].into_iter().chain(clusters).collect()
}

/// Some objects with a patch, in YAML, to the one of this kind and name.
fn edited(objects: &[Value], kind: &str, name: &str, patch: &str) -> Vec<Value> {
    let is_it = |object: &Value| object["kind"] == kind && name_of(object) == name;
    assert!(objects.iter().any(is_it));
    objects.iter().map(|it| if is_it(it) { with(it.clone(), patch) } else { it.clone() }).collect()
}

fn without(objects: &[Value], kind: &str) -> Vec<Value> {
    objects.iter().filter(|object| object["kind"] != kind).cloned().collect()
}

fn explain(objects: &[Value], arguments: &[&str]) -> Outcome {
    Folder::with(&[("all.yaml", &stream(objects))]).strew(&[&["explain"], arguments].concat())
}

fn numbered(name: &str, numbers: std::ops::Range<usize>) -> Value {
    let ids: Vec<_> = numbers.map(|number| format!("n{number}")).collect();
    list_set(name, &ids.iter().map(String::as_str).collect::<Vec<_>>())
}
