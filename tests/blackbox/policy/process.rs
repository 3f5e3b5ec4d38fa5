use http::Method;
use reqwest::blocking::Client;
use reqwest::tls::Version;
use serde_json::{Value, json};
use strew_test_support::hub::*;
use strew_test_support::*;

#[test]
fn the_api_server_refuses_what_the_webhooks_deny() {
    let hub = Hub::default();
    let (folder, certificate) = tls_identity(hub.home.plane);
    let controller =
        hub.start(&["--enable-webhooks", &format!("--webhook-cert-dir={}", folder.display())]);
    let path = |kind| format!("/validate-policy-open-cluster-management-io-{kind}");
    let hooks = [
        ("policy.open-cluster-management.io/v1/policies", path("v1-policy")),
        ("policy.open-cluster-management.io/v1beta1/policysets", path("v1beta1-policyset")),
    ];
    hub.home.register_webhooks(&controller, &certificate, &hooks);
    let refusal = |object: &Value| hub.home.try_apply(object).err().unwrap_or_default();

    // The API server takes a moment to learn of a webhook.
    let mut names = (0..).map(|number| format!("p{number}"));
    let without_action = |name: String| with(policy(&name, ""), "spec: {remediationAction: null}");
    becomes(
        || refusal(&without_action(names.next().unwrap())).contains("cannot both be unset"),
        true,
    );
    let longest = "x".repeat(62 - hub.home.name.len());
    assert_eq!(refusal(&policy(&longest, "")), "");
    assert!(refusal(&policy(&format!("{longest}x"), "")).contains("cannot exceed 62 characters"));
    let set = policy_set("s", "{policies: [p], exclusions: [{policyName: q, clusterNames: [a]}]}");
    assert!(refusal(&set).contains("is not listed in spec.policies: q"));
}

#[test]
fn secure_metrics_need_permission_and_the_least_tls_version() {
    let hub = Hub::default();
    let folder = format!("--metrics-cert-dir={}", tls_identity(hub.home.plane).0.display());
    let controller = hub.start(&["--secure-metrics", &folder, "--tls-min-version=VersionTLS13"]);
    let scrape = |token: &str, version| {
        let client = Client::builder()
            .no_proxy()
            .tls_danger_accept_invalid_certs(true)
            .tls_version_max(version);
        let request = client
            .build()
            .unwrap()
            .get(format!("https://{}/metrics", controller.address("metrics")));
        request.bearer_auth(token).send().ok().map(|response| response.status().as_u16())
    };
    let statuses = ["guess", &hub.home.token_of("strew"), ADMIN_TOKEN]
        .map(|token| scrape(token, Version::TLS_1_3));
    assert_eq!(statuses, [401, 403, 200].map(Some));
    assert_eq!(scrape(ADMIN_TOKEN, Version::TLS_1_2), None);
}

#[test]
fn klogs_flags_are_taken_and_controller_runtimes_metrics_and_events_are_served() {
    let hub = Hub::default();
    hub.place(&policy("p", ""));
    let controller = hub.start(&[
        "-v=2",
        "--vmodule=reflector=4",
        "--logtostderr=true",
        "--stderrthreshold=INFO",
    ]);
    controller.await_log("klog's flags for files and headers have no effect");
    hub.home.await_event("PolicyPropagation");
    let event = hub.home.list("Event").remove(0);
    assert!(event["eventTime"].is_string() && event["action"] == "PolicyPropagation", "{event}");

    for (name, workers) in [
        ("root-policy-spec", 2.0),
        ("replicated-policy", 10.0),
        ("root-policy-status", 5.0),
        ("policy-set", 1.0),
        ("policy-automation", 1.0),
        ("policy-metrics", 5.0),
        ("policy-encryption-keys", 10.0),
    ] {
        let label = format!("controller={name:?}");
        assert_eq!(
            controller.metric("controller_runtime_max_concurrent_reconciles", &label),
            workers,
            "{name}"
        );
    }
    let successes = r#"controller="replicated-policy",result="success""#;
    becomes(|| controller.metric("controller_runtime_reconcile_total", successes) >= 2.0, true);
}

#[test]
fn openshifts_profile_chooses_the_key_exchanges() {
    let hub = Hub::default();
    hub.home.plane.install_crds(&[open_crd("config.openshift.io/v1", "APIServer", "Cluster")]);
    let profile = json!({"type": "Custom", "custom": {"groups": ["secp384r1"]}});
    let server = json!({
        "apiVersion": "config.openshift.io/v1", "kind": "APIServer", "metadata": {"name": "cluster"},
        "spec": {"tlsSecurityProfile": profile},
    });
    let path = "/apis/config.openshift.io/v1/apiservers";
    hub.home.plane.request(Method::DELETE, path, &Value::Null);
    hub.home.plane.expect(Method::POST, path, &server);
    let controller = hub.start(&["--secure-metrics"]);
    let connects = |group| {
        let mut client = program("openssl");
        client.args(["s_client", "-groups", group, "-connect", &controller.address("metrics")]);
        Outcome::of(&mut client, "").code == 0
    };
    assert_eq!(["P-384", "X25519"].map(connects), [true, false]);
    hub.home.plane.request(Method::DELETE, path, &Value::Null);
}

#[test]
fn a_change_of_openshifts_tls_profile_stops_it_cleanly() {
    let hub = Hub::default();
    hub.home.plane.install_crds(&[open_crd("config.openshift.io/v1", "APIServer", "Cluster")]);
    hub.home.plane.request(Method::DELETE, "/apis/config.openshift.io/v1/apiservers", &Value::Null);
    let mut controller = hub.start(&[]);
    let server = json!({
        "apiVersion": "config.openshift.io/v1", "kind": "APIServer", "metadata": {"name": "cluster"},
        "spec": {"tlsSecurityProfile": {"type": "Modern"}},
    });
    hub.home.plane.expect(Method::POST, "/apis/config.openshift.io/v1/apiservers", &server);
    assert_eq!(controller.await_exit(), Some(0));
}

#[test]
fn it_leads_through_upstreams_lease_and_refuses_to_never_rotate() {
    let hub = Hub::default();
    Outcome::of(hub.propagator().arg("--encryption-key-rotation=0"), "").exits(1);
    let controller = hub.start(&["--leader-elect"]);
    becomes(|| controller.metric("strew_leader", ""), 1.0);
    assert!(hub.home.get("Lease", "policy-propagator.open-cluster-management.io").is_object());
}
