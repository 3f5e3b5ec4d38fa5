//! A running Promotion's work directory, and the checkpoint that says how far it has come.
//!
//! The checkpoint is removed while a step runs. So a directory that has one is exactly as the steps
//! before left it, and one that has none is thrown away, and the Promotion starts again.
//!
//! A process holds a shared lock on each directory that it uses. That keeps the sweeper of another
//! process away, which may serve another cluster and share the temporary directory.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strew_engine::Object;

use crate::model::PromotionStatus;

/// Kargo's own directories have another layout, and so another prefix.
const PREFIX: &str = "strew-promotion-";
const CHECKPOINT: &str = "progress.json";

/// A work directory in use. Dropping it removes the directory; a process that is stopped leaves it
/// for the next.
pub struct WorkDir {
    path: PathBuf,
    lock: Option<File>,
}

/// What a checkpoint holds. A later version of strew must be able to resume from it.
#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub status: PromotionStatus,
    /// The steps' outputs, as in `status.state`, but with the secrets that later steps may need.
    pub outputs: BTreeMap<String, Value>,
    /// The secrets that may be in those outputs, which later steps must not show either.
    pub secrets: BTreeSet<Vec<u8>>,
}

impl Progress {
    /// The progress of a Promotion at its first step.
    pub fn new(status: PromotionStatus) -> Self {
        Self { outputs: status.state.clone(), secrets: BTreeSet::new(), status }
    }
}

impl WorkDir {
    pub fn path_of(promotion: &Object) -> PathBuf {
        let uid = promotion.metadata.uid.as_deref().unwrap_or_default();
        std::env::temp_dir().join(format!("{PREFIX}{uid}"))
    }

    /// Takes charge of a path. Nothing is made there until [`Self::start_over`].
    pub fn new(path: PathBuf) -> Self {
        Self { path, lock: None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads the checkpoint. Without a whole one, the Promotion has to start over.
    pub fn resume(&mut self) -> Option<Progress> {
        self.lock().ok()?;
        serde_json::from_slice(&fs::read(self.path.join(CHECKPOINT)).ok()?).ok()
    }

    /// Replaces whatever is there with an empty directory.
    pub fn start_over(&mut self) -> io::Result<()> {
        remove(&self.path)?;
        DirBuilder::new().mode(0o700).create(&self.path)?;
        self.lock()
    }

    pub fn save(&self, progress: &Progress) -> io::Result<()> {
        fs::write(self.path.join(CHECKPOINT), serde_json::to_vec(progress)?)
    }

    /// Removes the checkpoint, which a step is about to make untrue.
    pub fn begin_step(&self) -> io::Result<()> {
        fs::remove_file(self.path.join(CHECKPOINT))
    }

    fn lock(&mut self) -> io::Result<()> {
        let directory = File::open(&self.path)?;
        // On a file system without locks, a sweeper cannot take one either, and removes nothing.
        self.lock = directory.lock_shared().is_ok().then_some(directory);
        Ok(())
    }
}

impl Drop for WorkDir {
    fn drop(&mut self) {
        if let Err(error) = remove(&self.path) {
            tracing::warn!("cannot remove the work directory {}: {error}", self.path.display());
        }
    }
}

/// Lists the work directories on this machine, whichever process made them.
pub fn list() -> io::Result<BTreeSet<PathBuf>> {
    let mut found = BTreeSet::new();
    for entry in fs::read_dir(std::env::temp_dir())? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && entry.file_type()?.is_dir() {
            found.insert(entry.path());
        }
    }
    Ok(found)
}

/// Removes a work directory unless a process is using it, and says whether it did.
pub fn remove_if_unused(path: &Path) -> io::Result<bool> {
    let directory = File::open(path)?;
    match directory.try_lock() {
        Ok(()) => remove(path).map(|()| true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn remove(path: &Path) -> io::Result<()> {
    // The secrets go first, in case a step has left something that cannot be removed.
    let results = [fs::remove_file(path.join(CHECKPOINT)), fs::remove_dir_all(path)];
    let mut errors = results.into_iter().filter_map(Result::err);
    errors.find(|error| error.kind() != io::ErrorKind::NotFound).map_or(Ok(()), Err)
}
