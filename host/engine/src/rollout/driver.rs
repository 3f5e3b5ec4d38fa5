//! Runs the machine in a controller: asks its gates, stores its record and tells people.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::{Timestamp, Unit};
use strew_sandbox::gate::GatePhase;

use super::gates::Inquiry;
use super::machine::{Question, advance};
use super::{
    Answer, GateMemo, Gated, Observation, Phase, RECORD_ANNOTATION, Record, Step, Strategy, Wave,
};
use crate::metrics::Series;
use crate::{Context, Object, Operator, ReconcileError};

/// A parent's status lists its members, so a write of the parent costs as much as they are many.
/// Their reports are therefore gathered for a time that grows with them.
const GATHERING_PER_MEMBER: Duration = Duration::from_micros(500);

/// What a controller keeps in memory of one parent's rollout. Losing it changes no decision.
#[derive(Default)]
pub struct RolloutState {
    /// The answers that the last reconcile needed, by phase and wave.
    answers: Vec<((GatePhase, String), GateMemo)>,
    /// A record with newer counts than the parent's, which waits to be stored.
    unstored: Option<Record>,
    last_stored: Option<Instant>,
    series: Vec<Series>,
}

/// How long the reports of this many members are gathered into one write of their parent.
pub fn gathering_time(members: usize) -> Duration {
    GATHERING_PER_MEMBER.saturating_mul(members.try_into().unwrap_or(u32::MAX))
}

impl<O: Operator, K> Context<'_, O, K> {
    /// Takes a rollout one step further. A decision is stored before this returns, and the step has
    /// the record that the parent has.
    pub fn roll_out(
        &self,
        state: &mut RolloutState,
        strategy: &Strategy,
        seen: &Observation,
        gated: &dyn Gated,
    ) -> Result<Step, ReconcileError> {
        let stored = Record::of(seen.parent)?;
        let is_newer = |it: &Record| stored.as_ref().is_some_and(|stored| stored.decides_like(it));
        let last = state.unstored.take().filter(is_newer).or_else(|| stored.clone());
        if seen.waves.iter().any(|wave| !wave.is_empty()) {
            strategy.check_approvals(seen.waves)?;
        }
        let (mut earlier, mut interruption) = (std::mem::take(&mut state.answers), None);
        let mut ask = |question: Question| {
            if strategy.gates.is_empty() {
                return Answer::Absent;
            }
            let subject = (question.phase, question.wave.name.clone());
            let kept = earlier.iter().position(|(other, _)| *other == subject);
            let mut memo = kept.map(|place| earlier.swap_remove(place).1).unwrap_or_default();
            let inquiry = Inquiry::of(seen.parent, &strategy.gates, seen.revision, &question);
            let answer = memo.ask(self, gated, inquiry);
            state.answers.push((subject, memo));
            answer.unwrap_or_else(|error| Answer::Wait(interruption.insert(error).to_string()))
        };
        let now = Timestamp::now();
        let now = now.round(Unit::Millisecond).unwrap_or(now);
        let mut step = advance(strategy, last.as_ref(), seen, &mut ask, now);
        interruption.map_or(Ok(()), Err)?;

        state.series.clear();
        state.series = self.operator.engine().metrics.rollout(seen.parent, &step.record);
        let members = seen.waves.iter().map(|wave| wave.members().len()).sum();
        let gathered = state.last_stored.map(|last| last + gathering_time(members));
        match (stored, gathered.filter(|until| Instant::now() < *until)) {
            (Some(stored), _) if stored == step.record => {}
            (Some(stored), Some(until)) if stored.decides_like(&step.record) => {
                state.unstored = Some(std::mem::replace(&mut step.record, stored));
                self.requeue_at(until);
            }
            (stored, _) => {
                let json = serde_json::to_string(&step.record).expect("a record is plain JSON");
                self.edit(seen.parent, |it| {
                    it.metadata.annotations.insert(RECORD_ANNOTATION, &json)
                })?;
                self.announce(seen.parent, &news(stored.as_ref(), &step.record, seen.waves));
                state.last_stored = Some(Instant::now());
            }
        }
        if let Some(due) = step.recheck {
            self.requeue_after(due.duration_since(Timestamp::now()).try_into().unwrap_or_default());
        }
        Ok(step)
    }

    /// Removes what a rollout has left on a parent whose changes are no longer staged.
    pub fn forget_rollout(
        &self,
        state: &mut RolloutState,
        parent: &Arc<Object>,
    ) -> Result<(), ReconcileError> {
        *state = RolloutState::default();
        match parent.annotation(RECORD_ANNOTATION) {
            Some(_) => self.edit(parent, |it| it.metadata.annotations.remove(RECORD_ANNOTATION)),
            None => Ok(()),
        }
    }

    fn announce(&self, parent: &Object, news: &[News]) {
        for News { reason, message, is_warning } in news {
            self.operator.engine().metrics.count_rollout_step(&parent.kind, reason);
            let events = self.operator.events().into_iter();
            if *is_warning {
                tracing::warn!("{message}");
                events.for_each(|events| events.warning(parent, reason, message.clone()));
            } else {
                tracing::info!("{message}");
                events.for_each(|events| events.normal(parent, reason, message.clone()));
            }
        }
    }
}

/// One Event.
struct News {
    reason: &'static str,
    message: String,
    is_warning: bool,
}

fn news(last: Option<&Record>, record: &Record, waves: &[Wave]) -> Vec<News> {
    let (mut all, revision) = (Vec::new(), &record.revision);
    let mut add = |reason, message, is_warning| all.push(News { reason, message, is_warning });
    let last = last.filter(|last| last.revision == *revision);
    match last {
        None => add("RolloutStarted", format!("revision {revision} is being rolled out"), false),
        Some(last) if last.retries != record.retries => {
            add("RolloutRetried", format!("revision {revision} is being tried again"), false);
        }
        Some(_) => {}
    }
    let had_passed =
        |name| last.iter().flat_map(|it| &it.waves).any(|it| it.passed && it.name == name);
    let mut skipped = Vec::new();
    for (wave, counted) in waves.iter().zip(&record.waves) {
        if wave.is_empty() && wave.is_declared {
            skipped.push(&wave.name);
        } else if counted.reached {
            let was_reached =
                last.iter().flat_map(|it| &it.waves).any(|it| it.reached && it.name == wave.name);
            for name in skipped.drain(..).filter(|_| !was_reached) {
                add(
                    "WaveEmpty",
                    format!("wave {name} has no members, and so proves nothing"),
                    true,
                );
            }
        }
        if counted.passed && !had_passed(&*counted.name) {
            add("WavePassed", format!("wave {} has passed", counted.name), false);
        }
    }
    if last.is_none_or(|last| (last.phase, &last.wave) != (record.phase, &record.wave)) {
        let reason = match record.phase {
            Phase::Progressing => "WaveProgressing",
            Phase::Soaking => "WaveSoaking",
            Phase::AwaitingApproval => "WaveAwaitingApproval",
            Phase::Blocked => "RolloutBlocked",
            Phase::Halted => "RolloutHalted",
            Phase::RolledBack => "RolledBack",
            Phase::Complete => "RolloutComplete",
        };
        add(reason, record.message.clone(), record.phase.is_failure());
    }
    all
}
