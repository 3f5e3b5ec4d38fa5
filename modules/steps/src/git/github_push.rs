//! Has GitHub make each commit anew, so that it signs them.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::Deserialize;
use strew_sdk::step::{Outcome, StepContext, repositories};
use strew_sdk::{Error, Result, Value, json};

use super::providers::{Api, Provider, escaped_path};
use super::push::Target;
use crate::Perform;
use crate::config::{Text, at_most_one};

configs! {
    pub struct GitHubPush { path: Text } + {
        generate_target_branch: bool,
        target_branch: String,
        force: bool,
        max_attempts: Option<NonZeroU32>,
        #[serde(rename = "insecureSkipTLSVerify")]
        insecure: bool,
        /// The host sets it, whatever the step says.
        operator: Policy,
    }
    #[derive(Default)]
    struct Policy { max_revisions: usize, verify_untrusted_commits: bool }
}

#[derive(Deserialize)]
struct Comparison {
    status: String,
    total_commits: usize,
    merge_base_commit: Named,
    commits: Vec<Commit>,
}

#[derive(Deserialize)]
struct Named {
    sha: String,
}

#[derive(Deserialize)]
struct Commit {
    sha: String,
    parents: Vec<Named>,
    commit: Content,
}

#[derive(Deserialize)]
struct Content {
    message: String,
    tree: Named,
    author: Value,
    committer: Value,
}

impl Perform for GitHubPush {
    fn fault(&self) -> Option<String> {
        at_most_one([
            ("generateTargetBranch", self.generate_target_branch),
            ("targetBranch", !self.target_branch.is_empty()),
        ])
    }

    fn perform(self, context: &StepContext) -> Result<Outcome> {
        let target = Target::new(
            &self.path,
            &self.target_branch,
            self.generate_target_branch,
            self.force,
            context,
        )?;
        let api = Api::new(
            &repositories::describe(&self.path)?.url,
            Some(Provider::GitHub),
            self.insecure,
        )?;
        let staging = format!("refs/kargo/staging/{}", context.promotion);
        let outcome = target.deliver(self.max_attempts, Some(Provider::GitHub), || {
            repositories::push(&self.path, &staging, true)?;
            Ok(self.replay(&api, &target)?
                && repositories::follow(&self.path, &target.branch, true)?)
        });
        // One that is left behind does no harm.
        api.send("DELETE", &format!("/git/{}", escaped_path(&staging)), None).ok();
        outcome
    }
}

impl GitHubPush {
    /// False if the branch has moved on.
    fn replay(&self, api: &Api, target: &Target) -> Result<bool> {
        let tip = |branch: &str| -> Result<Option<String>> {
            let reply =
                api.send("GET", &format!("/git/ref/heads/{}", escaped_path(branch)), None)?;
            let object = (reply.status != 404).then(|| api.read::<Value>(&reply)).transpose()?;
            Ok(object.and_then(|it| it["object"]["sha"].as_str().map(Into::into)))
        };
        let (head, existing) = (repositories::describe(&self.path)?, tip(&target.branch)?);
        let base = match (&existing, &head.branch) {
            (None, Some(own)) => tip(own)?,
            _ => existing.clone(),
        };
        let base = base.ok_or("the remote has neither the target branch nor the checkout's own")?;
        let comparison: Comparison =
            api.get(&format!("/compare/{base}...{}?per_page=250", head.commit))?;
        if matches!(&*comparison.status, "behind" | "diverged") && !target.force {
            return Ok(false);
        }
        if comparison.total_commits > self.operator.max_revisions.min(comparison.commits.len()) {
            let (count, limit) = (comparison.total_commits, self.operator.max_revisions);
            return Err(Error::invalid(format_args!(
                "{count} commits exceed the configured maximum of {limit}"
            )));
        }
        let sha = self.recreate(api, comparison)?;
        let reply = match existing {
            Some(_) => api.send(
                "PATCH",
                &format!("/git/refs/heads/{}", escaped_path(&target.branch)),
                Some(json!({"sha": sha, "force": target.force})),
            ),
            None => api.send(
                "POST",
                "/git/refs",
                Some(json!({"ref": format!("refs/heads/{}", target.branch), "sha": sha})),
            ),
        }?;
        Ok(reply.status != 422 && api.read::<Value>(&reply).map(|_| true)?)
    }

    /// Gives the last new commit.
    fn recreate(&self, api: &Api, comparison: Comparison) -> Result<String> {
        let (mut last, mut copies) = (comparison.merge_base_commit.sha, BTreeMap::new());
        for Commit { sha, parents, commit } in comparison.commits {
            let parents: Vec<_> = match &parents[..] {
                [] | [_] => vec![&last],
                merged => merged
                    .iter()
                    .map(|parent| copies.get(&parent.sha).unwrap_or(&parent.sha))
                    .collect(),
            };
            let mut copy =
                json!({"message": commit.message, "tree": commit.tree.sha, "parents": parents});
            let [name, email] =
                ["name", "email"].map(|key| commit.author[key].as_str().unwrap_or_default());
            let author = format!("{name} <{email}>");
            // GitHub signs only a commit that names nobody.
            match repositories::signer(&self.path, &sha)? {
                None if !self.operator.verify_untrusted_commits => {
                    (copy["author"], copy["committer"]) = (commit.author, commit.committer)
                }
                signer if signer.as_ref() == Some(&author) => {}
                _ => {
                    copy["message"] =
                        format!("{}\n\nCo-authored-by: {author}", commit.message).into()
                }
            }
            last = api.ask::<Named>("POST", "/git/commits", copy)?.sha;
            copies.insert(sha, last.clone());
        }
        Ok(last)
    }
}
