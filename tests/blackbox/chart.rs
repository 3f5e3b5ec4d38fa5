//! The Helm chart, against a real API server.

use std::process::Command;

use reqwest::Method;
use serde_json::{Value, json};
use strew_test_support::*;

fn objects(values: &str) -> Vec<Value> {
    chart("krci", values).exits(0).objects()
}

fn only(objects: &[Value], kind: &str) -> Value {
    objects.iter().find(|object| object["kind"] == kind).unwrap().clone()
}

#[test]
fn every_api_is_accepted_under_the_restricted_level_of_pod_security() {
    let admission = "admission.enabled=true,admission.secretName=tls,admission.caBundle=pem";
    for (api, more) in [
        ("applicationset", "shard=east"),
        ("policy", admission),
        ("pipeline", admission),
        (
            "promotion",
            &format!(
                "{admission},receivers.baseUrl=https://h.example.com/k,receivers.ingress.enabled=true"
            ),
        ),
    ] {
        let namespace = Namespace::create(ControlPlane::shared(), format!("chart-{api}"));
        let level = json!({"pod-security.kubernetes.io/enforce": "restricted"});
        let path = format!("/api/v1/namespaces/{}", namespace.name);
        namespace.plane.expect(Method::PATCH, &path, &json!({"metadata": {"labels": level}}));
        namespace.apply(&[yaml("{apiVersion: v1, kind: ServiceAccount, metadata: {name: strew}}")]);
        let check = |manifests: &str| {
            let mut kubectl = Command::new(provision("kubernetes", "kubectl"));
            kubectl.env("KUBECONFIG", namespace.admin_kubeconfig());
            Outcome::of(kubectl.args(["create", "--dry-run=server", "-f", "-"]), manifests)
        };

        let values = "networkPolicy.enabled=true,replicas=2,monitoring.dashboard=true,modules.shards.configMap.name=code";
        let mut all =
            chart(&namespace.name, &format!("api={api},{values},{more}")).exits(0).objects();
        // Every release has this role under one name, so another test may have made it.
        all.retain(|it| {
            it["kind"] != "ServiceAccount" && name_of(it) != "kargo-controller-read-secrets"
        });
        check(&stream(&all)).exits(0).prints("poddisruptionbudget");

        // The level is enforced on pods, not on Deployments.
        let template = only(&all, "Deployment")["spec"]["template"].take();
        let pod = with(template, "{apiVersion: v1, kind: Pod, metadata: {name: p}}");
        check(&pod.to_string()).exits(0);
        check(&with(pod, "spec: {hostPID: true}").to_string()).exits(1).says("PodSecurity");
    }
}

#[test]
fn values_that_are_misspelt_or_at_odds_are_refused() {
    for (values, cause) in [
        ("replica=2", "replica"),
        ("receivers.baseUrl=https://h.example.com", "needs api=promotion"),
        ("api=policies", "api"),
        ("admission.enabled=true", "ApplicationSets have no admission webhook"),
        ("api=policy,admission.enabled=true,admission.secretName=tls", "go together"),
    ] {
        chart("krci", values).exits(1).says(cause);
    }
}

#[test]
fn the_usual_values_reach_the_pod() {
    let all = objects(concat!(
        "imagePullSecrets[0].name=login,serviceAccount.annotations.role=r,podAnnotations.a=b,",
        r"podLabels.team=t,podLabels.app\.kubernetes\.io/name=other,priorityClassName=high,",
        "extraEnv[0].name=E,extraVolumes[0].name=v,extraVolumeMounts[0].name=v,nodeSelector.os=linux,",
        "tolerations[0].key=k,affinity.nodeAffinity.x=y,topologySpreadConstraints[0].maxSkew=1",
    ));
    let deployment = only(&all, "Deployment")["spec"].take();
    let (pod, selected) = (&deployment["template"], &deployment["selector"]["matchLabels"]);
    assert_eq!(pod["metadata"]["labels"], with(selected.clone(), "team: t"));
    assert_eq!(only(&all, "ServiceAccount")["metadata"]["annotations"]["role"], "r");
    for (pointer, value) in [
        ("/metadata/annotations/a", json!("b")),
        ("/spec/imagePullSecrets/0/name", json!("login")),
        ("/spec/priorityClassName", json!("high")),
        ("/spec/nodeSelector/os", json!("linux")),
        ("/spec/tolerations/0/key", json!("k")),
        ("/spec/affinity/nodeAffinity/x", json!("y")),
        ("/spec/topologySpreadConstraints/0/maxSkew", json!(1)),
        ("/spec/volumes/1/name", json!("v")),
        ("/spec/containers/0/volumeMounts/1/name", json!("v")),
        ("/spec/containers/0/env/1/name", json!("E")),
    ] {
        assert_eq!(pod.pointer(pointer), Some(&value), "{pointer}");
    }
}

#[test]
fn cert_manager_issues_the_certificate_that_the_pod_mounts() {
    let all = objects("api=pipeline,admission.enabled=true");
    let certificate = only(&all, "Certificate")["spec"].take();
    assert_eq!(certificate["dnsNames"], json!(["strew.krci.svc"]));
    let volumes = only(&all, "Deployment")["spec"]["template"]["spec"]["volumes"].take();
    assert_eq!(volumes[1]["secret"]["secretName"], certificate["secretName"]);
    let hook = only(&all, "ValidatingWebhookConfiguration")["webhooks"][1].take();
    assert_eq!(hook["clientConfig"]["service"]["path"], "/validate-v2-edp-epam-com-v1-stage");
}

#[test]
fn the_alerts_and_the_dashboard_ask_only_for_metrics_that_are_served() {
    let namespace = Namespace::default();
    let set = annotated(list_set("s", &["a"]), "strew.dev/deletion-brake", "0,0%");
    namespace.apply(&[module_config_map("m", b"junk", ""), module_set("t", "m", "{}"), set]);
    let staged = with(rollouts::staged_set(&[], ""), "metadata: {name: u}");
    namespace.apply(&[
        rollouts::closed_gate("g", "match: {parents: [v]}"),
        staged,
        list_set("v", &[]),
    ]);
    let controller = namespace.start(&["--enable-progressive-syncs"]);
    becomes(|| namespace.applications(), ["s-a"]);
    namespace.patch("ApplicationSet", "s", "spec: {generators: [list: {elements: []}]}");

    let world = kargo::World::default();
    let project = kargo::Project::new(&world);
    let promoter = project.start();
    project.apply(&[kargo::stage(
        "dev",
        "{direct: true}",
        "[{uses: compose-output, config: {a: b}}]",
    )]);
    project.promote("dev", &project.supply());

    let all = objects("monitoring.prometheus=true,monitoring.dashboard=true");
    let rules = only(&all, "PrometheusRule")["spec"]["groups"][0]["rules"].take();
    let file = Folder::with(&[("rules.yaml", &only(&all, "PrometheusRule")["spec"].to_string())]);
    succeed(program("promtool").args(["check", "rules"]).arg(file.path().join("rules.yaml")));
    let dashboard = yaml(only(&all, "ConfigMap")["data"]["strew.json"].as_str().unwrap());
    let panels = dashboard["panels"].as_array().unwrap().iter().map(|panel| &panel["targets"][0]);
    for query in rules.as_array().unwrap().iter().chain(panels) {
        let (before, _) = query["expr"].as_str().unwrap().split_once('{').unwrap();
        let name = before.rsplit('(').next().unwrap();
        eventually(|| {
            let served = [&controller, &promoter]
                .map(|it| it.fetch("metrics", "/metrics").text().unwrap())
                .concat();
            let mut names = served.lines().filter_map(|line| line.split(['{', ' ']).next());
            names.any(|served| served == name).then_some(()).ok_or(name)
        });
    }
}

#[test]
fn with_capsule_it_makes_a_tenant_that_strew_owns() {
    let all = objects("api=pipeline,tenancyEngine=capsule,capsuleTenant.spec.cordoned=false");
    let tenant = only(&all, "Tenant");
    assert_eq!(name_of(&tenant), "edp-workload-krci");
    let owner = json!({"kind": "ServiceAccount", "name": "system:serviceaccount:krci:strew"});
    assert_eq!(tenant["spec"], json!({"cordoned": false, "owners": [owner]}));
}
