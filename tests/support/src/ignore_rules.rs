//! Seeded edits of Applications under seeded `ignoreApplicationDifferences`.
//!
//! The `differential` benchmark records what Argo CD makes of them, and a test holds strew to that.

use fastrand::Rng;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{Namespace, eventually, list_set, with, yaml};

pub const RECORDING: &str = "tests/cases/recorded/ignore-rules.yaml";

/// The fields that templates and people set, each with the values that it may have.
const FIELDS: [(&str, &str); 13] = [
    ("/metadata/labels/team", "[a, b]"),
    ("/metadata/annotations/note", "[a, '']"),
    ("/spec/destination/namespace", "[a, b]"),
    ("/spec/info", "[[{name: a, value: b}], [{name: c, value: d}]]"),
    ("/spec/revisionHistoryLimit", "[0, 1]"),
    ("/spec/source/targetRevision", "[main, v1]"),
    ("/spec/source/helm/releaseName", "[a, b]"),
    ("/spec/source/helm/parameters", "[[{name: a, value: '1'}], [{name: a}, {name: b}]]"),
    ("/spec/source/helm/valuesObject/a", "[{}, 0, {b: 1}, []]"),
    ("/spec/source/helm/valuesObject/c", "['', d]"),
    ("/spec/syncPolicy/automated", "[{}, {prune: true}, {prune: false, selfHeal: true}]"),
    ("/spec/syncPolicy/syncOptions", "[[A=true], [A=true, B=true]]"),
    ("/spec/syncPolicy/retry", "[{}, {limit: 2}]"),
];

/// What a rule may name besides a field.
const PARTS: [&str; 5] = [
    "/metadata/labels",
    "/spec/source/helm",
    "/spec/source/helm/valuesObject",
    "/spec/syncPolicy",
    "/spec/syncPolicy/automated/prune",
];

/// It is a listed difference that strew keeps one of these when it holds only ignored fields. So
/// where a rule reaches into one, the template always gives it a field.
const ANCHORS: [(&str, &str); 2] = [
    ("/spec/source/helm/", "spec: {source: {helm: {version: v3}}}"),
    ("/spec/syncPolicy/", "spec: {syncPolicy: {managedNamespaceMetadata: {labels: {a: b}}}}"),
];

struct Case {
    name: String,
    rule: Value,
    /// The first template, a person's edit of the Application, and the second template.
    states: [Value; 3],
}

/// For each seed, its Application after a person has edited it, and after its template has changed.
/// A controller must be running in the namespace.
pub fn outcomes(namespace: &Namespace, seeds: usize) -> Vec<Value> {
    let cases = Vec::from_iter((0..seeds).map(Case::new));
    namespace.apply(&Vec::from_iter(cases.iter().map(|case| case.set(0))));
    let outcome = |case: &Case| {
        namespace.await_up_to_date(&case.name);
        case.replace(namespace, "Application", &case.states[1]);
        let edited = case.settled(namespace);
        case.replace(namespace, "ApplicationSet", &case.set(2));
        json!({"rule": case.rule, "edited": edited, "changed": case.settled(namespace)})
    };
    cases.iter().map(outcome).collect()
}

impl Case {
    fn new(seed: usize) -> Self {
        let rng = &mut Rng::with_seed(seed as u64);
        let count = rng.usize(1..4);
        let ignored = rng.choose_multiple(FIELDS.iter().map(|field| field.0).chain(PARTS), count);
        let rule = match rng.bool() {
            true => json!({"jsonPointers": ignored}),
            false => json!({
                "jqPathExpressions": Vec::from_iter(ignored.iter().map(|it| it.replace('/', ".")))
            }),
        };
        let anchors =
            ANCHORS.iter().filter(|(within, _)| ignored.iter().any(|it| it.starts_with(within)));
        let base = list_set("s", &[])["spec"]["template"].take();
        let base = anchors.fold(base, |base, (_, anchor)| with(base, anchor));
        let states = [(); 3].map(|()| {
            let mut state = base.clone();
            for (pointer, values) in FIELDS {
                if rng.u8(..5) < 2 {
                    let place = pointer.split('/').skip(1).fold(&mut state, |at, key| &mut at[key]);
                    *place = rng.choice(yaml(values).as_array().unwrap()).unwrap().clone();
                }
            }
            state
        });
        Self { name: format!("seed-{seed}"), rule, states }
    }

    fn set(&self, state: usize) -> Value {
        let mut set = list_set(&self.name, &["a"]);
        set["spec"]["template"] = self.states[state].clone();
        set["spec"]["template"]["metadata"]["name"] = json!(self.name);
        set["spec"]["ignoreApplicationDifferences"] = json!([self.rule]);
        set
    }

    /// Replaces an object's labels, annotations and spec. Server-side apply would turn a map that
    /// becomes empty into a null.
    fn replace(&self, namespace: &Namespace, kind: &str, new: &Value) {
        let path = format!("{}/{}", namespace.path(kind), self.name);
        eventually(|| {
            let mut live = namespace.get(kind, &self.name);
            live["spec"] = new["spec"].clone();
            for field in ["labels", "annotations"] {
                live["metadata"][field] = new["metadata"][field].clone();
            }
            let (status, reply) = namespace.plane.request(Method::PUT, &path, &live);
            status.is_success().then_some(()).ok_or(reply)
        });
    }

    fn settled(&self, namespace: &Namespace) -> Value {
        // The first reconcile may still read the Application as it was.
        (0..2).for_each(|_| namespace.refresh(&self.name));
        let live = namespace.get("Application", &self.name);
        let metadata = &live["metadata"];
        json!([metadata["labels"], metadata["annotations"], live["spec"]]).to_string().into()
    }
}
