//! Gives each CDPipeline its ApplicationSet, and has its Stages go before it does.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use strew_engine::{
    Key, Memo, Next, Object, OwnerReference, Reader, Reads, Reconciler, ShardAssignment, Turn,
    Write,
};
use strew_sandbox::Error;

use super::pass::{Consult, Halt, Pass};
use super::{Operator, status};
use crate::lookup::{same_life, same_spec};
use crate::spec::Pipeline;
use crate::{APPLICATION_SET, CD_PIPELINE};

const FINALIZER: &str = "edp.epam.com/ownedStages";

pub struct Pipelines(pub Arc<Operator>);

#[derive(Default)]
pub struct State {
    watching: Option<Reads>,
    /// Kept only while the set does not exist.
    set: Memo<Result<Option<Object>, Halt>>,
}

impl Reconciler for Pipelines {
    const NAME: &str = "cdpipeline";

    type Key = Key;
    type State = State;

    fn reconcile(&self, turn: &Turn<Key>, State { watching, set }: &mut State) -> Next {
        Pass::run(&self.0, turn, &self.0.territory.all(CD_PIPELINE), watching, |pass, object| {
            let outcome = match object.metadata.is_terminating() {
                true => finalize(pass, &object),
                false => {
                    adopt(pass, &object).and_then(|pipeline| provide_set(pass, &pipeline, set))
                }
            };
            status::report(pass, &object, outcome)
        })
    }

    fn shard_assignment(&self, key: &Key, _: &Arc<Reader>) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::With(CD_PIPELINE, key.clone()))
    }
}

fn adopt(pass: &Pass, object: &Arc<Object>) -> Result<Pipeline, Halt> {
    let pipeline = Pipeline::parse(object.clone())?;
    let mut spec: Map<String, Value> = object.spec()?;
    pass.edit(object, |object| {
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
    pass: &Pass,
    pipeline: &Pipeline,
    memo: &mut Memo<Result<Option<Object>, Halt>>,
) -> Result<(), Halt> {
    let key = &pass.turn.key;
    if pass.lookup().get(APPLICATION_SET, key, same_life)?.is_some()
        || pipeline.spec.applications.is_empty()
    {
        *memo = Memo::default();
        return Ok(());
    }
    let set = pass.once(memo, |pass| {
        Ok(pass.blueprint(&pass.lookup().pipeline(key, same_spec)?).application_set()?)
    })?;
    let Some(mut set) = set else { return Ok(()) };
    // The set may be missing because the garbage collector knows more than the cache does.
    let alive = pass.operator.writer.confirm_alive(&pipeline.object);
    if !alive.map_err(|error| Halt::refused("read", &pipeline.object, error))? {
        return Err(Halt::Waiting);
    }
    let owner = OwnerReference {
        controller: None,
        block_owner_deletion: None,
        ..pipeline.object.as_controller()
    };
    set.metadata.owner_references.push(owner);
    pass.create(set)
}

/// The garbage collector takes the set once the pipeline has gone.
fn finalize(pass: &Pass, pipeline: &Arc<Object>) -> Result<(), Halt> {
    let stages = pass.lookup().stages_of(&pass.turn.key)?;
    if stages.is_empty() {
        return pass.edit(pipeline, |pipeline| pipeline.metadata.remove_finalizer(FINALIZER));
    }
    let mut living =
        stages.into_iter().rev().filter(|stage| !stage.object.metadata.is_terminating());
    living.try_for_each(|stage| pass.write(&Write::Delete(stage.object)))
}
