use std::collections::HashMap;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Mutex, MutexGuard};
use sha2::{Digest, Sha256};

use super::command::Invocation;
use super::refs::{Refs, Resolved, is_full_hash};
use super::tree::{Reading, Snapshots, commit_of};
use super::{Error, Remote, Settings, Snapshot, User, credentials};
use crate::shared::Shared;
use crate::{Fingerprint, Window};

const WHOLE: &str = "--depth=2147483647";
/// Keeps other processes out of a mirror. It stays when the rest is thrown away.
const LOCK: &str = "strew.lock";

/// How much a mirror holds of what is fetched into it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Extent {
    Tips,
    /// All the past, but no file's contents.
    Trees,
    Whole,
}

/// A bare copy of one remote, as one credential sees it.
pub(super) struct Mirror {
    remote: Remote,
    extent: Extent,
    pub(super) directory: PathBuf,
    /// What git has said of its history.
    pub(super) answers: Shared<Arc<str>, Error>,
    /// By refspec, the state of the remote for which it was last fetched.
    fetched: Mutex<HashMap<String, Fingerprint>>,
    user: User,
    /// Held while git talks to the server, so that readers who come meanwhile share its answer.
    listing: Mutex<Option<Listing>>,
    snapshots: Snapshots,
}

struct Listing {
    asked: Instant,
    refs: Result<Arc<Refs>, Error>,
}

impl Mirror {
    pub(super) fn new(remote: Remote, extent: Extent, settings: &Settings) -> Self {
        let directory =
            settings.cache.join(hex::encode(&Fingerprint::of((&remote, extent)).0[..16]));
        let (listing, snapshots, fetched) = Default::default();
        Self {
            remote,
            extent,
            directory,
            answers: Shared::new(64),
            fetched,
            user: settings.user,
            listing,
            snapshots,
        }
    }

    pub(super) fn snapshot(
        &self,
        revision: &str,
        reading: Reading,
    ) -> Result<Arc<Snapshot>, Error> {
        let window = reading.window;
        let refs = if is_full_hash(revision) { Arc::default() } else { self.refs(window)? };
        let resolved =
            refs.resolve(revision).ok_or_else(|| Error::Revision(revision.to_owned()))?;
        let (Resolved::Reference { object, .. } | Resolved::Hash(object)) = resolved;
        self.snapshots.get_or_read(revision, object, reading, || {
            self.healing(window, || {
                let commit = self.fetch(&resolved, window)?;
                if let Some(signers) = &self.remote.credentials.signers {
                    signers.verify(&self.directory, object, &commit, window)?;
                }
                reading.commit(&self.directory, &commit, &self.remote)
            })
        })
    }

    /// Does something with the mirror. If that fails and the mirror is damaged, it is made anew and
    /// the work is done again.
    pub(super) fn healing<T>(
        &self,
        window: Window,
        work: impl Fn() -> Result<T, Error>,
    ) -> Result<T, Error> {
        match work() {
            Err(Error::Git(_) | Error::Revision(_)) if self.clear_if_damaged(window)? => work(),
            outcome => outcome,
        }
    }

    fn clear_if_damaged(&self, window: Window) -> Result<bool, Error> {
        let _locks = (self.lock(window)?, self.lock_directory()?);
        let check = ["fsck", "--no-dangling", "--no-progress"];
        let fails =
            || matches!(Invocation::new(&self.directory, &check).text(window), Err(Error::Git(_)));
        let exists = self.directory.join("objects").exists();
        let is_damaged = holds_lock(&self.directory) || (exists && fails());
        if is_damaged {
            let url = super::redact(&self.remote.url);
            tracing::warn!("the cached copy of {url} is damaged, and is fetched again");
            self.clear()?;
        }
        Ok(is_damaged)
    }

    fn clear(&self) -> Result<(), Error> {
        self.fetched.lock().clear();
        let remove = |entry: io::Result<fs::DirEntry>| match entry?.path() {
            path if path.ends_with(LOCK) => Ok(()),
            path if path.is_dir() => fs::remove_dir_all(path),
            path => fs::remove_file(path),
        };
        let cleared = fs::read_dir(&self.directory).and_then(|mut all| all.try_for_each(remove));
        cleared.map_err(Error::io(self.directory.display()))
    }

    pub(super) fn discard(&self) {
        fs::remove_dir_all(&self.directory).ok();
    }

    /// Fetches with all the past, unless that was done when the remote was in the same state.
    pub(super) fn fetch_whole(
        &self,
        refspec: &str,
        state: impl std::hash::Hash,
        window: Window,
    ) -> Result<(), Error> {
        let (hash, state) = (self.refs(window)?.any_hash().to_owned(), Fingerprint::of(state));
        let filter =
            if self.extent == Extent::Trees { "--filter=blob:none" } else { "--no-filter" };
        let fetch =
            ["fetch", "--quiet", "--no-tags", "--force", "--prune", filter, "origin", refspec];
        let _lock = self.lock(window)?;
        if self.fetched.lock().get(refspec) != Some(&state) {
            let _lock = self.open(&hash, window)?;
            self.ask(&fetch, window)?;
            self.fetched.lock().insert(refspec.into(), state);
        }
        Ok(())
    }

    pub(super) fn refs(&self, window: Window) -> Result<Arc<Refs>, Error> {
        let mut listing = self.lock(window)?;
        if let Some(listing) = listing.as_ref().filter(|last| last.asked >= window.not_before) {
            return listing.refs.clone();
        }
        let asked = Instant::now();
        // Listing needs no repository, so a damaged one does not stand in its way.
        let refs = self.lock_directory().and_then(|_| self.ask(&["ls-remote", "origin"], window));
        let refs = refs.map(|text| Arc::new(Refs::parse(&text)));
        listing.insert(Listing { asked, refs }).refs.clone()
    }

    /// Gets the commit if it is missing, and returns its full hash.
    fn fetch(&self, resolved: &Resolved, window: Window) -> Result<String, Error> {
        let (Resolved::Reference { name: source, object } | Resolved::Hash(source @ object)) =
            *resolved;
        let hash = match is_full_hash(object) {
            true => object.to_owned(),
            false => self.refs(window)?.any_hash().to_owned(),
        };
        let _locks = (self.lock(window)?, self.open(&hash, window)?);
        let present = |object: &str| commit_of(&self.directory, object, window);
        let fetch = |depth: &str, refspecs: &[&str]| {
            let options = ["fetch", "--quiet", "--no-tags", "--force", depth, "origin"];
            self.ask(&[&options, refspecs].concat(), window)
        };
        // A commit that no reference reaches may be left over from a fetch that was cut short.
        let kept = format!("refs/strew/{}", hex::encode(&Sha256::digest(source)[..16]));
        if let Ok(commit) = present(&kept)
            && present(object).is_ok_and(|wanted| wanted == commit)
        {
            return Ok(commit);
        }
        let signers = self.remote.credentials.signers.as_ref();
        let depth =
            if signers.is_some_and(|signers| signers.whole_history) { WHOLE } else { "--depth=1" };
        match (fetch(depth, &[&format!("{source}:{kept}")]), resolved) {
            (Ok(_), _) => present(&kept),
            (Err(error), Resolved::Reference { .. }) => Err(error),
            // Servers need not give out a commit by its hash, and none does by part of it.
            (Err(_), Resolved::Hash(hash)) => {
                fetch(WHOLE, &["refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"])?;
                let commit = present(hash)?;
                Invocation::new(&self.directory, &["update-ref", &kept, &commit]).text(window)?;
                Ok(commit)
            }
        }
    }

    fn lock(&self, window: Window) -> Result<MutexGuard<'_, Option<Listing>>, Error> {
        self.listing.try_lock_until(window.deadline).ok_or(Error::Timeout)
    }

    /// Keeps other processes out while the result lives.
    fn lock_directory(&self) -> Result<File, Error> {
        let lock = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.directory)?;
            let file = File::create(self.directory.join(LOCK))?;
            file.lock().map(|()| file)
        };
        lock().map_err(Error::io(self.directory.display()))
    }

    /// Locks the repository, and makes it if need be. It must use the same hash function as the
    /// remote, which is known by the length of any of its hashes.
    fn open(&self, hash: &str, window: Window) -> Result<File, Error> {
        let lock = self.lock_directory()?;
        if !self.directory.join("objects").exists() {
            let function = if hash.len() == 64 { "sha256" } else { "sha1" };
            let format = format!("--object-format={function}");
            let init = ["init", "--bare", "--template=", &format];
            Invocation::new(&self.directory, &init).text(window)?;
        }
        Ok(lock)
    }

    fn ask(&self, arguments: &[&str], window: Window) -> Result<String, Error> {
        let mut git = Invocation::new(&self.directory, arguments);
        git.config("gc.autoDetach", "false").config("maintenance.autoDetach", "false");
        // Or each commit that was ever a tip would stay for two weeks.
        git.config("gc.auto", "256").config("gc.cruftPacks", "true");
        git.config("gc.pruneExpire", "5.minutes.ago");
        let _keys = credentials::connect(&mut git, &self.remote, self.user)?;
        git.text(window)
    }
}

/// Whether a run of git that was killed has left one of its locks in a folder.
fn holds_lock(folder: &Path) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).any(|path| {
        let is_lock = path.extension().is_some_and(|it| it == "lock") && !path.ends_with(LOCK);
        is_lock || holds_lock(&path)
    })
}
