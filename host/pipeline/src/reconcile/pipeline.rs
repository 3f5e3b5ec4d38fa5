//! Gives each CDPipeline its ApplicationSet, and has its Stages go before it does.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use strew_engine::{
    Action, Change, Guards, Key, Memo, Object, OwnerReference, Reader, ReconcileError, Reconciler,
    ShardAssignment, Write,
};
use strew_sandbox::Error;

use super::context::{Consult, Context};
use super::{Operator, status};
use crate::lookup::{same_life, same_spec};
use crate::spec::Pipeline;
use crate::{APPLICATION_SET, CD_PIPELINE, plan};

const FINALIZER: &str = "edp.epam.com/ownedStages";

pub struct Pipelines;

#[derive(Default)]
pub struct State {
    /// Kept only while the set does not exist.
    set: Memo<Option<Object>>,
}

impl Reconciler for Pipelines {
    const NAME: &str = "cdpipeline";

    type Operator = Operator;
    type Key = Key;
    type State = State;

    fn reconcile(
        &self,
        context: &Context,
        State { set }: &mut State,
    ) -> Result<Action, ReconcileError> {
        context.with_object(&context.operator.territory.all(CD_PIPELINE), |object| {
            let outcome = match object.metadata.is_terminating() {
                true => finalize(context, &object),
                false => adopt(context, &object)
                    .and_then(|pipeline| provide_set(context, &pipeline, set)),
            };
            status::report(context, &object, outcome)
        })
    }

    fn shard_assignment(_: &Operator, key: &Key, _: &Reader) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::With(CD_PIPELINE, key.clone()))
    }
}

fn adopt(context: &Context, object: &Arc<Object>) -> Result<Pipeline, ReconcileError> {
    let pipeline = Pipeline::parse(object.clone())?;
    let mut spec: Map<String, Value> = object.spec()?;
    context.edit(object, |object| {
        object.metadata.add_finalizer(FINALIZER);
        // KubeRocketCI's portal expects a list.
        if pipeline.spec.applications_to_promote.is_none() {
            spec.insert("applicationsToPromote".into(), json!([]));
            object.set("spec", &spec);
        }
    })?;
    Ok(pipeline)
}

fn provide_set(
    context: &Context,
    pipeline: &Pipeline,
    memo: &mut Memo<Option<Object>>,
) -> Result<(), ReconcileError> {
    let key = context.key;
    if context.lookup().get(APPLICATION_SET, key, same_life)?.is_some() {
        *memo = Memo::default();
        return Ok(());
    }
    let set = context.memo(memo, |context| {
        Ok(plan::new_set(&context.blueprint(&context.lookup().pipeline(key, same_spec)?))?)
    })?;
    let Some(mut set) = set.clone() else { return Ok(()) };
    let owner = OwnerReference {
        controller: None,
        block_owner_deletion: None,
        ..pipeline.object.as_controller()
    };
    set.metadata.owner_references.push(owner);
    context.apply(
        &mut Guards::default(),
        plan::of(&pipeline.object, Change::Create(Arc::new(set))),
        1,
    )
}

/// The garbage collector takes the set once the pipeline has gone.
fn finalize(context: &Context, pipeline: &Arc<Object>) -> Result<(), ReconcileError> {
    let stages = context.lookup().stages_of(context.key)?;
    if stages.is_empty() {
        return context.edit(pipeline, |pipeline| pipeline.metadata.remove_finalizer(FINALIZER));
    }
    let mut living =
        stages.into_iter().rev().filter(|stage| !stage.object.metadata.is_terminating());
    living.try_for_each(|stage| context.write(&Write::Delete(stage.object)))
}
