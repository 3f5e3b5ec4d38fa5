//! The directory that a Promotion's steps share. No path, and no link, leads out of it.

use std::io::{self, BufReader, Read};

pub use crate::bindings::workspace::Kind;
pub use crate::imports::workspace::{copy, inspect, link, list, make_directory, remove};
use crate::{Result, ResultExt, imports};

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
