//! A commit of the user's checkout, and a copy of its files.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::TempDir;

pub struct Revision {
    /// As the user wrote it.
    pub name: String,
    pub commit: String,
    /// The branch that it was named by, without a remote's name.
    pub branch: Option<String>,
    /// The checkout's.
    pub root: PathBuf,
    /// Holds `tree`, which stands for the root at that commit.
    scratch: TempDir,
}

impl Revision {
    /// Finds it in the checkout that `folder` is in. `A...B`, or `A` with `at_merge_base`, is the
    /// commit at which the checkout left `A`.
    pub fn resolve(name: &str, folder: &Path, at_merge_base: bool) -> Result<Self> {
        let ask = |arguments: &[&str]| {
            let output = git(Command::new("git").current_dir(folder).args(arguments), &[])?;
            anyhow::Ok(OsStr::from_bytes(output.trim_ascii_end()).to_owned())
        };
        let text = |arguments: &[&str]| ask(arguments).map(|it| it.to_string_lossy().into_owned());
        let commit_of = |name: &str| {
            text(&[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{name}^{{commit}}"),
            ])
            .map_err(|_| anyhow!("git does not know {name}; in a shallow clone, fetch it first"))
        };
        let root = Path::new(&ask(&["rev-parse", "--show-toplevel"])?).canonicalize()?;
        let (base, head) =
            name.split_once("...").map_or((name, None), |(base, head)| (base, Some(head)));
        let mut commit = commit_of(base)?;
        if let Some(head) = head.filter(|head| !head.is_empty()) {
            ensure!(
                commit_of(head)? == commit_of("HEAD")?,
                "the later side is the working tree, so check {head} out first"
            );
        }
        if at_merge_base || head.is_some() {
            commit = text(&["merge-base", &commit, "HEAD"]).map_err(|_| {
                anyhow!("it has no commit in common with HEAD; in a shallow clone, fetch more")
            })?;
        }
        let reference = text(&["rev-parse", "--symbolic-full-name", base]).unwrap_or_default();
        let on_remote = || Some(reference.strip_prefix("refs/remotes/")?.split_once('/')?.1);
        let branch = reference.strip_prefix("refs/heads/").or_else(on_remote).map(str::to_owned);
        Ok(Self { name: name.into(), commit, branch, root, scratch: TempDir::new()? })
    }

    /// How many of its commits the checkout lacks.
    pub fn commits_ahead(&self) -> usize {
        let count =
            git(self.git().args(["rev-list", "--count", &format!("HEAD..{}", self.commit)]), &[]);
        count
            .ok()
            .and_then(|count| str::from_utf8(count.trim_ascii()).ok()?.parse().ok())
            .unwrap_or(0)
    }

    /// The real path of each file that differs in the working tree.
    pub fn changed_files(&self) -> Result<BTreeSet<PathBuf>> {
        let edited = [
            "--no-optional-locks",
            "diff",
            "--name-only",
            "-z",
            "--no-renames",
            &self.commit,
            "--",
        ];
        let added = ["ls-files", "-z", "--others", "--exclude-standard"];
        let listing =
            [git(self.git().args(edited), &[])?, git(self.git().args(added), &[])?].concat();
        let names = listing.split(|byte| *byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| self.root.join(OsStr::from_bytes(name))).collect())
    }

    pub fn tree(&self) -> PathBuf {
        self.scratch.path().join("tree")
    }

    pub fn is_root(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| path == self.root)
    }

    /// None for a path that git does not look after, which is then the same on both sides.
    pub fn locate(&self, path: &Path) -> Option<PathBuf> {
        self.within(path).filter(|_| !self.is_ignored(path)).map(|within| self.tree().join(within))
    }

    pub fn is_ignored(&self, path: &Path) -> bool {
        self.succeeds_for(&["check-ignore", "--quiet"], path)
    }

    pub fn is_tracked(&self, path: &Path) -> bool {
        self.succeeds_for(&["--literal-pathspecs", "ls-files", "--error-unmatch"], path)
    }

    /// Whether a sparse checkout leaves out any file below a path.
    pub fn is_sparse_below(&self, path: &Path) -> bool {
        let Some(within) = self.within(path) else { return false };
        let arguments = ["--literal-pathspecs", "ls-files", "-z", "-t", "--"];
        let listing = git(self.git().args(arguments).arg(Path::new(".").join(within)), &[])
            .unwrap_or_default();
        let mut skipped =
            listing.split(|byte| *byte == 0).filter_map(|line| line.strip_prefix(b"S "));
        skipped.any(|name| self.root.join(OsStr::from_bytes(name)).symlink_metadata().is_err())
    }

    /// Copies these paths, or else all. It goes through an index of its own, so that the checkout is
    /// not touched and no hook runs.
    pub fn export(&self, paths: Option<&[&Path]>) -> Result<()> {
        let command = |arguments: &[&str]| {
            let mut command = self.git();
            command.env("GIT_INDEX_FILE", self.scratch.path().join("index"));
            command.arg("--literal-pathspecs").args(arguments);
            command
        };
        git(&mut command(&["read-tree", &self.commit]), &[])?;
        std::fs::create_dir(self.tree())?;
        let within = |path: &&Path| Some(Path::new(".").join(self.within(path)?));
        let mut paths: Vec<_> =
            paths.map_or(vec![".".into()], |it| it.iter().filter_map(within).collect());
        if paths.is_empty() {
            return Ok(());
        }
        // A link may lead anywhere in the checkout.
        let modes = git(command(&["ls-files", "-z", "--stage", "--"]).args(&paths), &[])?;
        if modes.split(|byte| *byte == 0).any(|entry| entry.starts_with(b"120000")) {
            paths = vec![".".into()];
        }
        let listing = git(command(&["ls-files", "-z", "--"]).args(paths), &[])?;
        let prefix = format!("--prefix={}/", self.tree().display());
        git(&mut command(&["checkout-index", "-z", "--stdin", &prefix]), &listing).map(drop)
    }

    /// A file that is a link stays one, since it may have led elsewhere.
    fn within(&self, path: &Path) -> Option<PathBuf> {
        let path = Path::new(".").join(path);
        let real =
            if path.is_file() { crate::input::real(&path) } else { path.canonicalize().ok() };
        let real = real.or_else(|| std::path::absolute(&path).ok())?;
        Some(real.strip_prefix(&self.root).ok()?.to_owned())
    }

    fn succeeds_for(&self, arguments: &[&str], path: &Path) -> bool {
        let within = self.within(path).map(|within| Path::new(".").join(within));
        within.is_some_and(|path| git(self.git().args(arguments).arg("--").arg(path), &[]).is_ok())
    }

    fn git(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.root);
        command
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
