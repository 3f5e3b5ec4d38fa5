//! The work directory. Every path is opened through it, so no link leads out.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, File, FileType, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt};
use strew_sandbox::Error;
use strew_sandbox::step::{FileKind, Workspace};

use super::{StepHost, about};
use crate::Result;
use crate::names::clean_path;

impl Workspace for StepHost {
    fn read(&self, path: &str, offset: u64, limit: u64) -> Result<Vec<u8>> {
        let mut content = Vec::new();
        let mut file = self.work.open(inside(path)).map_err(about(path))?;
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| file.take(limit).read_to_end(&mut content))
            .map_err(about(path))?;
        Ok(content)
    }

    fn write(&self, path: &str, content: &[u8], mode: Option<u32>) -> Result<()> {
        self.create(path, mode)?.write_all(content).map_err(about(path))
    }

    fn inspect(&self, path: &str) -> Result<Option<FileKind>> {
        match self.work.symlink_metadata(inside(path)) {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                Ok(None)
            }
            found => Ok(Some(kind(found.map_err(about(path))?.file_type()))),
        }
    }

    fn list(&self, path: &str) -> Result<Vec<(String, FileKind)>> {
        let describe = |entry: io::Result<cap_std::fs::DirEntry>| {
            entry.and_then(|it| {
                Ok((it.file_name().to_string_lossy().into_owned(), kind(it.file_type()?)))
            })
        };
        let mut entries: Vec<_> = self
            .work
            .read_dir(inside(path))
            .and_then(|entries| entries.map(describe).collect())
            .map_err(about(path))?;
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        Ok(entries)
    }

    fn make_directory(&self, path: &str) -> Result<()> {
        self.work.create_dir_all(writable(path)?).map_err(about(path))
    }

    fn link(&self, path: &str, target: &str) -> Result<()> {
        self.work.symlink(target, self.make_room(path)?).map_err(about(path))
    }

    fn copy(&self, source: &str, destination: &str) -> Result<()> {
        let mut original = self.work.open(inside(source)).map_err(about(source))?;
        // Opening the copy would empty the original.
        if self.resolve(destination).ok() == Some(self.resolve(source)?) {
            return Ok(());
        }
        let mode = original.metadata().map_err(about(source))?.permissions().mode();
        io::copy(&mut original, &mut self.create(destination, Some(mode))?)
            .map(drop)
            .map_err(about(destination))
    }

    fn remove(&self, path: &str) -> Result<()> {
        match self.inspect(path)? {
            None => Ok(()),
            Some(FileKind::Directory) if clean_path(path).is_empty() => {
                self.list(path)?.iter().try_for_each(|(name, _)| self.remove(name))
            }
            Some(FileKind::Directory) => {
                self.work.remove_dir_all(inside(path)).map_err(about(path))
            }
            Some(_) => self.work.remove_file(inside(path)).map_err(about(path)),
        }
    }
}

impl StepHost {
    pub(super) fn create(&self, path: &str, mode: Option<u32>) -> Result<File> {
        let file = self
            .work
            .open_with(
                self.make_room(path)?,
                OpenOptions::new().write(true).create(true).truncate(true).mode(0o600),
            )
            .map_err(about(path))?;
        mode.into_iter()
            .try_for_each(|mode| file.set_permissions(Permissions::from_mode(mode & 0o777)))
            .map_err(about(path))?;
        Ok(file)
    }

    /// The real path of something that exists, to hand to a program.
    pub(super) fn resolve(&self, path: &str) -> Result<PathBuf> {
        let real = self.work.canonicalize(inside(path)).map_err(about(path))?;
        Ok(self.root.join("work").join(real).components().collect())
    }

    /// Removes each `.git`, which git would take for a nested repository, and obey.
    pub(super) fn remove_git_entries(&self) -> Result<()> {
        fn sweep(directory: &Dir) -> io::Result<()> {
            directory.entries()?.try_for_each(|entry| {
                let entry = entry?;
                match (is_git(&entry.file_name().to_string_lossy()), entry.file_type()?.is_dir()) {
                    (true, true) => directory.remove_dir_all(entry.file_name()),
                    (true, false) => entry.remove_file(),
                    (false, true) => sweep(&entry.open_dir()?),
                    (false, false) => Ok(()),
                }
            })
        }
        sweep(&self.work).map_err(about("the work directory"))
    }

    fn make_room(&self, path: &str) -> Result<PathBuf> {
        let own = writable(path)?;
        own.parent()
            .into_iter()
            .try_for_each(|parent| self.work.create_dir_all(parent))
            .map_err(about(path))?;
        Ok(own)
    }
}

/// Makes a path relative. As in Kargo, `/` and any `..` too many mean the work directory itself.
fn inside(path: &str) -> PathBuf {
    Path::new(".").join(clean_path(path)).components().collect()
}

fn writable(path: &str) -> Result<PathBuf> {
    match clean_path(path).split('/').any(is_git) {
        true => Err(Error::denied(format_args!("{path}: a step may not write to .git"))),
        false => Ok(inside(path)),
    }
}

fn is_git(name: &str) -> bool {
    name.eq_ignore_ascii_case(".git")
}

fn kind(file_type: FileType) -> FileKind {
    match (file_type.is_symlink(), file_type.is_dir()) {
        (true, _) => FileKind::Link,
        (_, true) => FileKind::Directory,
        _ => FileKind::File,
    }
}
