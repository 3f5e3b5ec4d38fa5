//! A person's choice of older Freight holds auto-promotion back, until someone chooses the newest.
//!
//! Admission marks each such Promotion with the origin that it holds or resumes.

use std::collections::BTreeMap;

use super::queue;
use crate::keys;
use crate::model::{Hold, Promotion, PromotionPhase, Stage, StageStatus, created};

/// Drops the holds that no longer apply, and works out those in effect. A Promotion's hold takes
/// effect as soon as it is queued, or auto-promotion would queue the newest Freight behind it.
pub fn update(stage: &Stage, status: &mut StageStatus, promotions: &[Promotion]) {
    if !status.auto_promotion_enabled {
        status.auto_promotion_holds.clear();
        status.effective_auto_promotion_holds.clear();
        return;
    }
    status.auto_promotion_holds.retain(|_, hold| stage.request_for(&hold.origin).is_some());
    status.effective_auto_promotion_holds = status.auto_promotion_holds.clone();
    for promotion in promotions.iter().filter(|promotion| queue::is_unrecorded(stage, promotion)) {
        apply(&mut status.effective_auto_promotion_holds, stage, promotion);
    }
}

/// Adds or removes the hold that a Promotion asks for. One that was aborted asks for nothing, and
/// nor does a rollback that has failed.
pub(super) fn apply(holds: &mut BTreeMap<String, Hold>, stage: &Stage, promotion: &Promotion) {
    let phase = &promotion.status.phase;
    let has_failed = matches!(phase, PromotionPhase::Failed | PromotionPhase::Errored);
    if *phase == PromotionPhase::Aborted
        || (has_failed && promotion.annotation(keys::ROLLBACK_OF).is_some())
    {
        return;
    }
    for request in &stage.spec.requested_freight {
        let origin = request.origin.to_string();
        if promotion.annotation(keys::HOLD) == Some(&origin) {
            let hold = Hold {
                freight_name: promotion.spec.freight.clone(),
                origin: request.origin.clone(),
                promotion_name: promotion.name().to_owned(),
                actor: promotion.annotation(keys::CREATE_ACTOR).unwrap_or_default().to_owned(),
                created_at: created(promotion),
            };
            holds.insert(origin, hold);
        } else if promotion.annotation(keys::RESUME) == Some(&origin) {
            holds.remove(&origin);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decisions::fixtures::*;

    const HELD_BY_A: &str = "autoPromotionHolds: {Warehouse/app: {promotionName: a, origin: {kind: Warehouse, name: app}}}";

    /// The Promotions that hold the Stage for good, and in effect.
    fn holders(status: &StageStatus) -> [String; 2] {
        [&status.auto_promotion_holds, &status.effective_auto_promotion_holds]
            .map(|holds| holds.values().map(|hold| hold.promotion_name.as_str()).collect())
    }

    #[test]
    fn a_promotion_holds_or_resumes_at_once_and_for_good_unless_it_is_aborted() {
        let table = [
            ("", keys::HOLD, "app", "Pending", ["", "b"]),
            ("", keys::HOLD, "app", "Succeeded", ["b", "b"]),
            ("", keys::HOLD, "app", "Failed", ["b", "b"]),
            ("", keys::HOLD, "app", "Aborted", ["", ""]),
            ("", keys::HOLD, "other", "Succeeded", ["", ""]),
            (HELD_BY_A, keys::HOLD, "app", "Running", ["a", "b"]),
            (HELD_BY_A, keys::RESUME, "app", "Running", ["a", ""]),
            (HELD_BY_A, keys::RESUME, "app", "Errored", ["", ""]),
            (HELD_BY_A, keys::RESUME, "app", "Aborted", ["a", "a"]),
            (HELD_BY_A, keys::RESUME, "other", "Succeeded", ["a", "a"]),
        ];
        for (held, key, origin, phase, expected) in table {
            let stage = stage(&format!(
                "status: {{autoPromotionEnabled: true, currentPromotion: {{name: b}}, {held}}}"
            ));
            let annotation = format!("metadata: {{annotations: {{{key}: Warehouse/{origin}}}}}");
            let (mut status, promotions) =
                (stage.status.clone(), [promotion("b", phase, &annotation)]);
            queue::record_finished(&stage, &mut status, &promotions);
            update(&stage, &mut status, &promotions);
            assert_eq!(holders(&status), expected, "{held} | {key} {origin} | {phase}");
        }
    }

    #[test]
    fn a_hold_goes_with_auto_promotion_or_with_its_origin() {
        let table = [(true, "app", "a"), (false, "app", ""), (true, "other", "")];
        for (is_enabled, warehouse, expected) in table {
            let stage = stage(&format!(
                "spec: {{requestedFreight: [{}]}}, status: {{autoPromotionEnabled: {is_enabled}, {HELD_BY_A}}}",
                request(warehouse, "direct: true")
            ));
            let mut status = stage.status.clone();
            update(&stage, &mut status, &[]);
            assert_eq!(holders(&status), [expected; 2], "{is_enabled} | {warehouse}");
        }
    }
}
