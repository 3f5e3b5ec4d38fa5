//! A Stage is as healthy as the worst of the Applications that its last Promotion synced.

use std::collections::BTreeMap;

use go_kargo::application::Application;
use serde_json::{Value, json};
use strew_engine::Key;

use crate::Result;
use crate::conditions::{ConditionStatus, HEALTHY};
use crate::model::{
    ApplicationCheck, Health, HealthCheck, HealthState, PromotionPhase, StageStatus,
};

/// What was read of Argo CD's Applications.
pub struct Applications<'a> {
    /// The namespace of an Application for which a check names none.
    pub default_namespace: &'a str,
    /// Each Application, or why it could not be read. One that does not exist is left out.
    pub found: BTreeMap<Key, Result<Application>>,
}

/// The state of one Application, and what is wrong with it.
type Finding = (HealthState, Vec<String>);

/// The Applications that [`assess`] needs to be shown.
pub fn applications_to_check(status: &StageStatus) -> impl Iterator<Item = &ApplicationCheck> {
    let last = status.last_promotion.iter().map(|last| &last.status);
    last.filter(|last| {
        last.phase == PromotionPhase::Succeeded && status.current_promotion.is_none()
    })
    .flat_map(|last| &last.health_checks)
    .filter(|check| check.uses == HealthCheck::ARGOCD)
    .flat_map(|check| &check.config.apps)
}

/// Sets a Stage's health and its `Healthy` condition.
pub fn assess(status: &mut StageStatus, applications: &Applications) {
    if status.current_promotion.is_some() {
        return suspend(status);
    }
    let Some(last) = status.last_promotion.as_ref().map(|last| &last.status) else {
        let message = "Stage has no current Freight";
        status.conditions.set(HEALTHY, ConditionStatus::Unknown, "NoFreight", message);
        status.health = None;
        return;
    };
    if last.phase != PromotionPhase::Succeeded {
        let reason = format!("LastPromotion{}", last.phase);
        let issue = "Cannot assess health because last Promotion did not succeed";
        return set_unknown(status, &reason, issue, issue);
    }
    let health = run_checks(&last.health_checks, applications);
    let (checks, issues) = (last.health_checks.len(), health.issues.len());
    let (condition, message) = match health.status {
        HealthState::Healthy => {
            (ConditionStatus::True, format!("Stage is healthy (performed {checks} health checks)"))
        }
        HealthState::Unhealthy => (
            ConditionStatus::False,
            format!("Stage is unhealthy ({issues} issues in {checks} health checks)"),
        ),
        _ => (ConditionStatus::Unknown, String::new()),
    };
    status.conditions.set(HEALTHY, condition, &health.status.to_string(), &message);
    status.health = Some(health);
}

/// Says that health is unknown for as long as a Promotion runs.
pub(super) fn suspend(status: &mut StageStatus) {
    let issue = "Cannot assess health because a Promotion is currently in progress";
    set_unknown(status, "ActivePromotion", "Stage has a Promotion in progress", issue);
}

impl Applications<'_> {
    pub fn key_of(&self, check: &ApplicationCheck) -> Key {
        let is_named = !check.namespace.is_empty();
        Key::new(if is_named { &check.namespace } else { self.default_namespace }, &check.name)
    }
}

fn set_unknown(status: &mut StageStatus, reason: &str, message: &str, issue: &str) {
    status.conditions.set(HEALTHY, ConditionStatus::Unknown, reason, message);
    let issues = vec![issue.to_owned()];
    status.health = Some(Health { status: HealthState::Unknown, issues, output: Value::Null });
}

fn run_checks(checks: &[HealthCheck], applications: &Applications) -> Health {
    let (mut findings, mut outputs) = (Vec::new(), Vec::new());
    for HealthCheck { uses, config } in checks {
        if uses == HealthCheck::ARGOCD {
            let (found, statuses): (Vec<_>, Vec<_>) =
                config.apps.iter().map(|check| run_check(check, applications)).unzip();
            findings.extend(found);
            outputs.push(json!({"applicationStatuses": statuses}));
        } else {
            let issue = format!("no health checker registered for health check kind {uses:?}");
            findings.push((HealthState::Unknown, vec![issue]));
        }
    }
    let (states, issues): (Vec<_>, Vec<_>) = findings.into_iter().unzip();
    Health {
        status: states
            .into_iter()
            .max_by_key(HealthState::severity)
            .unwrap_or(HealthState::Healthy),
        issues: issues.concat(),
        output: if outputs.is_empty() { Value::Null } else { outputs.into() },
    }
}

/// Also gives the Application's status, as Kargo's interface shows it.
fn run_check(check: &ApplicationCheck, applications: &Applications) -> (Finding, Value) {
    let key @ Key { namespace, name } = &applications.key_of(check);
    let unknown = |issue: String| {
        let status = json!({"health": {"status": "Unknown"}, "sync": {"status": "Unknown"}});
        ((HealthState::Unknown, vec![issue]), status)
    };
    let (finding, mut shown) = match applications.found.get(key) {
        Some(Ok(application)) => {
            let mut status = application.status.clone();
            // It moves with every look that Argo CD takes, and would have the Stage written each time.
            status.reconciled_at = None;
            (examine(application, &check.desired_revisions), json!(status))
        }
        Some(Err(error)) => unknown(error.message.clone()),
        None => unknown(format!(
            "unable to find Argo CD Application {name:?} in namespace {namespace:?}"
        )),
    };
    (shown["Namespace"], shown["Name"]) = (json!(namespace), json!(name));
    (finding, shown)
}

fn examine(application: &Application, desired: &[String]) -> Finding {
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
    if let Some((state, what)) = sync_problem(application, desired) {
        return says(state, &what);
    }
    match application.status.health.status.as_str() {
        "Healthy" => (HealthState::Healthy, Vec::new()),
        "Progressing" | "" => says(HealthState::Progressing, "is progressing"),
        "Suspended" => says(HealthState::Progressing, "is suspended"),
        other => says(HealthState::Unhealthy, &format!("has health state {other:?}")),
    }
}

/// Why an Application is not known to be at the desired revisions. An empty revision is any.
fn sync_problem(application: &Application, desired: &[String]) -> Option<(HealthState, String)> {
    if desired.iter().all(String::is_empty) {
        return None;
    }
    let status = &application.status;
    let has_synced = status.operation_state.as_ref().is_some_and(|it| it.finished_at.is_some());
    if application.operation.is_some() || !has_synced {
        return Some((HealthState::Unknown, "is being synced".into()));
    }
    let counts = [
        (application.sources().len(), "sources"),
        (status.sync.revisions.len().max(1), "observed revisions"),
    ];
    if let Some((count, what)) = counts.into_iter().find(|(count, _)| *count != desired.len()) {
        let problem = format!("has {count} {what} but {} desired revisions", desired.len());
        return Some((HealthState::Unknown, problem));
    }
    let (index, actual) = status.sync.mismatch(desired)?;
    let problem = format!(
        "has source {index} at {actual:?}, not at the desired revision {:?}",
        desired[index]
    );
    Some((HealthState::Unhealthy, problem))
}

#[cfg(test)]
mod tests {
    use strew_sandbox::Error;

    use super::HealthState::*;
    use super::*;
    use crate::APPLICATION;
    use crate::decisions::fixtures::*;

    /// An Application that is healthy at the revision `r1`, but for these fields.
    fn application(fields: &str) -> Application {
        let healthy = "spec: {source: {}}, status: {health: {status: Healthy}, sync: {revision: r1}, \
            operationState: {finishedAt: @11:00}, reconciledAt: @11:00}";
        serde_json::from_str(&object(APPLICATION, "a", healthy, fields).to_json()).unwrap()
    }

    #[test]
    fn an_application_is_judged_by_its_freshness_conditions_revisions_and_health() {
        let two_sources = "spec: {sources: [{}, {}]}, status: {sync: {revisions: [r1, r2]}}";
        let table = [
            ("", "", Healthy),
            ("", "r1", Healthy),
            ("", "r2", Unhealthy),
            ("", "r1, r2", Unknown),
            ("status: {reconciledAt: @10:59}", "", Unknown),
            ("status: {reconciledAt: null}", "", Unknown),
            ("status: {conditions: [{type: ComparisonError}]}", "", Unhealthy),
            ("status: {conditions: [{type: InvalidSpecError}]}", "", Unhealthy),
            ("status: {conditions: [{type: OrphanedResourceWarning}]}", "", Healthy),
            ("operation: {sync: {}}", "r1", Unknown),
            ("operation: {sync: {}}", "''", Healthy),
            ("status: {operationState: null}", "r1", Unknown),
            (two_sources, "r1, r2", Healthy),
            (two_sources, "'', r2", Healthy),
            (two_sources, "r1, r3", Unhealthy),
            ("spec: {sources: [{}, {}]}", "r1, r2", Unknown),
            ("status: {health: {status: ''}}", "r1", Progressing),
            ("status: {health: {status: Progressing}}", "r1", Progressing),
            ("status: {health: {status: Suspended}}", "r1", Progressing),
            ("status: {health: {status: Degraded}}", "r1", Unhealthy),
            ("status: {health: {status: Missing}}", "r1", Unhealthy),
            ("status: {health: {status: Unknown}}", "r1", Unhealthy),
        ];
        for (fields, desired, expected) in table {
            let revisions: Vec<String> = yaml(&format!("[{desired}]"));
            let (state, issues) = examine(&application(fields), &revisions);
            assert_eq!(state, expected, "{fields} | {desired}");
            assert_eq!(issues.is_empty(), expected == Healthy);
        }
    }

    #[test]
    fn a_stage_has_the_health_of_its_worst_check_once_a_promotion_has_succeeded() {
        let found = [
            ("good", Ok(application(""))),
            ("slow", Ok(application("status: {health: {status: Progressing}}"))),
            ("bad", Ok(application("status: {health: {status: Degraded}}"))),
            ("unreadable", Err(Error::invalid("malformed"))),
        ];
        let found = found.into_iter().map(|(name, it)| (Key::new("argocd", name), it)).collect();
        let applications = Applications { default_namespace: "argocd", found };
        let checking = |checks: &str| {
            format!("lastPromotion: {{status: {{phase: Succeeded, healthChecks: [{checks}]}}}}")
        };
        let apps = |apps| checking(&format!("{{uses: argocd-update, config: {{apps: [{apps}]}}}}"));
        let table = [
            (String::new(), None, "Unknown NoFreight"),
            (checking(""), Some(Healthy), "True Healthy"),
            (checking("") + ", currentPromotion: {}", Some(Unknown), "Unknown ActivePromotion"),
            (
                "lastPromotion: {status: {phase: Errored}}".into(),
                Some(Unknown),
                "Unknown LastPromotionErrored",
            ),
            (checking("{uses: other}"), Some(Unknown), "Unknown Unknown"),
            (apps("{name: good}"), Some(Healthy), "True Healthy"),
            (apps("{name: good, namespace: other}"), Some(Unknown), "Unknown Unknown"),
            (apps("{name: good}, {name: unreadable}"), Some(Unknown), "Unknown Unknown"),
            (apps("{name: slow}, {name: good}"), Some(Progressing), "Unknown Progressing"),
            (apps("{name: absent}, {name: slow}"), Some(Unknown), "Unknown Unknown"),
            (apps("{name: bad}, {name: absent}"), Some(Unhealthy), "False Unhealthy"),
        ];
        for (before, state, expected) in table {
            let mut status = yaml(&format!("{{{before}}}"));
            assess(&mut status, &applications);
            assert_eq!(condition(&status.conditions, HEALTHY), expected, "{before}");
            assert_eq!(status.health.map(|health| health.status), state, "{before}");
        }
    }
}
