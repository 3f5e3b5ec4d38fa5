//! The marks that a Stage puts on Freight: that it has it, and that it has verified it.
//!
//! Each function gives the Freight's new status, in which other Stages' marks are as they were.

use std::time::Duration;

use jiff::Timestamp;

use crate::model::{
    CurrentStage, FreightStatus, GoDuration, StageStatus, Verification, VerificationPhase,
    VerifiedStage, age,
};

/// Marks Freight as being in a Stage, since now unless it was there already.
pub fn entered(marks: &FreightStatus, stage: &str, now: Timestamp) -> FreightStatus {
    let mut marks = marks.clone();
    marks.currently_in.entry(stage.to_owned()).or_insert(CurrentStage { since: Some(now.into()) });
    marks
}

/// Marks Freight as having left a Stage. If it was verified there, its longest stay is kept.
pub fn left(marks: &FreightStatus, stage: &str, now: Timestamp) -> FreightStatus {
    let mut marks = marks.clone();
    if let Some(current) = marks.currently_in.remove(stage)
        && let Some(verified) = marks.verified_in.get_mut(stage)
    {
        let longest = age(current.since, now).max(verified.longest_soak.unwrap_or_default().0);
        verified.longest_soak = Some(GoDuration(longest));
    }
    marks
}

/// Marks Freight as verified in a Stage. The first verification's time stays.
pub fn verified(marks: &FreightStatus, stage: &str, success: &Verification) -> FreightStatus {
    let mut marks = marks.clone();
    let mark = VerifiedStage { verified_at: success.finish_time, longest_soak: None };
    marks.verified_in.entry(stage.to_owned()).or_insert(mark);
    marks
}

/// Marks Freight as having soaked in a control-flow Stage, where it stays from its verification on.
/// Only the longest of the `required` times that has passed is written, so that the mark seldom
/// changes. Also gives how soon the next one will have passed.
pub fn soaked(
    marks: &FreightStatus,
    stage: &str,
    required: &[Duration],
    now: Timestamp,
) -> (FreightStatus, Option<Duration>) {
    let mut marks = marks.clone();
    let Some(mark) = marks.verified_in.get_mut(stage) else { return (marks, None) };
    let stay = age(mark.verified_at, now);
    let passed = required.iter().copied().filter(|time| *time <= stay).max();
    mark.longest_soak = passed.max(mark.longest_soak.map(|soak| soak.0)).map(GoDuration);
    (marks, required.iter().filter(|time| **time > stay).map(|time| *time - stay).min())
}

/// Removes every mark of a Stage that is being deleted.
pub fn cleared(marks: &FreightStatus, stage: &str) -> FreightStatus {
    let mut marks = marks.clone();
    marks.currently_in.remove(stage);
    marks.verified_in.remove(stage);
    marks.approved_for.remove(stage);
    marks
}

/// The verification by which a Stage's current Freight is to be marked as verified, if there is one.
/// It must be the latest, and the Stage must still be healthy.
pub fn grounds_for_verified(status: &StageStatus) -> Option<&Verification> {
    let latest = status.verification()?;
    (latest.phase == VerificationPhase::Successful && status.is_healthy()).then_some(latest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decisions::fixtures::*;

    #[track_caller]
    fn check(change: impl Fn(&FreightStatus) -> FreightStatus, table: &[(&str, &str)]) {
        for (before, after) in table {
            let [before, after] = [before, after].map(|marks| yaml(&format!("{{{marks}}}")));
            assert_eq!(change(&before), after, "{before:?}");
        }
    }

    #[test]
    fn a_stay_is_dated_from_its_start() {
        let table = [
            ("currentlyIn: {b: {}}", "currentlyIn: {a: {since: @12:00}, b: {}}"),
            ("currentlyIn: {a: {since: @09:00}}", "currentlyIn: {a: {since: @09:00}}"),
        ];
        check(|marks| entered(marks, "a", noon()), &table);
    }

    #[test]
    fn verified_freight_that_leaves_keeps_its_longest_soak() {
        let table = [
            ("currentlyIn: {a: {since: @11:00}, b: {}}", "currentlyIn: {b: {}}"),
            (
                "currentlyIn: {a: {since: @11:00}}, verifiedIn: {a: {}}",
                "verifiedIn: {a: {longestSoak: 1h}}",
            ),
            (
                "currentlyIn: {a: {since: @11:00}}, verifiedIn: {a: {longestSoak: 30m}}",
                "verifiedIn: {a: {longestSoak: 1h}}",
            ),
            (
                "currentlyIn: {a: {since: @11:00}}, verifiedIn: {a: {longestSoak: 2h}}",
                "verifiedIn: {a: {longestSoak: 2h}}",
            ),
        ];
        check(|marks| left(marks, "a", noon()), &table);
    }

    #[test]
    fn freight_is_verified_as_of_the_end_of_its_first_success() {
        let earlier = "verifiedIn: {a: {verifiedAt: @09:00, longestSoak: 1h}}";
        let table = [("", "verifiedIn: {a: {verifiedAt: @11:30}}"), (earlier, earlier)];
        let success = yaml("{startTime: @11:00, finishTime: @11:30}");
        check(|marks| verified(marks, "a", &success), &table);
    }

    #[test]
    fn a_deleted_stage_takes_only_its_own_marks_with_it() {
        let before = "verifiedIn: {a: {}, b: {}}, approvedFor: {a: {}, b: {}}";
        let after = "verifiedIn: {b: {}}, approvedFor: {b: {}}";
        check(|marks| cleared(marks, "a"), &[(before, after), ("currentlyIn: {a: {}}", "")]);
    }

    #[test]
    fn the_verified_mark_needs_health_and_a_latest_verification_that_succeeded() {
        let table = [
            ("Healthy", "{phase: Successful}", true),
            ("Progressing", "{phase: Successful}", false),
            ("Healthy", "", false),
            ("Healthy", "{phase: Inconclusive}", false),
            ("Healthy", "{phase: Running}, {phase: Successful}", false),
            ("Healthy", "{phase: Failed}, {phase: Successful}", false),
            ("Healthy", "{phase: Successful}, {phase: Failed}", true),
        ];
        for (health, history, expected) in table {
            let status = yaml(&format!(
                "{{health: {{status: {health}}}, freightHistory: [{{verificationHistory: [{history}]}}]}}"
            ));
            assert_eq!(grounds_for_verified(&status).is_some(), expected, "{health} | {history}");
        }
    }
}
