//! Image streams: those in which a Stage lists the images that passed it, and those that trigger it.

use std::sync::Arc;

use serde_json::json;
use strew_engine::{Key, Kind, Object, ReconcileError, StringMap};
use strew_sandbox::Error;

use super::owned;
use crate::IMAGE_STREAM;
use crate::lookup::{Lookup, codebase_of, not_found, same_data};
use crate::reconcile::context::{Consult, Context};
use crate::spec::{Pipeline, Stage, Trigger};

/// Gives the Stage a stream for each of the pipeline's inputs, and returns those.
pub fn provide_verified(
    context: &Context,
    stage: &Stage,
    pipeline: &Pipeline,
) -> Result<Vec<Arc<Object>>, ReconcileError> {
    let lookup = context.lookup();
    let registry = registry(lookup, stage.tenant())?;
    let mut inputs = Vec::new();
    for branch in &pipeline.spec.input_docker_streams {
        let input = lookup.stream_of_branch(stage.tenant(), branch)?;
        let codebase = codebase_of(&input);
        let key = verified(stage, &codebase);
        if lookup.stream(&key)?.is_none() {
            let mut stream = owned(stage, IMAGE_STREAM, &key.name);
            stream.set(
                "spec",
                &json!({"codebase": codebase, "imageName": format!("{registry}/{codebase}")}),
            );
            context.create(stream)?;
        }
        inputs.push(input);
    }
    Ok(inputs)
}

/// Labels the streams whose new images deploy the Stage, and no others.
pub fn subscribe(
    context: &Context,
    stage: &Stage,
    pipeline: &Pipeline,
    inputs: &[Arc<Object>],
) -> Result<(), ReconcileError> {
    let previous = previous(context.lookup(), stage)?;
    let mut triggers = Vec::new();
    for input in inputs.iter().filter(|_| stage.spec.trigger_type != Trigger::Manual) {
        let codebase = codebase_of(input);
        triggers.push(match previous.as_ref().filter(|_| pipeline.promotes(&codebase)) {
            Some(previous) => context
                .lookup()
                .stream(&verified(previous, &codebase))?
                .ok_or(ReconcileError::Waiting)?,
            None => input.clone(),
        });
    }
    label_only(context, stage, &triggers)
}

pub fn unsubscribe(context: &Context, stage: &Stage) -> Result<(), ReconcileError> {
    label_only(context, stage, &[])
}

fn label_only(
    context: &Context,
    stage: &Stage,
    triggers: &[Arc<Object>],
) -> Result<(), ReconcileError> {
    let label = format!("{}/{}", stage.spec.cd_pipeline, stage.spec.name);
    for labelled in context.lookup().streams_labelled(stage.tenant(), &label)? {
        if !triggers.iter().any(|trigger| trigger.name() == labelled.name()) {
            context.edit(&labelled, |stream| stream.metadata.labels.remove(&label))?;
        }
    }
    triggers.iter().try_for_each(|stream| {
        context.edit(stream, |stream| stream.metadata.labels.insert(&label, ""))
    })
}

fn previous(lookup: Lookup, stage: &Stage) -> Result<Option<Stage>, Error> {
    if stage.spec.order == 0 {
        return Ok(None);
    }
    let (pipeline, order) = (&stage.spec.cd_pipeline, stage.spec.order.saturating_sub(1));
    let mut siblings = lookup.stages_of(&stage.pipeline())?.into_iter();
    let found =
        siblings.find(|each| each.spec.cd_pipeline == *pipeline && each.spec.order == order);
    found.map(Some).ok_or_else(|| {
        Error::invalid(format_args!(
            "previous stage not found: CDPipeline {pipeline} has no Stage of order {order}"
        ))
    })
}

fn verified(stage: &Stage, codebase: &str) -> Key {
    Key::new(
        stage.tenant(),
        &format!("{}-{}-{codebase}-verified", stage.spec.cd_pipeline, stage.spec.name),
    )
}

/// `HOST/SPACE`, from the platform's ConfigMap under its present name or its former one.
fn registry(lookup: Lookup, namespace: &str) -> Result<String, Error> {
    let [present, former] = ["krci-config", "edp-config"].map(|name| Key::new(namespace, name));
    let config = match lookup.single(Kind::CONFIG_MAP, &present, same_data)? {
        None => lookup.single(Kind::CONFIG_MAP, &former, same_data)?,
        found => found,
    };
    let config = config.ok_or_else(|| not_found(&Kind::CONFIG_MAP, &present))?;
    let data: StringMap = config.get("data").unwrap_or_default();
    let value = |key| {
        let found = data.get(key).filter(|value| !value.is_empty());
        found.ok_or_else(|| Error::invalid(format_args!("{key} is not set in {config}")))
    };
    Ok(format!("{}/{}", value("container_registry_host")?, value("container_registry_space")?))
}
