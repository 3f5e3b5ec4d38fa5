use std::ops::Range;
use std::sync::Arc;

use super::*;
use crate::{Evidence, Kind};

/// One parent, whose children are numbered, under the usual threshold, settle time and window.
struct Fleet {
    brake: Brake,
    parent: Object,
    children: Vec<Arc<Object>>,
    limits: DeletionLimits,
    recorded: Option<String>,
    start: Instant,
}

impl Fleet {
    fn of(size: u32) -> Self {
        let (settle, window) = (Duration::from_secs(5), Duration::from_secs(600));
        Self {
            brake: Brake::default(),
            parent: Object::blank(Kind::known("a.b/v1", "Parent"), "n", "p"),
            children: (0..size).map(child).collect(),
            limits: DeletionLimits { settle, window, budget: None },
            recorded: None,
            start: Instant::now(),
        }
    }

    /// Reconciles as the driver would, and says what became of the deletions.
    fn want(&mut self, wanted: Range<u32>, second: u64) -> String {
        self.want_with(wanted, second, Certainty::Complete)
    }

    fn want_with(&mut self, wanted: Range<u32>, second: u64, certainty: Certainty) -> String {
        let wanted: Vec<_> = wanted.map(child).collect();
        let keys = wanted.iter().map(|child| (child.namespace(), child.name()));
        let pruning =
            Pruning::of_unwanted(&self.children, keys, Threshold::USUAL, Evidence::none());
        let (pruning, now) =
            (Pruning { certainty, ..pruning }, self.start + Duration::from_secs(second));
        let recorded = self.recorded.take();
        let decision =
            self.brake.check(&self.parent, Some(&pruning), recorded.as_deref(), &self.limits, now);
        self.recorded = self.brake.hold(None).map(str::to_owned);
        self.children.retain(|_| decision != Decision::Go);
        self.children.extend(wanted);
        self.children.sort_by_key(|child| child.key());
        self.children.dedup_by_key(|child| child.key());
        match decision {
            Decision::Go => format!("{} go", pruning.prunes.len()),
            Decision::Wait(Some(until)) => format!("wait until {}", (until - self.start).as_secs()),
            Decision::Wait(None) => "wait".into(),
            Decision::Hold { count, .. } => format!("{count} held"),
        }
    }

    fn restart(&mut self) {
        self.brake = Brake::default();
    }

    fn release(&mut self) {
        let token = self.recorded.as_ref().unwrap().rsplit_once('=').unwrap().1;
        self.parent.metadata.annotations.insert(RELEASE_ANNOTATION, token);
    }
}

fn child(number: u32) -> Arc<Object> {
    let mut child = Object::blank(Kind::CONFIG_MAP, "n", &format!("{number:04}"));
    child.metadata.uid = Some(number.to_string().into());
    Arc::new(child)
}

#[test]
fn deletions_are_judged_by_the_count_the_share_the_settle_time_and_the_window() {
    let histories: [(_, _, &[(_, _, &str)]); 9] = [
        ("too small to brake", 10, &[(0..0, 0, "10 go")]),
        ("most at once", 12, &[(0..1, 0, "11 held"), (0..1, 9999, "11 held")]),
        ("half is not most", 40, &[(0..20, 0, "wait until 5"), (0..20, 5, "20 go")]),
        (
            "quickly one by one",
            40,
            &[(0..39, 0, "wait until 5"), (0..25, 4, "wait until 9"), (0..19, 8, "21 held")],
        ),
        (
            "slowly in parts",
            40,
            &[
                (0..25, 0, "wait until 5"),
                (0..25, 5, "15 go"),
                (0..19, 590, "6 held"),
                (0..19, 9999, "6 held"),
            ],
        ),
        (
            "in parts beyond the window",
            40,
            &[(0..25, 0, "wait until 5"), (0..25, 5, "15 go"), (0..19, 605, "wait until 610")],
        ),
        ("renamed one by one", 40, &[(10..50, 0, "wait until 5"), (21..61, 1, "21 held")]),
        (
            "never settling",
            400,
            &[(0..399, 0, "wait until 5"), (0..398, 57, "wait until 60"), (0..397, 60, "3 go")],
        ),
        (
            "wanted again",
            40,
            &[(0..0, 0, "40 held"), (0..40, 1, "0 go"), (0..39, 2, "wait until 7")],
        ),
    ];
    for (name, size, steps) in histories {
        let mut fleet = Fleet::of(size);
        for (wanted, second, expected) in steps {
            assert_eq!(fleet.want(wanted.clone(), *second), *expected, "{name}, at {second} s");
        }
    }
}

#[test]
fn a_hold_that_rests_on_earlier_deletions_outlasts_a_restart_until_it_is_released() {
    let mut fleet = Fleet::of(40);
    fleet.want(0..20, 0);
    assert_eq!([fleet.want(0..20, 5), fleet.want(0..19, 6)], ["20 go", "1 held"]);
    fleet.restart();
    assert_eq!(fleet.want(0..18, 9999), "2 held");
    fleet.release();
    assert_eq!([fleet.want(0..18, 9999), fleet.want(0..17, 9999)], ["2 go", "wait until 10004"]);
}

#[test]
fn children_that_are_made_while_rows_are_bad_do_not_hide_a_mass_rename() {
    let mut fleet = Fleet::of(13);
    assert_eq!(fleet.want_with(13..25, 0, Certainty::Partial { unknown: 1 }), "13 held");
    fleet.restart();
    assert_eq!(fleet.want(12..25, 1), "12 held");
}

#[test]
fn bad_rows_alone_are_no_hold_and_delete_nothing() {
    let mut fleet = Fleet::of(40);
    assert_eq!(fleet.want_with(0..0, 0, Certainty::Partial { unknown: 40 }), "wait");
    assert_eq!([fleet.want(0..39, 999), fleet.want(0..39, 1004)], ["wait until 1004", "1 go"]);
}

#[test]
fn a_hold_by_the_budget_does_not_end_when_the_budget_refills() {
    let mut fleet = Fleet::of(8);
    fleet.limits.budget = "3/1m".parse().ok();
    let results = [fleet.want(0..6, 0), fleet.want(0..4, 1), fleet.want(0..4, 999)];
    assert_eq!(results, ["2 go", "2 held", "2 held"]);
}

#[test]
fn a_threshold_needs_both_its_parts() {
    assert_eq!("3, 25%".parse(), Ok(Threshold::Above { count: 3, percent: 25 }));
    for wrong in ["3", "25%", "3,25", "3,100%", "false", ""] {
        assert!(wrong.parse::<Threshold>().is_err(), "{wrong}");
    }
}
