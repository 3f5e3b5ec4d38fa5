//! A Stage's elements in its pipeline's ApplicationSet.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use strew_engine::{Key, Memo, Object, Write};
use strew_sandbox::Error;

use crate::APPLICATION_SET;
use crate::elements::{self, Element};
use crate::lookup::{not_found, same_spec};
use crate::reconcile::pass::{Consult, Halt, Pass};
use crate::reconcile::status::Status;
use crate::spec::{Pipeline, Stage};

/// Conflicts in a row after which the Stage backs off.
const TRIES: usize = 5;

pub fn join(
    pass: &Pass,
    stage: &Stage,
    pipeline: &Pipeline,
    memo: &mut Memo<Result<Vec<Element>, Halt>>,
) -> Result<(), Halt> {
    let key = stage.pipeline();
    if pass.lookup().set(&key)?.is_none_or(|set| set.metadata.is_terminating()) {
        // Unless the pipeline has failed, it is about to make one.
        let cause = Status::of(&pipeline.object).and_then(|status| status.detailed_message);
        let missing =
            |cause| Error::invalid(cause).context(not_found(&APPLICATION_SET, &key).message);
        return Err(cause.map_or(Halt::Waiting, |cause| missing(cause).into()));
    }
    let wanted = pass.once(memo, |pass| {
        let lookup = pass.lookup();
        let stage = lookup.stage(&pass.turn.key)?;
        let set = lookup.get(APPLICATION_SET, &stage.pipeline(), elements::same_template)?;
        let pipeline = lookup.pipeline(&stage.pipeline(), same_spec)?;
        Ok(pass.blueprint(&pipeline).elements(&stage, &*set.ok_or(Halt::Waiting)?)?)
    })?;
    // The step may have seen a later spec than this turn did.
    if pass.lookup().stage(&pass.turn.key)?.object.raw("spec") != stage.object.raw("spec") {
        return Err(Halt::Outdated);
    }
    let joined = revise(pass, &key, |set| {
        let revised = elements::assign(set, &stage.spec.name, &wanted)?;
        revised
            .iter()
            .try_for_each(|it| pass.blueprint(pipeline).evaluation().validate(it.clone()))?;
        Ok(revised)
    });
    joined.map_err(|halt| if pass.lookup().reader.is_waiting() { Halt::Waiting } else { halt })
}

pub fn leave(pass: &Pass, stage: &Stage) -> Result<(), Halt> {
    revise(pass, &stage.pipeline(), |set| elements::withdraw(set, &stage.spec.name))
}

/// The list is written whole, so each write is tied to the version that it was made from.
fn revise(
    pass: &Pass,
    key: &Key,
    edit: impl Fn(&Object) -> Result<Option<Object>, Error>,
) -> Result<(), Halt> {
    let locks = &pass.operator.set_locks;
    let _turn = locks
        [BuildHasherDefault::<DefaultHasher>::new().hash_one(key) as usize % locks.len()]
    .lock();
    let mut latest = pass.lookup().set(key)?;
    for _ in 0..TRIES {
        let Some(set) = latest else { return Ok(()) };
        let Some(revised) = edit(&set)? else { return Ok(()) };
        match pass.write(&Write::update(set.clone(), &revised)) {
            Err(Halt::Outdated) => {}
            outcome => return outcome,
        }
        let fresh = pass.operator.writer.get_live(&APPLICATION_SET, key);
        latest = fresh.map_err(|error| Halt::refused("read", &set, error))?.map(Arc::new);
    }
    Err(Halt::Outdated)
}
