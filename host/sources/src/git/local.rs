//! Directories on this machine that answer for a repository's URL.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::command::Invocation;
use super::refs::{Refs, Resolved};
use super::snapshot::{Content, Entry};
use super::tree::{Reading, Snapshots, commit_of};
use super::{Error, Remote, Snapshot, Submodules, same_repository};
use crate::Window;

const WORKING_TREE: &str = "working tree";

/// Its working tree answers `HEAD` and the default branch, and its history any other revision.
pub struct Checkout {
    url: String,
    directory: PathBuf,
    /// The commit that answers in the working tree's place.
    head: Option<String>,
    history: OnceLock<Result<History, Error>>,
    snapshots: Snapshots,
}

struct History {
    refs: Refs,
    default_branches: Vec<String>,
}

/// The checkout that `directory` is in, once for each of its remotes' URLs.
pub fn remotes_of_checkout(directory: &Path) -> Vec<Checkout> {
    let now = Instant::now();
    let window = Window { not_before: now, deadline: now + Duration::from_secs(10) };
    let ask = |arguments| Invocation::new(directory, arguments).text(window).unwrap_or_default();
    let urls = ask(&["config", "--local", "--null", "--get-regexp", r"^remote\..*\.url$"]);
    let root = if urls.is_empty() { String::new() } else { ask(&["rev-parse", "--show-toplevel"]) };
    let urls = urls.split('\0').filter_map(|setting| Some(setting.split_once('\n')?.1));
    let root = root.trim_end_matches('\n');
    urls.filter(|_| !root.is_empty()).map(|url| Checkout::new(url.into(), root.into())).collect()
}

impl Checkout {
    pub fn new(url: String, directory: PathBuf) -> Self {
        Self {
            url,
            directory,
            head: None,
            history: OnceLock::new(),
            snapshots: Snapshots::default(),
        }
    }

    /// The same checkout, as it would be with this commit on its default branch.
    pub fn at_commit(self, commit: String) -> Self {
        Self { head: Some(commit), ..self }
    }

    pub fn is_working_tree(&self) -> bool {
        self.head.is_none()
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
        let history = self.history.get_or_init(|| self.read_history(reading.window));
        let history = history.as_ref().map_err(Error::clone)?;
        let branch = revision.strip_prefix("refs/heads/").unwrap_or(revision);
        if revision == "HEAD" || history.default_branches.iter().any(|default| default == branch) {
            return self.snapshots.get_or_read("HEAD", WORKING_TREE, reading, || {
                if let Some(commit) = &self.head {
                    return reading.commit(&self.directory, commit, remote);
                }
                let mut entries = BTreeMap::new();
                add_working_tree(&self.directory, reading, &mut entries)?;
                Ok(Snapshot::new(WORKING_TREE.into(), entries, reading.git.settings.size_limit))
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

fn is_repository(directory: &Path) -> bool {
    directory.join(".git").exists()
}

/// Adds what `git add --all` would commit, or everything if the directory is no repository.
fn add_working_tree(
    root: &Path,
    reading: Reading,
    entries: &mut BTreeMap<String, Entry>,
) -> Result<(), Error> {
    let mut pending = if is_repository(root) {
        let listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
        let listing = Invocation::new(root, &listing).text(reading.window)?;
        listing.split_terminator('\0').map(|path| path.trim_end_matches('/').to_owned()).collect()
    } else {
        children(root, "")?
    };
    while let Some(name) = pending.pop() {
        let path = root.join(&name);
        // It is tracked, but has been deleted.
        let Ok(metadata) = fs::symlink_metadata(&path) else { continue };
        if metadata.is_symlink() {
            let target = fs::read_link(&path).map_err(Error::io(path.display()))?;
            entries.insert(name, Entry::Link(target.to_string_lossy().into_owned()));
        } else if metadata.is_file() {
            entries.insert(name, Entry::File(Content::OnDisk { path, size: metadata.len() }));
        } else if metadata.is_dir() && !is_repository(root) {
            pending.extend(children(&path, &format!("{name}/"))?);
        } else if metadata.is_dir() {
            entries.extend(submodule(&path, reading)?.mounted_at(&name));
            entries.insert(name, Entry::Directory);
        }
    }
    Ok(())
}

fn submodule(path: &Path, reading: Reading) -> Result<Snapshot, Error> {
    let mut entries = BTreeMap::new();
    match reading.submodules {
        Submodules::Follow if is_repository(path) => add_working_tree(path, reading, &mut entries)?,
        Submodules::Follow => tracing::warn!(
            "submodule {} counts as empty: run `git submodule update --init`",
            path.display()
        ),
        Submodules::Skip => {}
    }
    Ok(Snapshot::new(WORKING_TREE.into(), entries, 0))
}

fn children(directory: &Path, prefix: &str) -> Result<Vec<String>, Error> {
    let names = fs::read_dir(directory).and_then(|entries| {
        entries.map(|entry| Ok(entry?.file_name())).collect::<std::io::Result<Vec<_>>>()
    });
    let names = names.map_err(Error::io(directory.display()))?.into_iter();
    let names = names.filter(|name| name != ".git");
    Ok(names.map(|name| format!("{prefix}{}", name.to_string_lossy())).collect())
}
