//! The deletion brake: holds back a pass's deletions when they look more like a fault than a wish.

use std::collections::{HashSet, VecDeque};
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::metrics::HeldGauge;
use crate::{Engine, Object};

/// On a parent: its own [`Threshold`].
pub const THRESHOLD_ANNOTATION: &str = "strew.dev/deletion-brake";
/// On a parent: the token of the deletions that may go ahead.
const RELEASE_ANNOTATION: &str = "strew.dev/release-deletions";
/// On a parent: if `true`, nothing is written for it.
pub const PAUSE_ANNOTATION: &str = "strew.dev/paused";

/// The annotations by which people steer a parent. They are no part of what it makes.
pub const CONTROLS: [&str; 3] = [THRESHOLD_ANNOTATION, RELEASE_ANNOTATION, PAUSE_ANNOTATION];

pub fn is_paused(parent: &Object) -> bool {
    parent.annotation(PAUSE_ANNOTATION).is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

/// `off`, or `COUNT,PERCENT%`: deletions are held if they are more than both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threshold {
    Off,
    Above { count: usize, percent: usize },
}

/// `COUNT/DURATION`: how many objects all parents together may prune in that time.
pub struct Budget {
    count: usize,
    period: Duration,
    spent: Mutex<VecDeque<(Instant, usize)>>,
}

/// One parent's brake. Across a restart, the parent's status stands in for it.
#[derive(Default)]
pub struct Brake {
    /// The UIDs that have been let through, and may take several passes to go.
    allowed: HashSet<Option<Box<str>>>,
    /// None until it has been asked.
    hold: Option<Option<Hold>>,
}

struct Hold {
    message: String,
    _gauge: HeldGauge,
}

/// What one pass would prune.
pub struct Pruning<'a> {
    pub parent: &'a Object,
    pub children: &'a [Arc<Object>],
    pub prunes: &'a [Arc<Object>],
    /// The controller's, which the parent's annotation overrides.
    pub threshold: Threshold,
    /// The message of a hold that the parent's status records.
    pub recorded: Option<&'a str>,
}

impl Brake {
    /// If the deletions must wait: why, and how to release them.
    pub fn check(&mut self, engine: &Engine, pruning: &Pruning) -> Option<&str> {
        let earlier = self.message(pruning.recorded).map(str::to_owned);
        // Its gauge goes first, since a new hold's is the same series.
        self.hold = Some(None);
        let prunes: Vec<_> = living(pruning.prunes).collect();
        let uids = || prunes.iter().map(|object| object.metadata.uid.clone());
        if uids().all(|uid| self.allowed.contains(&uid)) {
            self.allowed = uids().collect();
            return None;
        }
        let (parent, token) = (pruning.parent, token(&prunes));
        let reason = match parent.annotation(RELEASE_ANNOTATION).map(str::trim) {
            Some(released) if released == token => None,
            _ => self.reason(engine, pruning, &prunes, earlier.map(|it| it.contains(&token))),
        };
        let Some(reason) = reason else {
            self.allowed = uids().collect();
            return None;
        };
        let (kind, key) = (parent.kind.name.to_lowercase(), parent.key());
        let message = format!(
            "the deletion brake is holding {} {} objects, {reason}; to delete exactly these, run: \
             kubectl -n {} annotate --overwrite {kind}.{} {} {RELEASE_ANNOTATION}={token}",
            prunes.len(),
            prunes[0].kind,
            key.namespace,
            parent.kind.group(),
            key.name,
        );
        let _gauge = engine.metrics.hold(parent, prunes.len());
        self.hold = Some(Some(Hold { message, _gauge }));
        self.message(None)
    }

    /// What the parent's status should record, given what it does.
    pub fn message<'a>(&'a self, recorded: Option<&'a str>) -> Option<&'a str> {
        self.hold.as_ref().map_or(recorded, |hold| Some(&hold.as_ref()?.message))
    }

    /// `earlier` is whether the hold that there was, if any, was of these same objects.
    fn reason(
        &self,
        engine: &Engine,
        pruning: &Pruning,
        prunes: &[&Arc<Object>],
        earlier: Option<bool>,
    ) -> Option<&'static str> {
        let new = prunes.iter().filter(|it| !self.allowed.contains(&it.metadata.uid)).count();
        let own = pruning.parent.annotation(THRESHOLD_ANNOTATION).map(|text| {
            text.parse().unwrap_or_else(|advice| {
                tracing::warn!(
                    "{}: {THRESHOLD_ANNOTATION} is not understood: {advice}",
                    pruning.parent
                );
                Threshold::USUAL
            })
        });
        if own == Some(Threshold::Off) {
            return None;
        }
        if let Threshold::Above { count, percent } = own.unwrap_or(pruning.threshold) {
            // Once held, the share is not asked again: the pass's new children have diluted it.
            let is_most = new * 100 > living(pruning.children).count() * percent;
            if new > count && (is_most || earlier.is_some()) {
                return Some("which is more than may go at once");
            }
        }
        let budget = engine.budget.as_ref()?;
        (earlier == Some(true) || !budget.spend(new, Instant::now()))
            .then_some("which is more than is left of --deletion-budget")
    }
}

fn living(objects: &[Arc<Object>]) -> impl Iterator<Item = &Arc<Object>> {
    objects.iter().filter(|object| !object.metadata.is_terminating())
}

/// It has a letter first, so that YAML never takes it for a number.
fn token(prunes: &[&Arc<Object>]) -> String {
    let mut hash = Sha256::new();
    for object in prunes {
        hash.update(format!(
            "{} {}\n",
            object.key(),
            object.metadata.uid.as_deref().unwrap_or_default()
        ));
    }
    format!("r{:.11}", hex::encode(hash.finalize()))
}

impl Threshold {
    pub const USUAL: Self = Self::Above { count: 10, percent: 50 };
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let above = || {
            let (count, share) = text.split_once(',')?;
            let percent = share.trim().strip_suffix('%')?.parse().ok().filter(|it| *it < 100)?;
            Some(Self::Above { count: count.trim().parse().ok()?, percent })
        };
        match text.trim() {
            "off" => Ok(Self::Off),
            "on" => Ok(Self::USUAL),
            _ => above().ok_or("write off, on, or a count and a share such as 10,50%"),
        }
    }
}

impl Budget {
    fn spend(&self, count: usize, now: Instant) -> bool {
        let mut spent = self.spent.lock();
        spent.retain(|(when, _)| now - *when < self.period);
        let fits = spent.iter().map(|(_, count)| count).sum::<usize>() + count <= self.count;
        spent.extend(fits.then_some((now, count)));
        fits
    }
}

impl FromStr for Budget {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (count, period) = text.split_once('/')?;
            let period = humantime::parse_duration(period).ok()?;
            Some(Self { count: count.parse().ok()?, period, spent: Mutex::default() })
        };
        parse().ok_or("write a count and a time, such as 100/10m")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_refuses_what_does_not_fit_and_refills_with_time() {
        let (budget, start): (Budget, _) = ("10/1m".parse().unwrap(), Instant::now());
        let attempts = [(6, 0), (5, 10), (4, 20), (1, 59), (6, 60), (1, 61)];
        let spent =
            attempts.map(|(count, at)| budget.spend(count, start + Duration::from_secs(at)));
        assert_eq!(spent, [true, false, true, false, true, false]);
    }

    #[test]
    fn a_threshold_needs_both_its_parts() {
        assert_eq!("3, 25%".parse(), Ok(Threshold::Above { count: 3, percent: 25 }));
        for wrong in ["3", "25%", "3,25", "3,100%", "false", ""] {
            assert!(wrong.parse::<Threshold>().is_err(), "{wrong}");
        }
    }
}
