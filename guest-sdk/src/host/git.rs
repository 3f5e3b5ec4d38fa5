//! Git repositories, read with the parent's credentials. Needs the `git` grant.

use serde::{Deserialize, Serialize};

use crate::{Result, imports};

/// A repository at one revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repository {
    /// As git takes it.
    pub url: String,
    /// A branch, tag, commit or version range. Empty means `HEAD`.
    pub revision: String,
}

/// A file of a repository. See [`parse`](crate::parse).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    /// From the repository's root.
    pub path: String,
    /// As it is stored.
    pub content: Vec<u8>,
}

impl Repository {
    /// Every directory but the root, sorted.
    pub fn directories(&self) -> Result<Vec<String>> {
        imports::git::directories(self)
    }

    /// The files that match a git pathspec, sorted by path.
    pub fn files(&self, pattern: &str) -> Result<Vec<File>> {
        imports::git::files(self, pattern)
    }
}
