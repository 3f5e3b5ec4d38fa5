//! Unpacks charts and artifacts into the cache.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::sync::Arc;

use flate2::read::GzDecoder;
use strew_sources::git::Snapshot;

use crate::{Error, Result};

/// The repo-server's limit.
pub const MAX_UNPACKED_BYTES: u64 = 1_000_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Plain,
    Compressed,
    /// It is compressed, and all is in one folder, which is taken for the root.
    Chart,
}

/// What an earlier run has unpacked to a folder, if one has.
pub fn kept(folder: &Path) -> Result<Option<Arc<Snapshot>>> {
    let read = || Snapshot::of_directory(folder, String::new()).map(Arc::new).map_err(Error::local);
    folder.is_dir().then(read).transpose()
}

/// Downloads and unpacks an archive, unless the folder has it. The folder appears whole.
pub fn unpack(
    folder: &Path,
    layout: Layout,
    download: impl FnOnce() -> Result<File>,
) -> Result<Arc<Snapshot>> {
    if let Some(kept) = kept(folder)? {
        return Ok(kept);
    }
    let (file, cache) = (download()?, folder.parent().unwrap_or(folder));
    DirBuilder::new().recursive(true).mode(0o700).create(cache).map_err(Error::local)?;
    let scratch = tempfile::tempdir_in(cache).map_err(Error::local)?;
    let stream: Box<dyn Read> =
        if layout == Layout::Plain { Box::new(file) } else { Box::new(GzDecoder::new(file)) };
    let mut root = scratch.path().join("files");
    extract(stream, &root).map_err(|it| Error::invalid(format_args!("cannot unpack it: {it}")))?;
    if layout == Layout::Chart {
        let entries = fs::read_dir(&root).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        root = match &entries.map_err(Error::local)?[..] {
            [only] if only.file_type().is_ok_and(|it| it.is_dir()) => only.path(),
            _ => return Err(Error::invalid("the chart's archive does not hold one folder")),
        };
    }
    // Another process may have been quicker, and then its copy is as good.
    let moved = fs::rename(root, folder);
    kept(folder)?.ok_or_else(|| Error::local(format_args!("cannot keep a chart: {moved:?}")))
}

fn extract(stream: impl Read, root: &Path) -> io::Result<()> {
    fs::create_dir(root)?;
    let (mut archive, mut size) = (tar::Archive::new(stream), 0u64);
    for entry in archive.entries()? {
        let mut entry = entry?;
        size = size.saturating_add(entry.size()).saturating_add(512);
        if size > MAX_UNPACKED_BYTES {
            return Err(io::Error::other("it holds more than 1 GB"));
        }
        let kind = entry.header().entry_type();
        if (kind.is_file() || kind.is_symlink()) && !entry.unpack_in(root)? {
            return Err(io::Error::other("a path in it leads outside"));
        }
    }
    Ok(())
}

/// The name in a packaged chart's `Chart.yaml`.
pub fn packaged_chart_name(archive: &[u8]) -> Option<String> {
    let mut archive = tar::Archive::new(GzDecoder::new(archive).take(MAX_UNPACKED_BYTES));
    let is_chart_file =
        |path: &Path| path.components().count() == 2 && path.ends_with("Chart.yaml");
    let mut entries = archive.entries().ok()?.map_while(io::Result::ok);
    let entry = entries.find(|entry| entry.path().is_ok_and(|path| is_chart_file(&path)))?;
    let text = io::read_to_string(entry.take(1 << 20)).ok()?;
    go_yaml::from_slice(text.as_bytes()).ok()?["name"].as_str().map(str::to_owned)
}
