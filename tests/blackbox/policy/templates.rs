use serde_json::{Value, json};
use strew_test_support::hub::*;
use strew_test_support::*;

const SECRET: &str = "policy-encryption-key";

#[test]
fn a_change_evaluates_only_the_replicas_that_read_it() {
    let hub = Hub::default();
    hub.home.apply(&[config_map("sizes", json!({"dev": "s", "prod": "l"}))]);
    hub.place(&policy("p", r#"{{hub fromConfigMap "" "sizes" .ManagedClusterLabels.env hub}}"#));
    let controller = hub.start(&[]);
    let values = || [0, 1].map(|cluster| value_of(&hub.replica(cluster, "p")));
    becomes(values, ["s", "s"]);
    controller.await_idle(3);
    let calls = || controller.metric("strew_module_calls_total", r#"module="template""#);
    let before = calls();

    hub.report(0, "p", "Compliant");
    hub.home.apply(&[managed_cluster(&hub.clusters[1].name, "prod")]);
    becomes(values, ["s", "l"]);
    controller.await_idle(3);
    assert_eq!(calls(), before + 1.0);
    hub.home.apply(&[config_map("sizes", json!({"dev": "m", "prod": "xl"}))]);
    becomes(values, ["m", "xl"]);
}

#[test]
fn a_broken_template_spoils_only_its_own_policy_and_heals() {
    let hub = Hub::default();
    let _controller = hub.start(&[]);
    hub.place(&policy("broken", r#"{{hub fromConfigMap "" "later" "key" hub}}"#));
    hub.place(&policy("sound", "{{hub .ManagedClusterName hub}}"));
    becomes(|| value_of(&hub.replica(0, "sound")), &*hub.clusters[0].name);
    becomes(
        || error_of(&hub.replica(0, "broken")).contains(r#"configmaps "later" not found"#),
        true,
    );
    hub.home.apply(&[config_map("later", json!({"key": "here"}))]);
    becomes(|| value_of(&hub.replica(0, "broken")), "here");
}

#[test]
fn one_account_never_sees_what_was_cached_for_another() {
    let hub = Hub::default();
    let (_controller, other) = (hub.start(&[]), &hub.clusters[0]);
    let account = |name: &str| json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}});
    let rbac = "rbac.authorization.k8s.io";
    let allow = |name: &str| {
        other.apply(&[json!({
            "apiVersion": format!("{rbac}/v1"), "kind": "RoleBinding", "metadata": {"name": name},
            "roleRef": {"apiGroup": rbac, "kind": "Role", "name": "reader"},
            "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": hub.home.name}],
        })]);
    };
    let rules =
        json!([{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["list", "watch"]}]);
    other.apply(&[
        config_map("c", json!({"key": "seen"})),
        json!({"apiVersion": format!("{rbac}/v1"), "kind": "Role", "metadata": {"name": "reader"}, "rules": rules}),
    ]);
    let place = |name: &str, options: &str| {
        let template = format!(r#"{{{{hub fromConfigMap "{}" "c" "key" hub}}}}"#, other.name);
        hub.place(&with(
            policy(name, &template),
            &format!("spec: {{hubTemplateOptions: {{{options}}}}}"),
        ));
    };
    let fails = |name, text: &str| becomes(|| error_of(&hub.replica(0, name)).contains(text), true);

    hub.home.apply(&[account("trusted")]);
    allow("trusted");
    place("trusted", "serviceAccountName: trusted");
    becomes(|| value_of(&hub.replica(0, "trusted")), "seen");
    place("confined", "");
    fails("confined", &format!("the namespace argument is restricted to {}", hub.home.name));
    place("guest", "serviceAccountName: guest");
    fails("guest", &format!("serviceAccountName ({}/guest) does not exist", hub.home.name));
    hub.home.apply(&[account("guest")]);
    fails("guest", "ensure the client has the list and watch permissions for the query");
    allow("guest");
    becomes(|| value_of(&hub.replica(0, "guest")), "seen");
}

#[test]
fn a_token_that_cannot_be_renewed_marks_its_replicas_until_it_can() {
    let hub = Hub::default();
    let role = format!("strew-{}", hub.home.name);
    let original = hub.home.get("ClusterRole", &role)["rules"].take();
    let rbac = "rbac.authorization.k8s.io";
    hub.home.apply(&[
        config_map("c", json!({"key": "seen"})),
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "reader"}}),
        json!({
            "apiVersion": format!("{rbac}/v1"), "kind": "RoleBinding", "metadata": {"name": "reader"},
            "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": role},
            "subjects": [{"kind": "ServiceAccount", "name": "reader", "namespace": hub.home.name}],
        }),
    ]);
    let template = format!(r#"{{{{hub fromConfigMap "{}" "c" "key" hub}}}}"#, hub.home.name);
    hub.place(&with(
        policy("p", &template),
        "spec: {hubTemplateOptions: {serviceAccountName: reader}}",
    ));
    let _controller = hub.start(&["--token-renewal=1s"]);
    becomes(|| value_of(&hub.replica(0, "p")), "seen");

    let rules = json!({"rules": original}).to_string();
    hub.home.patch("ClusterRole", &role, &rules.replace("serviceaccounts/token", "nothing"));
    becomes(
        || error_of(&hub.replica(0, "p")).contains("failed to set up the template resolver"),
        true,
    );
    hub.home.patch("ClusterRole", &role, &rules);
    becomes(|| value_of(&hub.replica(0, "p")), "seen");
}

#[test]
fn protected_values_last_through_a_restart_and_follow_a_rotated_key() {
    let hub = Hub::default();
    hub.home.apply(&[argo_secret("s", "none", json!({"token": "hunter2-hunter2"}))]);
    hub.place(&policy("p", r#"{{hub fromSecret "" "s" "token" hub}}"#));
    let controller = hub.start(&["--log-level=debug"]);
    becomes(|| super::delivered(&hub, "p"), [true, true]);
    let value = |cluster| value_of(&hub.replica(cluster, "p"));
    let before = [value(0), value(1)];
    assert!(before[0].as_str().unwrap().starts_with("$ocm_encrypted:") && before[0] != before[1]);
    becomes(|| super::status(&hub, "Policy", "p")["status"][1].is_object(), true);
    controller.await_idle(3);
    assert!(!controller.log().contains("hunter2") && !controller.log().contains("aHVudGVyMi"));
    drop(controller);

    let controller = hub.start(&[]);
    controller.await_idle(6);
    assert_eq!(controller.metric("strew_writes_total", ""), 0.0);

    let key = hub.clusters[0].get("Secret", SECRET)["data"]["key"].take();
    let aged = json!({"metadata": {"annotations": {format!("{GROUP}/last-rotated"): "2020-01-01T00:00:00Z"}}});
    hub.clusters[0].patch("Secret", SECRET, &aged.to_string());
    becomes(|| hub.clusters[0].get("Secret", SECRET)["data"]["previousKey"].take(), key);
    becomes(|| value(0) != before[0], true);
    assert_ne!(value(0), Value::Null);
    assert_eq!(value(1), before[1]);
}

#[test]
fn the_last_good_replica_is_kept_for_whoever_asks_and_the_root_says_so() {
    let (hub, keep) = (Hub::default(), "strew.dev/keep-last-good-replicas");
    let template = r#"{{hub fromConfigMap "" "c" "size" hub}}"#;
    let size = |size: &str| hub.home.apply(&[config_map("c", json!({"size": size}))]);
    let notice = |root: &str| {
        hub.home.get("Policy", root)["status"]["details"][0]["history"][0]["message"].to_string()
    };
    size("1");
    hub.place(&policy("usual", template));
    hub.place(&annotated(policy("kept", template), keep, "true"));
    hub.place(&annotated(policy("overwritten", template), keep, "false"));
    let controller = hub.start(&["--keep-last-good-replicas"]);
    let values = |root: &str| [0, 1].map(|cluster| value_of(&hub.replica(cluster, root)));
    ["usual", "kept", "overwritten"].iter().for_each(|root| becomes(|| values(root), ["1", "1"]));
    assert!(hub.replica(0, "kept")["metadata"]["annotations"][keep].is_null());

    hub.home.delete("ConfigMap", "c");
    becomes(|| values("overwritten"), [template, template]);
    for root in ["usual", "kept"] {
        becomes(
            || notice(root).contains(r#"the last good replica is kept, as its templates fail"#),
            true,
        );
        assert_eq!(values(root), ["1", "1"]);
    }

    // Only the annotation counts now. A replica that is deleted has no good state to come back to.
    drop(controller);
    let _controller = hub.start(&[]);
    becomes(|| values("usual"), [template, template]);
    becomes(|| notice("usual"), "null");
    hub.clusters[0].delete("Policy", &hub.replica_name("kept"));
    becomes(|| values("kept"), [template, "1"]);

    size("2");
    becomes(|| values("kept"), ["2", "2"]);
    becomes(|| notice("kept"), "null");
}
