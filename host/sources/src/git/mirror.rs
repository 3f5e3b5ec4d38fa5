use std::collections::HashMap;
use std::fs::{self, DirBuilder, File};

use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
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
            let commit = self.fetch(&resolved, window)?;
            if let Some(signers) = &self.remote.credentials.signers {
                signers.verify(&self.directory, object, &commit, window)?;
            }
            reading.commit(&self.directory, &commit, &self.remote)
        })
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
        let (_lock, state) = (self.lock(window)?, Fingerprint::of(state));
        if self.fetched.lock().get(refspec) != Some(&state) {
            let _lock = self.open(window)?;
            let filter =
                if self.extent == Extent::Trees { "--filter=blob:none" } else { "--no-filter" };
            self.ask(
                &["fetch", "--quiet", "--no-tags", "--force", "--prune", filter, "origin", refspec],
                window,
            )?;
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
        let refs = self.open(window).and_then(|_| self.ask(&["ls-remote", "origin"], window));
        let refs = refs.map(|text| Arc::new(Refs::parse(&text)));
        listing.insert(Listing { asked, refs }).refs.clone()
    }

    /// Gets the commit if it is missing, and returns its full hash.
    fn fetch(&self, resolved: &Resolved, window: Window) -> Result<String, Error> {
        let _lock = self.lock(window)?;
        let _lock = self.open(window)?;
        let present = |object: &str| commit_of(&self.directory, object, window);
        let fetch = |depth: &str, refspecs: &[&str]| {
            let options = ["fetch", "--quiet", "--no-tags", "--force", depth, "origin"];
            self.ask(&[&options, refspecs].concat(), window)
        };
        let (Resolved::Reference { name: source, object } | Resolved::Hash(source @ object)) =
            *resolved;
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

    /// Makes the repository if need be, and keeps other processes out while the result lives.
    fn open(&self, window: Window) -> Result<File, Error> {
        let lock = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.directory)?;
            let file = File::create(self.directory.join("strew.lock"))?;
            file.lock().map(|()| file)
        };
        let lock = lock().map_err(Error::io(self.directory.display()))?;
        if !self.directory.join("objects").exists() {
            Invocation::new(&self.directory, &["init", "--bare", "--template="]).text(window)?;
        }
        // Whoever held this was killed.
        fs::remove_file(self.directory.join("shallow.lock")).ok();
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
