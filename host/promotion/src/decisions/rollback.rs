//! When a Stage goes back to the last Freight that it verified.

use std::collections::BTreeMap;
use std::time::Duration;

use go_kargo::FreightReference;
use jiff::Timestamp;

use super::queue;
use crate::keys;
use crate::model::{
    AutoRollback, Promotion, PromotionPhase, Stage, StageStatus, VerificationPhase, age,
};

/// A failure that is older is left alone, as when the policy has only just been turned on.
pub const WINDOW: Duration = Duration::from_secs(20 * 60);

/// A rollback that a failure calls for.
#[derive(Debug, PartialEq)]
pub struct Rollback {
    pub origin: String,
    /// The name of the Freight that failed.
    pub from: String,
    /// The name of the stable Freight.
    pub to: String,
    pub cause: String,
    /// How soon the failure is too old.
    pub expires_in: Duration,
}

/// Takes the Stage's Freight for stable, once it has been verified.
pub fn record_stable(status: &mut StageStatus) {
    if status.verification().is_some_and(|it| it.phase == VerificationPhase::Successful) {
        let current = status.freight().map(|held| (held.origin.to_string(), held.name.clone()));
        let current = BTreeMap::from_iter(current);
        status.metadata.set_stable_freight(current);
    }
}

/// The rollback that is due, if any. It has to wait until the Stage [is idle](is_idle).
pub fn due(
    policy: &AutoRollback,
    status: &StageStatus,
    promotions: &[Promotion],
    now: Timestamp,
) -> Option<Rollback> {
    let rollback = |failed: &FreightReference, ended, cause: &str| {
        let origin = failed.origin.to_string();
        let stable = status.metadata.stable_freight(&origin).filter(|it| *it != failed.name)?;
        let has_been_tried = promotions.iter().any(|it| {
            it.annotation(keys::ROLLBACK_OF) == Some(&failed.name)
                && it.status.phase.is_terminal()
                && it.status.phase != PromotionPhase::Succeeded
        });
        let expires_in = WINDOW.checked_sub(age(Some(ended?), now)).filter(|_| !has_been_tried)?;
        Some(Rollback {
            origin,
            from: failed.name.clone(),
            to: stable.into(),
            cause: cause.into(),
            expires_in,
        })
    };
    let after_promotion = || {
        let last = status.last_promotion.as_ref();
        let last = last.filter(|last| policy.on_promotion.contains(&last.status.phase))?;
        let cause = format!("Promotion {} is {}", last.name, last.status.phase);
        rollback(last.freight.as_ref()?, last.finished_at, &cause)
    };
    let after_verification = || {
        let failed = status.verification().filter(|it| policy.covers(&it.phase))?;
        let cause = format!("its verification ended as {}: {}", failed.phase, failed.message);
        in_order_of_leaving(status)
            .into_iter()
            .find_map(|it| rollback(it, failed.finish_time, &cause))
    };
    after_promotion().or_else(after_verification)
}

/// Whether no Promotion is waiting, running, or yet to be recorded.
pub fn is_idle(stage: &Stage, promotions: &[Promotion]) -> bool {
    promotions.iter().all(|it| match &it.status.phase {
        PromotionPhase::Succeeded => !queue::is_unrecorded(stage, it),
        phase => phase.is_terminal(),
    })
}

/// Whether a Promotion takes its Stage back to stable Freight. Its annotation alone proves nothing.
pub fn is_rollback(status: &StageStatus, promotion: &Promotion) -> bool {
    promotion.annotation(keys::ROLLBACK) == Some("true")
        && status.metadata.all_stable_freight().any(|name| name == promotion.spec.freight)
}

/// The current Freight, beginning with the origin that has been off its stable Freight the longest.
fn in_order_of_leaving(status: &StageStatus) -> Vec<&FreightReference> {
    let mut current = Vec::from_iter(status.freight());
    current.sort_by_cached_key(|held| {
        let origin = held.origin.to_string();
        let names =
            status.freight_history.iter().map(|it| it.items.get(&origin).map(|it| &*it.name));
        std::cmp::Reverse(
            names.take_while(|name| *name != status.metadata.stable_freight(&origin)).count(),
        )
    });
    current
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::{Value, json};
    use strew_engine::Object;

    use super::*;
    use crate::PROMOTION;

    const ENDED: &str = "2026-01-01T00:00:00Z";

    /// Freight's name starts with its Warehouse's. The stable Freight is `a1` and `b1`.
    fn status(history: &[&str], verification: &str, last: Value) -> StageStatus {
        let item = |name: &str| (format!("Warehouse/{}", &name[..1]), reference(name));
        let history = history.iter().map(|names| {
            let verified = json!([{"phase": verification, "finishTime": ENDED}]);
            json!({"items": BTreeMap::from_iter(names.split(' ').map(item)), "verificationHistory": verified})
        });
        let stable = json!({"stableFreight": {"Warehouse/a": "a1", "Warehouse/b": "b1"}});
        serde_json::from_value(json!({"freightHistory": Vec::from_iter(history), "metadata": stable, "lastPromotion": last})).unwrap()
    }

    fn reference(name: &str) -> Value {
        json!({"name": name, "origin": {"kind": "Warehouse", "name": &name[..1]}})
    }

    fn target(
        policy: Value,
        status: &StageStatus,
        promotions: &[Promotion],
        minutes: i64,
    ) -> String {
        let now = ENDED.parse::<Timestamp>().unwrap() + jiff::SignedDuration::from_mins(minutes);
        let due = due(&serde_json::from_value(policy).unwrap(), status, promotions, now);
        due.map(|rollback| rollback.to).unwrap_or_default()
    }

    #[test]
    fn a_recent_failure_of_a_listed_kind_returns_the_origin_that_left_first() {
        for (policy, history, phase, minutes, expected) in [
            (json!({}), &["a2 b1", "a1 b1"][..], "Failed", 19, "a1"),
            (json!({}), &["a2 b1", "a1 b1"], "Failed", 21, ""),
            (json!({}), &["a2 b1", "a1 b1"], "Error", 0, ""),
            (json!({"onVerification": ["Error"]}), &["a2 b1"], "Error", 0, "a1"),
            (json!({"onVerification": ["Error"]}), &["a2 b1"], "Failed", 0, ""),
            (json!({}), &["a1 b1"], "Failed", 0, ""),
            (json!({}), &["c2"], "Failed", 0, ""),
            (json!({}), &["a2 b3", "a2 b2", "a1 b2", "a1 b1"], "Failed", 0, "b1"),
            (json!({}), &["a2 b1", "a2 b2", "a1 b2", "a1 b1"], "Failed", 0, "a1"),
        ] {
            let status = status(history, phase, Value::Null);
            assert_eq!(target(policy, &status, &[], minutes), expected, "{history:?} {phase}");
        }
    }

    #[test]
    fn a_failed_promotion_counts_only_if_it_is_listed_and_was_no_rollback() {
        let listed = || json!({"onPromotion": ["Errored"]});
        for (policy, freight, phase, expected) in [
            (json!({}), "a2", "Errored", ""),
            (listed(), "a2", "Errored", "a1"),
            (listed(), "a2", "Failed", ""),
            (listed(), "a1", "Errored", ""),
        ] {
            let last = json!({"freight": reference(freight), "status": {"phase": phase}, "finishedAt": ENDED});
            assert_eq!(target(policy, &status(&["a1"], "Successful", last), &[], 0), expected);
        }
    }

    #[test]
    fn a_rollback_that_has_failed_is_not_tried_again() {
        let written = json!({"metadata": {"annotations": {keys::ROLLBACK_OF: "a2"}}, "status": {"phase": "Errored"}});
        let tried =
            [Promotion::parse(Arc::new(Object::parse(PROMOTION, &written.to_string()).unwrap()))
                .unwrap()];
        assert_eq!(target(json!({}), &status(&["a2"], "Failed", Value::Null), &tried, 0), "");
        assert_eq!(target(json!({}), &status(&["a3"], "Failed", Value::Null), &tried, 0), "a1");
    }
}
