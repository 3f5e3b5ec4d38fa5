use serde_json::{Value, json};
use strew_test_support::hub::*;
use strew_test_support::*;

use super::{delivered, status};

#[test]
fn replicas_follow_their_root_and_its_decisions_and_are_repaired() {
    let hub = Hub::default();
    let _controller = hub.start(&[]);
    hub.place(&with(policy("p", "one"), "metadata: {labels: {team: a}}"));
    becomes(|| delivered(&hub, "p"), [true, true]);
    let (metadata, cluster) = (hub.replica(0, "p")["metadata"].take(), &hub.clusters[0]);
    let labels = json!({
        "team": "a", format!("{GROUP}/root-policy"): hub.replica_name("p"),
        format!("{GROUP}/cluster-name"): cluster.name, format!("{GROUP}/cluster-namespace"): cluster.name,
    });
    assert_eq!(metadata["labels"], labels);
    assert_eq!(
        metadata["annotations"],
        json!({"argocd.argoproj.io/compare-options": "IgnoreExtraneous"})
    );

    hub.home.apply(&[policy("p", "two")]);
    becomes(|| value_of(&hub.replica(1, "p")), "two");
    cluster.patch("Policy", &hub.replica_name("p"), "spec: {remediationAction: enforce}");
    becomes(|| hub.replica(0, "p")["spec"]["remediationAction"].take(), "inform");
    cluster.delete("Policy", &hub.replica_name("p"));
    becomes(|| delivered(&hub, "p"), [true, true]);

    hub.decide("p", &[1]);
    becomes(|| delivered(&hub, "p"), [false, true]);
    hub.home.patch("Policy", "p", "spec: {disabled: true}");
    becomes(|| delivered(&hub, "p"), [false, false]);
}

#[test]
fn workers_that_run_ahead_of_their_writes_lose_none_and_repeat_none() {
    let hub = Hub::default();
    let roots: Vec<_> = (0..50).map(|number| format!("p{number:02}")).collect();
    roots.iter().for_each(|root| hub.place(&policy(root, "{{hub .PolicyMetadata.name hub}}")));
    let mut command = hub.propagator();
    command.env("CONTROLLER_CONFIG_QPS", "40").env("CONTROLLER_CONFIG_BURST", "1");
    let controller = hub.home.launch(command.arg("--replicated-policy-max-concurrency=3"));

    for cluster in &hub.clusters {
        becomes(|| cluster.list("Policy").iter().map(value_of).collect::<Value>(), json!(roots));
    }
    controller.await_idle(1);
    let creations = controller.metric("strew_writes_total", r#"verb="create""#);
    assert_eq!(creations, 100.0);
    // A root's two replicas share a call, unless the second has tired of waiting for it.
    let calls = controller.metric("strew_module_calls_total", r#"module="template""#);
    assert!((50.0..100.0).contains(&calls), "{calls}");
}

#[test]
fn a_stray_policy_is_deleted_only_from_a_clusters_namespace() {
    let hub = Hub::default();
    let rootless = with(
        policy("gone.p", ""),
        &format!("metadata: {{labels: {{{GROUP}/root-policy: gone.p}}}}"),
    );
    hub.home.apply(std::slice::from_ref(&rootless));
    hub.clusters[0].apply(&[rootless, policy("stray", "")]);
    let controller = hub.start(&[]);
    becomes(|| hub.clusters[0].list("Policy").len(), 0);
    controller.await_idle(3);
    assert!(hub.home.get("Policy", "gone.p").is_object());
}

#[test]
fn a_restricted_binding_overrides_and_places_nothing() {
    let hub = Hub::default();
    let _controller = hub.start(&[]);
    let strict = with(
        binding("strict", "Policy", "p"),
        "{subFilter: restricted, bindingOverrides: {remediationAction: Enforce}}",
    );
    hub.home.apply(&[policy("p", ""), strict, binding("p", "Policy", "p")]);
    hub.decide("strict", &[0, 1]);
    hub.decide("p", &[0]);
    becomes(|| hub.replica(0, "p")["spec"]["remediationAction"].take(), "Enforce");
    assert_eq!(delivered(&hub, "p"), [true, false]);
    hub.home.delete("PlacementBinding", "strict");
    becomes(|| hub.replica(0, "p")["spec"]["remediationAction"].take(), "inform");
}

#[test]
fn a_root_sums_up_its_replicas() {
    let hub = Hub::default();
    let controller = hub.start(&[]);
    hub.place(&policy("p", ""));
    hub.report(0, "p", "Compliant");
    let [a, b] = hub
        .clusters
        .each_ref()
        .map(|each| json!({"clustername": each.name, "clusternamespace": each.name}));
    let expected = json!({"placement": [{"placementBinding": "p", "placement": "p"}], "status": [with(a, "compliant: Compliant"), b]});
    becomes(|| status(&hub, "Policy", "p"), expected);
    for (report, gauge) in [("Pending", -1.0), ("NonCompliant", 1.0), ("Compliant", 0.0)] {
        hub.report(1, "p", report);
        becomes(|| status(&hub, "Policy", "p")["compliant"].take(), report);
        becomes(|| controller.metric("policy_governance_info", r#"type="root""#), gauge);
    }
    let message =
        format!("Policy {}/p was propagated to cluster {}", hub.home.name, hub.clusters[0].name);
    becomes(|| hub.home.list("Event").iter().any(|event| event["message"] == *message), true);
}

#[test]
fn a_set_places_its_members_less_its_exclusions() {
    let hub = Hub::default();
    let _controller = hub.start(&[]);
    let spec = format!(
        "{{policies: [p, q], exclusions: [{{policyName: q, clusterNames: [{}]}}]}}",
        hub.clusters[1].name
    );
    hub.home.apply(&[
        policy("p", ""),
        policy("q", ""),
        policy_set("s", &spec),
        binding("s", "PolicySet", "s"),
    ]);
    hub.decide("s", &[0, 1]);
    hub.report(0, "p", "Compliant");
    hub.report(0, "q", "NonCompliant");
    becomes(|| status(&hub, "PolicySet", "s")["compliant"].take(), "NonCompliant");
    becomes(|| [delivered(&hub, "p"), delivered(&hub, "q")], [[true, true], [true, false]]);

    hub.home.apply(&[policy_set("s", "policies: [p, gone]")]);
    becomes(|| status(&hub, "PolicySet", "s")["statusMessage"].take(), "Deleted policies: gone");
    becomes(|| delivered(&hub, "q"), [false, false]);
}

#[test]
fn an_empty_set_gets_no_status() {
    let hub = Hub::default();
    hub.home.apply(&[policy_set("s", "policies: []")]);
    hub.start(&[]).await_idle(1);
    assert_eq!(status(&hub, "PolicySet", "s"), Value::Null);
}

#[test]
fn a_dependency_on_a_set_follows_its_members() {
    let hub = Hub::default();
    let _controller = hub.start(&[]);
    let dependency = json!({"apiVersion": format!("{GROUP}/v1beta1"), "kind": "PolicySet", "name": "s", "compliance": "Compliant"});
    hub.place(&with(policy("p", ""), &json!({"spec": {"dependencies": [dependency]}}).to_string()));
    let names = || -> Value {
        let dependencies = hub.replica(0, "p")["spec"]["dependencies"].take();
        dependencies.as_array().into_iter().flatten().map(|each| each["name"].clone()).collect()
    };
    becomes(names, json!(["s"]));
    hub.home.apply(&[policy_set("s", "policies: [x, z]")]);
    becomes(names, json!([hub.replica_name("x"), hub.replica_name("z")]));
}

#[test]
fn decisions_that_cannot_be_read_remove_no_replica() {
    let hub = Hub::default();
    hub.place(&policy("p", ""));
    let controller = hub.start(&[]);
    becomes(|| delivered(&hub, "p"), [true, true]);
    drop(controller);

    let role = format!("strew-{}", hub.home.name);
    let mut rules = hub.home.get("ClusterRole", &role)["rules"].take();
    rules.as_array_mut().unwrap().retain(|rule| rule["apiGroups"] == json!([GROUP]));
    hub.home.patch("ClusterRole", &role, &json!({"rules": rules}).to_string());
    let controller = Controller::start(&mut hub.propagator(), hub.home.plane.scratch());
    becomes(
        || controller.metric("strew_reconciles_total", r#"root-policy-spec",result="error""#) > 0.0,
        true,
    );
    assert_eq!(controller.metric("strew_writes_total", ""), 0.0);
    assert_eq!(delivered(&hub, "p"), [true, true]);
}
