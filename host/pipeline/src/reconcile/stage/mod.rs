//! Sets each Stage up, step by step, and takes it down again.
//!
//! The steps in the Stage's own namespace are checked against the cache on every reconcile. Those on its
//! target cluster, where nothing is watched, are redone only when the Stage, its pipeline or a
//! Secret that they read changes.

mod access;
mod namespace;
mod set;
mod streams;
mod target;

use strew_engine::{
    Action, Guards, Key, Kind, Memo, Object, Reader, ReconcileError, Reconciler, ShardAssignment,
    is_paused,
};
use strew_sandbox::{Error, ErrorKind};

use self::target::Target;
use super::Operator;
use super::context::{Consult, Context};
use super::status::{self, Status};
use crate::elements::Element;
use crate::lookup::same_spec;
use crate::spec::{Pipeline, Stage};
use crate::{CD_PIPELINE, PIPELINE_LABEL, STAGE};

const FINALIZER: &str = "envLabelDeletion";

pub struct Stages;

#[derive(Default)]
pub struct Steps {
    namespace: Memo<()>,
    access: Memo<()>,
    elements: Memo<Vec<Element>>,
    guards: Guards,
}

impl Reconciler for Stages {
    const NAME: &str = "stage";

    type Operator = Operator;
    type Key = Key;
    type State = Steps;

    fn reconcile(&self, context: &Context, steps: &mut Steps) -> Result<Action, ReconcileError> {
        context.with_object(&context.operator.territory.all(STAGE), |object| {
            let outcome =
                Stage::parse(object.clone()).map_err(ReconcileError::from).and_then(|stage| {
                    context.act_for(&context.operator.territory.all(CD_PIPELINE), stage.pipeline());
                    let pipeline = context.lookup().get(
                        CD_PIPELINE,
                        &stage.pipeline(),
                        Object::same_content,
                    )?;
                    match object.metadata.is_terminating() {
                        _ if pipeline.is_some_and(|it| is_paused(&it)) => {
                            Err(ReconcileError::Paused)
                        }
                        true => take_down(context, &stage),
                        false => set_up(context, &stage, steps),
                    }
                });
            status::report(context, &object, outcome)
        })
    }

    fn shard_assignment(
        operator: &Operator,
        key: &Key,
        reader: &Reader,
    ) -> Result<ShardAssignment, Error> {
        let stage = reader.get(&operator.territory.all(STAGE), key.clone(), same_spec)?;
        Ok(match stage.map(Stage::parse) {
            Some(Ok(stage)) => ShardAssignment::With(CD_PIPELINE, stage.pipeline()),
            Some(Err(_)) => ShardAssignment::Default,
            None => ShardAssignment::Every,
        })
    }
}

fn set_up(context: &Context, stage: &Stage, steps: &mut Steps) -> Result<(), ReconcileError> {
    let pipeline = context.lookup().pipeline(&stage.pipeline(), Object::same_content)?;
    if pipeline.object.metadata.is_terminating() {
        return Err(ReconcileError::Waiting);
    }
    adopt(context, stage, &pipeline)?;
    if stage.object.status::<Status>()?.should_be_handled == Some(true) {
        steps.namespace.invalidate();
        steps.access.invalidate();
    }

    let inputs = streams::provide_verified(context, stage, &pipeline)?;
    context.memo(&mut steps.namespace, |context| Target::visit(context, namespace::provide))?;
    streams::subscribe(context, stage, &pipeline, &inputs)?;
    context.memo(&mut steps.access, |context| Target::visit(context, access::provide))?;
    set::join(context, stage, &pipeline, &mut steps.elements, &mut steps.guards)?;

    // Holds the variables that users give to the Stage's deployment pipelines.
    if !context.lookup().has_config_map(context.key)? {
        context.create(owned(stage, Kind::CONFIG_MAP, stage.object.name()))?;
    }
    Ok(())
}

fn adopt(context: &Context, stage: &Stage, pipeline: &Pipeline) -> Result<(), ReconcileError> {
    context.edit(&stage.object, |object| {
        if !object.metadata.has_finalizer(FINALIZER) {
            namespace::open_record(object);
        }
        object.metadata.add_finalizer(FINALIZER);
        let metadata = &mut object.metadata;
        if metadata.labels.get(PIPELINE_LABEL).is_none() {
            metadata.labels.insert(PIPELINE_LABEL, &stage.spec.cd_pipeline);
        }
        if !metadata.owner_references.iter().any(|owner| owner.is(&CD_PIPELINE)) {
            metadata.owner_references.push(pipeline.object.as_controller());
        }
    })
}

/// Needs neither the pipeline nor its streams, so that their loss cannot hold a Stage for ever.
fn take_down(context: &Context, stage: &Stage) -> Result<(), ReconcileError> {
    if !stage.object.metadata.has_finalizer(FINALIZER) {
        return Ok(());
    }
    let siblings = context.lookup().stages_of(&stage.pipeline())?;
    if siblings.iter().any(|sibling| sibling.spec.order > stage.spec.order) {
        return Err(ReconcileError::Waiting);
    }
    let mut staying = context.lookup().stages_in(stage.tenant())?;
    staying.retain(|other| !other.object.metadata.is_terminating());

    // Labels and elements go by these two names, which a copied Stage may have as well.
    let is_twin =
        |other: &Stage| other.pipeline() == stage.pipeline() && other.spec.name == stage.spec.name;
    if !staying.iter().any(is_twin) {
        streams::unsubscribe(context, stage)?;
        set::leave(context, stage)?;
    }
    if !staying.iter().any(|other| other.shares_target_with(stage)) {
        vacate(context, stage)?;
    }
    context.edit(&stage.object, |object| object.metadata.remove_finalizer(FINALIZER))
}

fn vacate(context: &Context, stage: &Stage) -> Result<(), ReconcileError> {
    let target = match Target::of(context, stage) {
        Ok(target) => target,
        // The cluster has been given up, and waiting would not bring it back.
        Err(error) if error.kind == ErrorKind::Invalid => {
            tracing::warn!("leaving namespace {} behind: {}", stage.spec.namespace, error.message);
            return Ok(());
        }
        Err(error) => return Err(error.into()),
    };
    let gone = namespace::remove(&target)?;
    access::revoke_registry(&target)?;
    if gone { access::revoke_secrets(&target) } else { Ok(()) }
}

/// An object in the Stage's own namespace, which the garbage collector takes with it.
fn owned(stage: &Stage, kind: Kind, name: &str) -> Object {
    let mut object = Object::blank(kind, stage.tenant(), name);
    object.metadata.owner_references.push(stage.object.as_controller());
    object
}
