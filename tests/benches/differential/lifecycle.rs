//! Takes each set through creation, edits and deletion, under both controllers in step.

use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use strew_test_support::cases::{self, Suite};
use strew_test_support::*;

use crate::{Peers, Tally};

/// How long a difference must last to be one, since status follows the writes that it tells of.
const GRACE: Duration = Duration::from_secs(8);

/// Gives what Argo CD created for each case.
pub fn compare(peers: &Peers, suite: &Suite, tally: &mut Tally) -> BTreeMap<String, Value> {
    let server = GitServer::http(&suite.repository);
    let both @ [theirs, ours] = &[(); 2].map(|()| peers.namespace(suite, &server.url));
    let _controllers = [peers.argo_cd(suite, theirs), peers.strew(suite, ours)];
    let (rendered, mut results) = (suite.render(), BTreeMap::new());
    for (case, set) in &suite.sets {
        let (name, set) = (&name_of(set), cases::served_at(set, &server.url));
        let each = |action: &dyn Fn(&Namespace)| both.iter().for_each(action);
        each(&|namespace| namespace.apply(std::slice::from_ref(&set)));
        let [expected, _] = both.each_ref().map(|each| cases::settled(each, name, &server.url));
        tally.sets += 1;
        tally.compare(format_args!("{case}: render"), &expected, &rendered[case]);
        results.insert(case.clone(), expected);
        let verdicts = both.each_ref().map(|namespace| namespace.verdict(name));
        let [said, own] = verdicts.each_ref().map(|verdict| verdict["message"].as_str().unwrap());
        if !own.starts_with(said) {
            tally.reworded += 1;
            println!("{case}: worded differently\n  Argo CD: {said}\n  strew:   {own}");
        }

        let mut compare = |stage: &str| {
            let [expected, found] = converged(both, name);
            tally.compare(format_args!("{case}: after {stage}, the state"), &expected, &found);
        };
        // Upstream starts a rollout once something else has touched the new Applications.
        if set["spec"]["strategy"].is_object() {
            each(&|namespace| namespace.refresh(name));
        }
        compare("creation");
        let applies = |verdict: &Value| {
            matches!(
                verdict["reason"].as_str(),
                Some("ApplicationSetUpToDate" | "ApplicationValidationError")
            )
        };
        if verdicts.iter().all(applies) {
            let renamed = format!(
                "{}2",
                set["spec"]["template"]["metadata"]["name"].as_str().unwrap_or_default()
            );
            for (stage, template) in [
                (
                    "an edit",
                    json!({"metadata": {"labels": {"edited": "yes"}}, "spec": {"revisionHistoryLimit": 3}}),
                ),
                ("a renaming", json!({"metadata": {"name": renamed}})),
            ] {
                let patch = json!({"spec": {"template": template}}).to_string();
                each(&|namespace| drop(namespace.patch("ApplicationSet", name, &patch)));
                each(&|namespace| namespace.refresh(name));
                compare(stage);
            }
        }
        each(&|namespace| namespace.delete("ApplicationSet", name));
        compare("deletion");
        each(&cases::clear);
    }
    results
}

fn converged(both: &[Namespace; 2], set: &str) -> [Value; 2] {
    let start = Instant::now();
    loop {
        let states = both.each_ref().map(|namespace| state(namespace, set));
        // The garbage collector has yet to see to the Applications of a set that is gone.
        let awaits_collection = |state: &Value| {
            let mut applications = state["applications"].as_array().unwrap().iter();
            state["set"].is_null()
                && applications.any(|each| each["deleted"] == false && each["owners"] != json!([]))
        };
        if !states.iter().any(awaits_collection)
            && (states[0] == states[1] || start.elapsed() > GRACE)
        {
            return states;
        }
        sleep(Duration::from_millis(50));
    }
}

fn picked(list: &Value, fields: &[&str]) -> Value {
    let pick =
        |item: &Value| fields.iter().map(|field| (*field, item[field].clone())).collect::<Value>();
    list.as_array().into_iter().flatten().map(pick).collect()
}

/// A set and the Applications, without times, messages and what differs between namespaces.
fn state(namespace: &Namespace, set: &str) -> Value {
    let set = Some(namespace.get("ApplicationSet", set)).filter(|set| !set.is_null()).map(|set| {
        let status = &set["status"];
        // After an error upstream leaves its list of Applications as it was.
        let resources = (status["health"]["status"] != "Degraded").then(|| {
            let fields = ["group", "version", "kind", "name", "status", "health"];
            json!([status["resourcesCount"], picked(&status["resources"], &fields)])
        });
        json!({
            "finalizers": set["metadata"]["finalizers"],
            "health": status["health"]["status"],
            "conditions": picked(&status["conditions"], &["type", "status", "reason"]),
            "rollout": picked(&status["applicationStatus"], &["application", "status", "step", "targetRevisions"]),
            "resources": resources,
        })
    });
    let applications = namespace.list("Application").into_iter().map(|application| {
        let metadata = &application["metadata"];
        json!({
            "metadata": picked(&json!([metadata]), &["name", "labels", "annotations", "finalizers"]),
            "owners": picked(&metadata["ownerReferences"], &["apiVersion", "kind", "name", "controller", "blockOwnerDeletion"]),
            "deleted": metadata["deletionTimestamp"].is_string(),
            "spec": application["spec"],
            "operation": application["operation"],
        })
    });
    json!({"set": set, "applications": applications.collect::<Value>()})
}
