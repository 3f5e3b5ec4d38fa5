//! When the verification of a Stage's current Freight starts, and what becomes of it.

use jiff::Timestamp;
use strew_engine::rollout::Answer;
use strew_engine::{Key, Object};

use crate::conditions::{ConditionStatus, VERIFIED};
use crate::model::{
    AnalysisRunStatus, GATES, HISTORY, Request, RunReference, Stage, StageStatus, Verification,
    VerificationPhase, VerificationSpec, created,
};
use crate::{keys, names};

/// Whether this controller works with Argo Rollouts' AnalysisRuns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rollouts {
    Enabled,
    Disabled,
}

/// An AnalysisRun that has no phase after this long is reported.
pub const PICK_UP_TIME: std::time::Duration = std::time::Duration::from_secs(120);

/// What a Stage does next about verification.
#[derive(Debug)]
pub enum Action<'a> {
    /// Record a verification that has ended with no AnalysisRun to ask.
    Record(Verification),
    /// Ask the Stage's gates about a verification, which they have to pass before anything else.
    Gate(Verification),
    /// Make an AnalysisRun for a new verification.
    Start(Verification, &'a VerificationSpec),
    /// Bring a verification up to date with its AnalysisRun.
    Follow(Verification, Key),
    /// Terminate a verification's AnalysisRun, as this actor asked.
    Abort(Verification, Key, String),
}

/// Decides what to do, if anything. A verification that starts now is given `id`.
pub fn next<'a>(
    stage: &'a Stage,
    status: &StageStatus,
    rollouts: Rollouts,
    id: String,
    now: Timestamp,
) -> Option<Action<'a>> {
    if status.freight_history.is_empty() || status.current_promotion.is_some() {
        return None;
    }
    let requested_by = |annotation, verification: &Verification| {
        let request = Request::on(stage, annotation)?;
        (request.id == verification.id).then_some(request.actor)
    };
    let actor = match status.verification() {
        Some(running) if !running.phase.is_terminal() => {
            let aborted_by = requested_by(keys::ABORT, running);
            return Some(resume(running.clone(), aborted_by, rollouts, now));
        }
        Some(finished) => requested_by(keys::REVERIFY, finished)?,
        None => String::new(),
    };
    let new = Verification { id, actor, start_time: Some(now.into()), ..Verification::default() };
    status.is_healthy().then(|| match stage.annotation(GATES) {
        Some(_) => Action::Gate(new),
        None => after_gates(stage, new, rollouts, now),
    })
}

/// What becomes of a verification that no gate objects to.
pub fn after_gates(
    stage: &Stage,
    verification: Verification,
    rollouts: Rollouts,
    now: Timestamp,
) -> Action<'_> {
    match (&stage.spec.verification, rollouts) {
        (None, _) => Action::Record(ended(verification, VerificationPhase::Successful, "", now)),
        (Some(spec), Rollouts::Enabled) => Action::Start(verification, spec),
        (Some(_), Rollouts::Disabled) => without_rollouts(verification, "start verification", now),
    }
}

/// A verification as the gates' answer leaves it. None if they have passed it.
pub fn gated(
    verification: Verification,
    answer: Answer,
    is_over: bool,
    now: Timestamp,
) -> Option<Verification> {
    let message = match answer {
        Answer::Absent => return None,
        Answer::Open if is_over => return None,
        Answer::Open => "its gates are open, and have to stay so".to_owned(),
        Answer::Wait(why) => why,
        Answer::Fail(why) => {
            return Some(ended(verification, VerificationPhase::Failed, &why, now));
        }
    };
    Some(Verification { phase: VerificationPhase::Running, message, ..verification })
}

/// Ends a verification in a phase.
pub fn ended(
    verification: Verification,
    phase: VerificationPhase,
    message: &str,
    now: Timestamp,
) -> Verification {
    Verification { phase, message: message.into(), finish_time: Some(now.into()), ..verification }
}

/// Ends a verification that a person has aborted. Kargo records that as a failure.
pub fn aborted(verification: Verification, actor: String, now: Timestamp) -> Verification {
    let verification = Verification { actor, ..verification };
    ended(verification, VerificationPhase::Failed, "Verification aborted by user", now)
}

/// Gives a verification the phase of its AnalysisRun.
pub fn observed(
    verification: Verification,
    run: &Key,
    AnalysisRunStatus { phase, message, completed_at }: AnalysisRunStatus,
    now: Timestamp,
) -> Verification {
    let (namespace, name) = (run.namespace.to_string(), run.name.to_string());
    let is_overdue = phase == VerificationPhase::Unset
        && verification.start_time.is_some()
        && crate::model::age(verification.start_time, now) >= PICK_UP_TIME;
    let message = match is_overdue {
        true => {
            format!("no controller has picked up AnalysisRun {name:?}: is Argo Rollouts running?")
        }
        false => message,
    };
    Verification {
        analysis_run: Some(RunReference { namespace, name, phase: phase.clone() }),
        finish_time: completed_at.or(phase.is_terminal().then_some(now.into())),
        phase: if phase == VerificationPhase::Unset { VerificationPhase::Pending } else { phase },
        message,
        ..verification
    }
}

/// Among the AnalysisRuns of the current Freight, finds one that was made since the Freight came,
/// by a reconcile that did not get to record it.
pub fn unrecorded_run(stage: &Stage, status: &StageStatus, runs: Vec<Object>) -> Option<Object> {
    let label = names::label_value(stage.name());
    let own = runs.into_iter().filter(|run| run.label(keys::STAGE) == Some(&label));
    let newest = own.max_by_key(Object::key)?;
    let is_recorded = (status.freight_history.iter())
        .flat_map(|collection| &collection.verification_history)
        .flat_map(|verification| &verification.analysis_run)
        .any(|run| run.name == newest.name());
    let promoted_at = status.last_promotion.as_ref().and_then(|last| last.finished_at);
    (!is_recorded && created(&newest) >= promoted_at).then_some(newest)
}

/// Puts a verification first in the current Freight's history, in place of its earlier state.
pub fn record(status: &mut StageStatus, verification: Verification) {
    if let Some(current) = status.freight_history.first_mut() {
        current.verification_history.retain(|earlier| earlier.id != verification.id);
        current.verification_history.insert(0, verification);
        current.verification_history.truncate(HISTORY);
    }
}

/// Sets the `Verified` condition. One success is enough, whatever later verifications say.
pub fn set_condition(status: &mut StageStatus) {
    use ConditionStatus::{False, True, Unknown};
    use VerificationPhase::*;

    let Some(current) = status.freight_history.first() else {
        let message = "Stage has no current Freight to verify";
        return status.conditions.set(VERIFIED, Unknown, "NoFreight", message);
    };
    let all = &current.verification_history;
    let decisive = all.iter().find(|it| it.phase == Successful).or(all.first());
    let Some(Verification { phase, message, .. }) =
        decisive.filter(|_| status.current_promotion.is_none())
    else {
        return;
    };
    let unknown_phase = format!("Freight verification is in an unknown phase: {phase}");
    let (condition, reason, message) = match phase {
        Successful => (True, "Verified", "Freight has been verified"),
        Pending if !message.is_empty() => (Unknown, "VerificationPending", message.as_str()),
        Unset | Pending => (Unknown, "VerificationPending", "Freight is pending verification"),
        Running if decisive.is_some_and(|it| it.analysis_run.is_none()) && !message.is_empty() => {
            (Unknown, "VerificationRunning", message.as_str())
        }
        Running => (Unknown, "VerificationRunning", "Freight is currently being verified"),
        Inconclusive => (Unknown, "VerificationInconclusive", message.as_str()),
        Failed => (False, "VerificationFailed", message.as_str()),
        Error => (False, "VerificationError", message.as_str()),
        Aborted => (False, "VerificationAborted", message.as_str()),
        Other(_) => (Unknown, "UnknownVerificationPhase", unknown_phase.as_str()),
    };
    status.conditions.set(VERIFIED, condition, reason, message);
}

fn resume(
    running: Verification,
    aborted_by: Option<String>,
    rollouts: Rollouts,
    now: Timestamp,
) -> Action<'static> {
    if running.analysis_run.is_none() && running.phase == VerificationPhase::Running {
        return match aborted_by {
            Some(actor) => Action::Record(aborted(running, actor, now)),
            None => Action::Gate(running),
        };
    }
    let run = running.analysis_run.as_ref().map(|run| Key::new(&run.namespace, &run.name));
    match (run.filter(|_| rollouts == Rollouts::Enabled), aborted_by) {
        (None, _) => without_rollouts(running, "get verification result", now),
        (Some(run), None) => Action::Follow(running, run),
        (Some(run), Some(actor)) => Action::Abort(running, run, actor),
    }
}

fn without_rollouts(verification: Verification, doing: &str, now: Timestamp) -> Action<'static> {
    let message = format!("Rollouts integration is disabled on this controller: cannot {doing}");
    Action::Record(ended(verification, VerificationPhase::Error, &message, now))
}

#[cfg(test)]
mod tests {
    use super::Rollouts::*;
    use super::*;
    use crate::ANALYSIS_RUN;
    use crate::decisions::fixtures::*;

    const RUN: &str = "analysisRun: {namespace: shop, name: run, phase: ''}";

    /// A healthy Stage that has Freight, and a verification `old` of it if there is a phase.
    fn verified_stage(phase: &str, fields: &str) -> Stage {
        let history = match phase {
            "" => String::new(),
            _ => format!("{{id: old, phase: {phase}, {RUN}}}"),
        };
        let defaults = format!(
            "spec: {{verification: {{}}}}, status: {{health: {{status: Healthy}}, freightHistory: [{{verificationHistory: [{history}]}}]}}"
        );
        Stage::parse(object(crate::STAGE, "test", &defaults, fields)).unwrap()
    }

    #[test]
    fn an_analysis_run_that_nothing_picks_up_is_reported() {
        let message = |start: &str, phase: &str| {
            let (verification, run) =
                (format!("{{startTime: {start}}}"), format!("{{phase: '{phase}'}}"));
            observed(yaml(&verification), &Key::new("shop", "run"), yaml(&run), noon()).message
        };
        assert!(message("@11:58", "").contains("no controller has picked up AnalysisRun \"run\""));
        assert_eq!([message("@11:59", ""), message("@11:00", "Pending")], ["", ""]);
    }

    #[test]
    fn verification_starts_when_healthy_follows_its_run_and_obeys_requests_for_its_id() {
        let asks = |key, value| format!("metadata: {{annotations: {{{key}: '{value}'}}}}");
        let signed = r#"{"id": "old", "actor": "ann"}"#;
        let unhealthy = "status: {health: {status: Progressing}}";
        let table = [
            ("", "", Enabled, "start new"),
            ("", "status: {freightHistory: []}", Enabled, ""),
            ("", "status: {currentPromotion: {}}", Enabled, ""),
            ("", unhealthy, Enabled, ""),
            ("", "spec: {verification: null}", Disabled, "record new Successful"),
            ("", "", Disabled, "record new Error"),
            ("Pending", "", Enabled, "follow old"),
            ("Running", unhealthy, Enabled, "follow old"),
            ("Paused", "", Enabled, "follow old"),
            ("Running", "", Disabled, "record old Error"),
            ("Running", &asks(keys::ABORT, signed), Enabled, "abort old ann"),
            ("Running", &asks(keys::ABORT, "other"), Enabled, "follow old"),
            ("Running", &asks(keys::REVERIFY, "old"), Enabled, "follow old"),
            ("Successful", "", Enabled, ""),
            ("Failed", "", Enabled, ""),
            ("Failed", &asks(keys::ABORT, "old"), Enabled, ""),
            ("Failed", &asks(keys::REVERIFY, "old"), Enabled, "start new"),
            ("Successful", &asks(keys::REVERIFY, signed), Enabled, "start new ann"),
            ("Failed", &asks(keys::REVERIFY, "other"), Enabled, ""),
            ("Failed", &format!("{}, {unhealthy}", asks(keys::REVERIFY, "old")), Enabled, ""),
        ];
        for (phase, fields, rollouts, expected) in table {
            let stage = verified_stage(phase, fields);
            let found = match next(&stage, &stage.status, rollouts, "new".into(), noon()) {
                None => String::new(),
                Some(Action::Record(it)) => format!("record {} {}", it.id, it.phase),
                Some(Action::Start(it, _)) => format!("start {} {}", it.id, it.actor),
                Some(Action::Gate(it)) => format!("gate {}", it.id),
                Some(Action::Follow(it, _)) => format!("follow {}", it.id),
                Some(Action::Abort(it, _, actor)) => format!("abort {} {actor}", it.id),
            };
            assert_eq!(found.trim_end(), expected, "{phase} | {fields} | {rollouts:?}");
        }
    }

    #[test]
    fn a_verification_mirrors_its_run() {
        let table = [
            ("{}", "{phase: Pending}"),
            ("{phase: Running}", "{phase: Running}"),
            ("{phase: Successful, completedAt: @11:30}", "{phase: Successful, finishTime: @11:30}"),
            (
                "{phase: Failed, message: slow, completedAt: @11:30}",
                "{phase: Failed, message: slow, finishTime: @11:30}",
            ),
        ];
        for (run, expected) in table {
            let found = observed(yaml("{}"), &Key::new("shop", "run"), yaml(run), noon());
            assert_eq!(Verification { analysis_run: None, ..found }, yaml(expected), "{run}");
        }
    }

    #[test]
    fn an_aborted_verification_has_failed() {
        let expected = "{id: old, actor: ann, phase: Failed, message: Verification aborted by user, finishTime: @12:00}";
        assert_eq!(
            aborted(yaml("{id: old, phase: Running}"), "ann".into(), noon()),
            yaml(expected)
        );
    }

    #[test]
    fn only_a_new_run_of_this_stage_is_adopted() {
        let stage = verified_stage("Failed", "status: {lastPromotion: {finishedAt: @11:00}}");
        let table = [
            ("lost", "test", "@11:00", true),
            ("lost", "test", "@10:59", false),
            ("lost", "other", "@11:30", false),
            ("run", "test", "@11:30", false),
        ];
        for (name, owner, time, expected) in table {
            let metadata = format!(
                "metadata: {{creationTimestamp: {time}, labels: {{{}: {owner}}}}}",
                keys::STAGE
            );
            let run = Object::clone(&object(ANALYSIS_RUN, name, "", &metadata));
            let adopted = unrecorded_run(&stage, &stage.status, vec![run]);
            assert_eq!(adopted.is_some(), expected, "{name} | {owner} | {time}");
        }
    }

    #[test]
    fn the_history_has_each_of_the_last_ten_verifications_once() {
        let mut status = verified_stage("", "").status;
        for id in "abcdefghijkll".chars() {
            record(&mut status, Verification { id: id.into(), ..Verification::default() });
        }
        let history = &status.freight_history[0].verification_history;
        assert_eq!(history.iter().map(|it| it.id.as_str()).collect::<String>(), "lkjihgfedc");
    }

    #[test]
    fn the_condition_follows_the_latest_verification_until_one_succeeds() {
        let table = [
            ("", ""),
            ("Pending", "Unknown VerificationPending"),
            ("Running Failed", "Unknown VerificationRunning"),
            ("Inconclusive", "Unknown VerificationInconclusive"),
            ("Paused", "Unknown UnknownVerificationPhase"),
            ("Failed", "False VerificationFailed"),
            ("Error", "False VerificationError"),
            ("Aborted", "False VerificationAborted"),
            ("Successful", "True Verified"),
            ("Failed Successful", "True Verified"),
        ];
        for (phases, expected) in table {
            let history: String =
                phases.split_whitespace().map(|phase| format!("{{phase: {phase}}},")).collect();
            let mut status =
                yaml(&format!("freightHistory: [{{verificationHistory: [{history}]}}]"));
            set_condition(&mut status);
            assert_eq!(condition(&status.conditions, VERIFIED), expected, "{phases}");
        }
        let mut status = StageStatus::default();
        set_condition(&mut status);
        assert_eq!(condition(&status.conditions, VERIFIED), "Unknown NoFreight");
    }
}
