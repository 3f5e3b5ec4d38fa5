//! One attempt at one step: its condition, its configuration, its module, and what to make of the answer.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use go_kargo::split_alias;
use serde_json::{Map, Value, json};
use strew_engine::{Evaluation, Reader, now};
use strew_sandbox::step::{Outcome, Status, StepContext, StepRequest};
use strew_sandbox::{Error, ErrorKind};

use super::work_dir::Progress;
use crate::expressions::Environment;
use crate::model::{
    ApplicationCheck, Freight, GoDuration, HealthCheck, HealthCheckConfig, Phase, Promotion, Stage,
    Step, StepRecord, age,
};
use crate::scope::ProjectScope;
use crate::services::Services;
use crate::step_host::StepHost;
use crate::{Result, keys};

const DEFAULT_POLL: Duration = Duration::from_secs(300);
const MIN_POLL: Duration = Duration::from_secs(10);
const OUTAGE_RETRY: Duration = Duration::from_secs(2);
const ARGOCD_TIMEOUT: Duration = Duration::from_secs(300);

pub struct Attempt<'a> {
    pub services: &'a Arc<Services>,
    pub reader: &'a Arc<Reader>,
    pub promotion: &'a Promotion,
    pub stage: &'a Stage,
    pub freight: &'a Freight,
    pub directory: &'a Path,
    pub step: &'a Step,
}

impl Attempt<'_> {
    /// Moves on to the next step, or else says how long to wait before this one runs again.
    pub fn run(&self, progress: &mut Progress) -> Option<Duration> {
        let (index, alias) =
            (progress.status.current_step, self.step.alias(progress.status.current_step));
        let fresh = || StepRecord {
            alias: alias.clone(),
            continue_on_error: self.step.continue_on_error,
            ..StepRecord::default()
        };
        let mut record =
            progress.status.step_execution_metadata.get(index).cloned().unwrap_or_else(fresh);
        progress.secrets.iter().for_each(|secret| self.reader.hide(secret));
        // An expression that cannot be evaluated is an error, and a step that is refused a failure.
        let prepared = self.prepare(progress, &mut record).map_err(|error| (Phase::Errored, error));
        let perform = |(evaluation, request): (Evaluation, StepRequest)| {
            evaluation.perform(&request).map_err(|error| (Phase::Failed, error))
        };
        let wait = match prepared.and_then(|call| call.map(perform).transpose()) {
            _ if self.reader.is_waiting() => {
                (record.status, record.message) =
                    (Phase::Running, "waiting for a module to be compiled".into());
                Some(MIN_POLL)
            }
            Err((_, error)) if self.reader.met_outage() => {
                (record.status, record.message) = (Phase::Running, error.message);
                Some(OUTAGE_RETRY)
            }
            Ok(Some(outcome)) => self.accept(outcome, progress, &mut record),
            Ok(None) => {
                record.status = Phase::Skipped;
                None
            }
            Err((_, error)) if error.kind == ErrorKind::Unavailable => {
                self.count_failure(&error.message, &mut record)
            }
            Err((phase, error)) => {
                (record.status, record.message) =
                    (phase, format!("step {alias:?}: {}", error.message));
                None
            }
        };
        let wait = wait.and_then(|wait| self.within_timeout(wait, &mut record));
        record.message = self.reader.mask(&record.message);
        let status = &mut progress.status;
        status.message = match (wait, &*record.message) {
            (None, _) => String::new(),
            (_, "") => format!("Waiting for step {alias:?} ({})", self.step.uses),
            (_, message) => format!("Waiting for step {alias:?} ({}): {message}", self.step.uses),
        };
        if wait.is_none() {
            record.finished_at = if record.started_at.is_empty() { String::new() } else { now() };
            status.current_step += 1;
        }
        status.step_execution_metadata.splice(index.., [record]);
        wait
    }

    /// None if the step is skipped.
    fn prepare(
        &self,
        progress: &Progress,
        record: &mut StepRecord,
    ) -> Result<Option<(Evaluation, StepRequest)>> {
        let is_first = record.started_at.is_empty();
        if is_first && self.step.r#if.is_empty() && progress.status.has_failures() {
            return Ok(None);
        }
        let step_host = StepHost::open(
            self.services,
            self.reader,
            self.directory,
            self.stage.namespace(),
            self.stage.name(),
        )?;
        let evaluation =
            ProjectScope::evaluation(self.services, self.reader, self.promotion, Some(step_host));
        let environment = self.environment(&evaluation, progress, &record.alias)?;
        if is_first && !self.step.r#if.is_empty() {
            match environment
                .fill(self.step.r#if.as_str().into())
                .map_err(|error| error.context("if"))?
            {
                Value::Bool(true) => {}
                Value::Bool(false) => return Ok(None),
                _ => return Err(Error::invalid("if: the expression must give a boolean")),
            }
        }
        if is_first {
            record.started_at = now();
        }
        let config = environment
            .fill(self.step.config.clone().unwrap_or_else(|| json!({})))
            .map_err(|error| error.context("config"))?;
        let context = StepContext {
            project: self.stage.namespace().to_owned(),
            stage: self.stage.name().to_owned(),
            promotion: self.promotion.name().to_owned(),
            alias: record.alias.clone(),
            actor: self.actor().to_owned(),
            ui_url: self.services.settings.api_server_base_url.clone(),
            target: self.freight.name().to_owned(),
            freight: json!(cargo(progress).collect::<Vec<_>>()).to_string(),
            previous_output: json!(progress.outputs.get(&record.alias)).to_string(),
        };
        Ok(Some((evaluation, request(self.services, &self.step.uses, config, context))))
    }

    fn environment<'e>(
        &self,
        evaluation: &'e Evaluation,
        progress: &Progress,
        alias: &str,
    ) -> Result<Environment<'e>> {
        let Freight { alias: nickname, origin, .. } = self.freight;
        let context = json!({
            "project": self.stage.namespace(), "stage": self.stage.name(), "promotion": self.promotion.name(),
            "uiBaseUrl": self.services.settings.api_server_base_url,
            "targetFreight": {"name": self.freight.name(), "alias": nickname, "origin": {"name": origin.name}},
            "meta": {"promotion": {"actor": self.actor(), "rollback": self.promotion.annotation(keys::ROLLBACK) == Some("true")}, "step": {"alias": alias}},
        });
        let mut environment = Environment::new(
            evaluation,
            &self.services.settings,
            self.stage,
            cargo(progress),
            context,
        );
        environment.define(&self.promotion.spec.vars)?;

        // A step that ran and put out nothing has fields that are all nil.
        let records = &progress.status.step_execution_metadata;
        let silent = records
            .iter()
            .filter(|it| !it.started_at.is_empty())
            .map(|it| (it.alias.clone(), json!({})));
        let outputs: Map<_, _> = silent.chain(progress.outputs.clone()).collect();
        let (task, _) = split_alias(alias);
        if !task.is_empty() {
            let siblings = outputs.iter().filter(|(alias, _)| split_alias(alias).0 == task);
            let siblings: Map<_, _> = siblings
                .map(|(alias, output)| (split_alias(alias).1.to_owned(), output.clone()))
                .collect();
            environment.set("task", json!({"outputs": siblings}));
        }
        environment.set("outputs", outputs);
        environment.define(&self.step.vars)?;
        environment.set_progress(
            alias,
            progress.status.has_failures(),
            records.iter().map(|it| (it.alias.clone(), json!(it.status))).collect(),
        );
        Ok(environment)
    }

    /// Without the word that says what kind of name it is.
    fn actor(&self) -> &str {
        let actor = self
            .promotion
            .annotation(keys::CREATE_ACTOR)
            .filter(|actor| *actor != "unknown actor")
            .unwrap_or_default();
        actor
            .split_once(':')
            .map(|(_, name)| name)
            .filter(|name| !name.contains(':'))
            .unwrap_or(actor)
    }

    fn accept(
        &self,
        outcome: Outcome,
        progress: &mut Progress,
        record: &mut StepRecord,
    ) -> Option<Duration> {
        let alias = &record.alias;
        match outcome.output.as_deref().map(serde_json::from_str::<Map<String, Value>>).transpose()
        {
            Ok(output) => {
                output.into_iter().for_each(|output| self.keep_output(alias, output, progress))
            }
            Err(_) => return self.count_failure("its output is not a JSON object", record),
        }
        (record.status, record.message) = match outcome.status {
            Status::Succeeded => (Phase::Succeeded, outcome.message),
            Status::Skipped => (Phase::Skipped, outcome.message),
            Status::Running => (Phase::Running, outcome.message),
            Status::Failed if outcome.poll_seconds.is_some() => {
                let wait = self.count_failure(&outcome.message, record);
                record.status = Phase::Failed;
                return wait;
            }
            Status::Failed => (Phase::Failed, format!("step {alias:?}: {}", outcome.message)),
            Status::Errored => (
                Phase::Errored,
                format!(
                    "an unrecoverable error occurred: error running step {alias:?}: {}",
                    outcome.message
                ),
            ),
        };
        if record.status == Phase::Succeeded && !outcome.applications.is_empty() {
            let apps = outcome.applications.into_iter().map(|it| ApplicationCheck {
                name: it.name,
                namespace: it.namespace,
                desired_revisions: it.revisions,
            });
            progress.status.health_checks.push(HealthCheck {
                uses: "argocd-update".into(),
                config: HealthCheckConfig { apps: apps.collect() },
            });
        }
        let poll = outcome
            .poll_seconds
            .map_or(DEFAULT_POLL, |seconds| Duration::from_secs(seconds.into()).max(MIN_POLL));
        (record.status == Phase::Running).then_some(poll)
    }

    fn keep_output(&self, alias: &str, output: Map<String, Value>, progress: &mut Progress) {
        let mut keep = |alias: &str, output: Map<String, Value>, adds: bool| {
            let earlier =
                progress.outputs.get(alias).filter(|_| adds).and_then(Value::as_object).cloned();
            let output = Value::Object(earlier.into_iter().flatten().chain(output).collect());
            progress.status.state.insert(alias.to_owned(), self.masked(&output));
            progress.outputs.insert(alias.to_owned(), output);
        };
        let (task, _) = split_alias(alias);
        if self.step.uses == "compose-output" && !task.is_empty() {
            keep(task, output.clone(), true);
        }
        keep(alias, output, false);
        progress.secrets = self.reader.hidden();
    }

    /// Also without nulls, which a merge patch cannot store.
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

    fn count_failure(&self, message: &str, record: &mut StepRecord) -> Option<Duration> {
        let alias = &record.alias;
        record.error_count += 1;
        let (threshold, cause) = (
            self.step.retry.as_ref().map_or(1, |retry| retry.error_threshold.max(1)),
            format!("error running step {alias:?}: {message}"),
        );
        let is_spent = record.error_count >= threshold;
        record.status = Phase::Errored;
        record.message = if is_spent {
            format!("step {alias:?} met error threshold of {threshold}: {cause}")
        } else {
            format!("{cause}; step will be retried")
        };
        (!is_spent).then(|| Duration::from_millis(250 << record.error_count.min(8)))
    }

    fn within_timeout(&self, wait: Duration, record: &mut StepRecord) -> Option<Duration> {
        let usual = matches!(&*self.step.uses, "argocd-update" | "argocd-wait")
            .then_some(GoDuration(ARGOCD_TIMEOUT));
        let Some(timeout) = self
            .step
            .retry
            .as_ref()
            .and_then(|retry| retry.timeout)
            .or(usual)
            .filter(|it| !it.0.is_zero())
        else {
            return Some(wait);
        };
        let left = timeout.0.checked_sub(age(&record.started_at));
        if left.is_none() {
            (record.status, record.message) = (
                Phase::Errored,
                format!("step {:?} timed out after {}", record.alias, String::from(timeout)),
            );
        }
        left.map(|left| left.min(wait))
    }
}

fn cargo(progress: &Progress) -> impl Iterator<Item = &go_kargo::FreightReference> {
    progress.status.freight_collection.iter().flat_map(|collection| collection.items.values())
}

pub fn request(
    services: &Services,
    uses: &str,
    mut config: Value,
    context: StepContext,
) -> StepRequest {
    if let ("github-push", Some(config)) = (uses, config.as_object_mut()) {
        let (most, vouches) = (
            services.settings.github_push_max_revisions,
            services.settings.github_push_verify_untrusted_commits,
        );
        config.insert(
            "operator".into(),
            json!({"maxRevisions": most, "verifyUntrustedCommits": vouches == Some(true)}),
        );
    }
    StepRequest { uses: uses.to_owned(), config: config.to_string(), context }
}
