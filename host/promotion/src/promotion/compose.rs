//! Makes a complete Promotion of a Stage's template and the tasks that it refers to.

use strew_engine::Object;
use strew_sandbox::Error;

use crate::lookup::Lookup;
use crate::model::{PromotionSpec, Reference, Stage, Step, TemplateSpec, Variable, spec_of};
use crate::{CLUSTER_TASK, PROMOTION, Result, TASK, keys, names};

pub fn compose(lookup: Lookup, stage: &Stage, freight: &str) -> Result<Object> {
    let template = &stage.spec.promotion_template.spec;
    if template.steps.is_empty() {
        return Err(Error::invalid(format_args!(
            "Stage {:?} in namespace {:?} defines no promotion steps",
            stage.name(),
            stage.namespace()
        )));
    }
    let vars = [&stage.spec.vars[..], &template.vars].concat();
    let mut steps = Vec::new();
    for (index, step) in template.steps.iter().enumerate() {
        let step = Step { r#as: step.alias(index), ..step.clone() };
        match &step.task {
            Some(task) => steps.extend(inflate(lookup, task, &step, &vars).map_err(|error| {
                error.context(format_args!("task {:?} ({:?})", task.name, step.r#as))
            })?),
            None => steps.push(step),
        }
    }
    let mut promotion =
        Object::blank(PROMOTION, stage.namespace(), &names::in_order(stage.name(), freight));
    promotion.set(
        "spec",
        &PromotionSpec {
            stage: stage.name().to_owned(),
            freight: freight.to_owned(),
            origin: None,
            vars,
            steps,
        },
    );
    attach(&mut promotion, stage);
    Ok(promotion)
}

/// Gives a Promotion its Stage as owner, and that Stage's name and shard as labels.
pub fn attach(promotion: &mut Object, stage: &Stage) {
    let metadata = &mut promotion.metadata;
    match &*stage.spec.shard {
        "" => metadata.labels.remove(keys::SHARD),
        shard => metadata.labels.insert(keys::SHARD, shard),
    }
    metadata.labels.insert(keys::STAGE, &names::label_value(stage.name()));
    metadata.annotations.insert(keys::STAGE, stage.name());
    metadata.owner_references = vec![stage.as_controller()];
}

/// A later variable wins: a task's default, then the reference's, then the step's own.
fn inflate(
    lookup: Lookup,
    task: &Reference,
    reference: &Step,
    outer: &[Variable],
) -> Result<Vec<Step>> {
    let kind = if task.kind == CLUSTER_TASK.name { CLUSTER_TASK } else { TASK };
    let TemplateSpec { vars: mut defaults, steps } =
        spec_of(&*lookup.require(kind, &task.name, Object::same_content)?)?;
    let sets = |given: &[Variable], name: &str| {
        given.iter().any(|it| it.name == name && !it.value.is_empty())
    };
    defaults.retain(|default| !sets(outer, &default.name));
    if let Some(missing) =
        defaults.iter().find(|it| it.value.is_empty() && !sets(&reference.vars, &it.name))
    {
        return Err(Error::invalid(format_args!("missing value for variable {:?}", missing.name)));
    }
    defaults.retain(|default| !default.value.is_empty());
    let inner = |(index, step): (usize, Step)| Step {
        r#as: format!("{}::{}", reference.r#as, step.alias(index)),
        vars: [&defaults[..], &reference.vars, &step.vars].concat(),
        ..step
    };
    Ok(steps.into_iter().enumerate().map(inner).collect())
}
