//! What an API sees of its fleet.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;

/// Members that get a revision together. Each member is in one wave.
///
/// It is indexed by state, so that taking in one member's report, and deciding what follows, cost
/// the same in a wave of any size.
#[derive(Clone, Debug)]
pub struct Wave {
    pub name: String,
    /// Whether a person wrote it down, and so expects it to have members.
    pub(super) is_declared: bool,
    /// How many may be updating at once.
    limit: usize,
    /// Sorted by name, which is the order in which they are started.
    members: Vec<Member>,
    /// The names of those that are not ignored.
    awaited: Arc<Vec<String>>,
    by_state: ByState,
}

/// A Policy's cluster, or a set's Application.
#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    /// It is updated with its wave, takes no room there, and is never waited for.
    pub is_ignored: bool,
    pub state: MemberState,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MemberState {
    /// It has not been given the revision.
    Old,
    /// It has been given the revision, and is not healthy on it. That fails at the deadline.
    Updating {
        since: Timestamp,
        /// Whether it has been healthy on it, so that its deadline starts again.
        has_relapsed: bool,
        /// What it lacks, as in "is NonCompliant".
        lack: String,
    },
    Healthy,
    /// Why, as in "is Degraded".
    Failed(String),
}

/// Positions among a wave's members. Only `ignored_old` has ignored ones.
#[derive(Clone, Debug, Default)]
struct ByState {
    ignored_old: BTreeSet<usize>,
    old: BTreeSet<usize>,
    updating: BTreeSet<(Timestamp, usize)>,
    relapsed: BTreeSet<usize>,
    failed: BTreeSet<usize>,
}

impl Wave {
    /// `limit` is how many members may be updating at once.
    pub fn new(name: String, is_declared: bool, limit: usize, mut members: Vec<Member>) -> Self {
        members.sort_by(|left, right| left.name.cmp(&right.name));
        let mut by_state = ByState::default();
        members.iter().enumerate().for_each(|(at, member)| by_state.mark(at, member, true));
        let awaited = members.iter().filter(|it| !it.is_ignored).map(|it| it.name.clone());
        Self { name, is_declared, limit, awaited: Arc::new(awaited.collect()), members, by_state }
    }

    /// Gives the member of this name a new state, in whichever wave has it.
    pub fn report(waves: &mut [Self], name: &str, state: MemberState) {
        if let Some((at, wave)) = waves.iter_mut().find_map(|it| Some((it.position(name)?, it))) {
            wave.by_state.mark(at, &wave.members[at], false);
            wave.members[at].state = state;
            wave.by_state.mark(at, &wave.members[at], true);
        }
    }

    pub(super) fn members(&self) -> &[Member] {
        &self.members
    }

    pub(super) fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub(super) fn member(&self, name: &str) -> Option<&Member> {
        self.position(name).map(|at| &self.members[at])
    }

    /// The names of the members that it waits for. What follows is about those alone.
    pub(super) fn awaited(&self) -> &Arc<Vec<String>> {
        &self.awaited
    }

    pub(super) fn old(&self) -> impl ExactSizeIterator<Item = &Member> {
        self.at(&self.by_state.old)
    }

    /// Each with the time when it was started, earliest first.
    pub(super) fn updating(&self) -> impl ExactSizeIterator<Item = (Timestamp, &Member)> {
        self.by_state.updating.iter().map(|&(since, at)| (since, &self.members[at]))
    }

    /// Those of the updating ones that have been healthy.
    pub(super) fn relapsed(&self) -> impl ExactSizeIterator<Item = &Member> {
        self.at(&self.by_state.relapsed)
    }

    /// Those that have failed whatever the deadline.
    pub(super) fn failed(&self) -> impl ExactSizeIterator<Item = &Member> {
        self.at(&self.by_state.failed)
    }

    /// The old members, ignored ones too, for which there is room while this many are updating.
    pub(super) fn next(&self, updating: usize) -> impl Iterator<Item = String> {
        let ignored = self.at(&self.by_state.ignored_old).take_while(|_| self.limit > 0);
        let awaited = self.old().take(self.limit.saturating_sub(updating));
        awaited.chain(ignored).map(|member| member.name.clone())
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.members.binary_search_by(|member| member.name.as_str().cmp(name)).ok()
    }

    fn at<'a>(&'a self, set: &'a BTreeSet<usize>) -> impl ExactSizeIterator<Item = &'a Member> {
        set.iter().map(|&at| &self.members[at])
    }
}

impl Member {
    pub(super) fn has_relapsed(&self) -> bool {
        matches!(self.state, MemberState::Updating { has_relapsed: true, .. })
    }

    /// What is said of it if it has failed, or is overdue.
    pub(super) fn failure(&self) -> Option<String> {
        match &self.state {
            MemberState::Failed(why) => Some(format!("{} {why}", self.name)),
            MemberState::Updating { lack, .. } => {
                Some(format!("{} {lack} at the deadline", self.name))
            }
            MemberState::Old | MemberState::Healthy => None,
        }
    }
}

impl ByState {
    /// Enters a member under its state, or takes it out.
    fn mark(&mut self, at: usize, member: &Member, is_in: bool) {
        match member.state {
            MemberState::Old if member.is_ignored => mark(&mut self.ignored_old, at, is_in),
            _ if member.is_ignored => {}
            MemberState::Old => mark(&mut self.old, at, is_in),
            MemberState::Updating { since, has_relapsed, .. } => {
                mark(&mut self.updating, (since, at), is_in);
                mark(&mut self.relapsed, at, is_in && has_relapsed);
            }
            MemberState::Healthy => {}
            MemberState::Failed(_) => mark(&mut self.failed, at, is_in),
        }
    }
}

fn mark<T: Ord>(set: &mut BTreeSet<T>, entry: T, is_in: bool) {
    _ = if is_in { set.insert(entry) } else { set.remove(&entry) };
}
