//! The earlier side of a comparison. Manifests, modules and git reads go back in time together.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ignore::WalkBuilder;
use strew_engine::ModuleFile;
use strew_sources::git::{self, Checkout};

use super::revision::Revision;
use crate::fleet::{checkouts, is_definition};
use crate::input::{Contents, File, Files, Relocation};
use crate::predict::Sources;

pub struct Base {
    /// With its modules moved to this side.
    pub sources: Sources,
    /// The modules' folders whose code git does not hold, so that it is the same on both sides.
    pub unversioned_modules: Vec<PathBuf>,
    place: BaseSource,
}

enum BaseSource {
    Path {
        /// As it is read, and the real path of what it stands for.
        read: [PathBuf; 2],
        /// The same, or the two checkouts that they are in.
        around: [PathBuf; 2],
    },
    Revision(Revision),
}

impl Base {
    /// A command that builds the input may read any file, so then all of them are fetched.
    pub fn find(name: &str, at_merge_base: bool, later: &Sources, is_built: bool) -> Result<Self> {
        let revision = Revision::resolve(name, &first_folder(later), at_merge_base);
        if Path::new(name).exists() && !at_merge_base {
            ensure!(
                revision.is_err() || name.contains('.'),
                "--base {name} is both a path and a revision: write ./{name} or {name}^0"
            );
            return Self::at_path(name.into(), later, is_built);
        }
        let revision = revision
            .with_context(|| format!("--base {name} is no file, folder or git revision"))?;
        ensure!(
            !later.input.paths.contains(&"-".into()),
            "standard input has no past: give its command to --build"
        );
        for path in &later.input.paths {
            ensure!(
                !revision.is_sparse_below(path),
                "the checkout is sparse, and lacks files below {}, which would show as deleted",
                path.display()
            );
        }
        if let ahead @ 1.. = revision.commits_ahead() {
            tracing::warn!(
                "the checkout is behind {name}, and {ahead} of its commits show as undone: \
                 compare with --merge-base"
            );
        }
        Self::at_revision(revision, later, is_built)
    }

    fn at_path(mut copy: PathBuf, later: &Sources, is_built: bool) -> Result<Self> {
        ensure!(copy.is_dir() || !is_built, "--build needs --base to be a folder or a revision");
        let first = later.input.paths.first().filter(|_| !is_built);
        let original =
            first.map_or(Path::new("."), PathBuf::as_path).canonicalize().unwrap_or_default();
        let mut around = [copy.canonicalize()?, original.clone()];
        if let Some(old) = git::root_of_checkout(&around[0])
            && let Some(new) = git::root_of_checkout(&around[1])
            && let Ok(within) = original.strip_prefix(&new)
            && old != new
            && (around[0] == old.join(within) || (around[0] == old && old.join(within).is_dir()))
        {
            copy.extend(within.iter().filter(|_| around[0] == old));
            around = [old, new];
        }
        // It stands for the first path. The others, such as a snapshot, describe both sides.
        let mut sources = later.clone();
        sources
            .input
            .paths
            .splice(..usize::from(first.is_some()), (!is_built).then(|| copy.clone()));
        Ok(Self {
            sources,
            unversioned_modules: Vec::new(),
            place: BaseSource::Path { read: [copy, original], around },
        })
    }

    fn at_revision(revision: Revision, later: &Sources, is_built: bool) -> Result<Self> {
        let mut sources = later.clone();
        let engine = &mut sources.engine;
        let modules: Vec<_> = engine
            .modules
            .iter_mut()
            .map(|(_, path)| path)
            .chain(&mut engine.modules_dir)
            .collect();
        let repositories = later
            .repositories
            .iter()
            .map(|(_, path)| path.as_path())
            .filter(|it| !revision.is_root(it));
        // A module's manifest lies beside it.
        let folder_of = |path: &Path| {
            if path.is_dir() { path } else { path.parent().unwrap_or(path) }.to_owned()
        };
        let folders: Vec<_> = modules.iter().map(|path| folder_of(path)).collect();
        let needed =
            folders.iter().chain(&later.input.paths).map(PathBuf::as_path).chain(repositories);
        revision.export((!is_built).then(|| needed.collect::<Vec<_>>()).as_deref())?;
        for path in modules {
            *path = revision.locate(path).unwrap_or_else(|| path.clone());
        }
        engine.modules_dir.iter().try_for_each(fs::create_dir_all)?;
        let unversioned_modules = lend_ignored_code(&revision, later)?;
        engine.modules.retain(|(_, path)| path.exists());
        Ok(Self { sources, unversioned_modules, place: BaseSource::Revision(revision) })
    }

    /// Where a command that builds the input runs.
    pub fn directory(&self) -> PathBuf {
        match &self.place {
            BaseSource::Path { read: [copy, _], .. } => copy.clone(),
            BaseSource::Revision(revision) => {
                revision.locate(Path::new(".")).unwrap_or(revision.tree())
            }
        }
    }

    pub fn files(&self, built: Option<File>, later: &Files) -> Result<Files> {
        let revision = match &self.place {
            BaseSource::Revision(revision) => revision,
            BaseSource::Path { read: [root, original], .. } => {
                let relocation = Relocation { locate: &|_| None, root, original, name: None };
                return self.sources.input.files(Some(&relocation), built);
            }
        };
        let (tree, locate) = (revision.tree(), |path: &Path| revision.locate(path));
        let relocation = Relocation {
            locate: &locate,
            root: &tree,
            original: &revision.root,
            name: Some(&revision.name),
        };
        let mut files = self.sources.input.files(Some(&relocation), built)?;

        let is_artifact = |Contents { file, manifests, .. }: &&Contents| {
            file.is_meant()
                && !manifests.iter().any(|manifest| is_definition(&manifest.object))
                && !files.contents.iter().any(|old| old.file.path == file.path)
                && file.path.as_ref().is_some_and(|path| !revision.is_tracked(path))
        };
        let artifacts: Vec<_> = later.contents.iter().filter(is_artifact).cloned().collect();
        artifacts.iter().for_each(|it| {
            tracing::info!("{} is not in git, so it serves both sides", it.file.name)
        });
        files.contents.extend(artifacts);
        Ok(files)
    }

    /// The directories that answer git before the change, and after it.
    pub fn checkouts(&self, later: &Sources) -> Result<[Vec<Checkout>; 2]> {
        let [before, after] = [checkouts(later)?, checkouts(later)?]
            .map(|all| all.into_iter().map(|it| self.on_branch(it)));
        Ok([before.map(|checkout| self.rewind(checkout)).collect::<Result<_>>()?, after.collect()])
    }

    /// The real path of each file that differs between the sides.
    pub fn changed_files(&self) -> Result<BTreeSet<PathBuf>> {
        let [old, new] = match &self.place {
            BaseSource::Revision(revision) => return revision.changed_files(),
            BaseSource::Path { around, .. } => around,
        };
        let mut names = BTreeSet::new();
        for root in [old, new].into_iter().filter(|root| root.is_dir()) {
            for entry in WalkBuilder::new(root).parents(false).git_global(false).build() {
                names.extend(entry?.path().strip_prefix(root).map(Path::to_owned));
            }
        }
        let differs =
            |name: &PathBuf| fs::read(old.join(name)).ok() != fs::read(new.join(name)).ok();
        Ok(names.into_iter().filter(differs).map(|name| new.join(name)).collect())
    }

    /// A change that is compared with a branch is meant to become that branch.
    fn on_branch(&self, checkout: Checkout) -> Checkout {
        match &self.place {
            BaseSource::Revision(revision @ Revision { branch: Some(branch), .. })
                if revision.is_root(checkout.directory()) =>
            {
                checkout.standing_for(branch.clone())
            }
            _ => checkout,
        }
    }

    fn rewind(&self, checkout: Checkout) -> Result<Checkout> {
        let directory = checkout.directory().canonicalize()?;
        let (folder, copy) = match &self.place {
            BaseSource::Revision(revision) if revision.is_root(&directory) => {
                return Ok(checkout.at_commit(revision.commit.clone()));
            }
            BaseSource::Revision(revision) => {
                let Some(copy) = revision.locate(&directory) else { return Ok(checkout) };
                fs::create_dir_all(&copy)?;
                (Path::new(""), copy)
            }
            BaseSource::Path { around: [old, new], .. } => {
                match (new.strip_prefix(&directory), directory.strip_prefix(new)) {
                    (Ok(folder), _) => (folder, old.clone()),
                    (_, Ok(within)) => (Path::new(""), old.join(within)),
                    _ => return Ok(checkout),
                }
            }
        };
        Ok(if copy.is_dir() {
            checkout.with_substitute(folder.to_string_lossy().into(), copy)
        } else {
            checkout
        })
    }
}

/// Gives the earlier side each module's code that git ignores, and returns the folders of those modules.
fn lend_ignored_code(revision: &Revision, later: &Sources) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = later.engine.modules.iter().map(|(_, path)| path.clone()).collect();
    if let Some(directory) = later.engine.modules_dir.as_ref().filter(|it| it.is_dir()) {
        paths.extend(fs::read_dir(directory)?.flatten().map(|entry| entry.path()));
    }
    let mut folders = Vec::new();
    for code in paths.iter().map(|path| Path::new(".").join(ModuleFile::at(path).wasm)) {
        let (Some(folder), Some(name)) = (code.parent(), code.file_name()) else { continue };
        if code.is_file() && name.to_string_lossy().contains(".wasm") && revision.is_ignored(&code)
        {
            folders.push(folder.canonicalize()?);
            if let Some(copy) = revision.locate(folder).filter(|copy| copy.is_dir()) {
                fs::copy(&code, copy.join(name))?;
            }
        }
    }
    Ok(folders)
}

/// What a cluster has synced, as far as the checkouts know: their default branches as last pushed.
/// Also gives the files that differ from those.
pub fn last_pushed(sources: &Sources) -> Result<(Vec<Checkout>, BTreeSet<PathBuf>)> {
    let (mut pushed, mut changed) = (Vec::new(), BTreeSet::new());
    // A directory that has no history is left out, so its repository is fetched.
    for checkout in checkouts(sources)? {
        if let Some(commit) = checkout.last_pushed() {
            changed
                .extend(Revision::resolve(&commit, checkout.directory(), false)?.changed_files()?);
            pushed.push(checkout.at_commit(commit));
        }
    }
    Ok((pushed, changed))
}

/// The folder whose checkout a revision is looked for in.
fn first_folder(sources: &Sources) -> PathBuf {
    let first = sources.input.paths.first().and_then(|path| path.canonicalize().ok());
    let folder = first.as_deref().and_then(|path| path.ancestors().find(|it| it.is_dir()));
    folder.and_then(git::root_of_checkout).unwrap_or(".".into())
}
