//! Compiled modules on disk. Each file ends in a checksum of the rest, since damaged machine code
//! would crash the process.

use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use flate2::{CrcReader, CrcWriter};
use wasmtime::Engine;
use wasmtime::component::Component;

const KEPT_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Each version of a module is another file.
const KEPT_FILES: usize = 128;

/// Compiled modules on disk, by digest. Losing it costs only time.
pub(crate) struct Cache {
    directory: PathBuf,
    /// Tells apart the versions of wasmtime, its settings and the CPUs that share a directory.
    compiler: u64,
}

impl Cache {
    /// The files hold machine code, so the directory must be one that only this user can write to.
    pub(crate) fn open(directory: PathBuf, engine: &Engine) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(&directory)?;
        let metadata = fs::metadata(&directory)?;
        if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o002 != 0 {
            return Err(io::Error::other("another user can write to it"));
        }
        let mut hasher = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        Ok(Self { directory, compiler: hasher.finish() })
    }

    pub(crate) fn get(&self, engine: &Engine, digest: &str) -> Option<Component> {
        let file = File::open(self.path(digest)).ok()?;
        if !is_intact(&file).unwrap_or(false) {
            tracing::warn!("{} is damaged, and is compiled again", self.path(digest).display());
            return None;
        }
        file.set_modified(SystemTime::now()).ok();
        // SAFETY: only `put` writes here, and it renames a finished file into place, so a file is
        // wasmtime's own output and never changes while it is mapped.
        #[allow(unsafe_code)]
        unsafe { Component::deserialize_file(engine, self.path(digest)) }.ok()
    }

    /// The code must be wasmtime's own output.
    pub(crate) fn put(&self, digest: &str, machine_code: &mut dyn Read) -> io::Result<()> {
        let mut summing = CrcWriter::new(tempfile::NamedTempFile::new_in(&self.directory)?);
        io::copy(&mut io::BufReader::with_capacity(128 << 10, machine_code), &mut summing)?;
        let (checksum, mut file) = (summing.crc().sum(), summing.into_inner());
        file.write_all(&checksum.to_le_bytes())?;
        file.persist(self.path(digest))?;
        self.evict()
    }

    fn evict(&self) -> io::Result<()> {
        let entries = fs::read_dir(&self.directory)?.flatten();
        let dated = |it: fs::DirEntry| Some((it.metadata().ok()?.modified().ok()?, it.path()));
        let mut files: Vec<_> = entries.filter_map(dated).collect();
        files.sort();
        for (newer, (used, path)) in files.into_iter().rev().enumerate() {
            if newer >= KEPT_FILES || used.elapsed().is_ok_and(|unused| unused > KEPT_UNUSED) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    fn path(&self, digest: &str) -> PathBuf {
        self.directory.join(format!("{digest}-{:016x}.crc.cwasm", self.compiler))
    }
}

fn is_intact(mut file: &File) -> io::Result<bool> {
    let mut checksum = [0; 4];
    let length = file.metadata()?.len().saturating_sub(checksum.len() as u64);
    let mut code = CrcReader::new(io::BufReader::with_capacity(64 << 10, file.take(length)));
    io::copy(&mut code, &mut io::sink())?;
    let found = code.crc().sum();
    file.read_exact(&mut checksum).map(|()| found == u32::from_le_bytes(checksum))
}
