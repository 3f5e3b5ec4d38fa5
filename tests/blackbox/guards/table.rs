//! One table of guards, with a test for each row and each API that it applies to.

use strew_test_support::kargo::{Project, World, stage};
use strew_test_support::*;

use super::fleets::{Pipeline, Policy, Set};
use super::{Desired, Fleet, SIZE};

macro_rules! table {
    ($($row:ident: $($name:ident = $fleet:ty),+;)+) => {$(
        mod $row {
            use super::*;
            $(#[test] fn $name() { super::$row::<$fleet>(); })+
        }
    )+};
}

macro_rules! for_all_that_prune {
    ($($row:ident),+) => {
        table! {$(
            $row: sets = Set<false>, dropped_applications = Set<true>,
                policies = Policy<false>, dropped_replicas = Policy<true>;
        )+}
    };
}

table! {
    a_pause_stops_every_write_and_what_is_edited_meanwhile_counts:
        sets = Set<false>, policies = Policy<false>, pipelines = Pipeline;
}

for_all_that_prune!(
    most_of_the_children_are_held_across_a_restart_until_they_are_released,
    deletions_that_trickle_in_are_held_together_and_the_hold_ends_if_they_are_wanted_again,
    deletions_add_up_over_the_window,
    the_budget_holds_what_the_threshold_lets_through
);

fn a_pause_stops_every_write_and_what_is_edited_meanwhile_counts<F: Fleet>() {
    let fleet = F::default();
    fleet.apply(&Desired::first(2));
    let controller = fleet.start(&[]);
    becomes(|| fleet.size(), 2);
    controller.await_idle(1);
    let (before, (kind, name)) = (fleet.versions(), F::PARENT);

    let await_reconcile = |edit: &dyn Fn()| {
        let reconciles = controller.metric("strew_reconciles_total", "") as u32;
        edit();
        controller.await_idle(reconciles + 1);
    };
    await_reconcile(&|| {
        _ = fleet.home().patch(kind, name, "metadata: {annotations: {strew.dev/paused: 'true'}}")
    });
    let paused = |count| Desired { revision: "two", is_paused: true, ..Desired::first(count) };
    fleet.apply(&paused(1));
    await_reconcile(&|| fleet.apply(&paused(3)));
    assert_eq!(fleet.versions(), before);

    fleet.home().patch(kind, name, "metadata: {annotations: {strew.dev/paused: null}}");
    becomes(|| fleet.size(), 3);
}

fn most_of_the_children_are_held_across_a_restart_until_they_are_released<F: Fleet>() {
    let (fleet, controller) = F::full(&[]);
    fleet.apply(&Desired::first(1));
    fleet.await_hold("holding 7 ");
    let hold = fleet.hold();

    drop(controller);
    let controller = fleet.start(&[]);
    becomes(|| controller.metric("strew_deletions_held", ""), 7.0);
    controller.await_idle(1);
    assert_eq!((fleet.size(), fleet.hold()), (SIZE, hold));

    fleet.release();
    becomes(|| (fleet.size(), fleet.hold()), (1, String::new()));
    becomes(|| controller.metric("strew_deletions_held", ""), 0.0);
}

fn deletions_that_trickle_in_are_held_together_and_the_hold_ends_if_they_are_wanted_again<
    F: Fleet,
>() {
    let (fleet, controller) = F::full(&["--deletion-settle=1h"]);
    for count in (3..SIZE).rev() {
        let reconciles = controller.metric("strew_reconciles_total", "") as u32;
        fleet.apply(&Desired::first(count));
        controller.await_idle(reconciles + 1);
    }
    fleet.await_hold("holding 5 ");
    assert_eq!(fleet.size(), SIZE);

    fleet.apply(&Desired::first(SIZE));
    becomes(|| fleet.hold(), "");
    assert_eq!(fleet.size(), SIZE);
}

fn deletions_add_up_over_the_window<F: Fleet>() {
    let (fleet, _controller) = F::full(&["--deletion-settle=100ms"]);
    for count in [6, 4] {
        fleet.apply(&Desired::first(count));
        becomes(|| fleet.size(), count);
    }
    fleet.apply(&Desired::first(3));
    fleet.await_hold("with the 4 that went just before");
    assert_eq!(fleet.size(), 4);
}

fn the_budget_holds_what_the_threshold_lets_through<F: Fleet>() {
    let (fleet, _controller) = F::full(&["--deletion-settle=0s", "--deletion-budget=1/1h"]);
    fleet.apply(&Desired::first(7));
    becomes(|| fleet.size(), 7);
    fleet.apply(&Desired::first(6));
    fleet.await_hold("--deletion-budget");
    assert_eq!(fleet.size(), 7);
    fleet.release();
    becomes(|| fleet.size(), 6);
}

#[test]
fn disabling_a_policy_is_a_prune_like_any_other() {
    let (fleet, _controller) = Policy::<false>::full(&[]);
    fleet.home().patch("Policy", "p", "spec: {disabled: true}");
    fleet.await_hold("holding 8 ");
    assert_eq!(fleet.size(), SIZE);
}

/// Kargo's objects have no children to count, so theirs is a row of its own.
#[test]
fn a_paused_stage_takes_no_freight_until_it_is_resumed() {
    let world = World::default();
    let project = Project::new(&world);
    let controller = project.start();
    project.auto_promote("glob:*");
    let steps = "[{uses: compose-output, config: {done: true}}]";
    let [paused, other] = ["paused", "other"].map(|name| stage(name, "{direct: true}", steps));
    project.apply(&[annotated(paused.clone(), "strew.dev/paused", "true"), other]);
    let freight = project.supply();
    project.await_verified("other", &freight);
    controller.await_idle(1);
    assert_eq!(project.namespace.list("Promotion").len(), 1);

    project.apply(&[paused]);
    project.await_verified("paused", &freight);
}
