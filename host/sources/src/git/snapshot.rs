use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use go_glob::Pathspec;
use parking_lot::Mutex;

use super::browse::blob_id;
use super::command::Invocation;
use super::{Error, Route};
use crate::Window;

/// As many as Linux follows.
const LINK_HOPS: usize = 40;
/// A snapshot remembers this many patterns' files.
const PATTERNS_KEPT: usize = 256;

/// What a checkout of one revision would hold.
pub struct Snapshot {
    commit: String,
    pub(super) entries: BTreeMap<String, Entry>,
    /// For a working tree: why some of what is not checked out is missing from it.
    pub gap: Option<Error>,
    size_limit: usize,
    matched: Mutex<HashMap<Pattern, Arc<[File]>>>,
}

type Pattern = (String, Globbing);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct File {
    pub path: String,
    pub content: Vec<u8>,
}

/// How a file pattern is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Globbing {
    /// As `git ls-files` reads it: `*` crosses `/`, and submodules are not entered.
    Pathspec,
    /// As a shell would in a checkout, with `**` for any depth.
    Doublestar,
}

#[derive(Clone)]
pub(super) enum Entry {
    File(Content),
    Link(String),
    Directory,
    /// A file or link of a submodule.
    Mounted(Box<Entry>),
}

/// A file's bytes, which are read only when they are asked for.
#[derive(Clone)]
pub enum Content {
    /// `checked_out` is a file that is likely to have the same bytes, and is quicker to read.
    Blob {
        repository: Arc<Path>,
        object: Box<str>,
        size: u64,
        checked_out: Option<PathBuf>,
    },
    OnDisk {
        path: PathBuf,
        size: u64,
        id: Arc<OnceLock<Box<str>>>,
    },
}

impl Snapshot {
    /// `entries` need not hold the directories that lead to them.
    pub(super) fn new(
        commit: String,
        mut entries: BTreeMap<String, Entry>,
        size_limit: usize,
    ) -> Self {
        let mut directories = std::collections::BTreeSet::new();
        for path in entries.keys() {
            directories.extend(path.match_indices('/').map(|(end, _)| &path[..end]));
        }
        let directories: Vec<_> = directories.into_iter().map(str::to_owned).collect();
        entries.extend(directories.into_iter().map(|path| (path, Entry::Directory)));
        Self { commit, entries, gap: None, size_limit, matched: Mutex::default() }
    }

    /// The commit's hash, or `working tree`.
    pub fn commit(&self) -> &str {
        &self.commit
    }

    /// Every directory but the root, sorted. A link to a directory is not one.
    pub fn directories(&self) -> impl Iterator<Item = &str> {
        let directories =
            self.entries.iter().filter(|(_, entry)| matches!(entry, Entry::Directory));
        directories.map(|(path, _)| path.as_str())
    }

    /// The files that match, sorted by path. Links are followed, but never out of the repository.
    pub fn files(
        &self,
        pattern: &str,
        globbing: Globbing,
        window: Window,
    ) -> Result<Arc<[File]>, Error> {
        let key = (pattern.to_owned(), globbing);
        if let Some(files) = self.matched.lock().get(&key) {
            return Ok(files.clone());
        }
        let found = match globbing {
            Globbing::Pathspec => self.match_pathspec(pattern)?,
            Globbing::Doublestar => self.match_doublestar(pattern)?,
        };
        if found.values().map(|content| content.size()).sum::<u64>() > self.size_limit as u64 {
            return Err(Error::TooLarge(pattern.to_owned(), self.size_limit));
        }
        let contents = read_all(found.values().copied(), window)?;
        let files = found.into_keys().zip(contents).map(|(path, content)| File { path, content });
        let files: Arc<[File]> = files.collect();
        let mut matched = self.matched.lock();
        if matched.len() < PATTERNS_KEPT {
            matched.insert(key, files.clone());
        }
        Ok(files)
    }

    pub(super) fn mounted_at(&self, directory: &str) -> impl Iterator<Item = (String, Entry)> {
        self.entries.iter().map(move |(path, entry)| {
            let entry = match entry {
                Entry::File(_) | Entry::Link(_) => Entry::Mounted(Box::new(entry.clone())),
                Entry::Directory | Entry::Mounted(_) => entry.clone(),
            };
            (format!("{directory}/{path}"), entry)
        })
    }

    fn match_pathspec(&self, pattern: &str) -> Result<BTreeMap<String, &Content>, Error> {
        let pathspec = Pathspec::parse(if pattern.is_empty() { "." } else { pattern })
            .map_err(|cause| Error::Pattern(pattern.to_owned(), cause.to_string()))?;
        let own = self
            .starting_with(self.fixed_folder(pattern))
            .filter(|(_, entry)| matches!(entry, Entry::File(_) | Entry::Link(_)));
        own.filter(|(path, _)| pathspec.matches(path))
            .map(|(path, _)| match self.follow(path) {
                Some((_, Entry::File(content))) => Ok((path.clone(), content)),
                _ => Err(Error::Link(path.clone())),
            })
            .collect()
    }

    fn match_doublestar(&self, pattern: &str) -> Result<BTreeMap<String, &Content>, Error> {
        let steps = pattern.split('/').filter(|step| !matches!(*step, "" | "."));
        let cleaned = steps.collect::<Vec<_>>().join("/");
        let mut found = BTreeMap::new();
        // A linked directory's files are also found under the link's name.
        let folder = self.fixed_folder(&cleaned);
        let mut pending = vec![(folder.to_owned(), folder.to_owned(), Vec::new())];
        let mut visits = 0;
        while let Some((shown, real, through)) = pending.pop() {
            for (path, _) in self.entries.range(real.clone()..) {
                let Some(rest) = path.strip_prefix(&real) else { break };
                let name = format!("{shown}{rest}");
                visits += 1;
                if visits > self.entries.len() * LINK_HOPS + 100_000 {
                    return Err(Error::Pattern(
                        pattern.into(),
                        "too many linked directories".into(),
                    ));
                }
                let matches = || {
                    go_glob::doublestar_match(&cleaned, &name)
                        .map_err(|cause| Error::Pattern(pattern.to_owned(), cause.to_string()))
                };
                match self.follow(path) {
                    Some((_, Entry::File(content))) if matches()? => {
                        found.extend([(name, content)])
                    }
                    Some((target, Entry::Directory))
                        if target != *path && !through.contains(&path) =>
                    {
                        let through = [&through[..], &[path]].concat();
                        pending.push((format!("{name}/"), format!("{target}/"), through));
                    }
                    Some(_) => {}
                    // A dangling link is an error upstream too, and leaving it out would prune.
                    None if !self.leaves(path) && matches()? => return Err(Error::Link(name)),
                    None => {}
                }
            }
        }
        // Argo CD fails on any directory. With no file beside it, going on would prune.
        let is_matched = |name: &&str| go_glob::doublestar_match(&cleaned, name).unwrap_or(false);
        let near = self.starting_with(folder.trim_end_matches('/'));
        let mut directories =
            near.filter(|(_, it)| matches!(it, Entry::Directory)).map(|(path, _)| &**path);
        match found.is_empty().then(|| directories.find(is_matched)).flatten() {
            Some(directory) => {
                Err(Error::Pattern(pattern.into(), format!("{directory} is a directory")))
            }
            None => Ok(found),
        }
    }

    /// The real directory, with its slash, that a pattern spells out before any wildcard, or nothing.
    /// All its matches lie there, so a pattern for each of many folders does not cost a scan for each.
    fn fixed_folder<'p>(&self, pattern: &'p str) -> &'p str {
        let literal = pattern.split(['*', '?', '[', '{', '\\', ':']).next().unwrap_or_default();
        let is_directory =
            |end: &usize| matches!(self.entries.get(&literal[..*end]), Some(Entry::Directory));
        let end = literal.rfind('/').filter(is_directory).filter(|_| !pattern.contains(".."));
        end.map_or("", |end| &literal[..=end])
    }

    fn starting_with(&self, start: &str) -> impl Iterator<Item = (&String, &Entry)> {
        self.entries.range(start.to_owned()..).take_while(move |(path, _)| path.starts_with(start))
    }

    /// Where a path leads, if that is a file or directory of the snapshot.
    fn follow(&self, path: &str) -> Option<(String, &Entry)> {
        let real = self.route(path)?.real;
        let entry = self.entry(&real)?;
        Some((real, entry))
    }

    fn leaves(&self, path: &str) -> bool {
        self.route(path).is_none()
    }

    /// Where a path leads, unless that is outside or in a circle.
    pub fn route(&self, path: &str) -> Option<Route<'_>> {
        let mut pending: Vec<&str> = path.rsplit('/').collect();
        let (mut real, mut links) = (Vec::new(), Vec::new());
        while let Some(step) = pending.pop() {
            match step {
                "" | "." => continue,
                ".." => real.truncate(real.len().checked_sub(1)?),
                name => real.push(name),
            }
            if let Some(Entry::Link(target)) = self.entry(&real.join("/")) {
                links.push((real.join("/"), target.as_str()));
                if target.starts_with('/') || links.len() > LINK_HOPS {
                    return None;
                }
                real.pop();
                pending.extend(target.rsplit('/'));
            }
        }
        Some(Route { real: real.join("/"), links })
    }

    fn entry(&self, path: &str) -> Option<&Entry> {
        match self.entries.get(path)? {
            Entry::Mounted(inner) => Some(inner),
            own => Some(own),
        }
    }
}

impl Content {
    pub fn size(&self) -> u64 {
        let (Self::Blob { size, .. } | Self::OnDisk { size, .. }) = self;
        *size
    }
}

/// Reads the contents in order, with one git process for each run of blobs of one repository.
pub(super) fn read_all<'a>(
    contents: impl Iterator<Item = &'a Content>,
    window: Window,
) -> Result<Vec<Vec<u8>>, Error> {
    let mut read = Vec::new();
    let mut in_git = BTreeMap::<&Path, (Vec<usize>, Vec<&str>)>::new();
    for content in contents {
        read.push(match content {
            Content::OnDisk { path, .. } => {
                std::fs::read(path).map_err(Error::io(path.display()))?
            }
            Content::Blob { repository, object, size, checked_out } => {
                let is_alike = |path: &&PathBuf| {
                    path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() == *size)
                };
                let copy =
                    checked_out.as_ref().filter(is_alike).and_then(|path| std::fs::read(path).ok());
                copy.filter(|bytes| blob_id(bytes) == *object).unwrap_or_else(|| {
                    let (indexes, objects) = in_git.entry(repository).or_default();
                    indexes.push(read.len());
                    objects.push(object);
                    Vec::new()
                })
            }
        });
    }
    for (repository, (indexes, objects)) in in_git {
        for (index, bytes) in indexes.into_iter().zip(read_blobs(repository, &objects, window)?) {
            read[index] = bytes;
        }
    }
    Ok(read)
}

fn read_blobs(repository: &Path, objects: &[&str], window: Window) -> Result<Vec<Vec<u8>>, Error> {
    let output = Invocation::new(repository, &["cat-file", "--batch=%(objectsize)"])
        .bytes((objects.join("\n") + "\n").as_bytes(), window)?;
    let mut rest = &output[..];
    let mut next = || {
        let (size, after) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')?);
        let (blob, after) =
            after[1..].split_at_checked(str::from_utf8(size).ok()?.parse().ok()?)?;
        rest = after.get(1..)?;
        Some(blob.to_vec())
    };
    let missing = |object| Error::Git(format!("the copy of the repository lacks object {object}"));
    objects.iter().map(|object| next().ok_or_else(|| missing(object))).collect()
}
