//! What tools have printed, kept between runs. It may hold Secrets, so only its owner can read it.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::Once;
use std::time::Duration;

use crate::Result;
use crate::inputs::Digest;

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Cache {
    directory: PathBuf,
    swept: Once,
}

impl Cache {
    pub fn new(directory: PathBuf) -> Self {
        Self { directory, swept: Once::new() }
    }

    /// A failure is not kept, and an entry that has been damaged is made again.
    pub fn get_or_insert(
        &self,
        key: Digest,
        render: impl FnOnce() -> Result<String>,
    ) -> Result<String> {
        let path = self.directory.join(key.hex());
        let kept = fs::read_to_string(&path).unwrap_or_default();
        let checksum = |output: &str| Digest::of(&(key, output)).hex();
        if let Some((_, output)) = kept.split_once('\n').filter(|(sum, it)| *sum == checksum(it)) {
            return Ok(output.to_owned());
        }
        let output = render()?;
        let save = || -> io::Result<()> {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.directory)?;
            self.swept.call_once(|| self.sweep());
            let mut file = tempfile::NamedTempFile::new_in(&self.directory)?;
            write!(file, "{}\n{output}", checksum(&output))?;
            Ok(file.persist(&path).map(drop)?)
        };
        if let Err(error) = save() {
            tracing::warn!(
                "renders cannot be kept in {}: {}",
                self.directory.display(),
                error.kind()
            );
        }
        Ok(output)
    }

    fn sweep(&self) {
        for entry in fs::read_dir(&self.directory).into_iter().flatten().flatten() {
            let written = entry.metadata().and_then(|metadata| metadata.modified());
            if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }
}
