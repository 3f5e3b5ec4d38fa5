//! Makes and finds working trees. Each is detached, and only its record knows its branch.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use strew_sandbox::Error;
use strew_sandbox::step::{Checkout, CloneOptions, Remote, Revision, Workspace};
use strew_sources::git::{self, Invocation, User};

use super::committer::Committer;
use super::{StepHost, about};
use crate::Result;

/// A working tree, or a clone that has none.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tree {
    pub remote: Remote,
    pub committer: Committer,
    pub branch: Option<String>,
    metadata: PathBuf,
    top: PathBuf,
    /// The directory within the tree in which git runs.
    #[serde(skip)]
    here: Option<PathBuf>,
}

/// Runs git in one tree.
pub struct Git<'a> {
    step_host: &'a StepHost,
    remote: git::Remote,
    pub tree: Tree,
}

impl Git<'_> {
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        self.common(arguments, "")
    }

    pub fn common(&self, arguments: &[&str], input: &str) -> Result<String> {
        let (Self { step_host, tree, .. }, home) = (self, self.step_host.root.join("home"));
        let mut git =
            Invocation::isolated("git", &home, tree.here.as_ref().unwrap_or(&tree.top), arguments);
        git.env("GIT_DIR", &tree.metadata)
            .env("GIT_WORK_TREE", &tree.top)
            .env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.config("gc.auto", "0")
            .config("maintenance.auto", "false")
            .config("core.hooksPath", "/dev/null");
        tree.committer.act_in(git.stop_on(step_host.reader.cancellation()));
        let output = git::connect(&mut git, &self.remote, User::Tenants)
            .and_then(|_keys| git.bytes(input.as_bytes(), step_host.reader.window()));
        Ok(String::from_utf8_lossy(&output.map_err(|error| step_host.sanitize(error))?)
            .trim_end()
            .to_owned())
    }

    /// The commit that a revision names, if it names one.
    pub fn commit_of(&self, revision: &str) -> Option<String> {
        self.run(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])
        .ok()
    }

    /// Fetches a branch and gives its last commit, if the remote has that branch.
    pub fn fetch(&self, branch: &str) -> Result<Option<String>> {
        let name = reference(&format!("refs/heads/{branch}"))?;
        let listing = self.run(&["ls-remote", "origin", &name])?;
        let mut references = listing.lines().filter_map(|line| line.split_once('\t'));
        let Some((tip, _)) = references.find(|(_, listed)| *listed == name) else {
            return Ok(None);
        };
        // Mostly the branch is still where it was when the repository was cloned.
        let cloned = self.commit_of(&format!("refs/remotes/origin/{branch}"));
        if cloned.as_deref() == Some(tip) {
            return Ok(cloned);
        }
        self.run(&["fetch", "--quiet", "origin", &name])?;
        Ok(self.commit_of("FETCH_HEAD"))
    }

    fn locate(&self, revision: &Revision) -> Result<(String, Option<String>)> {
        let lacks = |what: &str| {
            Error::unavailable(format_args!(
                "repository {} has no {what}",
                git::redact(&self.remote.url)
            ))
        };
        let branch = match revision {
            Revision::Fixed(name) => {
                if name.starts_with("HEAD") {
                    self.run(&["fetch", "--quiet", "origin", "+HEAD:refs/remotes/origin/HEAD"])?;
                }
                // This clone has the remote's branches, but none of its own.
                let on_remote = || self.commit_of(&format!("refs/remotes/origin/{name}"));
                let commit = self.commit_of(name).or_else(on_remote);
                return Ok((
                    commit.ok_or_else(|| lacks(&format!("commit or tag {name:?}")))?,
                    None,
                ));
            }
            Revision::Branch(branch) | Revision::BranchOrNew(branch) => branch.clone(),
            Revision::Default => {
                let listing = self.run(&["ls-remote", "--symref", "origin", "HEAD"])?;
                listing
                    .strip_prefix("ref: refs/heads/")
                    .and_then(|rest| rest.split('\t').next())
                    .ok_or_else(|| lacks("default branch"))?
                    .to_owned()
            }
        };
        let known = reference(&format!("refs/remotes/origin/{branch}"))?;
        let commit = match (self.commit_of(&known), revision) {
            (Some(commit), _) => commit,
            (None, Revision::BranchOrNew(_)) => {
                let sign = if self.tree.committer.signs() { "--gpg-sign" } else { "--no-gpg-sign" };
                let commit = self
                    .common(&["commit-tree", sign, &self.run(&["mktree"])?], "Initial commit\n")?;
                self.run(&["push", "--quiet", "origin", &format!("{commit}:refs/heads/{branch}")])?;
                self.run(&["update-ref", &known, &commit])?;
                commit
            }
            (None, _) => return Err(lacks(&format!("branch {branch:?}"))),
        };
        Ok((commit, Some(branch)))
    }
}

/// Checks for a name that git will not take for an option, a pattern or a refspec.
pub(super) fn reference(name: &str) -> Result<String> {
    let is_valid = name.starts_with("refs/") && gix_validate::reference::name(name.into()).is_ok();
    is_valid.then(|| name.to_owned()).ok_or_else(|| {
        Error::invalid(format_args!("{name:?} is not a valid name for a branch or tag"))
    })
}

impl StepHost {
    pub(super) fn clone_into_trees(&self, cloning: &CloneOptions) -> Result<()> {
        let clone = self.empty_clone(&cloning.remote, self.committer(cloning.author.clone())?)?;
        let filter = if cloning.blobless { "--filter=blob:none" } else { "--no-filter" };
        clone.run(&[
            "fetch",
            "--quiet",
            "--tags",
            filter,
            "origin",
            "+refs/heads/*:refs/remotes/origin/*",
        ])?;
        // All are found before any is made, so that a failure leaves nothing in a retry's way.
        let places: Vec<_> = cloning
            .checkouts
            .iter()
            .map(|checkout| clone.locate(&checkout.revision))
            .collect::<Result<_>>()?;
        let (mut trees, mut made) = (self.trees(), Vec::new());
        let outcome = cloning.checkouts.iter().zip(places).try_for_each(|(checkout, place)| {
            self.make_directory(&checkout.path)?;
            if !self.list(&checkout.path)?.is_empty() {
                return Err(Error::unavailable(format_args!(
                    "{} already exists, and is not empty",
                    checkout.path
                )));
            }
            made.push(&checkout.path);
            trees.push(self.add_tree(&clone, checkout, place, cloning.submodules)?);
            Ok(())
        });
        if outcome.is_err() {
            return made.into_iter().try_for_each(|path| self.remove(path)).and(outcome);
        }
        self.remove_git_entries()?;
        fs::write(self.records(), serde_json::json!(trees).to_string())
            .map_err(about("the work directory"))
    }

    fn add_tree(
        &self,
        clone: &Git,
        checkout: &Checkout,
        (commit, branch): (String, Option<String>),
        submodules: bool,
    ) -> Result<Tree> {
        // git insists on a `.git` file for each tree, which thus stays out of the steps' reach.
        let anchor = self.new_directory()?;
        clone.run(&[
            "worktree",
            "add",
            "--quiet",
            "--no-checkout",
            "--detach",
            &anchor.to_string_lossy(),
            &commit,
        ])?;
        let metadata =
            clone.tree.metadata.join("worktrees").join(anchor.file_name().unwrap_or_default());
        let git = self.git(Tree {
            metadata,
            top: self.resolve(&checkout.path)?,
            branch,
            ..clone.tree.clone()
        })?;
        if !checkout.sparse.is_empty() {
            git.common(
                &["sparse-checkout", "set", "--cone", "--stdin"],
                &checkout.sparse.join("\n"),
            )?;
        }
        git.run(&["reset", "--quiet", "--hard"])?;
        if submodules {
            git.run(&["submodule", "--quiet", "update", "--init", "--recursive"])?;
        }
        Ok(git.tree)
    }

    pub(super) fn empty_clone(&self, remote: &Remote, committer: Committer) -> Result<Git<'_>> {
        let top = self.new_directory()?;
        let clone = self.git(Tree {
            remote: remote.clone(),
            committer,
            branch: None,
            metadata: top.join(".git"),
            top,
            here: None,
        })?;
        // A repository must use its remote's hash function, which the length of a hash tells.
        let listing = clone.run(&["ls-remote", "--heads", "origin"])?;
        let function = if listing.find('\t') == Some(64) { "sha256" } else { "sha1" };
        clone.run(&["init", "--quiet", "--template=", &format!("--object-format={function}")])?;
        Ok(clone)
    }

    /// Gives git at a path, in the innermost tree that holds it.
    pub(super) fn git_at(&self, path: &str) -> Result<Git<'_>> {
        let here = self.resolve(path)?;
        let holders = self.trees().into_iter().filter(|tree| here.starts_with(&tree.top));
        let tree = holders.max_by_key(|tree| tree.top.components().count());
        let tree = tree.ok_or_else(|| {
            Error::unavailable(format_args!("{path} is not in a checkout that git-clone made"))
        })?;
        self.remove_git_entries()?;
        self.git(Tree { here: Some(here), ..tree })
    }

    fn git(&self, tree: Tree) -> Result<Git<'_>> {
        Ok(Git {
            step_host: self,
            remote: self.keyring().remote(&tree.remote.url, tree.remote.insecure)?,
            tree,
        })
    }

    fn new_directory(&self) -> Result<PathBuf> {
        Ok(tempfile::Builder::new()
            .prefix("tree")
            .tempdir_in(self.root.join("git"))
            .map_err(about("the work directory"))?
            .keep())
    }

    fn trees(&self) -> Vec<Tree> {
        serde_json::from_slice(&fs::read(self.records()).unwrap_or_default()).unwrap_or_default()
    }

    fn records(&self) -> PathBuf {
        Path::join(&self.root, "git/trees.json")
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_name_is_valid_exactly_if_git_says_so() {
        let names = "main a/b -a @ a@b a.b é a{ HEAD a.lock a.lock/b a.locks .a a/.b a. a./b a..b \
                     a//b a/ /a a@{1} a:b +a:b a* a? a[ a^ a~1 a\\b a\tb a\nb a\x7f";
        for name in names.split(' ').chain(["", "a b"]).map(|name| format!("refs/heads/{name}")) {
            let verdict = Command::new("git").args(["check-ref-format", &name]).status().unwrap();
            assert_eq!(reference(&name).is_ok(), verdict.success(), "{name:?}");
        }
        assert!(reference("--upload-pack=a/b").is_err());
    }
}
