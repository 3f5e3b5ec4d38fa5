//! A running Promotion's directory, and the note of how far it has come.
//!
//! The note is taken away while a step runs. So a directory that has one is exactly as the steps
//! before left it, and one that has none is thrown away, and the Promotion starts again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strew_engine::Object;

use crate::model::PromotionStatus;

/// Dropping it removes the directory. A process that is stopped leaves it for the next.
pub struct Desk(PathBuf);

#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    pub status: PromotionStatus,
    /// As `status.state`, but with the secrets that later steps may need.
    pub outputs: BTreeMap<String, Value>,
    /// The secrets that may be in those, which later steps must not show either.
    pub secrets: BTreeSet<Vec<u8>>,
}

impl Desk {
    /// Kargo's own would have another layout, and so has another name.
    pub fn path_of(promotion: &Object) -> PathBuf {
        std::env::temp_dir().join(format!(
            "strew-promotion-{}",
            promotion.metadata.uid.as_deref().unwrap_or_default()
        ))
    }

    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn progress(&self) -> Option<Progress> {
        serde_json::from_slice(&fs::read(self.note()).ok()?).ok()
    }

    pub fn start_over(&self) -> io::Result<()> {
        if self.0.exists() {
            fs::remove_dir_all(&self.0)?;
        }
        DirBuilder::new().mode(0o700).create(&self.0)
    }

    pub fn save(&self, progress: &Progress) -> io::Result<()> {
        fs::write(self.note(), serde_json::to_vec(progress)?)
    }

    pub fn begin_step(&self) -> io::Result<()> {
        fs::remove_file(self.note())
    }

    fn note(&self) -> PathBuf {
        self.0.join("progress.json")
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).ok();
    }
}
