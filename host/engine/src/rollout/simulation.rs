//! Random histories of a fleet, in which the machine's promises are checked at every reconcile.
//!
//! The checks use the fleet's own account of what has happened, and nothing of the record's.

use std::collections::{BTreeMap, HashSet};

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use strew_sandbox::gate::GatePhase;

use super::machine::{Question, advance};
use super::*;
use crate::{Kind, Object};

const HISTORIES: u64 = 10_000;
const EVENTS: usize = 40;
const WAVES: usize = 3;

struct Cluster {
    wave: usize,
    is_ignored: bool,
    is_dark: bool,
    revision: String,
    /// When it was given its revision.
    since: Timestamp,
    /// None until it has reported on its revision. A report may be a late one of the last revision.
    report: Option<bool>,
    was_healthy: bool,
}

struct World {
    dice: Rng,
    now: Timestamp,
    strategy: Strategy,
    limit: usize,
    budget: usize,
    /// Whether a bad report is a failure at once, as an Application's is.
    fails_at_once: bool,
    parent: Object,
    revision: String,
    clusters: BTreeMap<String, Cluster>,
    gates: [Answer; 2],
    is_frozen: bool,
    record: Option<Record>,
    /// As the controller keeps them, until a cluster comes or goes or it is restarted.
    kept_waves: Option<Vec<Wave>>,
    attempt: Attempt,
    /// The revisions that the fleet as a whole has been told to have.
    proved: HashSet<String>,
    count: usize,
}

/// What has happened since the last edit.
#[derive(Default)]
struct Attempt {
    calm_since: [Option<Timestamp>; WAVES],
    has_soaked: [bool; WAVES],
    is_approved: bool,
    rollbacks: usize,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut dice = Rng::with_seed(seed);
        let (limit, budget) = (dice.usize(1..4), dice.usize(..2));
        let deadline = ["", "progressDeadline: 90s"][dice.usize(..2)];
        let reaction = ["halt", "rollback"][dice.usize(..2)];
        let strategy =
            format!("maxFailures: {budget}\napprove: [3]\nonFailure: {reaction}\n{deadline}");
        let mut world = Self {
            now: Timestamp::UNIX_EPOCH,
            strategy: Strategy::parse(&strategy).unwrap(),
            fails_at_once: dice.bool(),
            parent: Object::blank(Kind::CONFIG_MAP, "n", "p"),
            revision: "good-0".into(),
            clusters: BTreeMap::new(),
            gates: [Answer::Open, Answer::Open],
            is_frozen: false,
            record: None,
            kept_waves: None,
            attempt: Attempt::default(),
            proved: HashSet::from(["good-0".into()]),
            count: 0,
            dice,
            limit,
            budget,
        };
        (0..world.dice.usize(3..9)).for_each(|_| world.join());
        world.reconcile(false);
        world.edit();
        world
    }

    fn join(&mut self) {
        (self.count, self.kept_waves) = (self.count + 1, None);
        let cluster = Cluster {
            wave: self.dice.usize(..WAVES),
            is_ignored: self.dice.u8(..8) == 0,
            is_dark: false,
            revision: "good-0".into(),
            since: self.now,
            report: None,
            was_healthy: false,
        };
        self.clusters.insert(format!("c{}", self.count), cluster);
    }

    fn edit(&mut self) {
        self.count += 1;
        self.revision = format!("{}-{}", ["good", "good", "bad"][self.dice.usize(..3)], self.count);
        self.attempt = Attempt::default();
    }

    fn request(&mut self, request: Request) {
        let Some(record) = &self.record else { return };
        self.parent.metadata.annotations.insert(request.annotation(), &record.token(request, "3"));
        // A token for an earlier revision is stale, and must approve nothing.
        self.attempt.is_approved |= request == Request::Approve && record.revision == self.revision;
    }

    fn happen(&mut self) {
        let (event, pick) = (self.dice.u8(..100), self.dice.usize(..self.clusters.len().max(1)));
        let some = self.clusters.values_mut().nth(pick);
        match event {
            0..2 => self.edit(),
            2..5 => self.join(),
            5..7 => {
                self.clusters.keys().nth(pick).cloned().map(|it| self.clusters.remove(&it));
                self.kept_waves = None;
            }
            7..9 => some.into_iter().for_each(|it| it.is_dark ^= true),
            9..13 => some.into_iter().for_each(|it| it.report = Some(true)),
            13..15 => some.into_iter().for_each(|it| it.report = Some(false)),
            15..21 => {
                let answers = [Answer::Wait("w".into()), Answer::Fail("f".into())];
                let answer = answers.into_iter().nth(self.dice.usize(..6));
                self.gates[self.dice.usize(..2)] = answer.unwrap_or(Answer::Open);
            }
            21..25 => self.is_frozen = self.dice.u8(..4) == 0,
            25..33 => self.request(Request::Approve),
            33..37 => self.request(Request::Retry),
            37..70 => self.now += SignedDuration::from_secs(self.dice.i64(1..60)),
            _ => self.report(),
        }
    }

    fn report(&mut self) {
        for cluster in self.clusters.values_mut().filter(|it| !it.is_dark) {
            if self.dice.u8(..4) > 0 {
                cluster.report = Some(cluster.revision.starts_with("good"));
            }
        }
    }

    fn state(&self, cluster: &Cluster) -> MemberState {
        match cluster.report {
            _ if cluster.revision != self.revision => MemberState::Old,
            Some(true) => MemberState::Healthy,
            Some(false) if self.fails_at_once => MemberState::Failed("is bad".into()),
            _ => MemberState::Updating {
                since: cluster.since,
                has_relapsed: cluster.was_healthy,
                lack: "is late".into(),
            },
        }
    }

    fn waves(&mut self) -> Vec<Wave> {
        if let Some(mut waves) = self.kept_waves.take() {
            self.clusters
                .iter()
                .for_each(|(name, it)| Wave::report(&mut waves, name, self.state(it)));
            return waves;
        }
        let wave = |index| {
            let own = self.clusters.iter().filter(|(_, it)| it.wave == index);
            let members = own.map(|(name, it)| Member {
                name: name.clone(),
                is_ignored: it.is_ignored,
                state: self.state(it),
            });
            Wave::new(format!("{}", index + 1), true, self.limit, members.collect())
        };
        (0..WAVES).map(wave).collect()
    }

    /// The members that cannot have failed yet. A pause or a relapse only puts a deadline off.
    fn surely_updating(&self, wave: &Wave) -> usize {
        let is_in_time =
            |since: Timestamp| self.strategy.deadline().is_none_or(|it| self.now < since + it);
        let is_updating = |it: &&Member| matches!(it.state, MemberState::Updating { since, .. } if is_in_time(since));
        awaited(wave).filter(is_updating).count()
    }

    /// Whether a wave has the revision, and is healthy on it but for its budget.
    fn is_calm(&self, wave: &Wave) -> bool {
        let unhealthy = awaited(wave).filter(|it| it.state != MemberState::Healthy).count();
        wave.members().iter().all(|it| it.state != MemberState::Old)
            && self.surely_updating(wave) == 0
            && unhealthy <= self.budget
    }

    /// One reconcile, which may be killed amid its starts. Then only its stored record is left.
    fn reconcile(&mut self, may_crash: bool) -> Step {
        let (waves, last) = (self.waves(), self.record.take());
        for (index, wave) in waves.iter().enumerate() {
            let (is_calm, attempt) = (self.is_calm(wave), &mut self.attempt);
            let since = attempt.calm_since[index].or(Some(self.now)).filter(|_| is_calm);
            attempt.calm_since[index] = since;
            attempt.has_soaked[index] |= self.gates[1] == Answer::Open
                && since.is_some_and(|since| since + self.strategy.soak() <= self.now);
        }
        let seen = Observation {
            parent: &self.parent.clone().into(),
            revision: &self.revision,
            waves: &waves,
            hold: self.is_frozen.then_some("frozen"),
            unstaged: Some("good-0"),
            members_keep_history: false,
            basis: Default::default(),
        };
        let mut ask = |it: Question| self.gates[usize::from(it.phase == GatePhase::During)].clone();
        let step = advance(&self.strategy, last.as_ref(), &seen, &mut ask, self.now);
        if !self.proved.contains(&self.revision) {
            self.check(&step, &waves);
        }

        let crashes = may_crash && self.dice.u8(..12) == 0;
        let stored =
            |record| serde_json::from_str(&serde_json::to_string(record).unwrap()).unwrap();
        self.record = Some(if crashes { stored(&step.record) } else { step.record.clone() });
        self.kept_waves = (!crashes).then_some(waves);
        let was_rolled_back =
            last.is_some_and(|it| it.phase == Phase::RolledBack && it.revision == self.revision);
        self.attempt.rollbacks +=
            usize::from(step.record.phase == Phase::RolledBack && !was_rolled_back);
        assert!(self.attempt.rollbacks <= 1, "it has rolled back twice");
        let good = step.record.good.clone().unwrap();
        if step.record.phase == Phase::Complete {
            self.proved.insert(self.revision.clone());
        }
        assert!(self.proved.contains(&good), "{good} has not reached every wave");
        for (name, cluster) in &mut self.clusters {
            cluster.was_healthy |=
                cluster.revision == self.revision && cluster.report == Some(true);
            let wanted = match step.record.phase.is_settled() {
                true => &good,
                false if step.start.contains(name) => &self.revision,
                false => continue,
            };
            if cluster.revision != *wanted && !self.is_frozen && !(crashes && self.dice.bool()) {
                (cluster.revision, cluster.since) = (wanted.clone(), self.now);
                (cluster.report, cluster.was_healthy) = (None, false);
            }
        }
        step
    }

    fn check(&self, step: &Step, waves: &[Wave]) {
        let is_proved = |(index, wave): (usize, &Wave)| {
            self.is_calm(wave) && (self.attempt.has_soaked[index] || awaited(wave).next().is_none())
        };
        if step.record.phase == Phase::Complete {
            assert!(waves.iter().enumerate().all(is_proved), "it is complete too early");
        }
        for (index, wave) in waves.iter().enumerate() {
            let is_started = |member: &&Member| step.start.contains(&member.name);
            if !wave.members().iter().any(|member| is_started(&member)) {
                continue;
            }
            assert!(
                waves.iter().enumerate().take(index).all(is_proved),
                "wave {index} starts early"
            );
            assert!(self.gates[0] == Answer::Open && !self.is_frozen, "it starts at a closed gate");
            assert!(index != 2 || self.attempt.is_approved, "it starts without approval");
            let failed = awaited(wave).filter(|it| matches!(it.state, MemberState::Failed(_)));
            assert!(failed.count() <= self.budget, "it starts over its budget");
            let started = awaited(wave).filter(is_started).count();
            let updating = started + self.surely_updating(wave);
            assert!(started == 0 || updating <= self.limit, "it exceeds the concurrency");
        }
    }

    /// Whatever has happened, a good revision then reaches a fleet that is well.
    fn recover(&mut self) {
        self.join();
        self.edit();
        (self.gates, self.is_frozen) = ([Answer::Open, Answer::Open], false);
        for _ in 0..60 {
            self.clusters.values_mut().for_each(|cluster| cluster.report = Some(true));
            self.request(Request::Approve);
            if self.reconcile(false).record.phase == Phase::Complete {
                return;
            }
            self.now += SignedDuration::from_secs(31);
        }
        panic!("it is stuck: {:?}", self.record);
    }
}

fn awaited(wave: &Wave) -> impl Iterator<Item = &Member> {
    wave.members().iter().filter(|member| !member.is_ignored)
}

/// Names the seed of a history that fails.
struct History(u64);

impl Drop for History {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("in the history of seed {}", self.0);
        }
    }
}

#[test]
fn no_history_starts_a_wave_early_exceeds_its_concurrency_or_rolls_back_twice() {
    let mut phases = HashSet::new();
    for history in (0..HISTORIES).map(History) {
        let mut world = World::new(history.0);
        for _ in 0..EVENTS {
            world.happen();
            phases.insert(world.reconcile(true).record.phase.to_string());
        }
        world.recover();
    }
    assert_eq!(phases.len(), 7, "{phases:?}");
}
