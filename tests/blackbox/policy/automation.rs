use serde_json::{Value, json};
use strew_test_support::hub::*;
use strew_test_support::*;

/// AnsibleJobs are another operator's kind.
fn hub_with(mode: &str) -> (Hub<'static>, Controller) {
    let hub = Hub::default();
    hub.home.plane.install_crds(&[open_crd(
        "tower.ansible.com/v1alpha1",
        "AnsibleJob",
        "Namespaced",
    )]);
    let definition = json!({"name": "fix", "secret": "tower", "extra_vars": {"own": 1}});
    hub.place(&policy("p", ""));
    hub.home.apply(&[json!({
        "apiVersion": format!("{GROUP}/v1beta1"), "kind": "PolicyAutomation", "metadata": {"name": "a"},
        "spec": {"policyRef": "p", "mode": mode, "automationDef": definition},
    })]);
    let controller = hub.start(&[]);
    (hub, controller)
}

fn jobs(hub: &Hub) -> Vec<Value> {
    hub.home.list("AnsibleJob")
}

#[test]
fn once_makes_one_job_and_disables_itself_and_a_rerun_makes_another() {
    let (hub, _controller) = hub_with("once");
    hub.report(1, "p", "NonCompliant");
    becomes(|| hub.home.get("PolicyAutomation", "a")["spec"]["mode"].take(), "disabled");
    let ([job], cluster) = (&jobs(&hub)[..], &hub.clusters[1].name) else {
        panic!("{:?}", jobs(&hub))
    };
    let variables = &job["spec"]["extra_vars"];
    assert!(name_of(job).starts_with("a-once-"));
    assert_eq!([&variables["own"], &variables["target_clusters"]], [&json!(1), &json!([cluster])]);
    assert_eq!(variables["policy_violations"][cluster]["violation_message"], "NonCompliant");

    hub.home.patch(
        "PolicyAutomation",
        "a",
        &format!("metadata: {{annotations: {{{GROUP}/rerun: 'true'}}}}"),
    );
    becomes(|| hub.home.get("PolicyAutomation", "a")["metadata"]["annotations"].is_null(), true);
    assert_eq!(jobs(&hub).iter().filter(|job| name_of(job).starts_with("a-manual-")).count(), 1);
}

#[test]
fn every_event_makes_a_job_for_each_relapse() {
    let (hub, _controller) = hub_with("everyEvent");
    let is_noted = || {
        super::status(&hub, "PolicyAutomation", "a")["clustersWithEvent"][&hub.clusters[0].name]
            .is_object()
    };
    for count in [1, 2] {
        hub.report(0, "p", "NonCompliant");
        becomes(is_noted, true);
        hub.report(0, "p", "Compliant");
        becomes(is_noted, false);
        assert_eq!(jobs(&hub).len(), count);
    }
}
