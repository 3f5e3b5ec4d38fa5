//! Gets the files that sources name: from git, chart repositories, registries and URLs.
//!
//! Both sides of a comparison share one [`Downloads`]. So a branch or a version range is looked up
//! once, and cannot move between the two.

mod archive;
mod charts;
mod git;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use strew_sources::git::{Content, Node, Remote, Snapshot, redact};
use strew_sources::http::Http;
use strew_sources::{Window, registry};

pub use self::archive::packaged_chart_name;
pub use self::charts::ChartRepository;
use crate::memo::Memo;
use crate::{Error, Result};

/// As long as the repo-server gives a program.
const TIME_LIMIT: Duration = Duration::from_secs(90);
/// Of a file that a URL names.
const MAX_FILE_BYTES: u64 = 64 << 20;
const REGISTRY_REQUESTS_PER_SECOND: f64 = 50.0;

/// Where sources may be fetched from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Only from the local checkouts.
    Local,
    Network,
}

/// The files of one commit, chart or artifact.
#[derive(Clone)]
pub struct Tree {
    pub snapshot: Arc<Snapshot>,
    /// The commit, chart version or digest.
    pub revision: String,
    /// The local checkout that it comes from, if it does.
    directory: Option<Arc<Path>>,
    /// The folder that stands for its root in a render's copy.
    mount: String,
}

pub struct Downloads {
    reach: Reach,
    /// Where charts and artifacts are kept, unpacked.
    cache: PathBuf,
    client: registry::Client,
    started: Instant,
    commits: Memo<(Remote, String), Result<Tree>>,
    tags: Memo<Remote, Result<Vec<String>>>,
    charts: Memo<(ChartRepository, String, String), Result<Tree>>,
    files: Memo<String, Result<Arc<[u8]>>>,
}

impl Downloads {
    pub fn new(reach: Reach, cache: &Path, http: Arc<Http>) -> Self {
        let (commits, tags, charts, files) = Default::default();
        Self {
            reach,
            cache: cache.join("charts"),
            client: registry::Client::new(http, REGISTRY_REQUESTS_PER_SECOND, 1),
            started: Instant::now(),
            commits,
            tags,
            charts,
            files,
        }
    }

    /// What a URL holds. Like Helm and Kustomize, it sends no login.
    pub(crate) fn file(&self, url: &str) -> Result<Arc<[u8]>> {
        self.files.get(url.to_owned(), || {
            self.may_fetch(url)?;
            let mut bytes = Vec::new();
            let copied =
                self.client.copy_url(url, None, false, &mut bytes, MAX_FILE_BYTES, self.window());
            copied.map(|()| bytes.into()).map_err(|error| failure(url, error))
        })
    }

    fn may_fetch(&self, url: &str) -> Result<()> {
        match self.reach {
            Reach::Network => Ok(()),
            Reach::Local => Err(Error::unchecked(
                format_args!("{} was not fetched", shown(url)),
                "run with --manifests",
            )),
        }
    }

    /// Any answer of this run is recent enough.
    fn window(&self) -> Window {
        Window { not_before: self.started, ..window() }
    }
}

impl Tree {
    fn new(snapshot: Arc<Snapshot>, revision: String) -> Self {
        Self { snapshot, revision, directory: None, mount: "source".into() }
    }

    /// Stands in for one that could not be had.
    pub fn empty() -> Self {
        Self::new(Arc::new(Snapshot::empty()), String::new())
    }

    pub fn mounted_at(&self, mount: String) -> Self {
        Self { mount, ..self.clone() }
    }

    /// Where one of its paths is in a render's copy.
    pub fn place(&self, path: &str) -> String {
        join(&self.mount, path)
    }

    pub fn local_path(&self, path: &str) -> Option<PathBuf> {
        Some(self.directory.as_ref()?.join(path))
    }

    /// What tells it from any other tree for as long as both exist.
    pub fn identity(&self) -> (usize, String) {
        (Arc::as_ptr(&self.snapshot).addr(), self.mount.clone())
    }

    /// The real path that a path leads to, and what is there.
    pub fn find(&self, path: &str) -> Option<(String, Node<'_>)> {
        let real = self.snapshot.route(path)?.real;
        self.snapshot.node(&real).map(|node| (real, node))
    }

    pub fn file(&self, path: &str) -> Option<(String, &Content)> {
        match self.find(path)? {
            (real, Node::File(content)) => Some((real, content)),
            _ => None,
        }
    }

    /// The name of each thing that is directly in a folder.
    pub fn children(&self, folder: &str) -> impl Iterator<Item = (&str, Node<'_>)> + use<'_> {
        let skipped = if folder.is_empty() { 0 } else { folder.len() + 1 };
        let below = self.snapshot.below(folder).map(move |(path, node)| (&path[skipped..], node));
        below.filter(|(name, _)| !name.contains('/'))
    }

    /// Argo CD refuses a whole repository for one link that leads out of it.
    fn validated(self) -> Result<Self> {
        let escapes = |(path, node): &(&str, Node)| matches!(node, Node::Link(to) if to.starts_with('/') || relative(parent(path), to).is_none());
        let escaping = self.snapshot.below("").find(escapes).map(|(path, _)| path.to_owned());
        match escaping {
            Some(path) => {
                Err(Error::invalid(format_args!("the link {path} leads out of the repository")))
            }
            None => Ok(self),
        }
    }
}

pub fn window() -> Window {
    let now = Instant::now();
    Window { not_before: now, deadline: now + TIME_LIMIT }
}

/// Either part may be empty, for a root.
pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.is_empty() {
        [folder, path].concat()
    } else {
        format!("{folder}/{path}")
    }
}

/// A path from the root, given one from a folder. None if it leaves the root.
pub fn relative(folder: &str, path: &str) -> Option<String> {
    go_glob::clean(&format!("{folder}/{path}"))
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A URL without its login and its query, either of which may be a token.
pub fn shown(url: &str) -> String {
    redact(url.split('?').next().unwrap_or_default())
}

/// A server that says "not found" would tell Argo CD the same. Any other refusal may be strew's alone.
fn failure(url: &str, error: registry::Error) -> Error {
    let cause = format!("cannot read {}: {error}", shown(url));
    match error {
        registry::Error::Refused { status: 404, .. } => Error::Invalid(cause),
        _ => {
            Error::unchecked(cause, "make it reachable, or add its repository Secret to the files")
        }
    }
}
