//! What steps do with checkouts.

use strew_sandbox::Error;
use strew_sandbox::step::{
    Author, CloneOptions, Comparison, Head, Integration, Remote, Repositories, Workspace,
};

use super::StepHost;
use super::checkouts::{self, Git};
use crate::Result;
use crate::settings::IntegrationPolicy;

/// How git and its servers say that a branch has moved under a push.
const OVERTAKEN: [&str; 4] =
    ["(fetch first)", "(non-fast-forward)", "cannot lock ref", "incorrect old value"];

impl Repositories for StepHost {
    fn check_out(&self, cloning: &CloneOptions) -> Result<()> {
        self.clone_into_trees(cloning)
    }

    fn describe(&self, path: &str) -> Result<Head> {
        let git = self.git_at(path)?;
        Ok(Head {
            commit: git.run(&["rev-parse", "HEAD"])?,
            url: git.tree.remote.url,
            branch: git.tree.branch,
        })
    }

    fn clear(&self, path: &str) -> Result<()> {
        let git = self.git_at(path)?;
        git.run(&["add", "--sparse", "."])?;
        git.run(&["rm", "-r", "--quiet", "--force", "--ignore-unmatch", "."])?;
        self.make_directory(path)
    }

    fn commit(&self, path: &str, message: &str, author: Option<Author>) -> Result<bool> {
        let mut git = self.git_at(path)?;
        git.run(&["add", "."])?;
        if git.run(&["diff", "--cached", "--name-only"])?.is_empty() {
            return Ok(false);
        }
        if author.is_some() {
            git.tree.committer = self.committer(author)?;
        }
        git.common(&["commit", "--quiet", "--file=-"], message).map(|_| true)
    }

    fn tag(&self, path: &str, name: &str, message: &str, force: bool) -> Result<()> {
        let git = self.git_at(path)?;
        let reference = checkouts::reference(&format!("refs/tags/{name}"))?;
        // A Promotion that has started over finds the tag that it pushed.
        if !force
            && git.commit_of(&reference).is_some_and(|tagged| Some(tagged) == git.commit_of("HEAD"))
        {
            return Ok(());
        }
        git.common(
            &[
                "tag",
                "--annotate",
                "--file=-",
                if force { "--force" } else { "--no-force" },
                "--",
                name,
            ],
            message,
        )
        .map(drop)
    }

    fn integrate(&self, path: &str, branch: &str) -> Result<Integration> {
        let git = self.git_at(path)?;
        // One branch at a time, so that two steps cannot each wait for the other's.
        self.branch.lock().take();
        let deadline = self.reader.window().deadline;
        let guard = self.services.branches.lock(&git.tree.remote.url, branch, deadline);
        let busy = || Error::unavailable("another Promotion is still pushing to the branch");
        *self.branch.lock() = Some(guard.ok_or_else(busy)?);
        let Some(theirs) = git.fetch(branch)? else { return Ok(Integration::Absent) };
        let rebases = match self.services.settings.git_push_integration_policy {
            IntegrationPolicy::AlwaysRebase => true,
            IntegrationPolicy::AlwaysMerge => false,
            _ if may_rebase(&git, &theirs)? => true,
            IntegrationPolicy::RebaseOrMerge => false,
            IntegrationPolicy::RebaseOrFail => return Ok(Integration::Unsafe),
        };
        let (verb, outcome) = match rebases {
            true => ("rebase", git.run(&["rebase", "--quiet", &theirs])),
            false => (
                "merge",
                git.run(&[
                    "merge",
                    "--quiet",
                    &format!("--message=Merge branch '{branch}'"),
                    &theirs,
                ]),
            ),
        };
        match outcome {
            Ok(_) => Ok(Integration::Done),
            Err(error) if git.run(&[verb, "--abort"]).is_err() => Err(error),
            // Kargo counts this one against the step's `retry`, and only a merge's as a failure.
            Err(_) if rebases => Err(Error::unavailable("merge conflict")),
            Err(_) => Ok(Integration::Conflict),
        }
    }

    fn follow(&self, path: &str, branch: &str, discard: bool) -> Result<bool> {
        let git = self.git_at(path)?;
        let Some(theirs) = git.fetch(branch)? else { return Ok(false) };
        let gist = |commit| git.run(&["show", "--no-patch", "--format=%T %P %B", commit]);
        if !discard && gist("HEAD")? != gist(&theirs)? {
            return Ok(false);
        }
        git.run(&["reset", "--quiet", if discard { "--hard" } else { "--soft" }, &theirs])
            .map(|_| true)
    }

    fn push(&self, path: &str, reference: &str, force: bool) -> Result<bool> {
        let (git, _until_pushed) = (self.git_at(path)?, self.branch.lock().take());
        let source = if reference.starts_with("refs/tags/") { reference } else { "HEAD" };
        match git.run(&[
            "push",
            "origin",
            &format!(
                "{}{source}:{}",
                if force { "+" } else { "" },
                checkouts::reference(reference)?
            ),
        ]) {
            Err(error) if OVERTAKEN.iter().any(|words| error.message.contains(words)) => Ok(false),
            outcome => outcome.map(|_| true),
        }
    }

    fn signer(&self, path: &str, commit: &str) -> Result<Option<String>> {
        let verdict = self.git_at(path)?.run(&[
            "show",
            "--no-patch",
            "--format=%G?%GS",
            "--end-of-options",
            commit,
        ])?;
        Ok(verdict.strip_prefix('G').map(str::to_owned))
    }

    fn compare(&self, remote: &Remote, branch: &str, other: &str) -> Result<Comparison> {
        let git = self.empty_clone(
            remote,
            self.committer(Some(Author {
                name: String::new(),
                email: String::new(),
                signing_key: None,
            }))?,
        )?;
        let tip = |branch| {
            git.fetch(branch)?.ok_or_else(|| {
                Error::unavailable(format_args!("the repository has no branch {branch:?}"))
            })
        };
        let (commit, other) = (tip(branch)?, tip(other)?);
        let show = |format, commit| git.run(&["show", "--no-patch", format, commit]);
        Ok(Comparison {
            message: show("--format=%B", &commit)?,
            differs: show("--format=%T", &commit)? != show("--format=%T", &other)?,
            commit: commit.clone(),
        })
    }
}

/// Whether a rebase is safe. It makes commits anew, and must neither drop a signature nor vouch
/// for what was unsigned.
fn may_rebase(git: &Git, onto: &str) -> Result<bool> {
    let expected = if git.tree.committer.signs() { "G" } else { "N" };
    Ok(git
        .run(&["log", "--format=%G?", &format!("{onto}..HEAD")])?
        .lines()
        .all(|signature| signature == expected))
}
