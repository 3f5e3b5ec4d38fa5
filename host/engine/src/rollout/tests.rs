use jiff::{SignedDuration, Timestamp};

use super::machine::advance;
use super::*;
use crate::{Kind, Object};

/// A rollout of the revision `new`, after `old`, over a canary wave and a prod wave.
struct Scene {
    strategy: Strategy,
    parent: Object,
    gate: Answer,
    record: Option<Record>,
}

impl Scene {
    fn new(strategy: &str) -> Self {
        let (strategy, parent) =
            (Strategy::parse(strategy).unwrap(), Object::blank(Kind::CONFIG_MAP, "n", "p"));
        Self { strategy, parent, gate: Answer::Open, record: None }
    }

    /// Each member is a letter: old, updating since second 0, relapsed, healthy or failed.
    fn reconcile(&mut self, second: i64, waves: [&str; 2]) -> (Phase, String) {
        let updating = |has_relapsed| MemberState::Updating {
            since: Timestamp::UNIX_EPOCH,
            has_relapsed,
            lack: "is late".into(),
        };
        let wave = |(name, letters): (&str, &str)| {
            let members = letters.chars().enumerate().map(|(number, letter)| Member {
                name: format!("{name}{number}"),
                is_ignored: letter.is_uppercase(),
                state: match letter.to_ascii_lowercase() {
                    'o' => MemberState::Old,
                    'u' => updating(false),
                    'r' => updating(true),
                    'h' => MemberState::Healthy,
                    _ => MemberState::Failed("is bad".into()),
                },
            });
            let limit = self.strategy.concurrency(letters.len());
            Wave::new(name.into(), true, limit, members.collect())
        };
        let seen = Observation {
            parent: &self.parent.clone().into(),
            revision: "new",
            waves: &Vec::from_iter(["c", "p"].into_iter().zip(waves).map(wave)),
            hold: None,
            unstaged: Some("old"),
            members_keep_history: false,
            basis: Default::default(),
        };
        let now = Timestamp::UNIX_EPOCH + SignedDuration::from_secs(second);
        let step =
            advance(&self.strategy, self.record.as_ref(), &seen, &mut |_| self.gate.clone(), now);
        (self.record.insert(step.record).phase, step.start.join(" "))
    }

    fn request(&mut self, request: Request, wave: &str) {
        let token = self.record.as_ref().unwrap().token(request, wave);
        self.parent.metadata.annotations.insert(request.annotation(), &token);
    }

    #[track_caller]
    fn plays(&mut self, reconciles: &[(i64, [&str; 2], Phase, &str)]) {
        for &(second, waves, phase, start) in reconciles {
            assert_eq!(self.reconcile(second, waves), (phase, start.into()), "at second {second}");
        }
    }
}

use Phase::*;

#[test]
fn a_wave_soaks_anew_after_a_relapse() {
    Scene::new("").plays(&[
        (0, ["o", "o"], Progressing, "c0"),
        (1, ["h", "o"], Soaking, ""),
        (20, ["r", "o"], Progressing, ""),
        (21, ["h", "o"], Soaking, ""),
        (50, ["h", "o"], Soaking, ""),
        (51, ["h", "o"], Progressing, "p0"),
        (52, ["h", "h"], Soaking, ""),
        (82, ["h", "h"], Complete, ""),
    ]);
}

#[test]
fn shares_round_down_and_ignored_members_take_no_room() {
    Scene::new("{maxConcurrency: 50%, maxFailures: 39%, minSuccessTime: 0s}").plays(&[
        (0, ["oooO", "ooooo"], Progressing, "c0 c1 c3"),
        (1, ["hhhF", "ooooo"], Progressing, "p0 p1"),
        (2, ["hhhF", "fuooo"], Progressing, "p2"),
        (3, ["hhhF", "ffuoo"], Halted, ""),
        (4, ["hhhF", "fhuoo"], Progressing, "p3"),
    ]);
}

#[test]
fn a_deadline_stands_still_at_a_closed_gate_and_starts_again_at_a_relapse() {
    let mut scene = Scene::new("{progressDeadline: 1m, maxConcurrency: 2}");
    scene.plays(&[(0, ["ooo", ""], Progressing, "c0 c1")]);
    scene.gate = Answer::Wait("closed".into());
    scene.plays(&[(10, ["uho", ""], Blocked, ""), (500, ["uho", ""], Blocked, "")]);
    scene.gate = Answer::Open;
    scene.plays(&[
        (510, ["uho", ""], Progressing, "c2"),
        (559, ["uhh", ""], Progressing, ""),
        (560, ["uhh", ""], Halted, ""),
        (561, ["hrh", ""], Progressing, ""),
        (620, ["hrh", ""], Progressing, ""),
        (621, ["hrh", ""], Halted, ""),
    ]);
    let message = "halted: in wave c, 1 of 3 failed, and 0 may: c1 is late at the deadline";
    assert_eq!(scene.record.unwrap().message, message);
}

#[test]
fn a_revision_is_rolled_back_once_and_its_approvals_do_not_outlast_that() {
    let mut scene = Scene::new("{onFailure: rollback, approve: [c]}");
    scene.plays(&[(0, ["o", "o"], AwaitingApproval, "")]);
    scene.request(Request::Approve, "p");
    scene.plays(&[(1, ["o", "o"], AwaitingApproval, "")]);
    scene.request(Request::Approve, "c");
    scene.plays(&[(2, ["o", "o"], Progressing, "c0"), (3, ["f", "o"], RolledBack, "")]);
    scene.request(Request::Retry, "");
    scene.plays(&[(4, ["o", "o"], AwaitingApproval, "")]);
    scene.request(Request::Approve, "c");
    scene.plays(&[(5, ["o", "o"], Progressing, "c0"), (6, ["f", "o"], Halted, "")]);
}

#[test]
fn a_person_can_take_back_a_complete_rollout() {
    let mut scene = Scene::new("minSuccessTime: 0s");
    scene.plays(&[(0, ["h", "h"], Complete, "")]);
    scene.request(Request::Rollback, "");
    scene.plays(&[(1, ["h", "h"], RolledBack, "")]);
    assert_eq!(scene.record.unwrap().good.unwrap(), "old");
}

#[test]
fn a_waiting_rollout_keeps_its_record() {
    let mut scene = Scene::new("{approve: [c], progressDeadline: 1m}");
    scene.reconcile(0, ["o", "o"]);
    let first = scene.record.clone();
    scene.reconcile(1000, ["o", "o"]);
    assert_eq!(scene.record, first);
}

#[test]
fn a_strategy_that_could_be_misread_is_refused() {
    for (yaml, cause) in [
        ("maxFailure: 1", "unknown field `maxFailure`"),
        ("maxFailures: 101%", "maxFailures: \"101%\" is no count"),
        ("maxConcurrency: 0", "no cluster would be updated"),
        ("minSuccessTime: 600", "minSuccessTime: 600 is no length of time"),
        ("progressDeadline: 0s", "every cluster would fail"),
        ("onFailure: revert", "unknown variant `revert`"),
        ("waves: [{name: a, clusters: {ring: canary}}]", "unknown field `ring`"),
        ("waves: [{name: a}]", "missing field `clusters`"),
        ("waves: [{name: rest, clusters: {}}]", "a name of its own"),
        ("ignore: {flaky: 'true'}", "unknown field `flaky`"),
        ("gates: []\n---\ngates: [a]", "more than one document"),
        ("true", "invalid type"),
    ] {
        let message = Strategy::parse(yaml).err().unwrap().message;
        assert!(message.starts_with("strew.dev/rollout: ") && message.contains(cause), "{message}");
    }
}
