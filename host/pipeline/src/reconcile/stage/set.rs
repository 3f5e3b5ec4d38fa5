//! A Stage's elements in its pipeline's ApplicationSet.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use strew_engine::{Change, Guards, Memo, Object, ReconcileError};
use strew_sandbox::Error;

use crate::elements::{self, Element};
use crate::lookup::{not_found, same_spec};
use crate::reconcile::context::{Consult, Context};
use crate::reconcile::status::Status;
use crate::spec::{Pipeline, Stage};
use crate::{APPLICATION_SET, plan};

/// Conflicts in a row after which the Stage backs off.
const TRIES: usize = 5;

pub fn join(
    context: &Context,
    stage: &Stage,
    pipeline: &Pipeline,
    memo: &mut Memo<Vec<Element>>,
    guards: &mut Guards,
) -> Result<(), ReconcileError> {
    let key = stage.pipeline();
    if context.lookup().set(&key)?.is_none_or(|set| set.metadata.is_terminating()) {
        // Unless the pipeline has failed, it is about to make one.
        let cause =
            pipeline.object.status::<Option<Status>>()?.and_then(|status| status.detailed_message);
        let missing =
            |cause| Error::invalid(cause).context(not_found(&APPLICATION_SET, &key).message);
        return Err(cause.map_or(ReconcileError::Waiting, |cause| missing(cause).into()));
    }
    let wanted = context.memo(memo, |context| {
        let lookup = context.lookup();
        let stage = lookup.stage(context.key)?;
        let set = lookup.get(APPLICATION_SET, &stage.pipeline(), elements::same_template)?;
        let pipeline = lookup.pipeline(&stage.pipeline(), same_spec)?;
        Ok(context.blueprint(&pipeline).elements(&stage, &*set.ok_or(ReconcileError::Waiting)?)?)
    })?;
    // The step may have seen a later spec than this reconcile did.
    if context.lookup().stage(context.key)?.object.raw("spec") != stage.object.raw("spec") {
        return Err(ReconcileError::Conflict);
    }
    let blueprint = context.blueprint(pipeline);
    revise(context, stage, guards, |set| plan::join(&blueprint, set, stage, wanted))
}

pub fn leave(context: &Context, stage: &Stage) -> Result<(), ReconcileError> {
    revise(context, stage, &mut Guards::default(), |set| elements::withdraw(set, &stage.spec.name))
}

/// The list is written whole, so each write is tied to the version that it was made from.
fn revise(
    context: &Context,
    stage: &Stage,
    guards: &mut Guards,
    edit: impl Fn(&Object) -> Result<Option<Object>, Error>,
) -> Result<(), ReconcileError> {
    let (key, locks) = (&stage.pipeline(), &context.operator.set_locks);
    let _lock = locks
        [BuildHasherDefault::<DefaultHasher>::new().hash_one(key) as usize % locks.len()]
    .lock();
    let mut latest = context.lookup().set(key)?;
    for _ in 0..TRIES {
        let Some(set) = latest else { return Ok(()) };
        let change = Change::between(set.clone(), edit(&set)?);
        match context.apply(guards, plan::of(&stage.object, change), 1) {
            Err(ReconcileError::Conflict) => {}
            outcome => return outcome,
        }
        let fresh = context.operator.writer.get_live(&APPLICATION_SET, key);
        latest = fresh.map_err(|error| ReconcileError::request("read", &set, error))?.map(Arc::new);
    }
    Err(ReconcileError::Conflict)
}
