//! One set's staged rollouts, which come out the same with a played and a real application controller.

use serde_json::{Value, json};

use super::{ArgoCd, play_until, record_of, staged_set};
use crate::{Namespace, eventually, name_of, with};

/// What the story came to with Argo CD's own controller.
pub const RECORDED: &str = "tests/cases/recorded/rollouts.yaml";

/// Gives how things stand after each act. `template` is a merge patch for the set's template.
pub fn tell(namespace: &Namespace, argo: &dyn ArgoCd, template: &str) -> Value {
    let strategy = "{minSuccessTime: 2s, approve: [2], onFailure: rollback}";
    let set = with(
        staged_set(&["canary", "prod-a", "prod-b"], strategy),
        &format!("spec: {{template: {template}}}"),
    );
    let (mut acts, revision) =
        (Vec::new(), || record_of(&namespace.get("ApplicationSet", "s"))["revision"].take());
    let mut reach = |act: &str, text: &str, canary: &str| {
        let record = play_until(namespace, "ApplicationSet", "s", || argo.play(), text);
        let applications = eventually(|| {
            argo.play();
            let all = namespace.list("Application");
            let is_still = all.iter().all(|it| it["operation"].is_null());
            let state = |it: &Value| {
                let [sync, health] = ["sync", "health"]
                    .map(|field| it["status"][field]["status"].as_str().unwrap_or_default());
                format!("{} has {}, and is {sync} and {health}", name_of(it), argo.deployed(it))
            };
            let states = Vec::from_iter(all.iter().map(state));
            let has_arrived = is_still && states[0].ends_with(canary);
            if has_arrived { Ok(states) } else { Err(states) }
        });
        let message =
            record["message"].as_str().unwrap().replace(record["revision"].as_str().unwrap(), "R");
        let message = message.split(", or the annotation").next().unwrap().to_owned();
        acts.push(json!({"act": act, "phase": record["phase"], "message": message, "applications": applications}));
    };
    let push = |commit: &str| {
        let earlier = revision();
        argo.push(commit);
        eventually(|| {
            argo.play();
            (revision() != earlier).then_some(()).ok_or("the commit begins no revision")
        });
    };
    let approve = || _ = namespace.strew(&["rollout", "approve", "appset/s"], &[]).exits(0);

    argo.push("first");
    namespace.apply(&[set]);
    reach("a new set", "waits for", "has first, and is Synced and Healthy");
    approve();
    reach("its approval", "reached every wave", "Healthy");
    push("bad");
    reach("a commit that is Degraded", "rolled back", "has first, and is OutOfSync and Healthy");
    push("broken");
    reach(
        "a commit that cannot be applied",
        "rolled back",
        "has first, and is OutOfSync and Healthy",
    );
    push("second");
    reach("a good commit", "waits for", "has second, and is Synced and Healthy");
    approve();
    reach("its approval", "reached every wave", "Healthy");
    acts.into()
}
