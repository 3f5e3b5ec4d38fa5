//! What the controller would leave in a pipeline's ApplicationSet, without writing anything.

use std::sync::Arc;
use std::time::Instant;

use strew_engine::{Engine, Object, Rendering};
use strew_sandbox::Error;

use crate::blueprint::Blueprint;
use crate::lookup::{Lookup, Territory, same_spec};
use crate::spec::Pipeline;
use crate::{APPLICATION_SET, Options, blank, elements};

/// A set that the files or the cluster already hold keeps its template and its image tags.
pub fn render(
    engine: &Arc<Engine>,
    options: &Options,
    parent: Arc<Object>,
    since: Instant,
) -> Rendering {
    let reader = engine.reader(since, Arc::new(|| {}));
    let territory = Territory(Some(parent.namespace().to_owned()));
    let predicted = Pipeline::parse(parent.clone()).and_then(|pipeline| {
        let blueprint = Blueprint { engine, options, reader: &reader, pipeline: &pipeline };
        predict(&blueprint, Lookup { reader: &reader, territory: &territory })
    });
    match predicted {
        Ok(set) => {
            Rendering { parent, objects: Vec::from_iter(set.map(Arc::new)), problems: Vec::new() }
        }
        Err(problem) => Rendering { parent, objects: Vec::new(), problems: vec![problem] },
    }
}

fn predict(blueprint: &Blueprint, lookup: Lookup) -> Result<Option<Object>, Error> {
    let key = blueprint.pipeline.object.key();
    let mut set = match lookup.get(APPLICATION_SET, &key, same_spec)? {
        Some(live) => definition(&live),
        None if blueprint.pipeline.spec.applications.is_empty() => return Ok(None),
        None => blueprint.application_set()?,
    };
    let stages = lookup.stages_in(&key.namespace)?;
    let own: Vec<_> = stages.iter().filter(|stage| stage.pipeline() == key).collect();
    if own.is_empty() {
        tracing::warn!("{} has no Stages, and so no Applications", blueprint.pipeline.object);
    }
    for stage in own {
        let wanted = blueprint.elements(stage, &set)?;
        set = elements::assign(&set, &stage.spec.name, &wanted)?.unwrap_or(set);
    }
    Ok(Some(set))
}

/// A set without what the cluster has added to it.
fn definition(live: &Object) -> Object {
    let mut set = blank(APPLICATION_SET, live.namespace(), live.name());
    set.metadata.labels.clone_from(&live.metadata.labels);
    set.metadata.annotations.clone_from(&live.metadata.annotations);
    set.copy_field("spec", live);
    set
}
