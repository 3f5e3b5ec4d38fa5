//! Has the Promotions that push to one branch take turns, from reading its tip to pushing.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

/// A repository's normalized URL, and a branch's name.
type Branch = (String, String);

#[derive(Default)]
pub struct BranchLocks {
    held: Mutex<HashSet<Branch>>,
    released: Condvar,
}

/// Keeps others off a branch until it is dropped.
pub struct BranchGuard {
    locks: Arc<BranchLocks>,
    branch: Branch,
}

impl BranchLocks {
    /// None if the branch is not free by the deadline.
    pub fn lock(self: &Arc<Self>, url: &str, name: &str, deadline: Instant) -> Option<BranchGuard> {
        let (mut held, branch) = (self.held.lock(), (go_kargo::urls::git(url), name.to_owned()));
        self.released.wait_while_until(&mut held, |held| held.contains(&branch), deadline);
        held.insert(branch.clone()).then(|| BranchGuard { locks: self.clone(), branch })
    }
}

impl Drop for BranchGuard {
    fn drop(&mut self) {
        self.locks.held.lock().remove(&self.branch);
        self.locks.released.notify_all();
    }
}
