//! Runs the cases in `tests/cases/promotion`, under whichever controller serves a Project.

use std::fs;
use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::{Project, World, object, stage};
use crate::*;

/// Where the real Kargo's results are kept.
pub fn recording(name: &str) -> PathBuf {
    project(&format!("tests/cases/promotion/recorded/{name}.json"))
}

fn read(name: &str) -> Vec<Value> {
    documents(&fs::read_to_string(project(&format!("tests/cases/promotion/{name}.yaml"))).unwrap())
}

fn each(cases: &Value) -> impl Iterator<Item = (&String, &Value)> {
    cases.as_object().unwrap().iter()
}

pub fn stock(world: &World) {
    for (month, tag) in
        ["1.10", "1.9.0", "v1.2.0", "latest", "2.0.0-rc.1", "1.2.0", "b-7"].into_iter().enumerate()
    {
        world.registry.push_image("many", tag, &format!("2024-0{}-01T00:00:00Z", 9 - month));
    }
    for tag in ["0.2.0_build.1", "0.10.0", "1.0", "latest"] {
        world.registry.push_image("charts/many", tag, "2024-01-01T00:00:00Z");
    }
}

/// What each Warehouse discovers, and the Freight that it makes. A name depends on the servers' ports.
pub fn warehouses(project: &Project) -> (Value, Vec<String>) {
    let cases = read("warehouses").remove(0);
    for (name, spec) in each(&cases) {
        project.apply(&[object("Warehouse", name, &json!({"spec": spec}).to_string())]);
    }
    let observe = |(name, _): (&String, _)| {
        let (mut status, health) = eventually(|| {
            let status = project.namespace.get("Warehouse", name)["status"].take();
            let health = status["conditions"]
                .as_array()
                .into_iter()
                .flatten()
                .find(|it| it["type"] == "Healthy" && it["status"] != "Unknown");
            health
                .map(|it| it["reason"].clone())
                .map(|reason| (status.clone(), reason))
                .ok_or(format!("{name}: {status}"))
        });
        let mut freight = status["lastFreightID"]
            .as_str()
            .map(|name| project.namespace.get("Freight", name))
            .unwrap_or_default();
        let freight = ["commits", "images", "charts"].map(|field| freight[field].take());
        let discovered =
            ["git", "images", "charts"].map(|field| status["discoveredArtifacts"][field].take());
        (name.clone(), json!({"health": health, "discovered": discovered, "freight": freight}))
    };
    let results = general(project, each(&cases).map(observe).collect());
    (results, project.namespace.list("Freight").iter().map(name_of).collect())
}

/// The names that admission gives to Freight from repositories whose addresses never change.
pub fn names(project: &Project) -> Value {
    let name = |(name, case): (&String, &Value)| {
        let spec = json!({"spec": {"shard": "nobody", "subscriptions": case["subscriptions"]}});
        project.apply(&[object("Warehouse", name, &spec.to_string())]);
        let mut freight = object("Freight", "new", &case["freight"].to_string());
        freight["origin"] = json!({"kind": "Warehouse", "name": name});
        let stored = project.submit(&freight, "?dryRun=All");
        (name.clone(), json!(name_of(&stored)))
    };
    Value::Object(each(&read("names")[0]).map(name).collect())
}

/// How each Promotion ends, and what it pushes to the branch `out/NAME`.
pub fn promotions(project: &Project) -> Value {
    let mut documents = read("steps");
    let cases = documents.pop().unwrap();
    project.apply(&documents);
    let freight = project.await_text("Warehouse", "app", "/status/lastFreightID");
    project.namespace.patch("Freight", &freight, "alias: known-alias");
    for (name, steps) in each(&cases) {
        project.apply(&[with(stage(name, "{direct: true}", &steps.to_string()), "spec: {vars: [{name: colour, value: red}, {name: shade, value: 'dark ${{ vars.colour }}'}]}")]);
    }
    let promotions: Vec<_> =
        each(&cases).map(|(name, _)| (name, project.promote(name, &freight))).collect();
    let observe = |(name, promotion): (&String, String)| {
        let status = project.outcome(&promotion);
        let step = |step: &Value| {
            format!("{} {} {}", step["alias"], step["status"], step["errorCount"])
                .replace('"', "")
                .replace(" null", "")
        };
        let steps: Vec<_> =
            status["stepExecutionMetadata"].as_array().into_iter().flatten().map(step).collect();
        let branch = format!("out/{name}");
        let files = project.world.files(&branch);
        let log = files
            .is_object()
            .then(|| project.world.repository.git(&["log", "--format=%an <%ae> %B", &branch]));
        let outputs: Map<_, _> = status["state"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, it)| !it.is_null())
            .map(|(alias, it)| (alias.clone(), it.clone()))
            .collect();
        let metadata = project.namespace.get(super::STAGE, name)["status"]["metadata"].take();
        let result = json!({"phase": status["phase"], "steps": steps, "outputs": outputs, "files": files, "log": log, "metadata": metadata});

        (
            name.clone(),
            serde_json::from_str(
                &result.to_string().replace(&promotion, "$PROMOTION").replace(&freight, "$FREIGHT"),
            )
            .unwrap(),
        )
    };
    general(project, promotions.into_iter().map(observe).collect())
}

/// Without what differs from run to run: addresses, new commits and the numbers of pull requests.
/// An empty list of commits is as good as none.
fn general(project: &Project, results: Map<String, Value>) -> Value {
    let mut text = project
        .world
        .generalize(&json!(results).to_string())
        .replace(&project.namespace.name, "$PROJECT");
    text = text.replace(project.world.git.server.url.trim_start_matches("https://"), "$HOST");
    for commit in project.world.repository.git(&["rev-list", "--all", "--not", "main"]).lines() {
        text = text.replace(commit, "$COMMIT");
    }
    for number in 1..=project.world.pulls.lock().len() {
        text = text
            .replace(&format!("/pull/{number}\""), "/pull/0\"")
            .replace(&format!("\"pr\":{{\"id\":{number},"), "\"pr\":{\"id\":0,");
    }
    serde_json::from_str(&text.replace(r#""commits":[],"#, "")).unwrap()
}
