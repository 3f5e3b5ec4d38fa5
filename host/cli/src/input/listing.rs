//! Lists the files below a folder, and accounts for every entry that it leaves out.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use strew_sources::git;

use super::skipped::{Reason, Skipped};
use super::walk::{has_manifest_ending, mentions_parent};

struct Listing<'a> {
    skipped: &'a mut Skipped,
    excluded: Gitignore,
    /// None outside a checkout, where `.gitignore` means nothing.
    tracked: Option<BTreeSet<PathBuf>>,
    /// The `.gitignore` of each folder that leads to the current one.
    ignores: Vec<Gitignore>,
    /// The real path of each folder that has been listed or excluded.
    seen: HashSet<PathBuf>,
    linked_folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

/// The files below `root`, sorted by folder. `typed` is the root as the user wrote it, and so as
/// patterns may start. Links to folders are followed within `boundary`, or else the checkout.
pub fn list(
    root: &Path,
    typed: &Path,
    excluded: &[String],
    boundary: Option<&Path>,
    skipped: &mut Skipped,
) -> Result<Vec<PathBuf>> {
    let checkout = if boundary.is_some() { None } else { git::root_of_checkout(root) };
    let boundary = boundary.or(checkout.as_deref()).unwrap_or(root).canonicalize()?;
    let mut listing = Listing {
        skipped,
        excluded: patterns(root, typed, excluded)?,
        tracked: None,
        ignores: Vec::new(),
        seen: HashSet::new(),
        linked_folders: Vec::new(),
        files: Vec::new(),
    };
    if checkout.is_some() {
        listing.read_index(root)?;
    }
    listing.enter(root, false)?;
    // These come last, so that a file which is also reached directly keeps its own name.
    while let Some(link) = listing.linked_folders.pop() {
        match link.canonicalize()? {
            target if target.starts_with(&boundary) => listing.enter(&target, false)?,
            _ => listing.skip_link(&link, "a folder outside; name that folder to have it read"),
        }
    }
    Ok(listing.files)
}

fn patterns(root: &Path, typed: &Path, excluded: &[String]) -> Result<Gitignore> {
    let mut patterns = GitignoreBuilder::new(root);
    for pattern in excluded {
        // It may be written from where the user stands, as a shell completes it.
        let from_root =
            Path::new(pattern).strip_prefix(typed).ok().map(|rest| format!("/{}", rest.display()));
        for line in from_root.iter().chain([pattern]) {
            patterns.add_line(None, line).with_context(|| format!("--exclude {pattern}"))?;
        }
    }
    Ok(patterns.build()?)
}

impl Listing<'_> {
    fn read_index(&mut self, root: &Path) -> Result<()> {
        let mut tracked = BTreeSet::new();
        let mut absent = 0;
        let index = git::tracked_files(root).unwrap_or_else(|error| {
            let root = root.display();
            tracing::warn!(
                "all that .gitignore covers in {root} is skipped, tracked or not: {error}"
            );
            Vec::new()
        });
        for git::Tracked { name, is_sparse } in index {
            let path = root.join(name);
            if is_sparse && path.symlink_metadata().is_err() {
                absent += usize::from(has_manifest_ending(&path));
                self.skipped.add(Reason::NotCheckedOut, &path);
            }
            tracked.insert(path);
        }
        if absent > 0 {
            let root = root.display();
            tracing::warn!("the checkout is sparse, and lacks {absent} of the manifests in {root}");
        }
        let mut private = GitignoreBuilder::new(root);
        private.add(root.join(".git/info/exclude"));
        self.ignores.push(private.build()?);
        self.tracked = Some(tracked);
        Ok(())
    }

    /// `is_ignored` is whether git ignores the folder, apart from the files that it tracks there.
    fn enter(&mut self, folder: &Path, is_ignored: bool) -> Result<()> {
        let unreadable = |path: &Path| format!("cannot read {}", path.display());
        if !self.seen.insert(folder.canonicalize().with_context(|| unreadable(folder))?) {
            return Ok(());
        }
        let paths = fs::read_dir(folder).and_then(|all| all.map(|it| Ok(it?.path())).collect());
        let paths: BTreeSet<PathBuf> = paths.with_context(|| unreadable(folder))?;
        self.ignores.push(Gitignore::new(folder.join(".gitignore")).0);
        for path in paths.into_iter().filter(|path| !path.ends_with(".git")) {
            let is_link = path.symlink_metadata().with_context(|| unreadable(&path))?.is_symlink();
            let is_ignored = is_ignored || self.ignores(&path);
            if self.excluded.matched(&path, path.is_dir()).is_ignore() {
                self.seen.extend(path.canonicalize().ok().filter(|_| !is_link));
                self.skipped.add(Reason::Excluded, path);
            } else if path.file_name().is_some_and(|name| name.as_bytes().starts_with(b".")) {
                self.skip_hidden(&path);
            } else if is_ignored && self.tracked_below(&path).next().is_none() {
                self.skipped.add(Reason::Ignored, path);
            } else if is_link && !path.exists() {
                self.skip_link(&path, "nothing that can be read");
            } else if is_link && path.is_dir() {
                self.linked_folders.push(path);
            } else if path.is_dir() {
                self.enter(&path, is_ignored)?;
            } else if path.is_file() {
                self.files.push(path);
            } else {
                self.skipped.add(Reason::OtherEnding, path);
            }
        }
        self.ignores.pop();
        Ok(())
    }

    fn ignores(&self, path: &Path) -> bool {
        let mut verdicts = self.ignores.iter().rev().map(|it| it.matched(path, path.is_dir()));
        let nearest = verdicts.find(|verdict| !verdict.is_none());
        self.tracked.is_some() && nearest.is_some_and(|verdict| verdict.is_ignore())
    }

    fn tracked_below<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let from_there = self.tracked.iter().flat_map(move |all| all.range(path.to_owned()..));
        from_there.take_while(move |tracked| tracked.starts_with(path))
    }

    fn skip_hidden(&mut self, path: &Path) {
        let manifests = self.tracked_below(path).filter(|file| has_manifest_ending(file));
        for file in manifests.filter(|file| mentions_parent(file)) {
            tracing::warn!("{} is hidden, and is read only if it is named", file.display());
        }
        self.skipped.add(Reason::Hidden, path);
    }

    fn skip_link(&mut self, link: &Path, target: &str) {
        tracing::warn!("{} is a link to {target}", link.display());
        self.skipped.add(Reason::Link, link);
    }
}
