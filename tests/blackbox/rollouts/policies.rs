use serde_json::json;
use strew_test_support::hub::*;

use super::*;

#[test]
fn a_bad_revision_reaches_only_the_canaries_of_a_hundred_clusters_and_is_rolled_back() {
    let hub = Hub::default();
    let spokes = Spokes::new(&hub.home, 3, 100);
    let controller = settled(&hub);
    assert_eq!(spokes.census(), "100 good");

    revise(&hub, "bad", "");
    becomes(|| spokes.census(), "3 bad, 97 good");
    spokes.play();
    edit(&hub, "bad", "progressDeadline: 1s, onFailure: rollback");
    // The canaries' deadlines are moments apart, and the first is enough.
    let record = reach(&hub, "is NonCompliant (p) at the deadline");
    assert_eq!([&record["phase"], &record["wave"]], ["RolledBack", "canary"]);
    let cause = record["message"].as_str().unwrap().to_owned();
    becomes(|| spokes.census(), "100 good");
    let generations = Vec::from_iter(
        spokes.replicas().iter().map(|it| it["metadata"]["generation"].as_u64().unwrap()),
    );
    assert_eq!(generations, [vec![3; 3], vec![1; 97]].concat());

    event_says(&hub.home, "RolledBack", &cause);
    status_says(&hub.home, &cause);
    becomes(|| hub.home.get("Policy", "p")["status"]["details"].to_string().contains(&cause), true);
    hub.home.strew(&["rollout", "status", "policy/p"], &[]).exits(1).prints(&cause);
    hub.home.strew(&["extras"], &[]).exits(1).prints("(RolledBack)");
    assert_eq!(controller.metric("strew_rollout_phase", r#"phase="RolledBack""#), 1.0);
}

#[test]
fn compliance_with_the_old_spec_passes_no_wave_and_a_restart_changes_nothing() {
    let hub = Hub::default();
    let spokes = Spokes::new(&hub.home, 2, 3);
    let controller = settled(&hub);
    revise(&hub, "new", "maxConcurrency: 1");
    becomes(|| spokes.census(), "2 good, 1 new");

    drop(controller);
    let controller = hub.start(&[]);
    controller.await_idle(5);
    assert_eq!(spokes.census(), "2 good, 1 new");
    assert_eq!(spokes.replicas()[0]["status"]["compliant"], "Compliant");
    reach(&hub, "reached every wave");
    assert_eq!(spokes.census(), "3 new");
}

#[test]
fn held_clusters_keep_their_revision_while_a_wave_waits_for_approval() {
    let hub = Hub::default();
    let mut spokes = Spokes::new(&hub.home, 1, 2);
    let value = |name: &str| format!(r#"{name} {{{{hub fromConfigMap "" "c" "k" hub}}}}"#);
    hub.home.apply(&[config_map("c", json!({"k": "x"})), policy("p", &value("old"))]);
    let _controller = hub.start(&[]);
    becomes(|| spokes.census(), "2 old x");

    // The annotation comes with the edit, and what the fleet had before is the good revision.
    edit(&hub, &value("new"), "approve: [prod]");
    reach(&hub, "wave prod waits for");
    spokes.join(1);
    spokes.clusters[1].delete("Policy", &hub.replica_name("p"));
    hub.home.apply(&[config_map("c", json!({"k": "y"}))]);
    becomes(|| spokes.census(), "1 new y, 2 old y");

    let approve =
        |more: &[&str]| hub.home.strew(&[&["rollout", "approve", "plc/p"], more].concat(), &[]);
    approve(&["--wave", "canary"]).exits(2).says("the wave that waits is prod");
    approve(&["--revision", "other"]).exits(2).says("is now");
    approve(&[]).exits(0);
    reach(&hub, "reached every wave");
    assert_eq!(spokes.census(), "3 new y");
    assert!(!spokes.replicas()[0].to_string().contains("strew.dev/approve-wave"));

    revise(&hub, "newer", "approve: [prod]");
    reach(&hub, "wave prod waits for");
    revise(&hub, "newest", "approve: [canary]");
    reach(&hub, "wave canary waits for");
    assert_eq!(spokes.census(), "2 new y, 1 newer");
    hub.home.strew(&["rollout", "rollback", "plc/p"], &[]).exits(0);
    becomes(|| spokes.census(), "3 new y");
    hub.home.strew(&["rollout", "retry", "plc/p"], &[]).exits(0);
    reach(&hub, "wave canary waits for");

    hub.home.apply(&[policy("p", "newest")]);
    becomes(|| spokes.census(), "3 newest");
    becomes(|| hub.home.list("ControllerRevision").len(), 0);
    becomes(|| record_of(&hub.home.get("Policy", "p")), Value::Null);
    assert!(!json!(spokes.replicas()).to_string().contains("strew.dev/revision"));
}

#[test]
fn staging_a_policy_that_is_in_place_rewrites_no_replica() {
    let hub = Hub::default();
    let spokes = Spokes::new(&hub.home, 1, 2);
    hub.home.apply(&[policy("p", "good")]);
    let controller = hub.start(&[]);
    becomes(|| spokes.census(), "2 good");
    let before = spokes.replicas();
    edit(&hub, "good", "approve: [prod]");
    play_until(&hub.home, "Policy", "p", || (), "reached every wave");
    controller.await_idle(5);
    assert_eq!(spokes.replicas(), before);
}

#[test]
fn a_strategy_that_cannot_be_followed_holds_every_replica() {
    let hub = Hub::default();
    let spokes = Spokes::new(&hub.home, 1, 2);
    let controller = settled(&hub);
    for (more, cause) in [
        ("maxFailure: 1", "unknown field `maxFailure`"),
        ("approve: [prd]", "there is no wave \"prd\", only canary, prod, rest"),
    ] {
        edit(&hub, "new", more);
        status_says(&hub.home, cause);
        event_says(&hub.home, "RolloutFailed", cause);
        controller.await_idle(5);
        assert_eq!(spokes.census(), "2 good");
    }
}

#[test]
fn without_its_rbac_rule_a_rollout_holds_and_names_the_rule() {
    let hub = Hub::default();
    let spokes = Spokes::new(&hub.home, 1, 2);
    let mut role = hub.home.get("ClusterRole", &format!("strew-{}", hub.home.name));
    role["rules"]
        .as_array_mut()
        .unwrap()
        .retain(|rule| rule["resources"][0] != "controllerrevisions");
    hub.home.patch("ClusterRole", &name_of(&role), &json!({"rules": role["rules"]}).to_string());
    let _controller = hub.start(&[]);
    edit(&hub, "good", "");
    status_says(
        &hub.home,
        "needs the RBAC rule {apiGroups: [apps], resources: [controllerrevisions]",
    );
    assert_eq!(spokes.census(), "");
}

#[test]
fn decision_groups_are_the_waves_unless_others_are_given() {
    let hub = Hub::default();
    hub.place(&staged(policy("p", "v"), "{minSuccessTime: 0s, approve: [group-1]}"));
    for (index, name, cluster) in [("0", "early", 1), ("1", "", 0)] {
        let [_, decision] = placement("p", &[&hub.clusters[cluster].name]);
        let prefix = "cluster.open-cluster-management.io/decision-group";
        let labels = json!({format!("{prefix}-index"): index, format!("{prefix}-name"): name});
        let metadata = json!({"metadata": {"name": format!("p-{index}"), "labels": labels}});
        hub.home.apply_with_status(&[with(decision, &metadata.to_string())]);
    }
    let _controller = hub.start(&[]);
    let record = reach(&hub, "wave group-1 waits for");
    assert_eq!(
        (&record["waves"][0]["name"], &record["waves"][0]["passed"]),
        (&json!("early"), &json!(true))
    );
    assert_eq!([0, 1].map(|cluster| hub.replica(cluster, "p").is_object()), [false, true]);
}

#[test]
fn a_moment_of_noncompliance_starts_the_soak_again() {
    let hub = Hub::default();
    let spokes = Spokes::new(&hub.home, 1, 2);
    let _controller = settled(&hub);
    revise(&hub, "new", "minSuccessTime: 1h");
    let since = reach(&hub, "soaks until")["soakingSince"].take();
    for compliance in ["NonCompliant", "Compliant"] {
        Spokes::report(&hub.home, &spokes.replicas()[0], compliance);
    }
    becomes(|| reach(&hub, "soaks until")["soakingSince"] != since, true);
}
