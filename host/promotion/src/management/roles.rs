//! The accounts, roles and bindings that every Project has.

use std::sync::Arc;

use go_labels::Selector;
use serde_json::{Value, json};
use strew_engine::{Filter, Halt, Key, Kind, Object, Source, Write};
use strew_sandbox::Error;

use crate::lookup::existence;
use crate::operator::Pass;
use crate::{ANALYSIS_RUN, STAGE};

const RBAC: &str = "rbac.authorization.k8s.io";
const ACCOUNT: Kind = Kind::known("v1", "ServiceAccount");
const READ: &str = "get list watch";

pub fn ensure_all(pass: &Pass, project: &Object) -> Result<(), Halt> {
    let (project, home) = (project.name(), &pass.operator.settings().kargo_namespace);
    let controllers = Source::new(ACCOUNT, Some(home))
        .labelled(Selector::equals("app.kubernetes.io/component", "controller"));
    for controller in pass.reader.list(&controllers, Filter::All, existence)? {
        let binding = rbac("RoleBinding", project, &format!("{}-read-secrets", controller.name()));
        ensure(
            pass,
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
            ensure(pass, object)?;
        }
    }
    let [mut role, binding] = cluster_wide(project);
    role.set("rules", &json!([{"apiGroups": [STAGE.group()], "resources": ["projects"], "resourceNames": [project], "verbs": ["delete", "update"]}]));
    let binding = bound(binding, "ClusterRole", role.name(), &Key::new(project, "kargo-admin"));
    ensure(pass, role).and_then(|()| ensure(pass, binding))
}

/// Deletes a Project's cluster-wide role and binding. The rest goes with the namespace.
pub fn delete_cluster_wide(pass: &Pass, project: &str) -> Result<(), Halt> {
    cluster_wide(project).iter().try_for_each(|object| {
        live(pass, object)?.map_or(Ok(()), |live| pass.write(&Write::Delete(live)))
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
fn ensure(pass: &Pass, wanted: Object) -> Result<(), Halt> {
    let rules = |object: &Object| object.get::<Value>("rules").ok();
    match live(pass, &wanted)? {
        None => pass.create(wanted),
        Some(live) if rules(&live) != rules(&wanted) => {
            pass.edit(&live, |live| live.copy_field("rules", &wanted))
        }
        Some(_) => Ok(()),
    }
}

fn live(pass: &Pass, object: &Object) -> crate::Result<Option<Arc<Object>>> {
    Ok(pass
        .operator
        .writer
        .get_live(&object.kind, &object.key())
        .map_err(Error::unavailable)?
        .map(Arc::new))
}
