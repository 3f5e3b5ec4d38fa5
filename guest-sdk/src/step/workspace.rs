//! The directory that a Promotion's steps share. No path, and no link, leads out of it.

use std::io::{self, BufReader, Read};

use serde::{Deserialize, Serialize};

use crate::{Result, ResultExt, imports};

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    /// A regular file.
    File,
    /// A directory.
    Directory,
    /// A symbolic link.
    Link,
}

/// A whole file.
pub fn read(path: &str) -> Result<Vec<u8>> {
    imports::workspace::read(path, 0, u32::MAX)
}

/// A whole file, which must be UTF-8.
pub fn read_text(path: &str) -> Result<String> {
    String::from_utf8(read(path)?).context(path)
}

/// A file, a piece at a time.
pub fn open(path: &str) -> BufReader<impl Read> {
    BufReader::with_capacity(256 << 10, Reading { path, offset: 0 })
}

/// Makes the directories above it too. A file keeps its mode, and a new one gets 0600.
pub fn write(path: &str, content: impl AsRef<[u8]>) -> Result<()> {
    imports::workspace::write(path, content.as_ref(), None)
}

/// As [`write()`], with these permissions.
pub fn write_with_mode(path: &str, content: impl AsRef<[u8]>, mode: u32) -> Result<()> {
    imports::workspace::write(path, content.as_ref(), Some(mode))
}

/// None if nothing is there. A link at the end of the path is not followed.
pub fn inspect(path: &str) -> Result<Option<Kind>> {
    imports::workspace::inspect(path)
}

/// The names in a directory, sorted.
pub fn list(path: &str) -> Result<Vec<(String, Kind)>> {
    imports::workspace::list(path)
}

/// Makes the directories above it too.
pub fn make_directory(path: &str) -> Result<()> {
    imports::workspace::make_directory(path)
}

/// Makes a symbolic link to a relative path.
pub fn link(path: &str, target: &str) -> Result<()> {
    imports::workspace::link(path, target)
}

/// Copies one file, with its mode.
pub fn copy(source: &str, destination: &str) -> Result<()> {
    imports::workspace::copy(source, destination)
}

/// Removes a file, a link or a whole directory, if it exists.
pub fn remove(path: &str) -> Result<()> {
    imports::workspace::remove(path)
}

struct Reading<'a> {
    path: &'a str,
    offset: u64,
}

impl Read for Reading<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let piece = imports::workspace::read(self.path, self.offset, buffer.len() as u32);
        let piece = piece.map_err(|error| io::Error::other(error.message))?;
        self.offset += piece.len() as u64;
        piece.as_slice().read(buffer)
    }
}
