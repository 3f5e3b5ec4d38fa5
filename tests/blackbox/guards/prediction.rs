//! Over seeded histories, `diff --live` says exactly what `run` then writes, holds and deletes.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};
use strew_test_support::*;

use super::fleets::{Pipeline, Policy, Set};
use super::{Desired, Fleet, SIZE};

const ROUNDS: usize = 10;

/// The action on each object, by `namespace/name`.
type Effects = BTreeMap<String, String>;

fn any_wish() -> impl Strategy<Value = Desired> {
    let children = prop_oneof![0..3_usize, 6..=SIZE]
        .prop_flat_map(|count| prop::sample::subsequence(Vec::from_iter(0..SIZE), count));
    let revision = prop::sample::select(&["one", "two"][..]);
    (children, revision, prop::bool::weighted(0.2))
        .prop_map(|(children, revision, is_paused)| Desired { children, revision, is_paused })
}

/// The changes that would be made, and those that would be held.
fn predict<F: Fleet>(fleet: &F, manifests: &[Value]) -> [Effects; 2] {
    let outcome = fleet.home().strew(
        &[
            "diff",
            "-",
            "--live",
            "--manifests=false",
            "-o=json",
            "--module-namespace",
            &fleet.home().name,
        ],
        manifests,
    );
    let report: Value = outcome.stdout.parse().unwrap_or_else(|_| panic!("{}", outcome.stderr));
    let text = |change: &Value, field| change[field].as_str().unwrap().to_owned();
    // The Applications of a pipeline's set are another controller's to write.
    let is_own = |parent: &Value| parent.as_str().unwrap().split(' ').next() == Some(F::PARENT.0);
    assert!(!report["failed"].as_array().unwrap().iter().any(is_own), "{}", outcome.stderr);
    let own = report["changes"].as_array().unwrap().iter().filter(|it| is_own(&it["parent"]));
    [false, true].map(|is_held| {
        let changes = own.clone().filter(|change| change["held"] == json!(is_held));
        changes
            .map(|it| {
                (format!("{}/{}", text(it, "namespace"), text(it, "name")), text(it, "action"))
            })
            .collect()
    })
}

/// Worked out from the API server alone. Any write moves a resourceVersion.
fn observe(before: &BTreeMap<String, String>, after: &BTreeMap<String, String>) -> Effects {
    let effects = before.keys().chain(after.keys()).filter_map(|key| {
        let action = match (before.get(key), after.get(key)) {
            (old, new) if old == new => return None,
            (None, _) => "create",
            (_, None) => "delete",
            _ => "change",
        };
        Some((key.clone(), action.to_owned()))
    });
    effects.collect()
}

/// Gives what the history has shown, so that a test can tell that it was not an idle one.
fn check_history<F: Fleet>() -> Vec<String> {
    let (fleet, mut runner, mut seen) =
        (F::default(), TestRunner::deterministic(), BTreeSet::new());
    let opening = [Desired::first(1), Desired { is_paused: true, ..Desired::first(2) }];
    let random = std::iter::repeat_with(|| any_wish().new_tree(&mut runner).unwrap().current());
    for (round, desired) in opening.into_iter().chain(random).take(ROUNDS).enumerate() {
        let (before, [written, held]) =
            (fleet.versions(), predict(&fleet, &fleet.manifests(&desired)));
        fleet.apply(&desired);
        let controller = fleet.start(&["--deletion-settle=500ms"]);
        if !desired.is_paused && !held.is_empty() {
            becomes(|| controller.metric("strew_deletions_held", ""), held.len() as f64);
            fleet.await_hold(&format!("holding {} ", held.len()));
        } else if !desired.is_paused {
            becomes(|| fleet.hold(), "");
        }
        becomes(|| observe(&before, &fleet.versions()), written.clone());
        if !desired.is_paused {
            becomes(|| predict(&fleet, &fleet.manifests(&desired))[0].len(), 0);
        }
        controller.await_idle(1);
        assert_eq!(observe(&before, &fleet.versions()), written, "round {round}: {desired:?}");
        seen.extend(written.into_values());
        seen.extend(
            (!held.is_empty()).then(|| if desired.is_paused { "pause" } else { "hold" }.into()),
        );
    }
    seen.into_iter().collect()
}

const EVERYTHING: [&str; 5] = ["change", "create", "delete", "hold", "pause"];

#[test]
fn for_a_set() {
    assert_eq!(check_history::<Set<false>>(), EVERYTHING);
}

#[test]
fn for_a_policy_that_is_placed_anew() {
    assert_eq!(check_history::<Policy<false>>(), EVERYTHING);
}

#[test]
fn for_a_policy_whose_replicas_a_transform_drops() {
    assert_eq!(check_history::<Policy<true>>(), EVERYTHING);
}

#[test]
fn for_a_pipeline() {
    assert_eq!(check_history::<Pipeline>(), ["change", "create", "pause"]);
}

#[test]
fn a_pause_that_was_set_by_hand_counts_though_the_file_lacks_it() {
    let (fleet, _controller) = Set::<false>::full(&[]);
    fleet.home().kubectl("annotate applicationset.argoproj.io s strew.dev/paused=true");
    let [written, held] = predict(&fleet, &fleet.manifests(&Desired::first(7)));
    assert_eq!((written.len(), held.len()), (0, 1));
}
