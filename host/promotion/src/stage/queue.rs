//! A Stage runs one Promotion at a time, and remembers what each brought.

use super::Round;
use crate::conditions::ConditionStatus;
use crate::model::{HISTORY, Phase, Promotion, PromotionReference, Stage};

impl Round<'_> {
    /// Once the current Promotion is over or gone, takes in its result and those that went unnoticed.
    pub(super) fn record_finished(&mut self, promotions: &[Promotion]) {
        let Some(current) =
            self.status.current_promotion.as_ref().map(|current| current.name.clone())
        else {
            return;
        };
        let is_unfinished = |promotion: &Promotion| !promotion.status.phase.is_over();
        if promotions.iter().any(|it| it.name() == current && is_unfinished(it)) {
            return;
        }
        self.status.current_promotion = None;
        // One that was aborted in the queue must not overtake those that still wait before it.
        let next = promotions.iter().find(|it| is_unfinished(it)).map(|it| it.name());
        let is_unnoticed = |it: &Promotion| {
            self.stage.has_yet_to_record(it) && next.is_none_or(|next| it.name() < next)
        };
        for promotion in promotions
            .iter()
            .filter(|it| !is_unfinished(it) && (it.name() == current || is_unnoticed(it)))
        {
            self.record(promotion);
        }
    }

    fn record(&mut self, promotion: &Promotion) {
        self.settle_hold(promotion);
        let mut status = promotion.status.clone();
        if status.freight_collection.is_none() {
            // The next Promotion inherits its other origins' Freight from here.
            status.freight_collection =
                self.status.last_promotion.take().and_then(|last| last.status.freight_collection);
        }
        if status.phase == Phase::Succeeded {
            self.status.freight_history.splice(..0, status.freight_collection.clone());
            self.status.freight_history.truncate(HISTORY);
            let message = "Waiting for verification to be performed after successful promotion";
            self.status.conditions.set(
                "Verified",
                ConditionStatus::Unknown,
                "WaitingForVerification",
                message,
            );
        }
        let (name, freight, finished_at) =
            (promotion.name().to_owned(), status.freight.clone(), status.finished_at.clone());
        self.status.last_promotion =
            Some(PromotionReference { name, freight, status, finished_at });
    }

    pub(super) fn admit_next(&mut self, promotions: &[Promotion]) {
        let current = self.status.current_promotion.as_ref().map(|current| current.name.as_str());
        let unfinished = promotions.iter().filter(|it| !it.status.phase.is_over());
        let next = unfinished
            .min_by_key(|it| (Some(it.name()) != current, it.status.phase != Phase::Running));
        let is_verifying = self.status.verification().is_some_and(|it| !it.phase.is_final());
        let Some(next) = next.filter(|_| current.is_some() || !is_verifying) else {
            return self.status.conditions.remove("Promoting");
        };
        let message = format!(
            "Promotion {:?} is currently {:?}",
            next.name(),
            next.status.phase.max(Phase::Pending)
        );
        self.status.conditions.set("Promoting", ConditionStatus::True, "ActivePromotion", &message);
        self.status.current_promotion = Some(PromotionReference {
            name: next.name().to_owned(),
            freight: next.status.freight.clone(),
            ..Default::default()
        });
        self.suspend_health();
    }
}

impl Stage {
    /// Names tell the order, unless they were picked by hand: then the times have to agree.
    pub(super) fn has_yet_to_record(&self, promotion: &Promotion) -> bool {
        self.status.last_promotion.iter().all(|last| {
            let ran_before = promotion.status.phase == Phase::Succeeded
                && promotion.status.finished_at < last.status.started_at;
            promotion.name() > last.name.as_str() && !ran_before
        })
    }
}
