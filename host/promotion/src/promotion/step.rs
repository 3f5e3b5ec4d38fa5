//! Makes one attempt at one step: evaluates its condition and configuration, and calls its module.

use std::path::Path;
use std::sync::Arc;

use go_kargo::split_alias;
use jiff::Timestamp;
use serde_json::{Map, Value, json};
use strew_engine::{Evaluation, Reader};
use strew_sandbox::step::{Outcome, Status, StepContext, StepRequest};
use strew_sandbox::{Error, ErrorKind};

use super::work_dir::Progress;
use crate::decisions::steps::{Attempt, Condition, CurrentStep, Next};
use crate::expressions::Environment;
use crate::model::{Freight, Promotion, Stage, StepRecord};
use crate::scope::ProjectScope;
use crate::services::Services;
use crate::step_host::StepHost;
use crate::{Result, keys};

/// What an attempt at a step works with.
pub struct StepRunner<'a> {
    pub services: &'a Arc<Services>,
    /// This attempt's own reader, so that only what the step read has it run again.
    pub reader: &'a Arc<Reader>,
    pub promotion: &'a Promotion,
    pub stage: &'a Stage,
    pub freight: &'a Freight,
    pub directory: &'a Path,
}

impl StepRunner<'_> {
    /// Attempts a step, and records in `progress` what came of it.
    pub fn run(&self, mut current: CurrentStep, progress: &mut Progress) -> Next {
        progress.secrets.iter().for_each(|secret| self.reader.hide(secret));
        let result = match self.prepare(&mut current, progress) {
            Ok(None) => Ok(None),
            Ok(Some((evaluation, request))) => (evaluation.perform(&request).map(Some))
                .map_err(|error| self.classify(error, Attempt::Refused)),
            Err(error) => Err(self.classify(error, Attempt::Unevaluable)),
        };
        let attempt = match result {
            _ if self.reader.is_waiting() => Attempt::Compiling,
            Ok(Some(outcome)) if outcome.status == Status::Succeeded => {
                self.take_output(outcome, &current, progress)
            }
            _ if self.reader.cancellation().is_cancelled() => Attempt::Cancelled,
            Ok(Some(outcome)) => self.take_output(outcome, &current, progress),
            Ok(None) => Attempt::Skipped,
            Err(failure) => failure,
        };
        let mask = |text: &str| self.reader.mask(text);
        current.settle(attempt, &mut progress.status, mask, Timestamp::now())
    }

    /// Makes the call to a step's module ready, unless the step is to be skipped.
    fn prepare(
        &self,
        current: &mut CurrentStep,
        progress: &Progress,
    ) -> Result<Option<(Evaluation, StepRequest)>> {
        let condition = current.condition(&progress.status);
        if condition == Condition::Skip {
            return Ok(None);
        }
        let (project, stage) = (self.stage.namespace(), self.stage.name());
        let host = StepHost::open(self.services, self.reader, self.directory, project, stage)?;
        let evaluation =
            ProjectScope::evaluation(self.services, self.reader, self.promotion, Some(host));
        let environment = self.environment(&evaluation, current, progress)?;
        if let Condition::If(expression) = condition {
            match environment.fill(expression.into()).map_err(|error| error.context("if"))? {
                Value::Bool(true) => {}
                Value::Bool(false) => return Ok(None),
                _ => return Err(Error::invalid("if: the expression must give a boolean")),
            }
        }
        current.start(Timestamp::now());
        let (step, alias) = (current.step, &current.record.alias);
        let config = environment
            .fill(step.config.clone().unwrap_or_else(|| json!({})))
            .map_err(|error| error.context("config"))?;
        let context = StepContext {
            project: project.to_owned(),
            stage: stage.to_owned(),
            promotion: self.promotion.name().to_owned(),
            alias: alias.clone(),
            actor: self.actor().to_owned(),
            ui_url: self.services.settings.api_server_base_url.clone(),
            target: self.freight.name().to_owned(),
            freight: json!(progress.status.collected_freight().collect::<Vec<_>>()).to_string(),
            previous_output: json!(progress.outputs.get(alias)).to_string(),
        };
        Ok(Some((evaluation, request(self.services, &step.uses, config, context))))
    }

    /// Gathers what a step's expressions see. Only its own variables see the outputs.
    fn environment<'e>(
        &self,
        evaluation: &'e Evaluation,
        current: &CurrentStep,
        progress: &Progress,
    ) -> Result<Environment<'e>> {
        let (settings, status) = (&self.services.settings, &progress.status);
        let (freight, alias) = (self.freight, &current.record.alias);
        let is_rollback = self.promotion.annotation(keys::ROLLBACK) == Some("true");
        let context = json!({
            "project": self.stage.namespace(),
            "stage": self.stage.name(),
            "promotion": self.promotion.name(),
            "uiBaseUrl": settings.api_server_base_url,
            "targetFreight": {
                "name": freight.name(),
                "alias": freight.alias,
                "origin": {"name": freight.origin.name},
            },
            "meta": {
                "promotion": {"actor": self.actor(), "rollback": is_rollback},
                "step": {"alias": alias},
            },
        });
        let mut environment =
            Environment::new(evaluation, settings, self.stage, status.collected_freight(), context);
        environment.define(&self.promotion.spec.vars)?;

        // A step that ran and put out nothing has fields that are all nil.
        let records = &status.step_execution_metadata;
        let started = records.iter().filter(|record| record.started_at.is_some());
        let empty = started.map(|record| (record.alias.clone(), json!({})));
        let outputs: Map<_, _> = empty.chain(progress.outputs.clone()).collect();
        let (task, _) = split_alias(alias);
        if !task.is_empty() {
            let siblings = outputs.iter().filter(|(alias, _)| split_alias(alias).0 == task);
            let siblings: Map<_, _> = siblings
                .map(|(alias, output)| (split_alias(alias).1.to_owned(), output.clone()))
                .collect();
            environment.set("task", json!({"outputs": siblings}));
        }
        environment.set("outputs", outputs);
        let metas = records.iter().map(|it| (it.alias.clone(), as_go_struct(it)));
        environment.set("stepMetas", metas.collect::<Map<_, _>>());
        environment.define(&current.step.vars)?;
        let statuses = records.iter().map(|it| (it.alias.clone(), json!(it.status))).collect();
        environment.set_progress(alias, status.has_failures(), statuses);
        Ok(environment)
    }

    /// Who created the Promotion, without the prefix that says what kind of name that is.
    fn actor(&self) -> &str {
        let actor = self.promotion.annotation(keys::CREATE_ACTOR);
        let actor = actor.filter(|actor| *actor != "unknown actor").unwrap_or_default();
        let name = actor.split_once(':').map(|(_, name)| name);
        name.filter(|name| !name.contains(':')).unwrap_or(actor)
    }

    /// Tells an error that may pass from one that is `terminal`.
    fn classify(&self, error: Error, terminal: fn(String) -> Attempt) -> Attempt {
        match error.kind {
            _ if self.reader.met_outage() => Attempt::Outage(error.message),
            ErrorKind::Unavailable => Attempt::Unavailable(error.message),
            _ => terminal(error.message),
        }
    }

    /// Keeps a step's output for later steps, and a masked copy in the Promotion's status.
    fn take_output(
        &self,
        outcome: Outcome,
        current: &CurrentStep,
        progress: &mut Progress,
    ) -> Attempt {
        let Some(output) = &outcome.output else { return Attempt::Answered(outcome) };
        let Ok(output) = serde_json::from_str::<Map<String, Value>>(output) else {
            return Attempt::Unavailable("its output is not a JSON object".into());
        };
        let alias = current.record.alias.as_str();
        let (task, _) = split_alias(alias);
        if current.step.uses == "compose-output" && !task.is_empty() {
            let earlier = progress.outputs.get(task).and_then(Value::as_object).cloned();
            self.keep(
                task,
                earlier.into_iter().flatten().chain(output.clone()).collect(),
                progress,
            );
        }
        self.keep(alias, output.into(), progress);
        progress.secrets = self.reader.hidden();
        Attempt::Answered(outcome)
    }

    fn keep(&self, alias: &str, output: Value, progress: &mut Progress) {
        progress.status.state.insert(alias.to_owned(), self.masked(&output));
        progress.outputs.insert(alias.to_owned(), output);
    }

    /// A value without secrets, and without nulls, which a merge patch cannot store.
    fn masked(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.reader.mask(text).into(),
            Value::Array(items) => items.iter().map(|item| self.masked(item)).collect(),
            Value::Object(fields) => fields
                .iter()
                .filter(|(_, it)| !it.is_null())
                .map(|(key, it)| (key.clone(), self.masked(it)))
                .collect(),
            other => other.clone(),
        }
    }
}

/// Kargo hands expressions its own struct, so they use Go's names for the fields.
fn as_go_struct(record: &StepRecord) -> Value {
    json!({
        "Alias": record.alias,
        "StartedAt": record.started_at,
        "FinishedAt": record.finished_at,
        "ErrorCount": record.error_count,
        "Status": record.status,
        "Message": record.message,
        "ContinueOnError": record.continue_on_error,
    })
}

/// The request for a step's module, with the operator's settings for the one step that needs them.
pub fn request(
    services: &Services,
    uses: &str,
    mut config: Value,
    context: StepContext,
) -> StepRequest {
    if let ("github-push", Some(config)) = (uses, config.as_object_mut()) {
        let settings = &services.settings;
        let operator = json!({
            "maxRevisions": settings.github_push_max_revisions,
            "verifyUntrustedCommits": settings.github_push_verify_untrusted_commits == Some(true),
        });
        config.insert("operator".into(), operator);
    }
    StepRequest { uses: uses.to_owned(), config: config.to_string(), context }
}
