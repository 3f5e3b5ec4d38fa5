//! Makes an AnalysisRun of a Stage's templates and arguments.

use go_kargo::go_structs;
use serde_json::{Value, json};
use strew_engine::{Kind, Object, OwnerReference};
use strew_sandbox::Error;

use super::StageReconcile;
use crate::expressions::Environment;
use crate::lookup::existence;
use crate::model::{Variable, VerificationSpec, spec_of};
use crate::scope::ProjectScope;
use crate::{ANALYSIS_RUN, ARGO_VERSION, Result, keys, names};

go_structs! {
    struct Analysis { metrics: Vec<Value>, dry_run: Vec<Value>, measurement_retention: Vec<Value>, args: Vec<Argument> }
    struct Argument { name: String, value: Option<String>, value_from: Option<Value> }
}

impl StageReconcile<'_> {
    pub(super) fn analysis_run(&self, spec: &VerificationSpec) -> Result<Object> {
        let mut templates: Vec<_> = spec.analysis_templates.iter().collect();
        templates.sort_by_key(|template| template.kind.starts_with("Cluster"));
        let mut analysis = Analysis::default();
        for template in templates {
            let kind = Kind::new(
                ARGO_VERSION,
                if template.kind.is_empty() { "AnalysisTemplate" } else { &template.kind },
            );
            let template = self.lookup.require(kind, &template.name, existence)?;
            analysis.merge(spec_of(&template)?)?;
        }
        self.supply_arguments(&mut analysis.args, &spec.args)?;

        let (stage, collection) =
            (self.stage.name(), self.status.freight_history.first().map_or("", |it| &it.id));
        let mut run = Object::blank(
            ANALYSIS_RUN,
            self.stage.namespace(),
            &names::in_order(stage, collection),
        );
        run.set("spec", &analysis);
        let (metadata, short) = (&mut run.metadata, names::label_value(stage));
        spec.analysis_run_metadata
            .labels
            .iter()
            .for_each(|(key, value)| metadata.labels.insert(key, value));
        spec.analysis_run_metadata
            .annotations
            .iter()
            .for_each(|(key, value)| metadata.annotations.insert(key, value));
        metadata.labels.insert(keys::STAGE, &short);
        metadata.labels.insert(keys::FREIGHT_COLLECTION, collection);
        if let Some(id) = &self.context.operator.settings().rollouts_controller_instance_id {
            metadata.labels.insert("argo-rollouts.argoproj.io/controller-instance-id", id);
        }
        if short != stage {
            metadata.annotations.insert(keys::STAGE, stage);
        }
        if let (Some(cause), None) = (&self.status.last_promotion, self.status.verification()) {
            metadata.annotations.insert(keys::PROMOTION, &cause.name);
        }
        let owner = |freight: &Object| OwnerReference {
            controller: None,
            block_owner_deletion: Some(false),
            ..freight.as_controller()
        };
        metadata.owner_references =
            self.current_freight()?.iter().map(|freight| owner(freight)).collect();
        Ok(run)
    }

    /// Fills in the Stage's arguments. One that no template declares is evaluated, and then left out.
    fn supply_arguments(&self, declared: &mut [Argument], given: &[Variable]) -> Result<()> {
        let (services, reader) = (&self.context.operator.services, &self.context.reader);
        let evaluation = ProjectScope::evaluation(services, reader, self.stage, None);
        let variables = json!({"project": self.stage.namespace(), "stage": self.stage.name()});
        let mut environment = Environment::new(
            &evaluation,
            &services.settings,
            self.stage,
            self.status.freight(),
            variables,
        );
        let masked = |error: Error| Error { message: reader.mask(&error.message), ..error };
        environment.define(&self.stage.spec.vars).map_err(masked)?;
        for Variable { name, value } in given.iter().filter(|argument| !argument.value.is_empty()) {
            let value = environment
                .fill(value.as_str().into())
                .map_err(|error| masked(error.context(format_args!("argument {name:?}"))))?;
            let Value::String(value) = value else {
                return Err(Error::invalid(format_args!(
                    "argument {name:?} is not a string: put quote() around its expression"
                )));
            };
            declared
                .iter_mut()
                .filter(|argument| argument.name == *name)
                .for_each(|argument| argument.value = Some(value.clone()));
        }
        match declared
            .iter()
            .find(|argument| argument.value.is_none() && argument.value_from.is_none())
        {
            Some(Argument { name, .. }) => Err(Error::invalid(format_args!(
                "unresolved argument {name:?}: neither value nor valueFrom is set"
            ))),
            None => Ok(()),
        }
    }
}

impl Analysis {
    fn merge(&mut self, other: Self) -> Result<()> {
        let lists = [
            (&mut self.metrics, other.metrics, "name", "metric"),
            (&mut self.dry_run, other.dry_run, "metricName", "dry-run metric"),
            (
                &mut self.measurement_retention,
                other.measurement_retention,
                "metricName",
                "measurement retention metric",
            ),
        ];
        for (own, more, key, what) in lists {
            for item in more {
                if own.iter().any(|earlier| earlier[key] == item[key]) {
                    return Err(Error::invalid(format_args!(
                        "duplicate {what} name: {}",
                        item[key]
                    )));
                }
                own.push(item);
            }
        }
        for new in other.args {
            match self.args.iter_mut().find(|old| old.name == new.name) {
                None => self.args.push(new),
                Some(Argument { value: Some(old), name, .. })
                    if new.value.iter().any(|new| new != old) =>
                {
                    return Err(Error::invalid(format_args!(
                        "conflicting values for argument {name:?}"
                    )));
                }
                Some(old) => old.value = old.value.take().or(new.value),
            }
        }
        Ok(())
    }
}
