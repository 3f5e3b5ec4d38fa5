//! The commands that show a change, or a reason, before anything is written.

mod diff;
mod explain;
mod live;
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

fn numbered(name: &str, numbers: std::ops::Range<usize>) -> Value {
    let ids: Vec<_> = numbers.map(|number| format!("n{number}")).collect();
    list_set(name, &ids.iter().map(String::as_str).collect::<Vec<_>>())
}
