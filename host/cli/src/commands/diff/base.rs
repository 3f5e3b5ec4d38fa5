//! The earlier side of a comparison. Manifests, modules and git reads go back in time together.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use strew_sources::git::Checkout;
use tempfile::TempDir;

use crate::input::{File, Input, Relocation};
use crate::predict::Sources;

pub struct Base {
    /// With its modules and local repositories moved to this side.
    pub sources: Sources,
    place: Place,
}

enum Place {
    Path(PathBuf),
    Revision(Revision),
}

struct Revision {
    name: String,
    commit: String,
    /// The checkout's.
    root: PathBuf,
    /// Holds `tree`, which stands for the root at that commit.
    scratch: TempDir,
}

impl Base {
    /// A command that builds the input may read any file, so then all of them are fetched.
    pub fn find(name: &str, later: &Sources, is_built: bool) -> Result<Self> {
        let (mut sources, commit) = (later.clone(), Revision::resolve(name));
        if Path::new(name).exists() {
            ensure!(
                commit.is_err() || name.contains('.'),
                "--base {name} is both a path and a revision: write ./{name} or {name}^0"
            );
            let is_folder = Path::new(name).is_dir();
            sources.input.paths = Vec::from_iter((!is_built || !is_folder).then(|| name.into()));
            // It stands for the first path. The others, such as a snapshot, describe both sides.
            sources
                .input
                .paths
                .extend(later.input.paths.iter().skip(usize::from(!is_built)).cloned());
            ensure!(is_folder || !is_built, "--build needs --base to be a folder or a revision");
            return Ok(Self { sources, place: Place::Path(name.into()) });
        }
        let revision =
            commit.with_context(|| format!("--base {name} is no file, folder or git revision"))?;
        ensure!(
            !later.input.paths.contains(&"-".into()),
            "standard input has no past: give its command to --build"
        );

        let engine = &mut sources.engine;
        let modules =
            engine.modules.iter_mut().map(|(_, path)| path).chain(&mut engine.modules_dir);
        let folders = sources
            .repositories
            .iter_mut()
            .map(|(_, path)| path)
            .filter(|path| !revision.is_root(path));
        let mut movable: Vec<_> = modules.chain(folders).collect();
        // A module's manifest lies beside it.
        let around = movable
            .iter()
            .map(|path| if path.is_dir() { path } else { path.parent().unwrap_or(path) });
        let needed: Vec<_> = around.chain(later.input.paths.iter().map(PathBuf::as_path)).collect();
        revision.export(if is_built { None } else { Some(&needed) })?;
        for path in &mut movable {
            // Code that git does not hold can only be the same on both sides.
            let is_built_here = path.is_dir() && revision.is_ignored(&path.join("module.wasm"));
            **path = revision.locate(path).filter(|_| !is_built_here).unwrap_or(path.clone());
        }
        engine.modules.retain(|(_, path)| path.exists());
        for folder in
            engine.modules_dir.iter().chain(sources.repositories.iter().map(|(_, path)| path))
        {
            std::fs::create_dir_all(folder)?;
        }
        Ok(Self { sources, place: Place::Revision(revision) })
    }

    /// Where a command that builds the input runs.
    pub fn directory(&self) -> PathBuf {
        match &self.place {
            Place::Path(path) => path.clone(),
            Place::Revision(revision) => revision.locate(Path::new(".")).unwrap_or(revision.tree()),
        }
    }

    pub fn read(&self, built: Option<File>) -> Result<Input> {
        let Place::Revision(revision) = &self.place else {
            return self.sources.input.read_with(None, built);
        };
        let (tree, locate) = (revision.tree(), |path: &Path| revision.locate(path));
        let relocation = Relocation { locate: &locate, root: &tree, name: &revision.name };
        self.sources.input.read_with(Some(&relocation), built)
    }

    pub fn checkouts(&self) -> Result<Vec<Checkout>> {
        let rewind = |checkout: Checkout| match &self.place {
            Place::Revision(revision) if revision.is_root(checkout.directory()) => {
                checkout.at_commit(revision.commit.clone())
            }
            _ => checkout,
        };
        Ok(self.sources.checkouts()?.into_iter().map(rewind).collect())
    }
}

impl Revision {
    fn resolve(name: &str) -> Result<Self> {
        let ask = |arguments: &[&str]| {
            let output = git(Command::new("git").args(arguments), &[])?;
            anyhow::Ok(OsStr::from_bytes(output.trim_ascii_end()).to_owned())
        };
        let root = Path::new(&ask(&["rev-parse", "--show-toplevel"])?).canonicalize()?;
        let commit = ask(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ]);
        let commit = commit
            .map_err(|_| anyhow!("git does not know it; in a shallow clone, fetch it first"))?;
        Ok(Self {
            name: name.into(),
            commit: commit.to_string_lossy().into(),
            root,
            scratch: TempDir::new()?,
        })
    }

    fn tree(&self) -> PathBuf {
        self.scratch.path().join("tree")
    }

    fn is_root(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| path == self.root)
    }

    /// None for a path that git does not look after, which is then the same on both sides.
    fn locate(&self, path: &Path) -> Option<PathBuf> {
        self.within(path).filter(|_| !self.is_ignored(path)).map(|within| self.tree().join(within))
    }

    fn within(&self, path: &Path) -> Option<PathBuf> {
        let path = Path::new(".").join(path);
        let real = path.canonicalize().or_else(|_| std::path::absolute(&path)).ok()?;
        Some(real.strip_prefix(&self.root).ok()?.to_owned())
    }

    fn is_ignored(&self, path: &Path) -> bool {
        git(Command::new("git").args(["check-ignore", "--quiet", "--"]).arg(path), &[]).is_ok()
    }

    /// Through an index of its own, so that the checkout is not touched and no hook runs.
    fn export(&self, paths: Option<&[&Path]>) -> Result<()> {
        let command = |arguments: &[&str]| {
            let mut command = Command::new("git");
            command
                .current_dir(&self.root)
                .env("GIT_INDEX_FILE", self.scratch.path().join("index"));
            command.arg("--literal-pathspecs").args(arguments);
            command
        };
        git(&mut command(&["read-tree", &self.commit]), &[])?;
        let paths: Vec<_> = match paths {
            Some(paths) => paths
                .iter()
                .filter_map(|path| Some(Path::new(".").join(self.within(path)?)))
                .collect(),
            None => vec![".".into()],
        };
        std::fs::create_dir(self.tree())?;
        if !paths.is_empty() {
            let listing = git(command(&["ls-files", "-z", "--"]).args(paths), &[])?;
            let prefix = format!("--prefix={}/", self.tree().display());
            git(&mut command(&["checkout-index", "-z", "--stdin", &prefix]), &listing)?;
        }
        Ok(())
    }
}

/// The commands that take input print nothing, so no pipe can fill.
fn git(command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.context("cannot run git")?;
    child.stdin.take().map(|mut stdin| stdin.write_all(input)).transpose()?;
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim_end());
    Ok(output.stdout)
}
