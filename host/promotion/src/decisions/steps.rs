//! Which step runs next, and what an attempt at it makes of the Promotion.

use std::time::Duration;

use jiff::Timestamp;
use strew_sandbox::step::{Outcome, Status};

use crate::model::{
    ApplicationCheck, GoDuration, HealthCheck, HealthCheckConfig, PromotionStatus, Step,
    StepRecord, StepStatus, age,
};

const DEFAULT_POLL: Duration = Duration::from_secs(300);
const MIN_POLL: Duration = Duration::from_secs(10);
const OUTAGE_RETRY: Duration = Duration::from_secs(2);
const ARGOCD_TIMEOUT: Duration = Duration::from_secs(300);

/// A step that has not finished, and what has become of it so far.
pub struct CurrentStep<'a> {
    pub step: &'a Step,
    pub record: StepRecord,
}

/// Whether a step is to run.
#[derive(Debug, PartialEq, Eq)]
pub enum Condition<'a> {
    Run,
    Skip,
    /// It runs if this expression is true.
    If(&'a str),
}

/// What came of one attempt at a step. A text is an error's message.
#[derive(Debug)]
pub enum Attempt {
    /// Its condition did not hold.
    Skipped,
    /// Its module ran, and gave this answer.
    Answered(Outcome),
    /// Something that it needs failed. That counts against its error threshold.
    Unavailable(String),
    /// The API server failed. That is not the step's fault, and does not count.
    Outage(String),
    /// A module that it needs is still being compiled.
    Compiling,
    /// It was stopped, because the Promotion is being aborted.
    Cancelled,
    /// Its condition or configuration could not be evaluated.
    Unevaluable(String),
    /// Its module refused its configuration, or lacked a grant.
    Refused(String),
}

/// What a Promotion does after an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// The step has finished, for better or worse.
    Advance,
    /// The step runs again after this long, or when something that it read changes.
    RetryIn(Duration),
}

impl<'a> CurrentStep<'a> {
    /// The step that a Promotion is at, unless all have finished.
    pub fn of(steps: &'a [Step], status: &PromotionStatus) -> Option<Self> {
        let index = status.current_step;
        let step = steps.get(index)?;
        let record = status.step_execution_metadata.get(index).cloned().unwrap_or(StepRecord {
            alias: step.alias(index),
            continue_on_error: step.continue_on_error,
            ..StepRecord::default()
        });
        Some(Self { step, record })
    }

    /// Whether it is to run. That is asked only until it starts; a step without an `if` is skipped
    /// after any failure.
    pub fn condition(&self, status: &PromotionStatus) -> Condition<'a> {
        match self.step.r#if.as_str() {
            _ if self.record.started_at.is_some() => Condition::Run,
            "" if status.has_failures() => Condition::Skip,
            "" => Condition::Run,
            expression => Condition::If(expression),
        }
    }

    /// Notes that it runs. Its timeout counts from the first time.
    pub fn start(&mut self, now: Timestamp) {
        self.record.started_at.get_or_insert(now.into());
    }

    /// Records an attempt in the Promotion's status. `mask` takes secrets out of a message.
    pub fn settle(
        mut self,
        attempt: Attempt,
        status: &mut PromotionStatus,
        mask: impl Fn(&str) -> String,
        now: Timestamp,
    ) -> Next {
        if let Attempt::Answered(outcome) = &attempt {
            status.health_checks.extend(health_check(outcome));
        }
        let next = match self.apply(attempt) {
            Next::Advance => Next::Advance,
            Next::RetryIn(delay) => self.apply_timeout(delay, now),
        };
        let (index, Self { step, mut record }) = (status.current_step, self);
        record.message = mask(&record.message);
        let waiting = format!("Waiting for step {:?} ({})", record.alias, step.uses);
        status.message = match (next, record.message.as_str()) {
            (Next::Advance, _) => String::new(),
            (Next::RetryIn(_), "") => waiting,
            (Next::RetryIn(_), message) => format!("{waiting}: {message}"),
        };
        if next == Next::Advance {
            record.finished_at = record.started_at.and(Some(now.into()));
            status.current_step += 1;
        }
        status.step_execution_metadata.truncate(index);
        status.step_execution_metadata.push(record);
        next
    }

    fn apply(&mut self, attempt: Attempt) -> Next {
        let alias = &self.record.alias;
        let of_step = |message| format!("step {alias:?}: {message}");
        let (status, message, next) = match attempt {
            Attempt::Skipped => (StepStatus::Skipped, String::new(), Next::Advance),
            Attempt::Unavailable(cause) => return self.count_error(StepStatus::Errored, &cause),
            Attempt::Outage(cause) => (StepStatus::Running, cause, Next::RetryIn(OUTAGE_RETRY)),
            Attempt::Compiling => {
                let message = "waiting for a module to be compiled".into();
                (StepStatus::Running, message, Next::RetryIn(MIN_POLL))
            }
            Attempt::Cancelled => (StepStatus::Running, String::new(), Next::RetryIn(MIN_POLL)),
            Attempt::Unevaluable(cause) => (StepStatus::Errored, of_step(cause), Next::Advance),
            Attempt::Refused(cause) => (StepStatus::Failed, of_step(cause), Next::Advance),
            Attempt::Answered(Outcome { status, message, poll_seconds, .. }) => match status {
                Status::Succeeded => (StepStatus::Succeeded, message, Next::Advance),
                Status::Skipped => (StepStatus::Skipped, message, Next::Advance),
                Status::Running => {
                    let asked = poll_seconds.map(|seconds| Duration::from_secs(seconds.into()));
                    let delay = asked.unwrap_or(DEFAULT_POLL).max(MIN_POLL);
                    (StepStatus::Running, message, Next::RetryIn(delay))
                }
                Status::Failed if poll_seconds.is_some() => {
                    return self.count_error(StepStatus::Failed, &message);
                }
                Status::Failed => (StepStatus::Failed, of_step(message), Next::Advance),
                Status::Errored => {
                    let message = format!(
                        "an unrecoverable error occurred: error running step {alias:?}: {message}"
                    );
                    (StepStatus::Errored, message, Next::Advance)
                }
            },
        };
        (self.record.status, self.record.message) = (status, message);
        next
    }

    /// Tries the step again, later each time, until its error threshold is met.
    fn count_error(&mut self, status: StepStatus, cause: &str) -> Next {
        let threshold = self.step.retry.as_ref().map_or(1, |retry| retry.error_threshold.max(1));
        let record = &mut self.record;
        let (alias, count) = (&record.alias, record.error_count + 1);
        let cause = format!("error running step {alias:?}: {cause}");
        let (message, next) = if count >= threshold {
            (format!("step {alias:?} met error threshold of {threshold}: {cause}"), Next::Advance)
        } else {
            let delay = Duration::from_millis(250 << count.min(8));
            (format!("{cause}; step will be retried"), Next::RetryIn(delay))
        };
        (record.status, record.message, record.error_count) = (status, message, count);
        next
    }

    /// Ends a step that is past its timeout, or else has it run again no later than that.
    fn apply_timeout(&mut self, delay: Duration, now: Timestamp) -> Next {
        let Some(timeout) = self.timeout() else { return Next::RetryIn(delay) };
        if let Some(left) = timeout.checked_sub(age(self.record.started_at, now)) {
            return Next::RetryIn(left.min(delay));
        }
        self.record.status = StepStatus::Errored;
        self.record.message =
            format!("step {:?} timed out after {}", self.record.alias, GoDuration(timeout));
        Next::Advance
    }

    /// Only Argo CD's steps have a timeout by default, and one of zero is none.
    fn timeout(&self) -> Option<Duration> {
        let given = self.step.retry.as_ref().and_then(|retry| retry.timeout).map(|it| it.0);
        let is_argocd = matches!(&*self.step.uses, "argocd-update" | "argocd-wait");
        given.or(is_argocd.then_some(ARGOCD_TIMEOUT)).filter(|timeout| !timeout.is_zero())
    }
}

/// The check that a step leaves for its Stage, if it succeeded and names Applications.
fn health_check(outcome: &Outcome) -> Option<HealthCheck> {
    let apps = outcome.applications.iter().map(|application| ApplicationCheck {
        name: application.name.clone(),
        namespace: application.namespace.clone(),
        desired_revisions: application.revisions.clone(),
    });
    let config = HealthCheckConfig { apps: apps.collect() };
    (outcome.status == Status::Succeeded && !config.apps.is_empty())
        .then(|| HealthCheck { uses: HealthCheck::ARGOCD.into(), config })
}

#[cfg(test)]
mod tests {
    use strew_sandbox::step::Application;

    use super::Next::Advance;
    use super::*;
    use crate::decisions::fixtures::*;

    fn outcome(status: Status, poll_seconds: Option<u32>) -> Outcome {
        let message = "hunter2".into();
        Outcome { status, message, output: None, poll_seconds, applications: Vec::new() }
    }

    fn answer(status: Status, poll_seconds: Option<u32>) -> Attempt {
        Attempt::Answered(outcome(status, poll_seconds))
    }

    fn error() -> Attempt {
        Attempt::Unavailable("hunter2".into())
    }

    fn seconds(count: u64) -> Next {
        Next::RetryIn(Duration::from_secs(count))
    }

    /// Settles an attempt at a Promotion's only step, which started at 11:50 and has had errors.
    fn settle(step: &str, errors: u32, attempt: Attempt) -> (PromotionStatus, Next) {
        let steps = [yaml(&format!("{{{step}}}"))];
        let mut status =
            yaml(&format!("stepExecutionMetadata: [{{startedAt: @11:50, errorCount: {errors}}}]"));
        let current = CurrentStep::of(&steps, &status).unwrap();
        let next = current.settle(attempt, &mut status, |it| it.replace("hunter2", "***"), noon());
        (status, next)
    }

    #[test]
    fn a_step_runs_unless_one_before_it_failed_or_it_has_a_condition_of_its_own() {
        let table = [
            ("{status: Succeeded}", "", Condition::Run),
            ("{status: Skipped}", "", Condition::Run),
            ("{status: Failed}", "", Condition::Skip),
            ("{status: Errored}", "", Condition::Skip),
            ("{status: Errored, continueOnError: true}", "", Condition::Run),
            ("{status: Succeeded}", "x", Condition::If("x")),
            ("{status: Failed}", "x", Condition::If("x")),
            ("{status: Failed}, {status: Running, startedAt: @11:00}", "x", Condition::Run),
            ("{status: Succeeded}, {status: Errored, startedAt: @11:00}", "", Condition::Run),
        ];
        for (records, condition, expected) in table {
            let steps: Vec<Step> = yaml(&format!("[{{}}, {{if: '{condition}'}}]"));
            let status = yaml(&format!("{{currentStep: 1, stepExecutionMetadata: [{records}]}}"));
            let current = CurrentStep::of(&steps, &status).unwrap();
            assert_eq!(current.condition(&status), expected, "{records} | {condition}");
        }
    }

    #[test]
    fn steps_are_taken_in_order_and_a_skipped_one_has_no_times() {
        let steps: Vec<Step> = yaml("[{as: first, continueOnError: true}, {}]");
        let mut status = PromotionStatus::default();
        let mut first = CurrentStep::of(&steps, &status).unwrap();
        first.start(noon());
        first.settle(answer(Status::Succeeded, None), &mut status, |_| String::new(), noon());
        let second = CurrentStep::of(&steps, &status).unwrap();
        second.settle(Attempt::Skipped, &mut status, |_| String::new(), noon());
        assert!(CurrentStep::of(&steps, &status).is_none());
        let expected: Vec<StepRecord> = yaml(
            "[{alias: first, continueOnError: true, status: Succeeded, startedAt: @12:00, finishedAt: @12:00},
              {alias: step-2, status: Skipped}]",
        );
        assert_eq!(status.step_execution_metadata, expected);
    }

    #[test]
    fn an_attempt_finishes_a_step_or_has_it_polled() {
        let running = |poll| answer(Status::Running, poll);
        let patient = "retry: {errorThreshold: 9}";
        let table = [
            ("", answer(Status::Succeeded, None), "Succeeded", Advance),
            ("", answer(Status::Skipped, None), "Skipped", Advance),
            ("", running(None), "Running", seconds(300)),
            ("", running(Some(30)), "Running", seconds(30)),
            ("", running(Some(1)), "Running", seconds(10)),
            // A terminal error is not tried again.
            (patient, answer(Status::Failed, None), "Failed", Advance),
            (patient, answer(Status::Errored, None), "Errored", Advance),
            (patient, Attempt::Refused("hunter2".into()), "Failed", Advance),
            (patient, Attempt::Unevaluable("hunter2".into()), "Errored", Advance),
            // A timeout ends only a step that would go on, and is noticed on time.
            ("retry: {timeout: 9m}", running(None), "Errored", Advance),
            ("retry: {timeout: 9m}", answer(Status::Succeeded, None), "Succeeded", Advance),
            ("retry: {timeout: 9m, errorThreshold: 9}", error(), "Errored", Advance),
            ("retry: {timeout: 11m}", running(None), "Running", seconds(60)),
            ("retry: {timeout: 11m}", running(Some(30)), "Running", seconds(30)),
            ("uses: argocd-update", running(None), "Errored", Advance),
            ("uses: argocd-wait", running(None), "Errored", Advance),
            ("uses: argocd-update, retry: {timeout: 1h}", running(None), "Running", seconds(300)),
            ("uses: argocd-update, retry: {timeout: 0s}", running(None), "Running", seconds(300)),
        ];
        for (step, attempt, expected_status, expected_next) in table {
            let case = format!("{step} | {attempt:?}");
            let (status, next) = settle(step, 0, attempt);
            let record = &status.step_execution_metadata[0];
            assert_eq!(
                (&*record.status.to_string(), next),
                (expected_status, expected_next),
                "{case}"
            );
            assert_eq!(record.finished_at.is_some(), next == Advance, "{case}");
            assert_eq!(status.current_step, usize::from(next == Advance), "{case}");
            assert!(!format!("{status:?}").contains("hunter2"), "{case}");
        }
    }

    #[test]
    fn errors_are_retried_until_the_threshold_is_met() {
        let failure = || answer(Status::Failed, Some(30));
        // The threshold and the errors so far; then the status, the errors, and whether it finished.
        let table = [
            (0, 0, error(), ("Errored", 1, true)),
            (1, 0, failure(), ("Failed", 1, true)),
            (3, 1, error(), ("Errored", 2, false)),
            (3, 1, failure(), ("Failed", 2, false)),
            (3, 2, error(), ("Errored", 3, true)),
            (3, 2, failure(), ("Failed", 3, true)),
            (3, 2, answer(Status::Running, None), ("Running", 2, false)),
            (3, 2, answer(Status::Succeeded, None), ("Succeeded", 2, true)),
            // Here strew differs: Kargo counts an outage against the step, and compiles nothing.
            (1, 0, Attempt::Outage(String::new()), ("Running", 0, false)),
            (1, 0, Attempt::Compiling, ("Running", 0, false)),
        ];
        for (threshold, errors, attempt, expected) in table {
            let case = format!("{errors} of {threshold} | {attempt:?}");
            let (status, next) =
                settle(&format!("retry: {{errorThreshold: {threshold}}}"), errors, attempt);
            let record = &status.step_execution_metadata[0];
            let found = (&*record.status.to_string(), record.error_count, next == Advance);
            assert_eq!(found, expected, "{case}");
        }
    }

    #[test]
    fn only_a_step_that_succeeds_leaves_a_health_check() {
        let check = "{uses: argocd-update, config: {apps: [{namespace: cd, name: web, desiredRevisions: [r1]}]}}";
        for (status, expected) in
            [(Status::Succeeded, check), (Status::Running, ""), (Status::Skipped, "")]
        {
            let (namespace, name, revisions) = ("cd".into(), "web".into(), vec!["r1".into()]);
            let applications = vec![Application { namespace, name, revisions }];
            let attempt = Attempt::Answered(Outcome { applications, ..outcome(status, None) });
            let expected: Vec<HealthCheck> = yaml(&format!("[{expected}]"));
            assert_eq!(settle("", 0, attempt).0.health_checks, expected);
        }
    }
}
