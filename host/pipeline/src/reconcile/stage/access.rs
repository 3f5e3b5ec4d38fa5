//! Who may use a Stage's namespace, and how its pods get at the registry.

use serde_json::{Value, json};
use strew_engine::{Key, Kind, Object, ReconcileError};

use super::target::{Presence, Target};
use crate::lookup::{not_found, same_data};
use crate::reconcile::context::Consult;
use crate::settings::{Platform, SecretManager};
use crate::spec::Stage;

const RBAC: &str = "rbac.authorization.k8s.io";
const ROLE: Kind = Kind::known("rbac.authorization.k8s.io/v1", "Role");
const ROLE_BINDING: Kind = Kind::known("rbac.authorization.k8s.io/v1", "RoleBinding");
const SERVICE_ACCOUNT: Kind = Kind::known("v1", "ServiceAccount");
const SECRET_STORE: Kind = Kind::known("external-secrets.io/v1beta1", "SecretStore");
const EXTERNAL_SECRET: Kind = Kind::known("external-secrets.io/v1beta1", "ExternalSecret");

const PULL_SECRET: &str = "regcred";
const ESO_ROLE: &str = "external-secret-integration";
const ESO_ACCOUNT: &str = "secret-manager";
const ESO_STORE: &str = "edp-system";

pub fn provide(target: &Target) -> Result<(), ReconcileError> {
    let (stage, settings) = (target.stage, &target.context.operator.provisioning);
    if settings.platform_type == Platform::Openshift {
        target.ensure(registry_viewers(stage))?;
    }
    let admins = settings.admin_groups(stage.tenant()).map(|name| group(&name));
    target.ensure(binding(
        &stage.spec.namespace,
        "tenant-admin",
        ("ClusterRole", "admin"),
        &admins,
    ))?;
    match settings.secret_manager {
        SecretManager::None => Ok(()),
        SecretManager::Own => copy_pull_secret(target),
        SecretManager::Eso => {
            target.require(&Object::blank(ROLE, stage.tenant(), ESO_ROLE))?;
            let account = Object::blank(SERVICE_ACCOUNT, &stage.spec.namespace, ESO_ACCOUNT);
            let objects =
                [account, secret_readers(stage), secret_store(stage), external_secret(stage)];
            objects.into_iter().try_for_each(|object| target.ensure(object))
        }
    }
}

pub fn revoke_registry(target: &Target) -> Result<(), ReconcileError> {
    match target.context.operator.provisioning.platform_type {
        Platform::Openshift => revoke(target, &registry_viewers(target.stage)),
        Platform::Kubernetes => Ok(()),
    }
}

/// Whoever next created a namespace of that name could else read the tenant's Secrets.
pub fn revoke_secrets(target: &Target) -> Result<(), ReconcileError> {
    match target.context.operator.provisioning.secret_manager {
        SecretManager::Eso => revoke(target, &secret_readers(target.stage)),
        SecretManager::None | SecretManager::Own => Ok(()),
    }
}

fn revoke(target: &Target, binding: &Object) -> Result<(), ReconcileError> {
    match target.find(binding)? {
        Presence::Present(live) => target.delete(live),
        Presence::Absent => Ok(()),
        Presence::Forbidden(error) => Err(error),
    }
}

fn copy_pull_secret(target: &Target) -> Result<(), ReconcileError> {
    let key = Key::new(target.stage.tenant(), PULL_SECRET);
    let original = target.context.lookup().single(Kind::SECRET, &key, same_data)?;
    let original = original.ok_or_else(|| not_found(&Kind::SECRET, &key))?;
    let mut copy = Object::blank(Kind::SECRET, &target.stage.spec.namespace, PULL_SECRET);
    copy.copy_field("type", &original);
    copy.copy_field("data", &original);
    target.ensure(copy)
}

fn registry_viewers(stage: &Stage) -> Object {
    let namespace = &stage.spec.namespace;
    let accounts = group(&format!("system:serviceaccounts:{namespace}"));
    let name = format!("sa-registry-viewer-{namespace}");
    binding(stage.tenant(), &name, ("ClusterRole", "registry-viewer"), &[accounts])
}

fn secret_readers(stage: &Stage) -> Object {
    let namespace = &stage.spec.namespace;
    let account =
        json!({"kind": SERVICE_ACCOUNT.name, "name": ESO_ACCOUNT, "namespace": namespace});
    binding(stage.tenant(), &format!("eso-{namespace}"), ("Role", ESO_ROLE), &[account])
}

fn secret_store(stage: &Stage) -> Object {
    let provider = json!({
        "remoteNamespace": stage.tenant(),
        "auth": {"serviceAccount": {"name": ESO_ACCOUNT}},
        "server": {"caProvider": {"type": "ConfigMap", "name": "kube-root-ca.crt", "key": "ca.crt"}},
    });
    let mut store = Object::blank(SECRET_STORE, &stage.spec.namespace, ESO_STORE);
    store.set("spec", &json!({"provider": {"kubernetes": provider}}));
    store
}

fn external_secret(stage: &Stage) -> Object {
    let original = json!({
        "key": PULL_SECRET, "property": ".dockerconfigjson",
        "conversionStrategy": "Default", "decodingStrategy": "None",
    });
    let template = json!({
        "engineVersion": "v2",
        "type": "kubernetes.io/dockerconfigjson",
        "data": {".dockerconfigjson": "{{ .secretValue | toString }}"},
    });
    let spec = json!({
        "secretStoreRef": {"kind": SECRET_STORE.name, "name": ESO_STORE},
        "refreshInterval": "1h",
        "data": [{"secretKey": "secretValue", "remoteRef": original}],
        "target": {"creationPolicy": "Owner", "deletionPolicy": "Retain", "template": template},
    });
    let mut secret = Object::blank(EXTERNAL_SECRET, &stage.spec.namespace, PULL_SECRET);
    secret.set("spec", &spec);
    secret
}

fn binding(namespace: &str, name: &str, (kind, role): (&str, &str), subjects: &[Value]) -> Object {
    let mut binding = Object::blank(ROLE_BINDING, namespace, name);
    binding.set("roleRef", &json!({"apiGroup": RBAC, "kind": kind, "name": role}));
    binding.set("subjects", &subjects);
    binding
}

fn group(name: &str) -> Value {
    json!({"apiGroup": RBAC, "kind": "Group", "name": name})
}
