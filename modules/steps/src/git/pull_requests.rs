use std::num::NonZeroU64;

use strew_sdk::step::repositories::{self, Remote};
use strew_sdk::step::{Outcome, StepContext};
use strew_sdk::{Result, ResultExt, Value, json};

use super::providers::{Api, Proposal, Provider, PullRequest, State};
use crate::Perform;
use crate::config::{Interval, Text, given, interval_or, strings};

configs! {
    pub struct OpenPullRequest {
        #[serde(rename = "repoURL")]
        repo_url: Text,
        source_branch: Text,
        target_branch: Text,
    } + {
        provider: Option<Provider>,
        #[serde(rename = "insecureSkipTLSVerify")]
        insecure: bool,
        title: Text,
        description: Text,
        labels: Vec<Text>,
        /// Kargo still accepts it, and no longer acts on it. It shapes the error for a missing branch.
        create_target_branch: bool,
    }
    pub struct AwaitPullRequest {
        #[serde(rename = "repoURL")]
        repo_url: Text,
        pr_number: NonZeroU64,
    } + {
        provider: Option<Provider>,
        #[serde(rename = "insecureSkipTLSVerify")]
        insecure: bool,
        poll_interval: Option<Interval>,
    }
    pub struct MergePullRequest {
        #[serde(rename = "repoURL")]
        repo_url: Text,
        pr_number: NonZeroU64,
    } + {
        provider: Option<Provider>,
        #[serde(rename = "insecureSkipTLSVerify")]
        insecure: bool,
        poll_interval: Option<Interval>,
        wait: bool,
        merge_method: Text,
    }
}

impl Perform for OpenPullRequest {
    fn perform(self, context: &StepContext) -> Result<Outcome> {
        let earlier: Value = serde_json::from_str(&context.previous_output)?;
        if earlier["pr"]["id"].is_number() {
            return Outcome::succeeded().with_output(&earlier);
        }
        let (source, target) = (&*self.source_branch, &*self.target_branch);
        let remote = Remote { url: self.repo_url.to_string(), insecure: self.insecure };
        let hint = if self.create_target_branch {
            " (createTargetBranch has no effect: use git-clone's create)"
        } else {
            ""
        };
        let comparison = repositories::compare(&remote, source, target)
            .context(format_args!("error comparing branches{hint}"))?;
        let forge = Api::new(&self.repo_url, self.provider, self.insecure)?.forge();
        let existing = forge
            .between(source, target)
            .context("error determining if pull request already exists")?;
        // Bitbucket abbreviates its hashes.
        let is_ours = |it: &PullRequest| {
            it.state == State::Open
                && given(&it.head).is_some_and(|head| comparison.commit.starts_with(head))
        };
        let request = match existing.into_iter().filter(is_ours).max_by_key(|it| it.number) {
            Some(adopted) => adopted,
            None if !comparison.differs => return Ok(Outcome::skipped()),
            None => forge
                .open(&self.proposal(&comparison.message, context))
                .context("error creating pull request")?,
        };
        Outcome::succeeded().with_output(&json!({"pr": {"id": request.number, "url": request.url}}))
    }
}

impl OpenPullRequest {
    fn proposal<'a>(&'a self, message: &'a str, context: &StepContext) -> Proposal<'a> {
        let (title, body) = match self.title.given() {
            Some(title) => (title, message),
            None => message.split_once('\n').unwrap_or((message, "")),
        };
        let StepContext { ui_url, project, stage, .. } = context;
        let link = given(ui_url)
            .map(|root| format!("\n\n[View in Kargo UI]({root}/project/{project}/stage/{stage})"));
        let description =
            format!("{}{}", self.description.given().unwrap_or(body), link.unwrap_or_default());
        Proposal {
            source: &self.source_branch,
            target: &self.target_branch,
            title,
            description,
            labels: strings(&self.labels),
        }
    }
}

impl Perform for AwaitPullRequest {
    fn perform(self, _: &StepContext) -> Result<Outcome> {
        let number = self.pr_number.get();
        let forge = Api::new(&self.repo_url, self.provider, self.insecure)?.forge();
        let PullRequest { url, state, merge_commit, .. } =
            forge.get(number).context(format_args!("error getting pull request {number}"))?;
        let mut output = json!({"pr": {"id": number, "url": url, "open": state == State::Open, "merged": state == State::Merged}});
        if let Some(commit) = merge_commit {
            output["commit"] = commit.into();
        }
        let outcome = match state {
            State::Open => {
                Outcome::waiting(format_args!("waiting for pull request {url} to be merged"))
                    .polling(interval_or(self.poll_interval, 30))
            }
            State::Merged => Outcome::succeeded(),
            State::Closed => Outcome::failed(format_args!(
                "pull request {number} was closed without being merged"
            )),
        };
        outcome.with_output(&output)
    }
}

impl Perform for MergePullRequest {
    fn perform(self, _: &StepContext) -> Result<Outcome> {
        let number = self.pr_number.get();
        let forge = Api::new(&self.repo_url, self.provider, self.insecure)?.forge();
        let merged = forge.get(number).and_then(|request| match request.state {
            State::Open if forge.merge(&request, self.merge_method.given())? => forge.get(number),
            _ => Ok(request),
        });
        Ok(match merged.map(|request| (request.state, request.merge_commit)) {
            Ok((State::Merged, commit)) => {
                Outcome::succeeded().with_output(&json!({"commit": commit.unwrap_or_default()}))?
            }
            Ok((State::Open, _)) if self.wait => Outcome::waiting(format_args!(
                "waiting for pull request {number} to be ready to merge"
            ))
            .polling(interval_or(self.poll_interval, 10)),
            Ok((State::Open, _)) => Outcome::failed(format_args!(
                "pull request {number} is not ready to merge and wait is disabled"
            )),
            Ok((State::Closed, _)) => {
                Outcome::failed(format_args!("pull request {number} is closed but not merged"))
            }
            Err(error) => Outcome::failed(format_args!(
                "error merging pull request {number}: {}",
                error.message
            )),
        })
    }
}
