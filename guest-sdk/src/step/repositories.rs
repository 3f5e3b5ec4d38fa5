//! Git checkouts in the workspace, with the Project's credentials. Reading a remote needs the `git`
//! grant for it, and changing it the `push` grant.

use serde::{Deserialize, Serialize};

#[doc(hidden)]
pub use crate::Error;
use crate::{Result, imports};

/// Who commits and tags.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Author {
    /// Their name.
    pub name: String,
    /// Their address.
    pub email: String,
    /// A GPG private key.
    pub signing_key: Option<String>,
}

/// A repository on a server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remote {
    /// As git takes it.
    pub url: String,
    /// Accept any certificate.
    pub insecure: bool,
}

/// What to check out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Revision {
    /// The remote's default branch.
    Default,
    /// A branch that exists.
    Branch(String),
    /// A branch that is made, with one empty commit, if the remote lacks it.
    BranchOrNew(String),
    /// A commit or a tag.
    Fixed(String),
}

/// One working tree of a clone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkout {
    /// Where in the workspace it goes.
    pub path: String,
    /// What it holds.
    pub revision: Revision,
    /// If there are any, the only directories to check out.
    pub sparse: Vec<String>,
}

/// How to clone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cloning {
    /// What to clone.
    pub remote: Remote,
    /// By default, the operator's choice.
    pub author: Option<Author>,
    /// Fetch files' contents only as they are needed.
    pub blobless: bool,
    /// Check out submodules too.
    pub submodules: bool,
    /// The working trees to make.
    pub checkouts: Vec<Checkout>,
}

/// Where a checkout stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// Its remote's.
    pub url: String,
    /// The full hash.
    pub commit: String,
    /// None if it is on no branch.
    pub branch: Option<String>,
}

/// How a branch of a remote stands to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The first one's last commit.
    pub commit: String,
    /// That commit's message.
    pub message: String,
    /// Whether their files differ.
    pub differs: bool,
}

/// What came of taking in a remote's commits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Integration {
    /// The checkout has them.
    Done,
    /// The remote has no such branch.
    Absent,
    /// They clash with its own.
    Conflict,
    /// A rebase would change what is signed, and the operator forbids a merge.
    Unsafe,
}

/// Clones once, for any number of checkouts.
pub fn clone(cloning: &Cloning) -> Result<()> {
    imports::repositories::clone(cloning)
}

/// Where the checkout that holds a path stands.
pub fn describe(path: &str) -> Result<Head> {
    imports::repositories::describe(path)
}

/// Removes all under a path that git does not ignore.
pub fn clear(path: &str) -> Result<()> {
    imports::repositories::clear(path)
}

/// Commits all changes under a path. False if there are none.
pub fn commit(path: &str, message: &str, author: Option<&Author>) -> Result<bool> {
    imports::repositories::commit(path, message, author)
}

/// Makes an annotated tag.
pub fn tag(path: &str, name: &str, message: &str, force: bool) -> Result<()> {
    imports::repositories::tag(path, name, message, force)
}

/// Takes in a remote branch's new commits, by rebase or merge as the operator has chosen.
pub fn integrate(path: &str, branch: &str) -> Result<Integration> {
    imports::repositories::integrate(path, branch)
}

/// Moves the checkout to a remote branch. Unless it is to `discard` its own changes, it moves only
/// to a commit with the same files, message and parents. Says whether it moved.
pub fn follow(path: &str, branch: &str, discard: bool) -> Result<bool> {
    imports::repositories::follow(path, branch, discard)
}

/// Pushes a tag to `refs/tags/NAME`, or the head to any other full reference. False if the remote
/// has moved on.
pub fn push(path: &str, reference: &str, force: bool) -> Result<bool> {
    imports::repositories::push(path, reference, force)
}

/// The `Name <email>` whose key signed a commit, if it is the checkout's own key.
pub fn signer(path: &str, commit: &str) -> Result<Option<String>> {
    imports::repositories::signer(path, commit)
}

/// How a branch of a remote stands to another. It needs no checkout.
pub fn compare(remote: &Remote, branch: &str, other: &str) -> Result<Comparison> {
    imports::repositories::compare(remote, branch, other)
}
