//! What an API sees of its fleet.

use jiff::Timestamp;

/// Members that get a revision together. Each member is in one wave.
#[derive(Clone, Debug)]
pub struct Wave {
    pub name: String,
    /// Whether a person wrote it down, and so expects it to have members.
    pub is_declared: bool,
    /// How many may be updating at once.
    pub limit: usize,
    /// In the order in which they are started.
    pub members: Vec<Member>,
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

impl Wave {
    /// The members that it waits for.
    pub(super) fn awaited(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| !member.is_ignored)
    }

    /// The old members for which there is room, while this many are updating.
    pub(super) fn next(&self, updating: usize) -> Vec<String> {
        let old = self.members.iter().filter(|it| it.state == MemberState::Old && self.limit > 0);
        let (ignored, awaited): (Vec<_>, Vec<_>) = old.partition(|member| member.is_ignored);
        let awaited = awaited.into_iter().take(self.limit.saturating_sub(updating));
        awaited.chain(ignored).map(|member| member.name.clone()).collect()
    }
}
