//! Staged rollouts and gates. The tests play the spokes and Argo CD's application controller.

mod gates;
mod policies;
mod previews;
mod sets;

use serde_json::Value;
use strew_test_support::hub::{Hub, policy};
use strew_test_support::rollouts::*;
use strew_test_support::*;

/// Applies the Policy `p` with this value, and these settings beside the waves and a short soak.
fn edit(hub: &Hub, value: &str, more: &str) {
    let soak = if more.contains("minSuccessTime") { "" } else { "minSuccessTime: 0s," };
    hub.home.apply(&[staged(policy("p", value), &format!("{{{}, {soak} {more}}}", Spokes::WAVES))]);
}

/// Lets the spokes report until the rollout of `p` says this.
#[track_caller]
fn reach(hub: &Hub, text: &str) -> Value {
    play_until(&hub.home, "Policy", "p", || Spokes::play_for(&hub.home), text)
}

/// Waits until the controller has seen an edit of `p` that makes a new revision.
#[track_caller]
fn revise(hub: &Hub, value: &str, more: &str) {
    let revision = || record_of(&hub.home.get("Policy", "p"))["revision"].take();
    let earlier = revision();
    edit(hub, value, more);
    becomes(|| revision() != earlier, true);
}

/// Starts a controller, and rolls the value `good` out.
fn settled(hub: &Hub) -> Controller {
    let controller = hub.start(&[]);
    edit(hub, "good", "");
    reach(hub, "reached every wave");
    controller
}

/// Waits until `strew status` prints this.
#[track_caller]
fn status_says(namespace: &Namespace, text: &str) {
    eventually(|| {
        let printed = namespace.strew(&["status"], &[]).stdout;
        if printed.contains(text) { Ok(()) } else { Err(printed) }
    });
}

/// Waits for an Event of this reason whose message holds this text.
#[track_caller]
fn event_says(namespace: &Namespace, reason: &str, text: &str) {
    let is_it = |event: &Value| {
        event["reason"] == reason && event["message"].as_str().unwrap().contains(text)
    };
    becomes(|| namespace.list("Event").iter().any(is_it), true);
}
