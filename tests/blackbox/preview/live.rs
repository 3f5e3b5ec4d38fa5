use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};
use strew_test_support::hub::{Hub, policy, value_of};
use strew_test_support::*;

use crate::run::{by_environment, settled};

const ROUNDS: usize = 12;
const SETS: [&str; 3] = ["s", "t", "u"];

/// What a report says of each object: its action, and for a change each field's new value.
type Effects = BTreeMap<String, (String, BTreeSet<String>)>;

fn predicted(outcome: &Outcome) -> Effects {
    let report: Value =
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}", outcome.stderr));
    assert_eq!(report["failed"], json!([]), "{}", outcome.stderr);
    let effects = report["changes"].as_array().unwrap().iter().map(|change| {
        let fields = change["fields"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| format!("{}={}", it["path"].as_str().unwrap(), it["after"]));
        (
            change["name"].as_str().unwrap().to_owned(),
            (change["action"].as_str().unwrap().to_owned(), fields.collect()),
        )
    });
    effects.collect()
}

fn flatten(path: &str, value: &Value, leaves: &mut BTreeMap<String, Value>) {
    match value.as_object() {
        Some(fields) => {
            fields.iter().for_each(|(key, field)| flatten(&format!("{path}.{key}"), field, leaves))
        }
        None if value.is_null() => {}
        None => _ = leaves.insert(path.to_owned(), value.clone()),
    }
}

/// Worked out from the API server alone. Any write moves a resourceVersion.
fn observed(before: &[Value], after: &[Value]) -> Effects {
    let leaves = |application: &Value| {
        let mut leaves = BTreeMap::new();
        for part in ["spec", "metadata.labels", "metadata.annotations"] {
            flatten(
                part,
                application
                    .pointer(&format!("/{}", part.replace('.', "/")))
                    .unwrap_or(&Value::Null),
                &mut leaves,
            );
        }
        leaves
    };
    let [before, after] = [before, after]
        .map(|all| all.iter().map(|it| (name_of(it), it)).collect::<BTreeMap<_, _>>());
    let effects = before.keys().chain(after.keys()).filter_map(|name| {
        let (action, fields) = match (before.get(name), after.get(name)) {
            (Some(old), Some(new))
                if old["metadata"]["resourceVersion"] == new["metadata"]["resourceVersion"] =>
            {
                return None;
            }
            (Some(old), Some(new)) => {
                let (old, new) = (leaves(old), leaves(new));
                let changed =
                    old.keys().chain(new.keys()).filter(|path| old.get(*path) != new.get(*path));
                (
                    "change",
                    changed
                        .map(|path| format!("{path}={}", new.get(path).unwrap_or(&Value::Null)))
                        .collect(),
                )
            }
            (None, _) => ("create", BTreeSet::new()),
            (_, None) => ("delete", BTreeSet::new()),
        };
        Some((name.clone(), (action.to_owned(), fields)))
    });
    effects.collect()
}

fn any_set(name: &'static str) -> impl Strategy<Value = Value> {
    let pick = |choices: &'static [&'static str]| prop::sample::select(choices);
    let generator = prop_oneof![
        prop::collection::btree_set(pick(&["a", "b", "c", "d"]), 0..4)
            .prop_map(move |ids| list_set(name, &Vec::from_iter(ids))),
        pick(&["dev", "prod"]).prop_map(move |environment| by_environment(name, environment)),
    ];
    let policy = pick(&["sync", "sync", "create-only", "create-update", "create-delete"]);
    let handling = pick(&[
        "{}",
        "{ignoreApplicationDifferences: [jsonPointers: [/spec/source/path]]}",
        "{ignoreApplicationDifferences: [jqPathExpressions: [.spec.source.targetRevision]]}",
        "{preservedFields: {labels: [tier]}}",
    ]);
    (generator, policy, handling, [pick(&["x", "z"]), pick(&["v1", "v2"]), pick(&["gold", "tin"])]).prop_map(
        |(set, policy, handling, [path, revision, tier])| {
            let template = json!({"metadata": {"labels": {"tier": tier}}, "spec": {"source": {"path": path, "targetRevision": revision}}});
            // No Argo CD is here to finish a deletion that waits for it.
            let policy = json!({"applicationsSync": policy, "preserveResourcesOnDeletion": true});
            with(with(set, &json!({"spec": {"template": template, "syncPolicy": policy}}).to_string()), &format!("spec: {handling}"))
        },
    )
}

fn any_fleet() -> impl Strategy<Value = Vec<Value>> {
    let clusters = ["k", "l", "m"].map(|name| {
        prop::sample::select(&["dev", "prod"][..]).prop_map(move |it| cluster(name, it))
    });
    let transform = prop::sample::select(&["{}", "{metadata: {labels: {owner: me}}}"][..])
        .prop_map(|it| merge_patch("p", it, ""));
    (SETS.map(any_set), clusters, transform)
        .prop_map(|(sets, clusters, transform)| [&sets[..], &clusters, &[transform]].concat())
}

#[test]
fn what_a_live_diff_predicts_is_what_the_controller_then_writes() {
    let (namespace, mut runner, mut actions) =
        (Namespace::default(), TestRunner::deterministic(), BTreeSet::new());
    for round in 0..ROUNDS {
        let fleet = any_fleet().new_tree(&mut runner).unwrap().current();
        let before = namespace.list("Application");
        let prediction = predicted(
            &namespace.strew(&["diff", "-", "--live", "--manifests=false", "-o=json"], &fleet),
        );
        namespace.apply(&fleet);
        let controller = namespace.start(&[]);
        SETS.iter().for_each(|set| namespace.refresh(set));
        controller.await_idle(3);
        assert_eq!(
            observed(&before, &namespace.list("Application")),
            prediction,
            "round {round}:\n{}",
            stream(&fleet)
        );
        namespace.strew(&["diff", "--live", "--manifests=false"], &[]).exits(0);
        actions.extend(prediction.into_values().map(|(action, _)| action));
    }
    assert_eq!(Vec::from_iter(actions), ["change", "create", "delete"]);
}

#[test]
fn a_hubs_replicas_are_compared_live() {
    let hub = Hub::default();
    hub.place(&policy("p", "one"));
    let _controller = hub.start(&[]);
    becomes(|| [0, 1].map(|cluster| value_of(&hub.replica(cluster, "p"))), ["one", "one"]);
    hub.home.strew(&["diff", "-", "--live"], &[policy("p", "one")]).exits(0).prints("2 unchanged");
    let outcome = hub.home.strew(&["diff", "-", "--live"], &[policy("p", "two")]);
    outcome.exits(1).prints(
        "change 2 Policies: spec.policy-templates[0].objectDefinition.spec.value one → two",
    );
    let disabled = with(policy("p", "one"), "spec: {disabled: true}");
    hub.home.strew(&["diff", "-", "--live"], &[disabled]).exits(1).prints("delete 2 Policies");
}

#[test]
fn a_snapshot_has_no_credentials_and_stands_in_for_the_cluster() {
    let objects = [
        cluster("c", "dev"),
        merge_patch("p", "{metadata: {labels: {a: b}}}", ""),
        by_environment("s", "dev"),
    ];
    let (namespace, _controller) = settled(&objects, &[]);
    let snapshot = namespace.strew(&["snapshot", "--apis=applicationset"], &[]);
    snapshot.exits(0).hides("s3cret").hides("eyJiZWFyZXJUb2tlbiI6").hides("resourceVersion");

    let set = stream(&[in_namespace(by_environment("s", "dev"), &namespace.name)]);
    let offline =
        Folder::with(&[("fleet.yaml", &snapshot.stdout), ("s.yaml", &set)]).render(&["."]);
    assert_eq!(
        offline.exits(0).stdout,
        namespace.strew(&["render", "--live"], &[]).exits(0).stdout
    );
    offline.prints("a: b");
    namespace.strew(&["explain", "app/s-c", "--live"], &[]).exits(0).prints("cluster c");
}
