//! A Stage is as healthy as the worst of the Applications that its last Promotion synced.

use std::sync::Arc;

use go_kargo::application::{Application, refresh_patch};
use serde_json::{Value, json};
use strew_engine::{Halt, Object, Write};
use strew_sandbox::Error;

use super::Round;
use crate::conditions::ConditionStatus;
use crate::model::{ApplicationCheck, Health, HealthCheck, HealthState, Phase};
use crate::{Result, keys};

type Finding = (HealthState, Vec<String>);

impl Round<'_> {
    pub(super) fn judge_health(&mut self) -> Result<()> {
        match self.status.last_promotion.as_ref().map(|last| &last.status) {
            _ if self.status.current_promotion.is_some() => self.suspend_health(),
            None => {
                self.status.conditions.set(
                    "Healthy",
                    ConditionStatus::Unknown,
                    "NoFreight",
                    "Stage has no current Freight",
                );
                self.status.health = None;
            }
            Some(last) if last.phase != Phase::Succeeded => {
                let issue = "Cannot assess health because last Promotion did not succeed";
                self.withhold_health(&format!("LastPromotion{:?}", last.phase), issue, issue);
            }
            Some(last) => {
                let (health, checks) = (self.check(&last.health_checks), last.health_checks.len());
                let (truth, message) = match health.status {
                    HealthState::Healthy => (
                        ConditionStatus::True,
                        format!("Stage is healthy (performed {checks} health checks)"),
                    ),
                    HealthState::Unhealthy => (
                        ConditionStatus::False,
                        format!(
                            "Stage is unhealthy ({} issues in {checks} health checks)",
                            health.issues.len()
                        ),
                    ),
                    _ => (ConditionStatus::Unknown, String::new()),
                };
                self.status.conditions.set(
                    "Healthy",
                    truth,
                    &format!("{:?}", health.status),
                    &message,
                );
                self.status.health = Some(health);
            }
        }
        Ok(())
    }

    pub(super) fn suspend_health(&mut self) {
        self.withhold_health(
            "ActivePromotion",
            "Stage has a Promotion in progress",
            "Cannot assess health because a Promotion is currently in progress",
        );
    }

    fn withhold_health(&mut self, reason: &str, message: &str, issue: &str) {
        self.status.conditions.set("Healthy", ConditionStatus::Unknown, reason, message);
        self.status.health = Some(Health {
            status: HealthState::Unknown,
            issues: vec![issue.to_owned()],
            output: Value::Null,
        });
    }

    /// Kargo's interface links to the Applications that this annotation lists.
    pub(super) fn list_applications(&self) -> Result<(), Halt> {
        let last = self.status.last_promotion.as_ref().map(|last| &last.status);
        if last.is_some_and(|last| last.phase != Phase::Succeeded) {
            return Ok(());
        }
        let applications =
            last.iter().flat_map(|last| &last.health_checks).flat_map(|check| &check.config.apps);
        let list: Vec<_> =
            applications.map(|it| json!({"name": it.name, "namespace": it.namespace})).collect();
        self.pass.edit(&self.stage.object, |stage| match list.is_empty() {
            true => stage.metadata.annotations.remove(keys::ARGOCD_CONTEXT),
            false => {
                stage.metadata.annotations.insert(keys::ARGOCD_CONTEXT, &json!(list).to_string())
            }
        })
    }

    fn check(&self, checks: &[HealthCheck]) -> Health {
        let (mut findings, mut outputs) = (Vec::new(), Vec::new());
        for HealthCheck { uses, config } in checks {
            if uses != "argocd-update" {
                findings.push((
                    HealthState::Unknown,
                    vec![format!("no health checker registered for health check kind {uses:?}")],
                ));
                continue;
            }
            let (found, statuses): (Vec<_>, Vec<_>) =
                config.apps.iter().map(|watched| self.examine(watched)).unzip();
            findings.extend(found);
            outputs.push(json!({"applicationStatuses": statuses}));
        }
        Health {
            status: findings.iter().map(|(state, _)| *state).max().unwrap_or(HealthState::Healthy),
            issues: findings.into_iter().flat_map(|(_, issues)| issues).collect(),
            output: if outputs.is_empty() { Value::Null } else { outputs.into() },
        }
    }

    fn examine(&self, watched: &ApplicationCheck) -> (Finding, Value) {
        let services = &self.pass.operator.services;
        let namespace = if watched.namespace.is_empty() {
            &services.settings.argocd_namespace
        } else {
            &watched.namespace
        };
        let found =
            services.application(&self.pass.reader, namespace, &watched.name).and_then(|object| {
                let object = object.ok_or_else(|| {
                    Error::invalid(format_args!(
                        "unable to find Argo CD Application {:?} in namespace {namespace:?}",
                        watched.name
                    ))
                })?;
                Ok((
                    serde_json::from_str::<Application>(&object.to_json())
                        .map_err(Error::invalid)?,
                    object,
                ))
            });
        let (finding, mut status) = match found {
            Ok((mut application, object)) => {
                let finding = judge(&application, &watched.desired_revisions);
                if application.has_stale_health() {
                    self.ask_for_refresh(object);
                }
                // It moves with every look that Argo CD takes.
                application.status.reconciled_at = None;
                (finding, json!(application.status))
            }
            Err(error) => (
                (HealthState::Unknown, vec![error.message]),
                json!({"health": {"status": "Unknown"}, "sync": {"status": "Unknown"}}),
            ),
        };
        (status["Namespace"], status["Name"]) = (json!(namespace), json!(watched.name));
        (finding, status)
    }

    fn ask_for_refresh(&self, live: Arc<Object>) {
        let writer =
            self.pass.operator.services.argocd.as_ref().and_then(|argocd| argocd.writer.as_ref());
        if let Some(writer) =
            writer.filter(|_| live.annotation("argocd.argoproj.io/refresh").is_none())
            && let Err(error) = writer.write(&Write::Patch { live, patch: refresh_patch() })
        {
            tracing::warn!("could not ask Argo CD for a refresh: {error}");
        }
    }
}

fn judge(application: &Application, desired: &[String]) -> Finding {
    let says = |state, what: &str| (state, vec![format!("{application} {what}")]);
    if application.has_stale_health() {
        return says(
            HealthState::Unknown,
            "was not reconciled after its most recent operation completed; Application health status not trusted",
        );
    }
    let faults: Vec<_> = application.faults().collect();
    if !faults.is_empty() {
        return (HealthState::Unhealthy, faults);
    }
    let status = &application.status;
    if desired.iter().any(|revision| !revision.is_empty()) {
        if application.operation.is_some()
            || status.operation_state.iter().all(|state| state.finished_at.is_none())
        {
            return says(HealthState::Unknown, "is being synced");
        }
        for (count, what) in [
            (application.sources().len(), "sources"),
            (status.sync.revisions.len().max(1), "observed revisions"),
        ] {
            if count != desired.len() {
                return says(
                    HealthState::Unknown,
                    &format!("has {count} {what} but {} desired revisions", desired.len()),
                );
            }
        }
        if let Some((index, actual)) = status.sync.mismatch(desired) {
            return says(
                HealthState::Unhealthy,
                &format!(
                    "has source {index} at {actual:?}, not at the desired revision {:?}",
                    desired[index]
                ),
            );
        }
    }
    match status.health.status.as_str() {
        "Healthy" => (HealthState::Healthy, Vec::new()),
        "Progressing" | "" => says(HealthState::Progressing, "is progressing"),
        "Suspended" => says(HealthState::Progressing, "is suspended"),
        other => says(HealthState::Unhealthy, &format!("has health state {other:?}")),
    }
}
