mod admission;
mod clouds;
mod commands;
mod edits;
mod gates;
mod malformed;
mod process;
mod queue;
mod receivers;
mod recorded;
mod registries;
mod stages;
mod standalone;
mod steps;
mod warehouses;
mod work_directories;

use serde_json::{Value, json};
use strew_test_support::kargo::*;
use strew_test_support::*;

const DIRECT: &str = "{direct: true}";
const NOTHING: &str = "[{uses: compose-output, config: {done: true}}]";
/// Ends when the test, as Argo CD, has synced the Application that is named after the Stage.
const SYNC: &str = "{uses: argocd-update, config: {apps: [{name: '${{ ctx.stage }}'}]}}";

/// An Application that lets the Stage of its own name sync it.
fn application(project: &Project, name: &str) -> Value {
    let spec = json!({"project": "default", "source": {"repoURL": project.world.git.url}, "destination": {}});
    let application = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": name}, "spec": spec});
    let stage = format!("{}:{name}", project.namespace.name);
    annotated(application, "kargo.akuity.io/authorized-stage", &stage)
}

/// Makes a Stage of these steps, and gives the name of a Promotion to it.
fn attempt(project: &Project, name: &str, steps: &str) -> String {
    let freight = project.supply();
    project.apply(&[stage(name, DIRECT, steps)]);
    project.promote(name, &freight)
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is not in {text}");
}

/// Waits for a Promotion to end in this phase, with these words in its message.
#[track_caller]
fn await_end(project: &Project, promotion: &str, phase: &str, words: &str) {
    let status = project.outcome(promotion);
    assert_eq!(status["phase"], phase, "{}", status["message"]);
    assert_says(status["message"].as_str().unwrap_or_default(), words);
}
