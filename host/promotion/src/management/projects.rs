//! A Project and its namespace come and go together.

use std::sync::Arc;
use std::time::{Duration, Instant};

use go_kargo::go_structs;
use go_labels::Selector;
use jiff::Timestamp;
use strew_engine::{Halt, Key, Memo, Next, Object, Reads, Reconciler, Source, Turn, Write, Writer};
use strew_sandbox::Error;

use super::{pruning, roles};
use crate::conditions::{ConditionStatus, Conditions, HEALTHY, READY};
use crate::lookup::{Lookup, everywhere};
use crate::model::{Stage, WarehouseStatus};
use crate::operator::{Operator, Pass};
use crate::{NAMESPACE, PROJECT, Result, STAGE, WAREHOUSE, keys};

const PRUNING_INTERVAL: Duration = Duration::from_secs(3600);
/// Roles are not watched, so one that was changed is put right this late.
const ROLES_INTERVAL: Duration = Duration::from_secs(600);

pub struct Projects(pub Arc<Operator>);

#[derive(Default)]
pub struct State {
    watching: Option<Reads>,
    roles_ensured: Memo<Result<(), Halt>>,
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
    type Key = Key;
    type State = State;

    fn reconcile(
        &self,
        turn: &Turn<Key>,
        State { watching, roles_ensured, pruned }: &mut State,
    ) -> Next {
        Pass::run(&self.0, turn, &everywhere(PROJECT), watching, |pass, project| {
            let labelled =
                Source::new(NAMESPACE, None).labelled(Selector::equals(keys::PROJECT, "true"));
            let namespace =
                pass.reader.get(&labelled, Key::new("", project.name()), Object::same_content)?;
            if project.metadata.is_terminating() {
                return finalize(pass, &project);
            }
            if !project.metadata.has_finalizer(keys::FINALIZER) {
                return pass
                    .edit(&project, |project| project.metadata.add_finalizer(keys::FINALIZER));
            }
            let outcome = match &namespace {
                Some(namespace) if namespace.metadata.is_terminating() => {
                    return pass.write(&Write::Delete(project));
                }
                Some(namespace) => {
                    pass.edit(namespace, |it| it.metadata.add_finalizer(keys::FINALIZER))
                }
                None => claim_namespace(&self.0.writer, project.name()).map_err(Halt::from),
            };
            let ensure_roles = |pass: &Pass| match roles::ensure_all(pass, &project) {
                Ok(()) => (Ok(()), Some(ROLES_INTERVAL)),
                failed => (failed, None),
            };
            let outcome = outcome.and_then(|()| pass.keep(roles_ensured, ensure_roles));
            report(pass, &project, &outcome)?;
            outcome?;
            if pruned.is_none_or(|last| last.elapsed() >= PRUNING_INTERVAL) {
                pruning::prune(pass, project.name())?;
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

fn report(pass: &Pass, project: &Arc<Object>, outcome: &Result<(), Halt>) -> Result<(), Halt> {
    let (before, lookup): (Status, _) =
        (project.status()?, Lookup { reader: &pass.reader, project: project.name() });
    let mut status = before.clone();
    match outcome {
        Ok(()) => status.conditions.set(
            READY,
            ConditionStatus::True,
            "Synced",
            "Project is synced and ready for use",
        ),
        Err(Halt::Failed(error)) => {
            status.conditions.set(READY, ConditionStatus::False, "SyncFailed", &error.message)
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
    Write::status(project, &before, &status).iter().try_for_each(|write| pass.write(write))
}

/// Counts objects by their conditions. A malformed one is not healthy; its own reconcile says why.
fn count(all: impl Iterator<Item = Result<Conditions>>) -> Count {
    let all: Vec<_> = all.collect();
    let healthy = all.iter().flatten().filter(|conditions| conditions.is_true(HEALTHY)).count();
    Count { count: all.len(), health: HealthStats { healthy } }
}

fn finalize(pass: &Pass, project: &Arc<Object>) -> Result<(), Halt> {
    if !project.metadata.has_finalizer(keys::FINALIZER) {
        return Ok(());
    }
    roles::delete_cluster_wide(pass, project.name())?;
    let namespace = pass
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
            .map_or(Ok(namespace), |write| pass.write_and_read(&write))?;
        if !is_kept && !released.metadata.is_terminating() {
            pass.write(&Write::Delete(released))?;
        }
    }
    pass.edit(project, |project| project.metadata.remove_finalizer(keys::FINALIZER))
}
