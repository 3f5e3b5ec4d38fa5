//! What the controller would leave in a pipeline's ApplicationSet, without writing anything.

use std::sync::Arc;
use std::time::Instant;

use strew_engine::{Change, Engine, Object, Purpose, Rendering};
use strew_sandbox::Error;

use crate::blueprint::Blueprint;
use crate::lookup::{Lookup, Territory, same_spec};
use crate::spec::Pipeline;
use crate::{APPLICATION_SET, Options, elements, plan};

/// A set that the files or the cluster already hold keeps its template and its image tags.
pub fn render(
    engine: &Arc<Engine>,
    options: &Options,
    parent: Arc<Object>,
    since: Instant,
) -> Rendering {
    let reader = engine.untracked_reader(since);
    let territory = Territory(Some(parent.namespace().to_owned()));
    let mut rendering = Rendering::of(parent.clone());
    let predicted = Pipeline::parse(parent).and_then(|pipeline| {
        let blueprint = Blueprint { engine, options, reader: &reader, pipeline: &pipeline };
        predict(&blueprint, Lookup { reader: &reader, territory: &territory }, &mut rendering)
    });
    rendering.problems.extend(predicted.err());
    rendering.absorb(&reader);
    rendering
}

fn predict(blueprint: &Blueprint, lookup: Lookup, rendering: &mut Rendering) -> Result<(), Error> {
    let key = blueprint.pipeline.object.key();
    let live = lookup.get(APPLICATION_SET, &key, same_spec)?;
    let set = match &live {
        Some(live) => Some(live.definition()),
        None => plan::new_set(blueprint)?,
    };
    let Some(mut set) = set else { return Ok(()) };
    let stages = lookup.stages_in(&key.namespace)?;
    let own: Vec<_> = stages.iter().filter(|stage| stage.pipeline() == key).collect();
    if own.is_empty() {
        tracing::warn!("{} has no Stages, and so no Applications", blueprint.pipeline.object);
    }
    // It is the other side's, which may have had more Stages.
    if lookup.reader.purpose() == Purpose::Compare
        && live.iter().any(|it| it.metadata.uid.is_none())
    {
        let remains = |name: &str| own.iter().any(|stage| stage.spec.name == name);
        set = elements::retain(&set, remains)?.unwrap_or(set);
    }
    for stage in own {
        let wanted = blueprint.elements(stage, &set)?;
        set = plan::join(blueprint, &set, stage, &wanted)?.unwrap_or(set);
    }
    let change = match live {
        Some(live) if live.raw("spec") == set.raw("spec") => Change::Keep(live),
        Some(live) => Change::Update { live, revised: Arc::new(set) },
        None => Change::Create(Arc::new(set)),
    };
    rendering.show(blueprint.engine, plan::of(&blueprint.pipeline.object, change))
}
