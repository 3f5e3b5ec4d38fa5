//! The accounts, roles and bindings that every Project has.

use std::sync::Arc;

use go_labels::Selector;
use serde_json::{Value, json};
use strew_engine::{Filter, Key, Kind, Object, ReconcileError, Source, Write};
use strew_sandbox::Error;

use crate::lookup::existence;
use crate::operator::Context;
use crate::{ANALYSIS_RUN, STAGE};

const RBAC: &str = "rbac.authorization.k8s.io";
const ACCOUNT: Kind = Kind::known("v1", "ServiceAccount");
const READ: &str = "get list watch";

pub fn ensure_all(context: &Context, project: &Object) -> Result<(), ReconcileError> {
    let (project, home) = (project.name(), &context.operator.settings().kargo_namespace);
    let controllers = Source::new(ACCOUNT, Some(home))
        .labelled(Selector::equals("app.kubernetes.io/component", "controller"));
    for controller in context.reader.list(&controllers, Filter::All, existence)? {
        let binding = rbac("RoleBinding", project, &format!("{}-read-secrets", controller.name()));
        ensure(
            context,
            bound(binding, "ClusterRole", "kargo-controller-read-secrets", &controller.key()),
        )?;
    }
    for (name, rules) in user_roles() {
        let mut role = rbac("Role", project, name);
        role.set("rules", &rules);
        let binding =
            bound(rbac("RoleBinding", project, name), "Role", name, &Key::new(project, name));
        for mut object in [Object::blank(ACCOUNT, project, name), role, binding] {
            object.metadata.annotations.insert("rbac.kargo.akuity.io/managed", "true");
            ensure(context, object)?;
        }
    }
    let [mut role, binding] = cluster_wide(project);
    role.set("rules", &json!([{"apiGroups": [STAGE.group()], "resources": ["projects"], "resourceNames": [project], "verbs": ["delete", "update"]}]));
    let binding = bound(binding, "ClusterRole", role.name(), &Key::new(project, "kargo-admin"));
    ensure(context, role).and_then(|()| ensure(context, binding))
}

/// Deletes a Project's cluster-wide role and binding. The rest goes with the namespace.
pub fn delete_cluster_wide(context: &Context, project: &str) -> Result<(), ReconcileError> {
    cluster_wide(project).iter().try_for_each(|object| {
        live(context, object)?.map_or(Ok(()), |live| context.write(&Write::Delete(live)))
    })
}

fn cluster_wide(project: &str) -> [Object; 2] {
    ["ClusterRole", "ClusterRoleBinding"]
        .map(|kind| rbac(kind, "", &format!("kargo-project-admin-{project}")))
}

fn user_roles() -> [(&'static str, Vec<Value>); 3] {
    let rule = |group: &str, resources: &str, verbs: &str| json!({"apiGroups": [group], "resources": Vec::from_iter(resources.split(' ')), "verbs": Vec::from_iter(verbs.split(' '))});
    let (kargo, argo) = (STAGE.group().to_owned(), ANALYSIS_RUN.group().to_owned());
    let viewing = vec![
        rule("", "configmaps events serviceaccounts", READ),
        rule(RBAC, "rolebindings roles", READ),
        rule(&kargo, "freights promotions stages warehouses projectconfigs", READ),
        rule(&argo, "analysisruns analysistemplates", READ),
    ];
    let promoting = [
        viewing.clone(),
        vec![
            rule(&kargo, "stages", "promote"),
            rule(&kargo, "promotions", "create"),
            rule(&kargo, "freights/status", "patch"),
        ],
    ]
    .concat();
    let managing = vec![
        rule("", "configmaps secrets serviceaccounts", "*"),
        rule(RBAC, "rolebindings roles", "*"),
        rule(&kargo, "freights projectconfigs promotiontasks stages warehouses", "*"),
        rule(&kargo, "promotions", "delete patch"),
        rule(&argo, "analysisruns", "delete"),
        rule(&argo, "analysistemplates", "*"),
    ];
    [
        ("kargo-admin", [promoting.clone(), managing].concat()),
        ("kargo-promoter", promoting),
        ("kargo-viewer", viewing),
    ]
}

fn rbac(kind: &str, namespace: &str, name: &str) -> Object {
    Object::blank(Kind::new(&format!("{RBAC}/v1"), kind), namespace, name)
}

fn bound(mut binding: Object, kind: &str, role: &str, account: &Key) -> Object {
    binding.set("roleRef", &json!({"apiGroup": RBAC, "kind": kind, "name": role}));
    binding.set(
        "subjects",
        &json!([{"kind": "ServiceAccount", "name": account.name, "namespace": account.namespace}]),
    );
    binding
}

/// Creates an object or restores its rules. Whoever else has been bound to a role stays bound.
fn ensure(context: &Context, wanted: Object) -> Result<(), ReconcileError> {
    let rules = |object: &Object| object.get::<Value>("rules").ok();
    match live(context, &wanted)? {
        None => context.create(wanted),
        Some(live) if rules(&live) != rules(&wanted) => {
            context.edit(&live, |live| live.copy_field("rules", &wanted))
        }
        Some(_) => Ok(()),
    }
}

fn live(context: &Context, object: &Object) -> crate::Result<Option<Arc<Object>>> {
    Ok(context
        .operator
        .writer
        .get_live(&object.kind, &object.key())
        .map_err(Error::unavailable)?
        .map(Arc::new))
}
