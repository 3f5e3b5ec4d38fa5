//! The deletion brake, which holds back deletions that look more like a fault than an intent.
//!
//! A fault may arrive a little at a time, as when clusters are relabelled one by one. So pruning
//! waits for the unwanted children to settle, and deletions count over a window, against the size
//! that the parent had at its start.

#[cfg(test)]
mod tests;

use std::collections::{HashSet, VecDeque};
use std::str::FromStr;
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

use super::DeletionLimits;
use crate::{Certainty, Object, Pruning};

/// On a parent: its own [`Threshold`].
pub const THRESHOLD_ANNOTATION: &str = "strew.dev/deletion-brake";
/// On a parent: the token of the deletions that may go ahead.
pub(super) const RELEASE_ANNOTATION: &str = "strew.dev/release-deletions";

/// Children that never settle are checked as they are after this long.
const LONGEST_SETTLE: Duration = Duration::from_secs(60);
/// In a hold's message, comes before the count of earlier deletions, which is read back from there.
const EARLIER: &str = "which with the ";
const OVER_BUDGET: &str = "which is more than is left of --deletion-budget";

/// `off`, or `COUNT,PERCENT%`: deletions are held if they are more than both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threshold {
    Off,
    Above { count: usize, percent: usize },
}

/// One parent's brake.
#[derive(Default)]
pub(super) struct Brake {
    /// The UIDs that have been let through, and may take several reconciles to go.
    admitted: HashSet<Option<Box<str>>>,
    pending: Option<Pending>,
    window: VecDeque<Batch>,
    hold: Hold,
}

/// Unwanted children that have not been let through.
struct Pending {
    /// The parent's size when the first was seen, which new children must not dilute.
    size: usize,
    token: String,
    /// None while some of what the parent wants is not known, since that time is no settling.
    first_seen: Option<Instant>,
    changed: Instant,
}

/// Deletions that were let through together.
struct Batch {
    at: Instant,
    count: usize,
    /// The parent's size before them.
    size: usize,
}

#[derive(Default)]
enum Hold {
    /// The brake has not been asked yet, so the parent's status knows best.
    #[default]
    AsRecorded,
    None,
    Message(String),
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Decision {
    Go,
    /// Until a time, or else until all that the parent wants is known.
    Wait(Option<Instant>),
    Hold {
        message: String,
        count: usize,
    },
}

/// The deletions that are being checked, beside those that went before them.
struct Tally {
    new: usize,
    earlier: usize,
    size: usize,
}

impl Brake {
    pub(super) fn check(
        &mut self,
        parent: &Object,
        pruning: Option<&Pruning>,
        recorded: Option<&str>,
        limits: &DeletionLimits,
        now: Instant,
    ) -> Decision {
        let held = self.hold(recorded).map(str::to_owned);
        self.window.retain(|batch| now - batch.at < limits.window);
        let decision = match pruning {
            Some(pruning) => self.decide(parent, pruning, held.as_deref(), limits, now),
            None => self.admit([].into_iter()),
        };
        self.hold = match &decision {
            Decision::Hold { message, .. } => Hold::Message(message.clone()),
            Decision::Go | Decision::Wait(_) => Hold::None,
        };
        decision
    }

    pub(super) fn hold<'a>(&'a self, recorded: Option<&'a str>) -> Option<&'a str> {
        match &self.hold {
            Hold::AsRecorded => recorded,
            Hold::None => None,
            Hold::Message(message) => Some(message),
        }
    }

    /// `held` is the message of the hold that there has been until now.
    fn decide(
        &mut self,
        parent: &Object,
        pruning: &Pruning,
        held: Option<&str>,
        limits: &DeletionLimits,
        now: Instant,
    ) -> Decision {
        let unwanted: Vec<&Object> = pruning.deletions().map(|prune| &*prune.live).collect();
        let new = unwanted.iter().filter(|it| !self.admitted.contains(&it.metadata.uid)).count();
        let (token, own) = (token(&unwanted), own_threshold(parent));
        let threshold = own.unwrap_or(pruning.threshold);
        let hold = |reason: &str| Decision::Hold {
            message: message(parent, &unwanted, reason, &token),
            count: unwanted.len(),
        };

        if let Certainty::Partial { unknown } = pruning.certainty {
            let tally = self.tally(new, pruning, &token, held, now);
            self.pending.take_if(|_| new == 0);
            self.pending.iter_mut().for_each(|pending| pending.first_seen = None);
            let lasts = |message: &&str| {
                tally.exceeds(threshold, true) || (new > 0 && message.contains(OVER_BUDGET))
            };
            // It is held now, or the children that are made meanwhile would hide it after a restart.
            let certain = Tally { new: new.saturating_sub(unknown), ..tally };
            return match held.filter(lasts) {
                Some(message) => Decision::Hold { message: message.into(), count: unwanted.len() },
                None if certain.exceeds(threshold, false) => hold(&certain.reason()),
                None => Decision::Wait(None),
            };
        }
        if new == 0 || own == Some(Threshold::Off) {
            return self.admit(unwanted.iter().copied());
        }
        if parent.annotation(RELEASE_ANNOTATION).map(str::trim) == Some(&token) {
            // A person has seen the parent shrink, so its size is taken afresh.
            self.window.clear();
            return self.admit(unwanted.iter().copied());
        }
        let tally = self.tally(new, pruning, &token, held, now);
        if tally.exceeds(threshold, held.is_some()) {
            return hold(&tally.reason());
        }
        if limits.budget.is_some()
            && held.is_some_and(|it| it.contains(OVER_BUDGET) && it.contains(&token))
        {
            return hold(OVER_BUDGET);
        }
        let settles = self.pending.as_ref().map(|pending| pending.settles(limits.settle));
        if tally.could_exceed(threshold, pruning.size) && settles.is_some_and(|at| now < at) {
            return Decision::Wait(settles);
        }
        if limits.budget.as_ref().is_some_and(|budget| !budget.spend(new, now)) {
            return hold(OVER_BUDGET);
        }
        let size = self.pending.as_ref().map_or(pruning.size, |pending| pending.size);
        self.window.push_back(Batch { at: now, count: new, size });
        self.admit(unwanted.iter().copied())
    }

    /// Notes that these children are unwanted now, and adds them up with the window's deletions.
    fn tally(
        &mut self,
        new: usize,
        pruning: &Pruning,
        token: &str,
        held: Option<&str>,
        now: Instant,
    ) -> Tally {
        let first =
            || Pending { size: pruning.size, token: token.into(), first_seen: None, changed: now };
        let pending = self.pending.get_or_insert_with(first);
        pending.first_seen.get_or_insert(now);
        if pending.token != token {
            (pending.token, pending.changed) = (token.into(), now);
        }
        let in_window: usize = self.window.iter().map(|batch| batch.count).sum();
        // Neither time nor a restart takes earlier deletions out of a hold.
        let in_hold = held.and_then(|it| it.split_once(EARLIER)?.1.split(' ').next()?.parse().ok());
        let size = self.window.front().map_or(pending.size, |batch| batch.size);
        Tally { new, earlier: in_window.max(in_hold.unwrap_or(0)), size }
    }

    fn admit<'a>(&mut self, unwanted: impl Iterator<Item = &'a Object>) -> Decision {
        self.admitted = unwanted.map(|child| child.metadata.uid.clone()).collect();
        self.pending = None;
        Decision::Go
    }
}

impl Pending {
    fn settles(&self, settle: Duration) -> Instant {
        let first_seen = self.first_seen.unwrap_or(self.changed);
        (self.changed + settle).min(first_seen + LONGEST_SETTLE.max(settle))
    }
}

impl Tally {
    /// Once held, the share is not asked again, since the parent's size may have been forgotten.
    fn exceeds(&self, threshold: Threshold, is_held: bool) -> bool {
        let (Threshold::Above { count, percent }, all) = (threshold, self.new + self.earlier)
        else {
            return false;
        };
        self.new > 0 && all > count && (is_held || all * 100 > self.size * percent)
    }

    /// Whether it would be too much if all the parent's children followed.
    fn could_exceed(&self, threshold: Threshold, children: usize) -> bool {
        Self { new: children, ..*self }.exceeds(threshold, false)
    }

    fn reason(&self) -> String {
        match self.earlier {
            0 => "which is more than may go at once".into(),
            earlier => {
                format!("{EARLIER}{earlier} that went just before is more than may go at once")
            }
        }
    }
}

/// One that cannot be understood must not switch the brake off.
fn own_threshold(parent: &Object) -> Option<Threshold> {
    Some(parent.annotation(THRESHOLD_ANNOTATION)?.parse().unwrap_or_else(|advice| {
        tracing::warn!("{parent}: {THRESHOLD_ANNOTATION} is not understood: {advice}");
        Threshold::USUAL
    }))
}

fn message(parent: &Object, unwanted: &[&Object], reason: &str, token: &str) -> String {
    format!(
        "the deletion brake is holding {} {} objects, {reason}; to delete exactly these, run: \
         kubectl -n {} annotate --overwrite {}.{} {} {RELEASE_ANNOTATION}={token}",
        unwanted.len(),
        unwanted[0].kind,
        parent.namespace(),
        parent.kind.name.to_lowercase(),
        parent.kind.group(),
        parent.name(),
    )
}

/// Stands for exactly these objects. It has a letter first, so YAML never takes it for a number.
fn token(unwanted: &[&Object]) -> String {
    let mut hash = Sha256::new();
    for child in unwanted {
        let uid = child.metadata.uid.as_deref().unwrap_or_default();
        hash.update(format!("{} {uid}\n", child.key()));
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
