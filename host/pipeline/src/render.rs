//! What the controller would leave in a pipeline's ApplicationSet, without writing anything.

use std::sync::Arc;
use std::time::Instant;

use strew_engine::{Engine, Object, Purpose, Rendering};
use strew_sandbox::Error;

use crate::blueprint::Blueprint;
use crate::lookup::{Lookup, Territory, same_spec};
use crate::spec::Pipeline;
use crate::{APPLICATION_SET, Options, elements};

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
        None if blueprint.pipeline.spec.applications.is_empty() => None,
        None => blueprint.application_set()?,
    };
    let Some(mut set) = set else { return Ok(()) };
    let stages = lookup.stages_in(&key.namespace)?;
    let own: Vec<_> = stages.iter().filter(|stage| stage.pipeline() == key).collect();
    if own.is_empty() {
        tracing::warn!("{} has no Stages, and so no Applications", blueprint.pipeline.object);
    }
    match live.filter(|_| lookup.reader.purpose() == Purpose::Compare) {
        Some(live) if live.metadata.uid.is_some() => rendering.existing.push(Arc::new(set.clone())),
        // It is the other side's, which may have had more Stages.
        Some(_) => {
            let remains = |name: &str| own.iter().any(|stage| stage.spec.name == name);
            set = elements::retain(&set, remains)?.unwrap_or(set);
        }
        None => {}
    }
    for stage in own {
        let wanted = blueprint.elements(stage, &set)?;
        if let Some(revised) = elements::assign(&set, &stage.spec.name, &wanted)? {
            blueprint.evaluation().validate(revised.clone())?;
            set = revised;
        }
    }
    rendering.objects.push(Arc::new(set));
    Ok(())
}
