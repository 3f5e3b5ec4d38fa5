//! Git repositories, read with the `git` program.
//!
//! A revision of a repository becomes a [`Snapshot`], which lists directories and reads files as a
//! checkout would, without making one. Remote repositories are fetched into one bare mirror for each
//! URL and credential. A URL that is mapped to a local directory is never fetched.

mod browse;
mod command;
mod credentials;
mod history;
mod local;
mod mirror;
mod refs;
mod signatures;
mod snapshot;
mod tree;
mod url;
mod working_tree;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub use self::browse::{Node, Route};
pub use self::command::Invocation;
pub(crate) use self::command::on_path;
pub use self::credentials::{Credentials, Login, connect};
pub use self::history::{Entry, History};
pub use self::local::{Checkout, Tracked, remotes_of_checkout, root_of_checkout, tracked_files};
use self::mirror::{Extent, Mirror};
pub use self::refs::Refs;
pub use self::signatures::Signers;
pub use self::snapshot::{Content, File, Globbing, Snapshot};
pub use self::url::{host_of, normalize, redact, redact_within, same_repository};
use crate::Window;

/// Pull-request generators read many repositories for a while, and then never again.
const MIRROR_IDLE: Duration = Duration::from_secs(2 * 60 * 60);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Remote {
    pub url: String,
    pub credentials: Credentials,
}

pub struct Settings {
    /// Where mirrors are kept.
    pub cache: PathBuf,
    /// URLs that local directories answer. The first match wins.
    pub checkouts: Vec<Checkout>,
    pub user: User,
    /// Bytes that one pattern may match.
    pub size_limit: usize,
}

/// On whose behalf git runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum User {
    /// Someone at their own machine, whose credential helpers, SSH agent and files may be used.
    Person,
    /// Everyone who can write a parent. They get only the credentials that are handed in.
    Tenants,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Git(String),
    #[error("git did not finish in time (--max-time)")]
    Timeout,
    #[error("there is no branch, tag or commit {0:?}")]
    Revision(String),
    #[error("{0:?} is not a valid file pattern: {1}")]
    Pattern(String, String),
    #[error("{0} is a link to something that is not a file in the repository")]
    Link(String),
    #[error("the files that match {0:?} hold more than {1} bytes (--max-output)")]
    TooLarge(String, usize),
    #[error("{0} is not signed by one of the project's keys")]
    Unsigned(String),
    #[error("git cannot use the checkout around {}: {}", .0.display(), .1)]
    Checkout(PathBuf, Box<Error>),
    #[error("submodule {0}: {1}")]
    Submodule(String, Box<Error>),
    #[error("{0}: {1}")]
    Io(String, Arc<std::io::Error>),
}

impl Error {
    /// Whether trying again, with nothing else changed, could help.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Git(_) | Self::Timeout | Self::Io(..) => true,
            Self::Checkout(_, cause) | Self::Submodule(_, cause) => cause.is_transient(),
            Self::Unsigned(_)
            | Self::Revision(_)
            | Self::Pattern(..)
            | Self::Link(_)
            | Self::TooLarge(..) => false,
        }
    }

    fn io(what: impl ToString) -> impl FnOnce(std::io::Error) -> Self {
        move |error| Self::Io(what.to_string(), Arc::new(error))
    }
}

pub struct Git {
    settings: Settings,
    mirrors: Mutex<Mirrors>,
}

/// Each with the time of its last use.
type Mirrors = HashMap<(Remote, Extent), (Arc<Mirror>, Instant)>;

/// Whether the contents of submodules are read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Submodules {
    Follow,
    Skip,
}

impl Git {
    pub fn new(settings: Settings) -> Self {
        Self { settings, mirrors: Mutex::default() }
    }

    /// What the repository holds at a branch, tag, commit or version range.
    pub fn snapshot(
        &self,
        remote: &Remote,
        revision: &str,
        submodules: Submodules,
        window: Window,
    ) -> Result<Arc<Snapshot>, Error> {
        let reading = tree::Reading { git: self, submodules, window, depth: 0 };
        reading.snapshot(remote, if revision.is_empty() { "HEAD" } else { revision })
    }

    /// Files' contents are never read, so `blobless` only saves room, where the server allows it.
    pub fn history(&self, remote: &Remote, blobless: bool, window: Window) -> History {
        History {
            mirror: self.mirror_of(remote, if blobless { Extent::Trees } else { Extent::Whole }),
            window,
        }
    }

    /// The names of a repository's tags.
    pub fn tags(&self, remote: &Remote, window: Window) -> Result<Vec<String>, Error> {
        match self.checkout(&remote.url) {
            Some(checkout) => checkout.tags(window),
            None => Ok(self.mirror(remote).refs(window)?.tags().map(str::to_owned).collect()),
        }
    }

    pub fn checkouts(&self) -> &[Checkout] {
        &self.settings.checkouts
    }

    /// Whether a local directory answers this URL.
    pub fn is_local(&self, url: &str) -> bool {
        self.checkout(url).is_some()
    }

    /// The local directory that answers this URL, if one does.
    pub fn checkout(&self, url: &str) -> Option<&Checkout> {
        self.settings.checkouts.iter().find(|checkout| checkout.answers(url))
    }

    fn mirror(&self, remote: &Remote) -> Arc<Mirror> {
        self.mirror_of(remote, Extent::Tips)
    }

    fn mirror_of(&self, remote: &Remote, extent: Extent) -> Arc<Mirror> {
        let (mut mirrors, key) = (self.mirrors.lock(), (remote.clone(), extent));
        let now = Instant::now();
        if let Some((mirror, used)) = mirrors.get_mut(&key) {
            *used = now;
            return mirror.clone();
        }
        // A rotated credential leaves its mirror behind too.
        for (_, (idle, _)) in mirrors.extract_if(|_, (_, used)| now - *used > MIRROR_IDLE) {
            idle.discard();
        }
        let mirror = Arc::new(Mirror::new(remote.clone(), extent, &self.settings));
        mirrors.insert(key, (mirror.clone(), now));
        mirror
    }
}
