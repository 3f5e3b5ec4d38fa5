//! The state machine. It reads no clock and no cluster.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use strew_sandbox::gate::GatePhase;

use super::strategy::OnFailure;
use super::{Answer, Member, MemberState, Phase, Record, Request, Strategy, Wave, WaveRecord};
use crate::Object;

/// A new parent's placements decide one by one, so its first wave may only seem to be empty.
const ARRIVAL: SignedDuration = SignedDuration::from_secs(30);
/// Members that have been started are checked after this long, even if none of them changes.
const AFTER_START: SignedDuration = SignedDuration::from_secs(1);
/// Beyond this many, a member that relapses keeps its first deadline.
const MOST_RELAPSES: usize = 200;
const FAILURES_NAMED: usize = 3;

/// What an API sees of one parent now.
pub struct Observation<'a> {
    pub parent: &'a Arc<Object>,
    pub revision: &'a str,
    pub waves: &'a [Wave],
    /// Why nothing may move, such as a freeze.
    pub hold: Option<&'a str>,
    /// What the fleet had before the parent's changes were staged, if that is known.
    pub unstaged: Option<&'a str>,
    /// Whether each member knows what it had before, so that no good revision is needed.
    pub members_keep_history: bool,
    pub basis: Value,
}

/// What happens next.
#[derive(Debug)]
pub struct Step {
    /// It must be stored before any member is started.
    pub record: Record,
    /// The members that are to get the revision now.
    pub start: Vec<String>,
    /// When to reconcile again, even if nothing changes.
    pub(super) recheck: Option<Timestamp>,
}

/// What a wave's gates are asked.
pub(super) struct Question<'a> {
    pub phase: GatePhase,
    pub wave: &'a Wave,
    pub since: Timestamp,
    /// The answer ends the soak, so one from earlier in it will not do.
    pub is_last: bool,
}

struct Machine<'a> {
    strategy: &'a Strategy,
    seen: &'a Observation<'a>,
    ask: &'a mut dyn FnMut(Question) -> Answer,
    now: Timestamp,
    record: Record,
    /// The last reconcile's. A soak goes on only for as long as each one finds its wave healthy.
    soaking_since: Option<Timestamp>,
    start: Vec<String>,
    recheck: Option<Timestamp>,
}

/// Where a reconcile of a rollout has come to rest.
struct Stop {
    phase: Phase,
    wave: String,
    message: String,
}

pub(super) fn advance(
    strategy: &Strategy,
    last: Option<&Record>,
    seen: &Observation,
    ask: &mut dyn FnMut(Question) -> Answer,
    now: Timestamp,
) -> Step {
    let mut record = match last {
        Some(last) if last.revision == seen.revision => last.clone(),
        _ => begin(last, seen, now),
    };
    record.basis = seen.basis.clone();
    if seen.hold.is_none() || !record.phase.is_settled() {
        record.observed_generation = seen.parent.metadata.generation;
    }
    let (soaking_since, start, recheck) = (record.soaking_since.take(), Vec::new(), None);
    let mut machine = Machine { strategy, seen, ask, now, record, soaking_since, start, recheck };
    if let Some(stop) = machine.run() {
        machine.rest(stop);
    }
    Step { record: machine.record, start: machine.start, recheck: machine.recheck }
}

/// The record of a revision that has just been seen.
fn begin(last: Option<&Record>, seen: &Observation, now: Timestamp) -> Record {
    let unfinished = last.filter(|last| last.phase != Phase::Complete);
    let good = last.map_or(seen.unstaged.map(str::to_owned), |last| last.good.clone());
    let record = Record {
        uid: seen.parent.metadata.uid.as_deref().unwrap_or_default().to_owned(),
        revision: seen.revision.to_owned(),
        started: now,
        changed: now,
        unstable_since: unfinished.map_or(now, |last| last.unstable_since),
        good,
        ..Record::default()
    };
    match record.good.as_deref() == Some(seen.revision) {
        true => Record { phase: Phase::Complete, message: completed(seen.revision), ..record },
        false => record,
    }
}

impl Machine<'_> {
    /// None leaves the phase as it is.
    fn run(&mut self) -> Option<Stop> {
        if self.record.phase != Phase::Complete && self.is_asked(Request::Retry, "") {
            self.retry();
        }
        if self.record.phase != Phase::RolledBack
            && self.is_asked(Request::Rollback, "")
            && self.can_roll_back()
        {
            return Some(self.roll_back(&self.record.wave.clone(), "a person asked for that"));
        }
        match self.record.phase {
            Phase::RolledBack => None,
            Phase::Complete => {
                self.admit_newcomers();
                None
            }
            _ => Some(self.proceed()),
        }
    }

    fn proceed(&mut self) -> Stop {
        let waves = self.seen.waves;
        self.count();
        if let Some(hold) = self.seen.hold {
            return stop(Phase::Blocked, &self.record.wave, hold);
        }
        if waves.iter().all(Wave::is_empty) {
            return stop(Phase::Progressing, "", "no wave has any members");
        }
        // A wave that has passed can still fail, and then stops those after it.
        let mut reached = waves.iter().zip(&self.record.waves).filter(|(_, it)| it.reached);
        let excess = reached.find_map(|(wave, _)| Some((wave, self.excess_failures(wave)?)));
        if let Some((wave, cause)) = excess {
            return self.fail(wave, &cause);
        }
        let unfinished = waves.iter().enumerate().find_map(|(index, wave)| self.take(index, wave));
        unfinished.unwrap_or_else(|| self.complete())
    }

    /// Takes a wave as far as it can go. None if the next may follow.
    fn take(&mut self, index: usize, wave: &Wave) -> Option<Stop> {
        if wave.is_empty() {
            return self.await_arrivals(wave);
        }
        self.record.waves[index].reached = true;
        if let Some(cause) = self.excess_failures(wave) {
            return Some(self.fail(wave, &cause));
        }
        let WaveRecord { waiting, updating, passed, .. } = self.record.waves[index];
        let has_next = wave.next(updating).next().is_some();
        if has_next || waiting + updating > 0 {
            let closed = has_next.then(|| self.open(index, wave)).flatten();
            let message = format!("wave {} is being updated", wave.name);
            return Some(closed.unwrap_or(stop(Phase::Progressing, &wave.name, &message)));
        }
        // A wave with nothing to wait for has proved nothing, should it gain members.
        if passed || wave.awaited().is_empty() {
            return None;
        }
        let soaking = self.soak(wave);
        self.record.waves[index].passed = soaking.is_none();
        soaking
    }

    /// Starts the members that have room, unless an approval or a gate stands in the way.
    fn open(&mut self, index: usize, wave: &Wave) -> Option<Stop> {
        if self.strategy.needs_approval(index, wave) && !self.record.waves[index].approved {
            if !self.is_asked(Request::Approve, &wave.name) {
                let (request, name) = (Request::Approve, &wave.name);
                let (key, token) = (request.annotation(), self.record.token(request, name));
                let message = format!(
                    "wave {name} waits for `strew rollout approve`, or the annotation {key}={token}"
                );
                return Some(stop(Phase::AwaitingApproval, name, &message));
            }
            self.record.waves[index].approved = true;
        }
        let since = self.record.started;
        let closed =
            self.consult(Question { phase: GatePhase::Before, wave, since, is_last: false });
        if closed.is_none() {
            self.start.extend(wave.next(self.record.waves[index].updating));
            self.recheck_at(self.now + AFTER_START);
        }
        closed
    }

    fn soak(&mut self, wave: &Wave) -> Option<Stop> {
        let since =
            self.soaking_since.filter(|_| self.record.wave == wave.name).unwrap_or(self.now);
        let end = since + self.strategy.soak();
        let is_last = end <= self.now;
        let mut soaking = self.consult(Question { phase: GatePhase::During, wave, since, is_last });
        if !is_last {
            self.recheck_at(end);
            let message = format!("wave {} is healthy, and soaks until {end:.0}", wave.name);
            soaking.get_or_insert(stop(Phase::Soaking, &wave.name, &message));
        }
        self.record.soaking_since =
            soaking.as_ref().filter(|it| !it.phase.is_settled()).and(Some(since));
        soaking
    }

    fn consult(&mut self, question: Question) -> Option<Stop> {
        let wave = question.wave;
        match (self.ask)(question) {
            Answer::Absent | Answer::Open => None,
            Answer::Wait(why) => {
                Some(stop(Phase::Blocked, &wave.name, &format!("wave {} waits: {why}", wave.name)))
            }
            Answer::Fail(why) => Some(self.fail(wave, &why)),
        }
    }

    fn await_arrivals(&mut self, wave: &Wave) -> Option<Stop> {
        let end = self.record.started + ARRIVAL;
        (wave.is_declared && self.record.good.is_none() && self.now < end).then(|| {
            self.recheck_at(end);
            stop(Phase::Progressing, &wave.name, &format!("wave {} has no members", wave.name))
        })
    }

    /// A revision that every wave has proved needs no order, soak or approval.
    fn admit_newcomers(&mut self) {
        for wave in self.seen.waves.iter().filter(|_| self.seen.hold.is_none()) {
            let overdue = self.overdue(wave).filter(|it| !it.has_relapsed()).count();
            let starting = wave.updating().len() - wave.relapsed().len() - overdue;
            self.start.extend(wave.next(starting));
        }
    }

    /// Brings the record's relapses and waves up to date.
    fn count(&mut self) {
        self.note_relapses();
        self.recheck = self.seen.waves.iter().filter_map(|wave| self.next_deadline(wave)).min();
        let earlier: HashMap<_, _> = self.record.waves.iter().map(|it| (&it.name, it)).collect();
        let counted = self.seen.waves.iter().map(|wave| {
            let (waiting, overdue) = (wave.old().len(), self.overdue(wave).count());
            let (updating, failed) =
                (wave.updating().len() - overdue, wave.failed().len() + overdue);
            let healthy = wave.awaited().len() - waiting - updating - failed;
            let earlier = earlier.get(&wave.name).map(|it| WaveRecord::clone(it));
            let name = wave.name.clone();
            WaveRecord { name, waiting, updating, healthy, failed, ..earlier.unwrap_or_default() }
        });
        self.record.waves = counted.collect();
    }

    fn note_relapses(&mut self) {
        let (waves, relapses) = (self.seen.waves, &mut self.record.relapses);
        relapses.retain(|name, _| {
            let member = waves.iter().find_map(|wave| wave.member(name));
            member.is_some_and(|it| {
                !it.is_ignored && matches!(it.state, MemberState::Updating { .. })
            })
        });
        for member in waves.iter().flat_map(Wave::relapsed) {
            if relapses.len() >= MOST_RELAPSES {
                break;
            }
            relapses.entry(member.name.clone()).or_insert(self.now);
        }
    }

    /// When the time is up for a member that was started then, if it has not relapsed.
    fn first_deadline(&self, since: Timestamp) -> Option<Timestamp> {
        self.record.deadline(since, self.strategy.deadline()?)
    }

    fn deadline(&self, since: Timestamp, member: &Member) -> Option<Timestamp> {
        self.first_deadline(
            self.record.relapses.get(&member.name).map_or(since, |at| since.max(*at)),
        )
    }

    fn has_come(&self, deadline: Option<Timestamp>) -> bool {
        deadline.is_some_and(|deadline| deadline <= self.now)
    }

    /// The updating members whose time is up. A relapse only puts a deadline off, so they are among
    /// those that were started first.
    fn overdue<'w>(&self, wave: &'w Wave) -> impl Iterator<Item = &'w Member> {
        let late =
            wave.updating().take_while(|(since, _)| self.has_come(self.first_deadline(*since)));
        late.filter(|(since, it)| self.has_come(self.deadline(*since, it))).map(|(_, it)| it)
    }

    /// A time at which another member may become overdue, and before which none will.
    fn next_deadline(&self, wave: &Wave) -> Option<Timestamp> {
        let mut deadlines = Vec::new();
        for (since, member) in wave.updating() {
            let first = self.first_deadline(since);
            if !self.has_come(first) {
                deadlines.extend(first);
                break;
            }
            deadlines.extend(self.deadline(since, member).filter(|it| *it > self.now));
        }
        deadlines.into_iter().min()
    }

    /// The failures of a wave that has more than its budget allows.
    fn excess_failures(&self, wave: &Wave) -> Option<String> {
        let (size, count) =
            (wave.awaited().len(), wave.failed().len() + self.overdue(wave).count());
        let budget = self.strategy.max_failures.of(size);
        (count > budget).then(|| {
            let failures = wave.failed().chain(self.overdue(wave)).take(FAILURES_NAMED);
            let named = Vec::from_iter(failures.filter_map(Member::failure)).join("; ");
            format!("{count} of {size} failed, and {budget} may: {named}")
        })
    }

    fn fail(&mut self, wave: &Wave, cause: &str) -> Stop {
        let cause = format!("in wave {}, {cause}", wave.name);
        let regret = match self.strategy.on_failure {
            OnFailure::Halt => "",
            OnFailure::Rollback if self.record.was_rolled_back => " (it has been rolled back once)",
            OnFailure::Rollback if !self.can_roll_back() => {
                " (there is no good revision to return to)"
            }
            OnFailure::Rollback => return self.roll_back(&wave.name, &cause),
        };
        stop(Phase::Halted, &wave.name, &format!("halted{regret}: {cause}"))
    }

    fn can_roll_back(&self) -> bool {
        self.record.rollback_target().is_some() || self.seen.members_keep_history
    }

    fn roll_back(&mut self, wave: &str, cause: &str) -> Stop {
        let record = &mut self.record;
        (record.good, record.previous) = (record.rollback_target().map(str::to_owned), None);
        (record.was_rolled_back, self.recheck) = (true, None);
        let message = format!("revision {} was rolled back: {cause}", record.revision);
        stop(Phase::RolledBack, wave, &message)
    }

    /// Deadlines and the soak start again. After a rollback, so do the waves.
    fn retry(&mut self) {
        let record = &mut self.record;
        if record.phase == Phase::RolledBack {
            (record.started, record.phase) = (self.now, Phase::Progressing);
            record.waves.clear();
        }
        (record.retried, self.soaking_since) = (Some(self.now), None);
        record.retries += 1;
        record.pauses.clear();
    }

    fn complete(&mut self) -> Stop {
        let record = &mut self.record;
        record.previous = record.good.replace(record.revision.clone());
        record.pauses.clear();
        record.relapses.clear();
        self.recheck = None;
        stop(Phase::Complete, "", &completed(&record.revision))
    }

    fn rest(&mut self, Stop { phase, wave, message }: Stop) {
        let record = &mut self.record;
        if (phase, &wave) != (record.phase, &record.wave) {
            record.changed = self.now;
        }
        if self.strategy.deadline().is_some() || !record.pauses.is_empty() {
            let was_blocked = record.pauses.last().is_some_and(|(_, until)| until.is_none());
            let is_blocked = matches!(phase, Phase::Blocked | Phase::AwaitingApproval);
            record.set_blocked(is_blocked, self.now);
            // The deadlines that were counted had no time while it was blocked.
            if was_blocked && !is_blocked {
                self.recheck_at(self.now + AFTER_START);
            }
        }
        (self.record.phase, self.record.wave, self.record.message) = (phase, wave, message);
    }

    fn is_asked(&self, request: Request, wave: &str) -> bool {
        self.record.is_asked(self.seen.parent, request, wave)
    }

    fn recheck_at(&mut self, due: Timestamp) {
        self.recheck = Some(self.recheck.map_or(due, |set| set.min(due)));
    }
}

fn stop(phase: Phase, wave: &str, message: &str) -> Stop {
    Stop { phase, wave: wave.to_owned(), message: message.to_owned() }
}

fn completed(revision: &str) -> String {
    format!("revision {revision} has reached every wave")
}
