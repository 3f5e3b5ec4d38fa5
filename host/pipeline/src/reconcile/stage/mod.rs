//! Sets each Stage up, step by step, and takes it down again.
//!
//! The steps in the Stage's own namespace are checked against the cache on every turn. Those on its
//! target cluster, where nothing is watched, are redone only when the Stage, its pipeline or a
//! Secret that they read changes.

mod access;
mod namespace;
mod set;
mod streams;
mod target;

use std::sync::Arc;

use strew_engine::{
    Key, Kind, Memo, Next, Object, Reader, Reads, Reconciler, ShardAssignment, Turn, is_paused,
};
use strew_sandbox::{Error, ErrorKind};

use self::target::Target;
use super::Operator;
use super::pass::{Consult, Halt, Pass};
use super::status::{self, Status};
use crate::elements::Element;
use crate::lookup::same_spec;
use crate::spec::{Pipeline, Stage};
use crate::{CD_PIPELINE, PIPELINE_LABEL, STAGE};

const FINALIZER: &str = "envLabelDeletion";

pub struct Stages(pub Arc<Operator>);

#[derive(Default)]
pub struct State {
    watching: Option<Reads>,
    steps: Steps,
}

#[derive(Default)]
struct Steps {
    namespace: Memo<Result<(), Halt>>,
    access: Memo<Result<(), Halt>>,
    elements: Memo<Result<Vec<Element>, Halt>>,
}

impl Reconciler for Stages {
    const NAME: &str = "stage";

    type Key = Key;
    type State = State;

    fn reconcile(&self, turn: &Turn<Key>, State { watching, steps }: &mut State) -> Next {
        Pass::run(&self.0, turn, &self.0.territory.all(STAGE), watching, |pass, object| {
            let outcome = Stage::parse(object.clone()).map_err(Halt::from).and_then(|stage| {
                let pipeline =
                    pass.lookup().get(CD_PIPELINE, &stage.pipeline(), Object::same_content)?;
                match object.metadata.is_terminating() {
                    _ if pipeline.is_some_and(|it| is_paused(&it)) => Err(Halt::Waiting),
                    true => take_down(pass, &stage),
                    false => set_up(pass, &stage, steps),
                }
            });
            status::report(pass, &object, outcome)
        })
    }

    fn shard_assignment(&self, key: &Key, reader: &Arc<Reader>) -> Result<ShardAssignment, Error> {
        let stage = reader.get(&self.0.territory.all(STAGE), key.clone(), same_spec)?;
        Ok(match stage.map(Stage::parse) {
            Some(Ok(stage)) => ShardAssignment::With(CD_PIPELINE, stage.pipeline()),
            Some(Err(_)) => ShardAssignment::Default,
            None => ShardAssignment::Every,
        })
    }
}

fn set_up(pass: &Pass, stage: &Stage, steps: &mut Steps) -> Result<(), Halt> {
    let pipeline = pass.lookup().pipeline(&stage.pipeline(), Object::same_content)?;
    if pipeline.object.metadata.is_terminating() {
        return Err(Halt::Waiting);
    }
    adopt(pass, stage, &pipeline)?;
    if Status::of(&stage.object).is_some_and(|status| status.should_be_handled == Some(true)) {
        steps.namespace.invalidate();
        steps.access.invalidate();
    }

    let inputs = streams::provide_verified(pass, stage, &pipeline)?;
    pass.once(&mut steps.namespace, |pass| Target::visit(pass, namespace::provide))?;
    streams::subscribe(pass, stage, &pipeline, &inputs)?;
    pass.once(&mut steps.access, |pass| Target::visit(pass, access::provide))?;
    set::join(pass, stage, &pipeline, &mut steps.elements)?;

    // Holds the variables that users give to the Stage's deployment pipelines.
    if !pass.lookup().has_config_map(&pass.turn.key)? {
        pass.create(owned(stage, Kind::CONFIG_MAP, stage.object.name()))?;
    }
    Ok(())
}

fn adopt(pass: &Pass, stage: &Stage, pipeline: &Pipeline) -> Result<(), Halt> {
    pass.edit(&stage.object, |object| {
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
fn take_down(pass: &Pass, stage: &Stage) -> Result<(), Halt> {
    if !stage.object.metadata.has_finalizer(FINALIZER) {
        return Ok(());
    }
    let siblings = pass.lookup().stages_of(&stage.pipeline())?;
    if siblings.iter().any(|sibling| sibling.spec.order > stage.spec.order) {
        return Err(Halt::Waiting);
    }
    let mut staying = pass.lookup().stages_in(stage.tenant())?;
    staying.retain(|other| !other.object.metadata.is_terminating());

    // Labels and elements go by these two names, which a copied Stage may have as well.
    let is_twin =
        |other: &Stage| other.pipeline() == stage.pipeline() && other.spec.name == stage.spec.name;
    if !staying.iter().any(is_twin) {
        streams::unsubscribe(pass, stage)?;
        set::leave(pass, stage)?;
    }
    if !staying.iter().any(|other| other.shares_target_with(stage)) {
        vacate(pass, stage)?;
    }
    pass.edit(&stage.object, |object| object.metadata.remove_finalizer(FINALIZER))
}

fn vacate(pass: &Pass, stage: &Stage) -> Result<(), Halt> {
    let target = match Target::of(pass, stage) {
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
