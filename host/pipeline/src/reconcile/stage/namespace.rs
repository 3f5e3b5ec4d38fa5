//! The namespace that a Stage deploys to, which goes with the Stage only if it came with it.

use std::sync::Arc;

use serde_json::json;
use strew_engine::{Kind, Object, ReconcileError, Write};
use strew_sandbox::Error;

use super::target::{Presence, Target};
use crate::lookup::same_spec;
use crate::reconcile::context::Consult;
use crate::settings::Platform;
use crate::{NAMESPACE, TENANT_LABEL};

const PROJECT: Kind = Kind::known("project.openshift.io/v1", "Project");
const PROJECT_REQUEST: Kind = Kind::known("project.openshift.io/v1", "ProjectRequest");

/// On a Stage: the UID of the namespace that it created, or empty. The namespace cannot bear the
/// mark, since OpenShift drops what a project's request is labelled or annotated with.
const CREATED: &str = "strew.dev/created-namespace";

/// In its place while the namespace is being created, since strew may never hear the answer.
const ASKED: &str = "asked";

/// Marks a Stage that no controller has acted for yet.
pub fn open_record(stage: &mut Object) {
    if stage.metadata.annotations.get(CREATED).is_none() {
        stage.metadata.annotations.insert(CREATED, "");
    }
}

pub fn provide(target: &Target) -> Result<(), ReconcileError> {
    let Target { context, stage, .. } = target;
    let mut namespace = named(target);
    if !context.operator.provisioning.manages_namespaces() {
        return target.require(&namespace);
    }
    match target.find(&namespace)? {
        Presence::Present(live) if live.metadata.is_terminating() => {
            return Err(Error::unavailable(format_args!("{live} is still being deleted")).into());
        }
        Presence::Present(live) if stage.object.annotation(CREATED) == Some(ASKED) => {
            let own = Some(&*live).filter(|live| was_created_by(&stage.object, live));
            return record(target, &stage.object, own);
        }
        Presence::Present(_) => return Ok(()),
        Presence::Absent | Presence::Forbidden(_) => {}
    }
    if namespace.kind == PROJECT {
        namespace.kind = PROJECT_REQUEST;
    }
    namespace.metadata.labels.insert(TENANT_LABEL, stage.tenant());
    let pipeline = context.lookup().pipeline(&stage.pipeline(), same_spec)?;
    let parameters = json!({"stage": stage.spec.name, "cluster": stage.spec.cluster_name});
    let transformed = context
        .blueprint(&pipeline)
        .evaluation()
        .apply_transforms_to(namespace, parameters.to_string())?;
    let Some(namespace) = transformed else { return Ok(()) };
    let ask = Write::edit(&stage.object, |stage| stage.metadata.annotations.insert(CREATED, ASKED));
    let asking = ask.map_or(Ok(stage.object.clone()), |write| context.write_and_read(&write))?;
    let Some(created) = target.create(namespace)? else { return record(target, &asking, None) };
    if context.operator.provisioning.tenancy_engine == "capsule" && stage.remote_cluster().is_none()
    {
        tracing::info!("Capsule adds {created} to the Tenant that strew's account owns");
    }
    record(target, &asking, Some(&created))
}

fn record(
    target: &Target,
    stage: &Arc<Object>,
    created: Option<&Object>,
) -> Result<(), ReconcileError> {
    let uid = created.and_then(|it| it.metadata.uid.as_deref()).unwrap_or_default();
    target.context.edit(stage, |stage| stage.metadata.annotations.insert(CREATED, uid))
}

/// Says whether the namespace is gone or going.
pub fn remove(target: &Target) -> Result<bool, ReconcileError> {
    if !target.context.operator.provisioning.manages_namespaces() {
        return Ok(false);
    }
    let namespace = named(target);
    match target.find(&namespace)? {
        Presence::Absent => Ok(true),
        Presence::Present(live) if live.metadata.is_terminating() => Ok(true),
        Presence::Present(live) if was_created_by(&target.stage.object, &live) => {
            target.delete(live).map(|()| true)
        }
        Presence::Present(_) | Presence::Forbidden(_) => {
            tracing::info!("leaving {namespace}, since nothing shows that this Stage created it");
            Ok(false)
        }
    }
}

fn was_created_by(stage: &Object, namespace: &Object) -> bool {
    let (stage, namespace) = (&stage.metadata, &namespace.metadata);
    match stage.annotations.get(CREATED) {
        Some(uid) if uid != ASKED => namespace.uid.as_deref() == Some(uid),
        // The Go operator keeps no record. What it creates has the label, and is no older.
        _ => {
            namespace.labels.get(TENANT_LABEL) == Some(&stage.namespace)
                && namespace.creation_timestamp >= stage.creation_timestamp
        }
    }
}

fn named(target: &Target) -> Object {
    let kind = match target.context.operator.provisioning.platform_type {
        Platform::Kubernetes => NAMESPACE,
        Platform::Openshift => PROJECT,
    };
    Object::blank(kind, "", &target.stage.spec.namespace)
}
