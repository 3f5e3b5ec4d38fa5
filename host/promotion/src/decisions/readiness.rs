//! What a Stage's status says of the whole: its `Ready` condition, and a summary of its Freight.

use crate::conditions::{ConditionStatus, GATED, HEALTHY, PROMOTING, READY, RECONCILING, VERIFIED};
use crate::model::{PromotionPhase, Stage, StageStatus};

/// Sums up the other conditions. The Stage's generation counts as observed only once it is ready.
pub fn summarize(stage: &Stage, status: &mut StageStatus) {
    let requested = stage.spec.requested_freight.len();
    status.freight_summary = match status.freight().collect::<Vec<_>>()[..] {
        [only] if requested == 1 => only.name.clone(),
        ref all => format!("{}/{requested} Fulfilled", all.len()),
    };
    if let Some((reason, message)) = obstacle(status) {
        status.conditions.set(READY, ConditionStatus::False, &reason, &message);
    } else {
        status.conditions.set(
            READY,
            ConditionStatus::True,
            "Verified",
            "Freight has been verified",
        );
        status.observed_generation = stage.metadata.generation;
    }
}

/// The whole status of a Stage without steps, which keeps no history and has no health.
pub fn of_control_flow(stage: &Stage) -> StageStatus {
    let mut status = StageStatus {
        freight_summary: "N/A".into(),
        observed_generation: stage.metadata.generation,
        last_handled_refresh: stage.status.last_handled_refresh.clone(),
        metadata: stage.status.metadata.clone(),
        ..StageStatus::default()
    };
    status.conditions.set(READY, ConditionStatus::True, "Ready", "");
    status
}

/// Says that the reconcile failed, whatever else the status says.
pub fn report_error(status: &mut StageStatus, message: &str) {
    status.conditions.set(READY, ConditionStatus::False, "ReconcileError", message);
    status.conditions.set(RECONCILING, ConditionStatus::True, "RetryAfterError", "");
}

/// The reason and message of the first thing that keeps a Stage from being ready.
fn obstacle(status: &StageStatus) -> Option<(String, String)> {
    let conditions = &status.conditions;
    let words = |name| conditions.get(name).map(|it| (it.reason.clone(), it.message.clone()));
    let last = status.last_promotion.as_ref().map(|last| &last.status);
    let failure = last.filter(|it| it.phase.is_terminal() && it.phase != PromotionPhase::Succeeded);
    words(PROMOTING)
        .or_else(|| words(GATED))
        .or_else(|| failure.map(|it| (format!("LastPromotion{}", it.phase), it.message.clone())))
        .or_else(|| {
            let (name, reason, message) = [
                (HEALTHY, "Unhealthy", "Stage is not healthy"),
                (VERIFIED, "PendingVerification", "Stage is not verified"),
            ]
            .into_iter()
            .find(|(name, ..)| !conditions.is_true(name))?;
            words(name).or(Some((reason.to_owned(), message.to_owned())))
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decisions::fixtures::*;

    #[test]
    fn the_first_obstacle_is_the_reason_why_a_stage_is_not_ready() {
        let promoting = "{type: Promoting, status: 'True', reason: ActivePromotion}";
        let healthy = "{type: Healthy, status: 'True', reason: Healthy}";
        let progressing = "{type: Healthy, status: Unknown, reason: Progressing}";
        let verified = "{type: Verified, status: 'True', reason: Verified}";
        let refuted = "{type: Verified, status: 'False', reason: VerificationFailed}";
        let table = [
            ("Succeeded", vec![healthy, verified], "True Verified"),
            ("Failed", vec![healthy, verified, promoting], "False ActivePromotion"),
            ("Failed", vec![progressing, refuted], "False LastPromotionFailed"),
            ("Aborted", vec![healthy, verified], "False LastPromotionAborted"),
            ("Succeeded", vec![progressing, refuted], "False Progressing"),
            ("Succeeded", vec![healthy, refuted], "False VerificationFailed"),
            ("Succeeded", vec![verified], "False Unhealthy"),
            ("Succeeded", vec![healthy], "False PendingVerification"),
        ];
        for (phase, conditions, expected) in table {
            let conditions = conditions.join(", ");
            let stage = stage(&format!(
                "metadata: {{generation: 2}}, status: {{lastPromotion: {{status: {{phase: {phase}}}}}, conditions: [{conditions}]}}"
            ));
            let mut status = stage.status.clone();
            summarize(&stage, &mut status);
            assert_eq!(condition(&status.conditions, READY), expected, "{phase} | {conditions}");
            assert_eq!(status.observed_generation, expected.starts_with("True").then_some(2));
        }
    }

    #[test]
    fn the_summary_is_the_name_of_the_only_freight_or_else_a_count() {
        let table = [
            (1, "", "0/1 Fulfilled"),
            (1, "a: {name: v1}", "v1"),
            (2, "a: {name: v1}", "1/2 Fulfilled"),
            (2, "a: {name: v1}, b: {name: v2}", "2/2 Fulfilled"),
        ];
        for (requested, items, expected) in table {
            let requests = vec![request("app", ""); requested].join(", ");
            let stage = stage(&format!("spec: {{requestedFreight: [{requests}]}}"));
            let mut status = yaml(&format!("freightHistory: [{{items: {{{items}}}}}]"));
            summarize(&stage, &mut status);
            assert_eq!(status.freight_summary, expected);
        }
    }
}
