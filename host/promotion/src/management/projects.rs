//! A Project and its namespace come and go together.

use std::sync::Arc;
use std::time::{Duration, Instant};

use go_kargo::go_structs;
use go_labels::Selector;
use jiff::Timestamp;
use strew_engine::{Action, Key, Memo, Object, ReconcileError, Reconciler, Source, Write, Writer};
use strew_sandbox::Error;

use super::{pruning, roles};
use crate::conditions::{ConditionStatus, Conditions, HEALTHY, READY};
use crate::lookup::{Lookup, everywhere};
use crate::model::{Stage, WarehouseStatus};
use crate::operator::{Context, Operator};
use crate::{NAMESPACE, PROJECT, Result, STAGE, WAREHOUSE, keys};

const PRUNING_INTERVAL: Duration = Duration::from_secs(3600);
/// Roles are not watched, so one that was changed is put right this late.
const ROLES_INTERVAL: Duration = Duration::from_secs(600);

pub struct Projects;

#[derive(Default)]
pub struct State {
    roles_ensured: Memo<()>,
    pruned: Option<Instant>,
}

go_structs! {
    struct Status { conditions: Conditions, stats: Stats }
    struct Stats { warehouses: Count, stages: Count }
    struct Count { count: usize, health: HealthStats }
    struct HealthStats { healthy: usize }
}

impl Reconciler for Projects {
    const NAME: &str = "project";

    type Operator = Operator;
    type Key = Key;
    type State = State;

    fn reconcile(
        &self,
        context: &Context,
        State { roles_ensured, pruned }: &mut State,
    ) -> Result<Action, ReconcileError> {
        context.with_object(&everywhere(PROJECT), |project| {
            let labelled =
                Source::new(NAMESPACE, None).labelled(Selector::equals(keys::PROJECT, "true"));
            let namespace = context.reader.get(
                &labelled,
                Key::new("", project.name()),
                Object::same_content,
            )?;
            if project.metadata.is_terminating() {
                return finalize(context, &project);
            }
            if !project.metadata.has_finalizer(keys::FINALIZER) {
                return context
                    .edit(&project, |project| project.metadata.add_finalizer(keys::FINALIZER));
            }
            let outcome = match &namespace {
                Some(namespace) if namespace.metadata.is_terminating() => {
                    return context.write(&Write::Delete(project));
                }
                Some(namespace) => {
                    context.edit(namespace, |it| it.metadata.add_finalizer(keys::FINALIZER))
                }
                None => {
                    claim_namespace(&context.writer(), project.name()).map_err(ReconcileError::from)
                }
            };
            let ensure_roles = |context: &Context| {
                roles::ensure_all(context, &project).map(|()| context.requeue_after(ROLES_INTERVAL))
            };
            let outcome = outcome.and_then(|()| context.memo(roles_ensured, ensure_roles).copied());
            let outcome = outcome.map_err(|error| context.classify(error));
            report(context, &project, &outcome)?;
            outcome?;
            if pruned.is_none_or(|last| last.elapsed() >= PRUNING_INTERVAL) {
                pruning::prune(context, project.name())?;
                *pruned = Some(Instant::now());
            }
            Ok(())
        })
    }
}

/// Makes a Project's namespace, unless it exists. One that was not marked for it is never taken.
pub fn claim_namespace(writer: &Writer, name: &str) -> Result<()> {
    match writer.get_live(&NAMESPACE, &Key::new("", name)).map_err(Error::unavailable)? {
        Some(other) if other.label(keys::PROJECT) != Some("true") => {
            Err(Error::invalid(format_args!(
                "namespace {name:?} already exists and is not labeled as a Project namespace ({}=true)",
                keys::PROJECT
            )))
        }
        Some(old) if old.metadata.is_terminating() => {
            Err(Error::unavailable(format_args!("namespace {name:?} is still being terminated")))
        }
        Some(_) => Ok(()),
        None => {
            let mut namespace = Object::blank(NAMESPACE, "", name);
            namespace.metadata.labels.insert(keys::PROJECT, "true");
            writer.write(&Write::Create(Arc::new(namespace))).map_err(Error::unavailable)
        }
    }
}

fn report(
    context: &Context,
    project: &Arc<Object>,
    outcome: &Result<(), ReconcileError>,
) -> Result<(), ReconcileError> {
    let (before, lookup): (Status, _) =
        (project.status()?, Lookup { reader: &context.reader, project: project.name() });
    let mut status = before.clone();
    match outcome {
        Ok(()) => status.conditions.set(
            READY,
            ConditionStatus::True,
            "Synced",
            "Project is synced and ready for use",
        ),
        Err(ReconcileError::Failed(error)) => {
            status.conditions.set(READY, ConditionStatus::False, "SyncFailed", &error.to_string())
        }
        Err(_) => return Ok(()),
    }
    let (warehouses, stages) =
        (lookup.all(WAREHOUSE, Object::same_content)?, lookup.all(STAGE, Object::same_content)?);
    let stages = (stages.into_iter().map(Stage::parse))
        .filter(|stage| !stage.as_ref().is_ok_and(Stage::is_control_flow));
    status.stats = Stats {
        warehouses: count(
            warehouses.iter().map(|it| Ok(it.status::<WarehouseStatus>()?.conditions)),
        ),
        stages: count(stages.map(|stage| Ok(stage?.status.conditions))),
    };
    status.conditions.stamp(&before.conditions, project, Timestamp::now());
    Write::status(project, &before, &status).iter().try_for_each(|write| context.write(write))
}

/// Counts objects by their conditions. A malformed one is not healthy; its own reconcile says why.
fn count(all: impl Iterator<Item = Result<Conditions>>) -> Count {
    let all: Vec<_> = all.collect();
    let healthy = all.iter().flatten().filter(|conditions| conditions.is_true(HEALTHY)).count();
    Count { count: all.len(), health: HealthStats { healthy } }
}

fn finalize(context: &Context, project: &Arc<Object>) -> Result<(), ReconcileError> {
    if !project.metadata.has_finalizer(keys::FINALIZER) {
        return Ok(());
    }
    roles::delete_cluster_wide(context, project.name())?;
    let namespace = context
        .operator
        .writer
        .get_live(&NAMESPACE, &Key::new("", project.name()))
        .map_err(Error::unavailable)?;
    if let Some(namespace) =
        namespace.filter(|it| it.label(keys::PROJECT) == Some("true")).map(Arc::new)
    {
        let is_kept = [project, &namespace]
            .iter()
            .any(|it| it.annotation(keys::KEEP_NAMESPACE) == Some("true"));
        let released = Write::edit(&namespace, |it| it.metadata.remove_finalizer(keys::FINALIZER))
            .map_or(Ok(namespace), |write| context.write_and_read(&write))?;
        if !is_kept && !released.metadata.is_terminating() {
            context.write(&Write::Delete(released))?;
        }
    }
    context.edit(project, |project| project.metadata.remove_finalizer(keys::FINALIZER))
}
