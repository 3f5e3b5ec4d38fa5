//! Turns a commit, submodules included, into a snapshot.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::command::Invocation;
use super::snapshot::{Content, Entry, read_all};
use super::{Error, Git, Remote, Snapshot, Submodules, url};
use crate::Window;

const SUBMODULE_DEPTH: u32 = 8;
const SNAPSHOT_IDLE: Duration = Duration::from_secs(60 * 60);

/// One read of a repository, or of a submodule within it.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub(super) git: &'a Git,
    pub(super) submodules: Submodules,
    pub(super) window: Window,
    pub(super) depth: u32,
}

impl Reading<'_> {
    pub(super) fn snapshot(self, remote: &Remote, revision: &str) -> Result<Arc<Snapshot>, Error> {
        match self.git.checkout(&remote.url) {
            Some(checkout) => checkout.snapshot(remote, revision, self),
            None => self.git.mirror(remote).snapshot(revision, self),
        }
    }

    pub(super) fn commit(
        self,
        repository: &Path,
        commit: &str,
        remote: &Remote,
    ) -> Result<Snapshot, Error> {
        let listing = ["ls-tree", "-r", "-z", "--long", "--full-tree", commit];
        let listing = Invocation::new(repository, &listing).text(self.window)?;
        let has_working_tree = repository.join(".git").exists();
        let repository: Arc<Path> = repository.into();
        let mut entries = BTreeMap::new();
        let (mut links, mut submodules) = (Vec::new(), Vec::new());
        for (details, path) in listing.split('\0').filter_map(|line| line.split_once('\t')) {
            let details: Vec<_> = details.split_whitespace().collect();
            let [mode, _, object, size] = details[..] else {
                return Err(Error::Git(format!("git listed {path} in a form that is not known")));
            };
            if size == "BAD" && !has_working_tree {
                return Err(Error::Git(format!("the copy of the repository lacks {path}")));
            }
            let checked_out = has_working_tree.then(|| repository.join(path));
            let (repository, size) = (repository.clone(), size.parse().unwrap_or(0));
            let content = Content::Blob { repository, object: object.into(), size, checked_out };
            match mode {
                "160000" => submodules.push((path, object)),
                "120000" => links.push((path, content)),
                _ => drop(entries.insert(path.to_owned(), Entry::File(content))),
            }
        }
        let targets = read_all(links.iter().map(|(_, content)| content), self.window)?;
        for ((path, _), target) in links.iter().zip(targets) {
            entries.insert((*path).into(), Entry::Link(String::from_utf8_lossy(&target).into()));
        }

        let followed = self.submodules == Submodules::Follow
            && !submodules.is_empty()
            && entries.contains_key(".gitmodules");
        let urls =
            if followed { self.submodule_urls(&repository, commit)? } else { HashMap::new() };
        for (path, pinned) in submodules {
            entries.insert(path.to_owned(), Entry::Directory);
            if let Some(url) = urls.get(path) {
                let inner = self.submodule(remote, url, pinned);
                let inner = inner.map_err(|cause| Error::Submodule(path.into(), cause.into()))?;
                entries.extend(inner.mounted_at(path));
            }
        }
        Ok(Snapshot::new(commit.to_owned(), entries, self.git.settings.size_limit))
    }

    fn submodule(self, parent: &Remote, url: &str, commit: &str) -> Result<Arc<Snapshot>, Error> {
        if self.depth >= SUBMODULE_DEPTH {
            return Err(Error::Git(format!("submodules nest more than {SUBMODULE_DEPTH} deep")));
        }
        let url = url::resolve(&parent.url, url);
        let remote =
            Remote { credentials: parent.credentials.for_submodule(&parent.url, &url), url };
        Self { depth: self.depth + 1, ..self }.snapshot(&remote, commit)
    }

    /// The URL for each path that `.gitmodules` wants checked out.
    fn submodule_urls(
        self,
        repository: &Path,
        commit: &str,
    ) -> Result<HashMap<String, String>, Error> {
        let blob = format!("{commit}:.gitmodules");
        let listing = ["config", "--no-includes", "--null", "--list", "--blob", &blob];
        let listing = Invocation::new(repository, &listing).text(self.window)?;
        let settings: HashMap<_, _> =
            listing.split('\0').filter_map(|setting| setting.split_once('\n')).collect();
        let urls = settings.iter().filter_map(|(key, path)| {
            let section = key.strip_suffix(".path")?;
            let setting = |name| settings.get(&*format!("{section}.{name}")).copied();
            let url = setting("url").filter(|_| setting("update") != Some("none"))?;
            Some(((*path).to_owned(), url.to_owned()))
        });
        Ok(urls.collect())
    }
}

/// The full hash of the commit that a hash or a full reference name leads to.
pub(super) fn commit_of(repository: &Path, object: &str, window: Window) -> Result<String, Error> {
    let commit = format!("{object}^{{commit}}");
    let arguments = ["rev-parse", "--quiet", "--verify", "--end-of-options", &commit];
    match Invocation::new(repository, &arguments).text(window) {
        Ok(hash) => Ok(hash.trim_end().to_owned()),
        Err(Error::Git(_)) => Err(Error::Revision(object.to_owned())),
        Err(other) => Err(other),
    }
}

/// The latest snapshot of each revision that is in use.
#[derive(Default)]
pub(super) struct Snapshots(Mutex<HashMap<Revision, (Arc<Slot>, Instant)>>);

type Revision = (String, Submodules);

/// A snapshot, and the object that its revision named when it was read.
type Slot = Mutex<Option<(String, Arc<Snapshot>)>>;

impl Snapshots {
    pub(super) fn get_or_read(
        &self,
        revision: &str,
        object: &str,
        reading: Reading,
        read: impl FnOnce() -> Result<Snapshot, Error>,
    ) -> Result<Arc<Snapshot>, Error> {
        let slot = self.slot((revision.to_owned(), reading.submodules));
        let mut slot = slot.try_lock_until(reading.window.deadline).ok_or(Error::Timeout)?;
        match &*slot {
            Some((named, snapshot)) if named == object => Ok(snapshot.clone()),
            _ => Ok(slot.insert((object.to_owned(), Arc::new(read()?))).1.clone()),
        }
    }

    fn slot(&self, key: Revision) -> Arc<Slot> {
        let (mut slots, now) = (self.0.lock(), Instant::now());
        if !slots.contains_key(&key) {
            slots.retain(|_, (_, used)| now - *used < SNAPSHOT_IDLE);
        }
        let (slot, used) = slots.entry(key).or_insert_with(|| (Arc::default(), now));
        *used = now;
        slot.clone()
    }
}
