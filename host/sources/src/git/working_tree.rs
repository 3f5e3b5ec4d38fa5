//! Reads a directory as the commit that it would become.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::command::Invocation;
use super::snapshot::{Content, Entry};
use super::tree::{Reading, commit_of};
use super::{Error, Remote, Snapshot, Submodules};

/// Stands for the commit of a snapshot that has none.
pub(super) const WORKING_TREE: &str = "working tree";

#[derive(Default)]
pub(super) struct WorkingTree {
    entries: BTreeMap<String, Entry>,
    /// Why some of what is not checked out could not be read either.
    gap: Option<Error>,
}

impl WorkingTree {
    /// What `git add --all` would commit, or everything if the directory is no repository.
    pub fn read(root: &Path, remote: &Remote, reading: Reading) -> Result<Self, Error> {
        let (mut tree, mut absent) = (Self::default(), Vec::new());
        if !is_repository(root) {
            return add_directory(root, &mut tree.entries).map(|()| tree);
        }
        let listing = ["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"];
        let listing = Invocation::new(root, &listing).text(reading.window)?;
        for (tag, name) in listing.split('\0').filter_map(|line| line.split_once(' ')) {
            let (name, path) = (name.trim_end_matches('/'), root.join(name));
            let Some(entry) = entry_at(&path)? else {
                // A sparse checkout leaves it out. Any other file that is missing has been deleted.
                absent.extend((tag == "S").then_some(name));
                continue;
            };
            if matches!(entry, Entry::Directory) && reading.submodules == Submodules::Follow {
                match is_repository(&path) {
                    true => tree.mount(name, Self::read(&path, remote, reading)?),
                    false => absent.push(name),
                }
            }
            tree.entries.insert(name.to_owned(), entry);
        }
        if let Err(error) = tree.add_committed(root, &absent, remote, reading) {
            tracing::warn!(
                "what is not checked out in {} counts as empty: {error}",
                root.display()
            );
            tree.gap = Some(error);
        }
        Ok(tree)
    }

    /// Puts another tree in the place of one of its folders, or of the empty root.
    pub fn substitute(&mut self, folder: &str, other: Self) {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.entries.retain(|path, _| !path.starts_with(&prefix));
        self.entries
            .extend(other.entries.into_iter().map(|(path, it)| (format!("{prefix}{path}"), it)));
        self.gap = self.gap.take().or(other.gap);
    }

    pub fn into_snapshot(self, size_limit: usize) -> Snapshot {
        let mut snapshot = Snapshot::new(WORKING_TREE.into(), self.entries, size_limit);
        snapshot.gap = self.gap;
        snapshot
    }

    fn mount(&mut self, folder: &str, submodule: Self) {
        let snapshot = submodule.into_snapshot(0);
        self.entries.extend(snapshot.mounted_at(folder));
        self.gap = self.gap.take().or(snapshot.gap);
    }

    /// Takes the files and submodules that are not checked out from the last commit.
    fn add_committed(
        &mut self,
        root: &Path,
        names: &[&str],
        remote: &Remote,
        reading: Reading,
    ) -> Result<(), Error> {
        if names.is_empty() {
            return Ok(());
        }
        let committed =
            reading.commit(root, &commit_of(root, "HEAD", reading.window)?, remote)?.entries;
        for name in names {
            // `0` is the character after `/`.
            let below = committed.range(format!("{name}/")..format!("{name}0"));
            let all = committed.get_key_value(*name).into_iter().chain(below);
            self.entries.extend(all.map(|(path, entry)| (path.clone(), entry.clone())));
        }
        Ok(())
    }
}

pub(super) fn is_repository(directory: &Path) -> bool {
    directory.join(".git").exists()
}

/// Adds every file and link below a directory.
pub(super) fn add_directory(
    root: &Path,
    entries: &mut BTreeMap<String, Entry>,
) -> Result<(), Error> {
    let mut pending = children(root, "")?;
    while let Some(name) = pending.pop() {
        let path = root.join(&name);
        match entry_at(&path)? {
            Some(Entry::Directory) => pending.extend(children(&path, &format!("{name}/"))?),
            entry => entries.extend(entry.map(|entry| (name, entry))),
        }
    }
    Ok(())
}

fn entry_at(path: &Path) -> Result<Option<Entry>, Error> {
    let Ok(metadata) = fs::symlink_metadata(path) else { return Ok(None) };
    Ok(if metadata.is_symlink() {
        let target = fs::read_link(path).map_err(Error::io(path.display()))?;
        Some(Entry::Link(target.to_string_lossy().into_owned()))
    } else if metadata.is_file() {
        let (path, size) = (path.to_owned(), metadata.len());
        Some(Entry::File(Content::OnDisk { path, size, id: Arc::default() }))
    } else {
        metadata.is_dir().then_some(Entry::Directory)
    })
}

fn children(directory: &Path, prefix: &str) -> Result<Vec<String>, Error> {
    let names = fs::read_dir(directory).and_then(|entries| {
        entries.map(|entry| Ok(entry?.file_name())).collect::<std::io::Result<Vec<_>>>()
    });
    let names = names.map_err(Error::io(directory.display()))?.into_iter();
    let names = names.filter(|name| name != ".git");
    Ok(names.map(|name| format!("{prefix}{}", name.to_string_lossy())).collect())
}
