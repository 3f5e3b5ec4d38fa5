//! A Promotion's way from the queue to its end. What lies between is in [`super::steps`].

use jiff::Timestamp;

use crate::conditions::GATED;
use crate::model::{
    Freight, FreightCollection, Promotion, PromotionPhase, PromotionStatus, Request, Stage,
    StepStatus,
};
use crate::{keys, names};

/// Where a Promotion stands in its Stage's queue.
pub enum Position<'a> {
    /// It is the current Promotion of this Stage, and may run.
    Current(&'a Stage),
    /// It waits, for what the message says.
    Waiting(String),
}

/// The request to abort a Promotion, if it has one.
pub fn abort_request(promotion: &strew_engine::Object) -> Option<Request> {
    Request::on(promotion, keys::ABORT).filter(|request| request.action == "terminate")
}

/// Whether someone has asked for the Promotion's step to be tried again at once.
pub fn is_refresh_due(promotion: &Promotion) -> bool {
    let token = promotion.annotation(keys::REFRESH);
    token.is_some_and(|token| token != promotion.status.last_handled_refresh)
}

pub fn position<'a>(promotion: &Promotion, stage: Option<&'a Stage>) -> Position<'a> {
    let name = &promotion.spec.stage;
    let Some(stage) = stage else {
        return Position::Waiting(format!("Waiting for Stage {name:?}, which does not exist"));
    };
    Position::Waiting(match &stage.status.current_promotion {
        Some(current) if current.name == promotion.name() => return Position::Current(stage),
        _ if stage.is_control_flow() => {
            format!("Waiting for Stage {name:?}, which has no steps and so takes no Promotions")
        }
        Some(current) => format!("Waiting for Promotion {:?} to finish", current.name),
        None if stage.status.is_verifying() => {
            format!("Waiting for Stage {name:?} to finish verifying its current Freight")
        }
        None => match stage.status.conditions.get(GATED) {
            Some(closed) => format!("Waiting for Stage {name:?}: {}", closed.message),
            None => format!("Waiting for Stage {name:?} to start it"),
        },
    })
}

/// The status of a Promotion that cannot go on yet.
pub fn waiting(status: &PromotionStatus, message: String) -> PromotionStatus {
    PromotionStatus { phase: status.phase.or_pending(), message, ..status.clone() }
}

/// The status of a Promotion at its first step. One that starts over keeps its start time and its
/// outputs, so that a step can find the pull request that it opened.
pub fn started(
    before: &PromotionStatus,
    stage: &Stage,
    freight: &Freight,
    now: Timestamp,
) -> PromotionStatus {
    // Kargo takes the other origins' Freight from the last Promotion, even if that one failed. It
    // would then be verified along with this one's, having never arrived.
    let inherited = stage.status.freight_history.first();
    let mut items = inherited.map(|collection| collection.items.clone()).unwrap_or_default();
    items.retain(|_, held| stage.request_for(&held.origin).is_some());
    items.insert(freight.origin.to_string(), freight.reference());
    let id = names::collection(items.values().map(|held| held.name.as_str()));
    PromotionStatus {
        phase: PromotionPhase::Running,
        started_at: before.started_at.or(Some(now.into())),
        freight: Some(freight.reference()),
        freight_collection: Some(FreightCollection { id, items, verification_history: Vec::new() }),
        state: before.state.clone(),
        ..PromotionStatus::default()
    }
}

/// The status of a Promotion whose steps have all finished. It ends as the first of its worst
/// steps did, leaving aside those with `continueOnError`.
pub fn completed(status: PromotionStatus, now: Timestamp) -> PromotionStatus {
    let worst_first = [
        (StepStatus::Errored, PromotionPhase::Errored),
        (StepStatus::Failed, PromotionPhase::Failed),
        (StepStatus::Aborted, PromotionPhase::Aborted),
    ];
    let worst = worst_first.into_iter().find_map(|(of_step, phase)| {
        let step = status.decisive_steps().find(|step| step.status == of_step)?;
        Some((phase, step.message.clone()))
    });
    let (phase, message) = worst.unwrap_or((PromotionPhase::Succeeded, String::new()));
    let current_step = status.step_execution_metadata.len().saturating_sub(1);
    PromotionStatus { phase, message, current_step, finished_at: Some(now.into()), ..status }
}

/// The status of a Promotion that may not run, as when its Freight is not available.
pub fn errored(status: &PromotionStatus, message: String, now: Timestamp) -> PromotionStatus {
    let (phase, finished_at) = (PromotionPhase::Errored, Some(now.into()));
    PromotionStatus { phase, message, finished_at, ..status.clone() }
}

/// The status of a Promotion that someone has aborted, along with its running step.
pub fn aborted(status: &PromotionStatus, actor: &str, now: Timestamp) -> PromotionStatus {
    let (phase, finished_at) = (PromotionPhase::Aborted, Some(now.into()));
    let message = format!("Promotion terminated by {actor}");
    let mut status = PromotionStatus { phase, message, finished_at, ..status.clone() };
    for step in &mut status.step_execution_metadata {
        if step.status == StepStatus::Running {
            (step.status, step.finished_at) = (StepStatus::Aborted, finished_at);
        }
    }
    status
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decisions::fixtures::*;

    #[test]
    fn a_promotion_runs_only_once_its_stage_names_it_and_else_says_what_it_waits_for() {
        let verifying = "status: {freightHistory: [{verificationHistory: [{phase: Running}]}]}";
        let table = [
            (Some("status: {currentPromotion: {name: b}}"), "runs"),
            (Some("status: {currentPromotion: {name: a}}"), "Promotion \"a\""),
            (Some(verifying), "verifying"),
            (Some("spec: {promotionTemplate: {spec: {steps: []}}}"), "has no steps"),
            (Some(""), "to start it"),
            (None, "does not exist"),
        ];
        for (fields, expected) in table {
            let found = match position(&promotion("b", "", ""), fields.map(stage).as_ref()) {
                Position::Current(_) => "runs".into(),
                Position::Waiting(message) => message,
            };
            assert!(found.contains(expected), "{fields:?} gives {found}");
        }
    }

    #[test]
    fn a_waiting_promotion_is_pending_unless_it_has_a_phase() {
        for (before, after) in [("", "Pending"), ("Running", "Running"), ("Queued", "Queued")] {
            let status = waiting(&promotion("a", before, "").status, String::new());
            assert_eq!(status.phase.to_string(), after);
        }
    }

    #[test]
    fn only_a_request_to_terminate_aborts() {
        let table = [
            ("terminate", Some("")),
            (r#"{"action": "terminate", "actor": "ann"}"#, Some("ann")),
            (r#"{"actor": "ann"}"#, None),
            ("true", None),
            ("", None),
        ];
        for (value, expected) in table {
            let fields = format!("metadata: {{annotations: {{{}: '{value}'}}}}", keys::ABORT);
            let request = abort_request(&promotion("a", "Running", &fields));
            assert_eq!(request.as_ref().map(|it| it.actor.as_str()), expected, "{value}");
        }
    }

    #[test]
    fn a_promotion_inherits_what_the_stage_has_from_the_other_origins_that_it_requests() {
        let held = |from| {
            format!(
                "Warehouse/{from}: {{name: old-{from}, origin: {{kind: Warehouse, name: {from}}}}}"
            )
        };
        let stage = stage(&format!(
            "spec: {{requestedFreight: [{}]}}, status: {{freightHistory: [items: {{{}}}], lastPromotion: {{status: {{phase: Failed, freightCollection: {{items: {{{}}}}}}}}}}}",
            ["app", "db"].map(|from| request(from, "")).join(", "),
            ["app", "db", "dropped"].map(held).join(", "),
            held("db").replace("old-", "failed-"),
        ));
        let status = started(&PromotionStatus::default(), &stage, &freight("v1", ""), noon());
        let names: Vec<_> = status.collected_freight().map(|it| it.name.as_str()).collect();
        assert_eq!(names, ["v1", "old-db"]);
        assert_eq!(status.started_at, Some(noon().into()));
        // printf old-db,v1 | sha1sum
        assert_eq!(
            status.freight_collection.unwrap().id,
            "d1e8944e002ea065b2732718db616f21b4f94cd3"
        );
    }

    #[test]
    fn a_promotion_that_starts_over_keeps_only_its_start_time_and_outputs() {
        let kept = "phase: Running, startedAt: @09:00, state: {open: {pr: 1}}";
        let before = yaml(&format!(
            "{{{kept}, currentStep: 1, stepExecutionMetadata: [{{}}], healthChecks: [{{}}]}}"
        ));
        let status = started(&before, &stage(""), &freight("v1", ""), noon());
        let status = PromotionStatus { freight: None, freight_collection: None, ..status };
        assert_eq!(status, yaml(&format!("{{{kept}}}")));
    }

    #[test]
    fn a_promotion_ends_as_the_first_of_its_worst_steps() {
        // Each step's message is its index, and a `?` stands for `continueOnError`.
        let table = [
            ("Succeeded Succeeded", "Succeeded", ""),
            ("Succeeded Failed Skipped", "Failed", "1"),
            ("Failed Failed", "Failed", "0"),
            ("Failed Errored", "Errored", "1"),
            ("Aborted Failed", "Failed", "1"),
            ("Succeeded Aborted", "Aborted", "1"),
            ("Errored? Succeeded", "Succeeded", ""),
            ("Errored? Failed", "Failed", "1"),
            // Here strew differs in the message: Kargo takes that of the first skipped step.
            ("Skipped Skipped", "Succeeded", ""),
        ];
        for (steps, phase, message) in table {
            let records = steps.split(' ').enumerate().map(|(index, word)| {
                let (status, goes_on) = (word.trim_end_matches('?'), word.ends_with('?'));
                yaml(&format!(
                    "{{status: {status}, continueOnError: {goes_on}, message: '{index}'}}"
                ))
            });
            let step_execution_metadata = records.collect();
            let status = completed(
                PromotionStatus { step_execution_metadata, ..Default::default() },
                noon(),
            );
            assert_eq!((&*status.phase.to_string(), &*status.message), (phase, message), "{steps}");
            assert_eq!(status.current_step, steps.split(' ').count() - 1);
            assert_eq!(status.finished_at, Some(noon().into()));
        }
    }

    #[test]
    fn an_abort_ends_the_promotion_and_its_running_step() {
        let table = [
            ("", ""),
            ("{status: Succeeded}", "{status: Succeeded}"),
            ("{status: Errored}", "{status: Errored}"),
            ("{status: Running}", "{status: Aborted, finishedAt: @12:00}"),
        ];
        for (before, after) in table {
            let status = yaml(&format!("{{phase: Running, stepExecutionMetadata: [{before}]}}"));
            let expected = format!(
                "{{phase: Aborted, message: Promotion terminated by ann, finishedAt: @12:00, stepExecutionMetadata: [{after}]}}"
            );
            assert_eq!(aborted(&status, "ann", noon()), yaml(&expected));
        }
    }
}
