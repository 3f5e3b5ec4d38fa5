//! The changes that a pipeline and its Stages make to their ApplicationSet. The controllers apply
//! them one at a time, and `render` and `diff` show them together.

use std::sync::Arc;

use strew_engine::{Change, Conventions, Object, Plan};
use strew_sandbox::Error;

use crate::blueprint::Blueprint;
use crate::elements::{self, Element};
use crate::spec::Stage;

/// A pipeline prunes nothing itself. Its set's own brake checks the Applications that go.
struct KubeRocketCi;

impl Conventions for KubeRocketCi {}

pub fn of(parent: &Arc<Object>, change: Change) -> Plan {
    Plan::of(parent, &KubeRocketCi, vec![change])
}

/// The set of a pipeline that has none yet, if it is to have one.
pub fn new_set(blueprint: &Blueprint) -> Result<Option<Object>, Error> {
    match blueprint.pipeline.spec.applications.is_empty() {
        true => Ok(None),
        false => blueprint.application_set(),
    }
}

/// The set with a Stage's elements, unless it has them. It is an error if a transform denies that.
pub fn join(
    blueprint: &Blueprint,
    set: &Object,
    stage: &Stage,
    wanted: &[Element],
) -> Result<Option<Object>, Error> {
    let revised = elements::assign(set, &stage.spec.name, wanted)?;
    revised.iter().try_for_each(|it| blueprint.evaluation().validate(it.clone()))?;
    Ok(revised)
}
