//! A Stage runs one Promotion at a time, and records what each brought.
//!
//! Promotions are always given in the order of their names, which is the order of their creation.

use super::{health, holds};
use crate::conditions::{ConditionStatus, GATED, PROMOTING, VERIFIED};
use crate::model::{HISTORY, Promotion, PromotionPhase, PromotionReference, Stage, StageStatus};

/// Once the current Promotion has ended or gone, records it and those that ended unnoticed.
pub fn record_finished(stage: &Stage, status: &mut StageStatus, promotions: &[Promotion]) {
    let (finished, unfinished): (Vec<_>, Vec<_>) =
        promotions.iter().partition(|promotion| promotion.status.phase.is_terminal());
    let Some(current) = status
        .current_promotion
        .take_if(|current| unfinished.iter().all(|promotion| promotion.name() != current.name))
    else {
        return;
    };
    for promotion in finished {
        // One that was aborted in the queue has changed nothing. As the last Promotion, it would keep
        // the Freight of the one before from being verified.
        let never_ran = promotion.status.phase == PromotionPhase::Aborted
            && promotion.status.step_execution_metadata.is_empty();
        // None may overtake those that still wait before it.
        let is_in_order = unfinished.first().is_none_or(|next| promotion.name() < next.name());
        if promotion.name() == current.name
            || (!never_ran && is_in_order && is_unrecorded(stage, promotion))
        {
            record(stage, status, promotion);
        }
    }
}

/// The Promotion that is or would be the current one, unless the Stage is verifying its Freight.
fn next<'a>(status: &StageStatus, promotions: &'a [Promotion]) -> Option<&'a Promotion> {
    let unfinished = promotions.iter().filter(|promotion| !promotion.status.phase.is_terminal());
    // The current one stays. After it come one that is running already, and then the oldest.
    let next = unfinished.min_by_key(|promotion| {
        (!status.is_running(promotion.name()), promotion.status.phase != PromotionPhase::Running)
    });
    next.filter(|_| status.current_promotion.is_some() || !status.is_verifying())
}

/// The Promotion whose turn has come, and which gates may still keep from starting.
pub fn about_to_start<'a>(
    status: &StageStatus,
    promotions: &'a [Promotion],
) -> Option<&'a Promotion> {
    next(status, promotions)
        .filter(|it| !status.is_running(it.name()) && it.status.phase != PromotionPhase::Running)
}

/// Keeps the next Promotion waiting, for this reason.
pub fn hold_back(status: &mut StageStatus, why: &str) {
    status.conditions.remove(PROMOTING);
    status.conditions.set(GATED, ConditionStatus::True, "GateClosed", why);
}

/// Makes the next Promotion the current one.
pub fn admit_next(status: &mut StageStatus, promotions: &[Promotion]) {
    status.conditions.remove(GATED);
    let Some(next) = next(status, promotions) else {
        return status.conditions.remove(PROMOTING);
    };
    let (name, phase) = (next.name().to_owned(), next.status.phase.or_pending());
    let message = format!("Promotion {name:?} is currently {phase}");
    status.conditions.set(PROMOTING, ConditionStatus::True, "ActivePromotion", &message);
    let freight = next.status.freight.clone();
    status.current_promotion = Some(PromotionReference { name, freight, ..Default::default() });
    health::suspend(status);
}

/// Whether a Promotion comes after the last that the Stage's stored status knows of. Names tell the
/// order, unless they were picked by hand: then the times have to agree.
pub fn is_unrecorded(stage: &Stage, promotion: &Promotion) -> bool {
    stage.status.last_promotion.as_ref().is_none_or(|last| {
        let ran_before = promotion.status.phase == PromotionPhase::Succeeded
            && promotion.status.finished_at < last.status.started_at;
        promotion.name() > last.name.as_str() && !ran_before
    })
}

fn record(stage: &Stage, status: &mut StageStatus, promotion: &Promotion) {
    holds::apply(&mut status.auto_promotion_holds, stage, promotion);
    let mut result = promotion.status.clone();
    if result.freight_collection.is_none() {
        // The next Promotion inherits its other origins' Freight from here.
        result.freight_collection =
            status.last_promotion.take().and_then(|last| last.status.freight_collection);
    }
    if result.phase == PromotionPhase::Succeeded {
        status.freight_history.splice(..0, result.freight_collection.clone());
        status.freight_history.truncate(HISTORY);
        let message = "Waiting for verification to be performed after successful promotion";
        status.conditions.set(
            VERIFIED,
            ConditionStatus::Unknown,
            "WaitingForVerification",
            message,
        );
    }
    status.last_promotion = Some(PromotionReference {
        name: promotion.name().to_owned(),
        freight: result.freight.clone(),
        finished_at: result.finished_at,
        status: result,
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decisions::fixtures::*;
    use crate::model::FreightCollection;

    fn name(reference: &Option<PromotionReference>) -> &str {
        reference.as_ref().map_or("", |it| &it.name)
    }

    /// The Stage's status once it has recorded Promotions that each bring a collection of their name.
    fn after(status: &str, mut promotions: Vec<Promotion>) -> StageStatus {
        for promotion in &mut promotions {
            let id = promotion.name().to_owned();
            promotion.status.freight_collection =
                Some(FreightCollection { id, ..Default::default() });
        }
        let stage = stage(&format!("status: {{{status}}}"));
        let mut status = stage.status.clone();
        record_finished(&stage, &mut status, &promotions);
        status
    }

    fn history(status: &StageStatus) -> String {
        status.freight_history.iter().map(|it| it.id.as_str()).collect()
    }

    #[test]
    fn the_next_promotion_is_the_running_one_or_else_the_oldest() {
        let verification =
            |phase| format!("freightHistory: [{{verificationHistory: [{{phase: {phase}}}]}}]");
        let table = [
            (String::new(), "", ""),
            (String::new(), "a:Succeeded b:Failed c:Errored d:Aborted", ""),
            (String::new(), "a:Succeeded b: c:Pending", "b"),
            (String::new(), "a:Pending b:Running", "b"),
            (String::new(), "a:Superseded b:Pending", "a"),
            ("currentPromotion: {name: b}".into(), "b:Running c:Pending", "b"),
            (verification("Pending"), "a:Pending", ""),
            (verification("Running"), "a:Pending", ""),
            (verification("Paused"), "a:Pending", ""),
            (verification("Failed"), "a:Pending", "a"),
            (verification("Successful"), "a:Pending", "a"),
        ];
        for (before, queue, expected) in table {
            let mut status: StageStatus = yaml(&format!("{{{before}}}"));
            admit_next(&mut status, &promotions(queue));
            assert_eq!(name(&status.current_promotion), expected, "{before} | {queue}");
            assert_eq!(status.conditions.is_true(PROMOTING), !expected.is_empty());
        }
    }

    #[test]
    fn finished_promotions_are_recorded_in_order_and_successes_enter_the_history() {
        // The Promotions; then the current one, the last one, and the history, the newest first.
        let table = [
            ("a:Succeeded b:Running", ["b", "a", ""]),
            ("a:Succeeded b:Succeeded", ["", "b", "b"]),
            ("a:Succeeded b:Failed", ["", "b", ""]),
            ("a:Succeeded b:Aborted c:Pending", ["", "b", ""]),
            ("a:Succeeded b:Succeeded c:Succeeded d:Errored", ["", "d", "cb"]),
            ("a:Succeeded", ["", "a", ""]),
        ];
        for (queue, expected) in table {
            let status =
                after("currentPromotion: {name: b}, lastPromotion: {name: a}", promotions(queue));
            let (current, last) = (name(&status.current_promotion), name(&status.last_promotion));
            assert_eq!([current, last, &history(&status)], expected, "{queue}");
        }
    }

    #[test]
    fn the_history_keeps_ten_collections() {
        let queue: String = ('a'..='l').map(|name| format!("{name}:Succeeded ")).collect();
        assert_eq!(
            history(&after("currentPromotion: {name: a}", promotions(&queue))),
            "lkjihgfedc"
        );
    }

    #[test]
    fn a_promotion_that_never_ran_passes_the_last_collection_on() {
        let last = "lastPromotion: {name: a, status: {freightCollection: {id: kept}}}";
        let stage = stage(&format!("status: {{currentPromotion: {{name: b}}, {last}}}"));
        let mut status = stage.status.clone();
        record_finished(&stage, &mut status, &promotions("b:Aborted"));
        let last = status.last_promotion.unwrap();
        assert_eq!((&*last.name, &*last.status.freight_collection.unwrap().id), ("b", "kept"));
    }

    /// Here strew differs: Kargo goes by names alone, and leaves these successes out of the history.
    #[test]
    fn names_that_are_out_of_order_lose_no_promotion() {
        let status = after(
            "currentPromotion: {name: a}, lastPromotion: {name: z}",
            promotions("a:Succeeded z:Succeeded"),
        );
        assert_eq!(history(&status), "a");

        let status =
            after("currentPromotion: {name: a}", promotions("a:Succeeded b:Pending c:Aborted"));
        assert_eq!(name(&status.last_promotion), "a");
    }
}
