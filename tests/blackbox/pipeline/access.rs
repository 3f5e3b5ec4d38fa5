use base64::prelude::*;
use http::Method;
use serde_json::{Value, json};
use strew_test_support::tenant::*;
use strew_test_support::*;

use super::{deploy, deployed, exists};

const CONNECTED: &str = "app.edp.epam.com/cluster-connected";

fn decoded(secret: &Value, key: &str) -> String {
    String::from_utf8(
        BASE64_STANDARD.decode(secret["data"][key].as_str().unwrap_or_default()).unwrap(),
    )
    .unwrap()
}

#[test]
fn a_stage_on_another_cluster_gets_its_namespace_there() {
    let ((tenant, _controller), remote) = (deployed(&[]), ControlPlane::start(Crds::Own));
    tenant.0.apply(&[
        cluster_secret("far", &remote),
        with(tenant.stage("dev", 0), "spec: {clusterName: far}"),
    ]);
    tenant.await_result("Stage", "shop-dev", "success", "");
    let there = Namespace { plane: &remote, ..tenant.target("dev") };
    assert!(exists(&there) && !exists(&tenant.target("dev")));
    assert_eq!(
        there.get("RoleBinding", "tenant-admin")["subjects"][0]["name"],
        format!("{}-oidc-admins", tenant.0.name)
    );

    becomes(|| tenant.0.get("Secret", "far")["metadata"]["annotations"][CONNECTED].take(), "true");
    let config: Value =
        serde_json::from_str(&decoded(&tenant.0.get("Secret", "far-argocd-cluster"), "config"))
            .unwrap();
    assert_eq!(config, json!({"bearerToken": ADMIN_TOKEN, "tlsClientConfig": {"insecure": true}}));
    tenant.0.delete("Stage", "shop-dev");
    becomes(|| exists(&there), false);
}

#[test]
fn a_kubeconfig_cannot_run_a_program() {
    let (tenant, _controller) = deployed(&[]);
    let mut secret = cluster_secret("far", tenant.0.plane);
    let config = secret["stringData"]["config"]
        .as_str()
        .unwrap()
        .replace(r#""token":"#, r#""exec":{"command":"true"},"token":"#);
    secret["stringData"]["config"] = config.into();
    tenant.0.apply(&[secret]);
    let annotations = || tenant.0.get("Secret", "far")["metadata"]["annotations"].take();
    becomes(|| annotations()[CONNECTED].take(), "false");
    assert!(
        annotations()["app.edp.epam.com/cluster-error"].as_str().unwrap().contains("uses exec")
    );
}

#[test]
fn an_eks_cluster_gets_a_kubeconfig_with_a_signed_token() {
    let (tenant, forge) = (Tenant::default(), forge::Forge::http());
    let cluster = Server::https(axum::Router::new().fallback(async || "{}"));
    let config = json!({"awsAuthConfig": {"clusterName": "prod", "roleARN": "arn:aws:iam::222222222222:role/r"}, "tlsClientConfig": {"insecure": true}});
    let labels =
        json!({"app.edp.epam.com/secret-type": "cluster", "app.edp.epam.com/cluster-type": "irsa"});
    let data = json!({"server": cluster.url, "config": config.to_string()});
    tenant.0.apply(&[json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "prod-cluster", "labels": labels}, "stringData": data})]);
    let _controller = tenant.0.launch(tenant.operator().envs(forge.environment()));
    becomes(|| tenant.0.get("Secret", "prod").is_object(), true);
    let kubeconfig = yaml(&decoded(&tenant.0.get("Secret", "prod"), "config"));
    let token = kubeconfig["users"][0]["user"]["token"]
        .as_str()
        .unwrap()
        .strip_prefix("k8s-aws-v1.")
        .unwrap();
    let url = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(token).unwrap()).unwrap();
    for part in [
        "Action=GetCallerIdentity",
        "X-Amz-Credential=ASIAROLE",
        "x-k8s-aws-id",
        "X-Amz-Signature=",
    ] {
        assert!(url.contains(part), "{url}");
    }
}

#[test]
fn the_registrys_secret_is_copied_and_unmanaged_namespaces_must_exist() {
    let tenant = Tenant::default();
    tenant.0.apply(&[
        argo_secret("regcred", "none", json!({"key": "value"})),
        pipeline(),
        tenant.stage("dev", 0),
    ]);
    let mut command = tenant.operator();
    command
        .env("KUBECONFIG", tenant.0.admin_kubeconfig())
        .env("SECRET_MANAGER", "own")
        .env("MANAGE_NAMESPACE", "false");
    let _controller = tenant.0.launch(&mut command);
    tenant.await_result("Stage", "shop-dev", "error", "doesn't exist");
    let target = Namespace::create(tenant.0.plane, tenant.target("dev").name);
    becomes(|| decoded(&target.get("Secret", "regcred"), "key"), "value");
}

#[test]
fn the_webhooks_protect_labelled_objects_and_used_namespaces() {
    let tenant = Tenant::default();
    let (folder, certificate) = hub::tls_identity(tenant.0.plane);
    let controller = tenant.0.launch(
        tenant.operator().env("ENABLE_WEBHOOKS", "true").arg("--webhook-cert-path").arg(folder),
    );
    deploy(&tenant, &["dev"]);
    let path = |kind| format!("/validate-v2-edp-epam-com-v1-{kind}");
    let hooks = [
        ("v2.edp.epam.com/v1/stages", path("stage")),
        ("v2.edp.epam.com/v1/cdpipelines", path("cdpipeline")),
    ];
    tenant.0.register_webhooks(&controller, &certificate, &hooks);
    let refusal = |object: Value| tenant.0.try_apply(&object).err().unwrap_or_default();

    let protected = |text: usize| {
        with(
            pipeline(),
            &format!(
                "{{metadata: {{labels: {{app.edp.epam.com/edit-protection: delete-update}}}}, spec: {{description: '{text}'}}}}"
            ),
        )
    };
    // The API server takes a moment to learn of a webhook.
    let mut edits = 0..;
    becomes(
        || refusal(protected(edits.next().unwrap())).contains("protects it from modification"),
        true,
    );
    tenant.0.patch(
        "CDPipeline",
        "shop",
        "metadata: {labels: {app.edp.epam.com/edit-protection: delete}}",
    );
    let (_, reply) = tenant.0.plane.request(
        Method::DELETE,
        &format!("{}/shop", tenant.0.path("CDPipeline")),
        &Value::Null,
    );
    assert!(reply["message"].as_str().unwrap().contains("protects it from deletion"));

    let aimed_at =
        |namespace: &str| with(tenant.stage("qa", 1), &format!("spec: {{namespace: {namespace}}}"));
    assert!(
        refusal(aimed_at(&tenant.target("dev").name)).contains("already used in CDPipeline shop")
    );
    let (other, _its_controller) = deployed(&["dev"]);
    assert!(refusal(aimed_at(&other.target("dev").name)).contains("already used in the cluster"));
}

#[test]
fn on_openshift_a_project_is_requested_and_external_secrets_are_set_up() {
    let tenant = Tenant::default();
    let (projects, secrets) = ("project.openshift.io/v1", "external-secrets.io/v1beta1");
    tenant.0.plane.install_crds(&[
        open_crd(projects, "Project", "Cluster"),
        open_crd(projects, "ProjectRequest", "Cluster"),
        open_crd(secrets, "SecretStore", "Namespaced"),
        open_crd(secrets, "ExternalSecret", "Namespaced"),
    ]);
    tenant.0.apply(&[yaml("{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: external-secret-integration}}")]);
    // OpenShift would make this of the request.
    let target = Namespace::create(tenant.0.plane, tenant.target("dev").name);
    let mut command = tenant.operator();
    command.env("KUBECONFIG", tenant.0.admin_kubeconfig()).env("PLATFORM_TYPE", "openshift");
    let _controller = tenant.0.launch(command.env("SECRET_MANAGER", "eso"));
    deploy(&tenant, &["dev"]);

    tenant.0.plane.expect(
        Method::GET,
        &format!("/apis/{projects}/projectrequests/{}", target.name),
        &Value::Null,
    );
    let role = |binding: &str| {
        tenant.0.get("RoleBinding", &format!("{binding}-{}", target.name))["roleRef"]["name"].take()
    };
    assert_eq!(
        [role("sa-registry-viewer"), role("eso")],
        ["registry-viewer", "external-secret-integration"]
    );
    assert_eq!(target.get("ExternalSecret", "regcred")["spec"]["refreshInterval"], "1h");
    assert!(
        target.get("SecretStore", "edp-system").is_object()
            && target.get("ServiceAccount", "secret-manager").is_object()
    );
    tenant.0.delete("Stage", "shop-dev");
    becomes(|| role("sa-registry-viewer"), Value::Null);
}
