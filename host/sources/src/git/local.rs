//! Directories on this machine that answer for a repository's URL.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::command::Invocation;
use super::refs::{Refs, Resolved};
use super::tree::{Reading, Snapshots, commit_of};
use super::working_tree::{WORKING_TREE, WorkingTree, is_repository};
use super::{Error, Remote, Snapshot, same_repository};
use crate::Window;

/// Its working tree answers `HEAD` and the default branch, and its history any other revision.
pub struct Checkout {
    url: String,
    directory: PathBuf,
    /// The commit that answers in the working tree's place.
    head: Option<String>,
    /// A further branch that the working tree answers.
    branch: Option<String>,
    /// A folder of the working tree, and the directory that is read in its place.
    substitute: Option<(String, PathBuf)>,
    history: OnceLock<Result<History, Error>>,
    snapshots: Snapshots,
}

struct History {
    refs: Refs,
    default_branches: Vec<String>,
}

/// The checkout that `directory` is in, once for each of its remotes' URLs.
///
/// One that git refuses, as when another user owns it, still answers for its remotes: with git's
/// error. Otherwise they would be read in its place.
pub fn remotes_of_checkout(directory: &Path) -> Result<Vec<Checkout>, Error> {
    let Some(root) = root_of_checkout(directory) else { return Ok(Vec::new()) };
    let list =
        |file| Invocation::new(&root, &["config", file, "--null", "--list"]).text(a_moment());
    let settings = match list("--local").or_else(|_| list("--file=.git/config")) {
        // Without git, no repository can be read at all.
        Err(Error::Io(..)) => String::new(),
        listed => listed.map_err(|error| Error::Checkout(root.clone(), error.into()))?,
    };
    let settings = settings.split('\0').filter_map(|setting| setting.split_once('\n'));
    let urls = settings.filter(|(key, _)| key.starts_with("remote.") && key.ends_with(".url"));
    Ok(urls.map(|(_, url)| Checkout::new(url.into(), root.clone())).collect())
}

/// The top of the checkout that `directory` is in, if it is in one, even one that git refuses.
pub fn root_of_checkout(directory: &Path) -> Option<PathBuf> {
    let real = directory.canonicalize().ok()?;
    let nearest = real.ancestors().find(|folder| is_repository(folder))?;
    match Invocation::within(directory, &["rev-parse", "--show-toplevel"]).text(a_moment()) {
        Ok(root) => Some(root.trim_end_matches('\n').into()),
        Err(Error::Git(cause)) if cause.starts_with("not a git repository") => None,
        Err(_) => Some(nearest.to_owned()),
    }
}

/// A file that git tracks.
pub struct Tracked {
    pub name: String,
    /// Whether a sparse checkout leaves it out.
    pub is_sparse: bool,
}

/// The files below a folder of a checkout that git tracks, by their names from there.
pub fn tracked_files(folder: &Path) -> Result<Vec<Tracked>, Error> {
    let listing = Invocation::within(folder, &["ls-files", "-z", "-t"]).text(a_moment())?;
    let entries = listing.split('\0').filter_map(|line| line.split_once(' '));
    Ok(entries.map(|(tag, name)| Tracked { name: name.into(), is_sparse: tag == "S" }).collect())
}

/// Long enough for a question about a local repository.
fn a_moment() -> Window {
    let now = Instant::now();
    Window { not_before: now, deadline: now + Duration::from_secs(10) }
}

impl Checkout {
    pub fn new(url: String, directory: PathBuf) -> Self {
        Self {
            url,
            directory,
            head: None,
            branch: None,
            substitute: None,
            history: OnceLock::new(),
            snapshots: Snapshots::default(),
        }
    }

    /// The same checkout, as it would be with this commit on its default branch.
    pub fn at_commit(self, commit: String) -> Self {
        Self { head: Some(commit), ..self }
    }

    /// The same checkout, with its working tree as the future of this branch too.
    pub fn standing_for(self, branch: String) -> Self {
        Self { branch: Some(branch), ..self }
    }

    /// The same checkout, with a directory in the place of one of its folders, or of the empty root.
    pub fn with_substitute(self, folder: String, directory: PathBuf) -> Self {
        Self { substitute: Some((folder, directory)), ..self }
    }

    pub fn is_working_tree(&self) -> bool {
        self.head.is_none() && self.substitute.is_none()
    }

    /// The commit that a snapshot of it equals. None if that has edits which are not committed.
    pub fn commit_of(&self, snapshot: &Snapshot, window: Window) -> Option<String> {
        if snapshot.commit() != WORKING_TREE {
            return Some(snapshot.commit().to_owned());
        }
        let directory = match &self.substitute {
            Some((folder, directory)) => folder.is_empty().then_some(directory)?,
            None => &self.directory,
        };
        let status = ["--no-optional-locks", "status", "--porcelain"];
        let is_clean = is_repository(directory)
            && Invocation::new(directory, &status).text(window).ok()?.is_empty();
        is_clean.then(|| commit_of(directory, "HEAD", window).ok())?
    }

    /// The default branch's commit, as the remote was last seen to have it, or else as it is here.
    pub fn last_pushed(&self) -> Option<String> {
        let History { refs, default_branches } = self.read_history(a_moment()).ok()?;
        let candidates = ["refs/remotes/origin/", "refs/heads/"].into_iter().flat_map(|prefix| {
            default_branches.iter().map(move |branch| format!("{prefix}{branch}"))
        });
        candidates.into_iter().find_map(|name| refs.0.get(&name)).cloned()
    }

    pub(super) fn tags(&self, window: Window) -> Result<Vec<String>, Error> {
        Ok(self.history(window)?.refs.tags().map(str::to_owned).collect())
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Whether anything has been read from it.
    pub fn was_used(&self) -> bool {
        self.history.get().is_some()
    }

    pub(super) fn answers(&self, url: &str) -> bool {
        same_repository(&self.url, url)
    }

    pub(super) fn snapshot(
        &self,
        remote: &Remote,
        revision: &str,
        reading: Reading,
    ) -> Result<Arc<Snapshot>, Error> {
        let history = self.history(reading.window)?;
        let branch = revision.strip_prefix("refs/heads/").unwrap_or(revision);
        let mut answered = history.default_branches.iter().chain(&self.branch);
        if revision == "HEAD" || answered.any(|answered| answered == branch) {
            return self.snapshots.get_or_read("HEAD", WORKING_TREE, reading, || {
                if let Some(commit) = &self.head {
                    return reading.commit(&self.directory, commit, remote);
                }
                self.working_tree(remote, reading)
            });
        }
        let (Resolved::Reference { object, .. } | Resolved::Hash(object)) = (history.refs)
            .resolve(revision)
            .filter(|_| is_repository(&self.directory))
            .ok_or_else(|| Error::Revision(revision.to_owned()))?;
        self.snapshots.get_or_read(revision, object, reading, || {
            let commit = commit_of(&self.directory, object, reading.window)?;
            reading.commit(&self.directory, &commit, remote)
        })
    }

    fn working_tree(&self, remote: &Remote, reading: Reading) -> Result<Snapshot, Error> {
        let mut tree = WorkingTree::read(&self.directory, remote, reading)?;
        if let Some((folder, directory)) = &self.substitute {
            tree.substitute(folder, WorkingTree::read(directory, remote, reading)?);
        }
        Ok(tree.into_snapshot(reading.git.settings.size_limit))
    }

    fn history(&self, window: Window) -> Result<&History, Error> {
        self.history.get_or_init(|| self.read_history(window)).as_ref().map_err(Error::clone)
    }

    fn read_history(&self, window: Window) -> Result<History, Error> {
        let conventional = vec!["main".to_owned(), "master".to_owned()];
        if !is_repository(&self.directory) {
            return Ok(History { refs: Refs::default(), default_branches: conventional });
        }
        let ask = |arguments| Invocation::new(&self.directory, arguments).text(window);
        let mut refs = Refs::parse(&ask(&["for-each-ref", "--format=%(objectname)%09%(refname)"])?);
        // A branch that was fetched but never checked out counts too.
        let branch_of =
            |name: &str| Some(name.strip_prefix("refs/remotes/")?.split_once('/')?.1.to_owned());
        for (name, object) in refs.0.clone() {
            if let Some(branch) = branch_of(&name) {
                refs.0.entry(format!("refs/heads/{branch}")).or_insert(object);
            }
        }
        let recorded = ask(&["for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD"])?;
        let exists = |branch: &String| refs.0.contains_key(&format!("refs/heads/{branch}"));
        let default = (recorded.lines().find_map(branch_of))
            .or_else(|| conventional.iter().find(|branch| exists(branch)).cloned());
        // A CI checkout often has no branch at all.
        Ok(History { default_branches: default.map_or(conventional, |branch| vec![branch]), refs })
    }
}
