//! The steps for git repositories and their providers.

mod github_push;
mod providers;
mod pull_requests;
mod push;

use strew_sdk::step::repositories::{self, Cloning, Remote, Revision};
use strew_sdk::step::{Outcome, StepContext};
use strew_sdk::{Map, Result, ResultExt, json};

pub use self::github_push::GitHubPush;
pub use self::pull_requests::{AwaitPullRequest, MergePullRequest, OpenPullRequest};
pub use self::push::Push;
use crate::Perform;
use crate::config::{Several, Text, at_most_one, fault_among, given, strings};

configs! {
    pub struct Clone {
        #[serde(rename = "repoURL")]
        repo_url: Text,
        checkout: Several<Checkout>,
    } + {
        #[serde(rename = "insecureSkipTLSVerify")]
        insecure: bool,
        recurse_submodules: bool,
        blobless: bool,
        author: Option<Author>,
    }
    struct Checkout { path: Text } + { r#as: String, branch: String, commit: String, tag: String, create: bool, sparse: Several<Text> }
    struct Author { name: Text, email: Text } + { signing_key: String }
    pub struct Clear { path: Text }
    pub struct Commit { path: Text, message: Text } + { author: Option<Author> }
}

/// Unlike the others, Kargo lets this one have fields that mean nothing.
#[derive(serde::Deserialize)]
pub struct Tag {
    path: Text,
    tag: Text,
    message: Text,
    #[serde(default)]
    force: bool,
}

impl Perform for Clone {
    fn fault(&self) -> Option<String> {
        fault_among("checkout", &self.checkout, |it| {
            let namesakes = self.checkout.iter().filter(|other| other.r#as == it.r#as);
            if !it.r#as.is_empty() && namesakes.count() > 1 {
                return Some(format!("duplicate checkout alias {:?}", it.r#as));
            }
            at_most_one(
                [("branch", &it.branch), ("commit", &it.commit), ("tag", &it.tag)]
                    .map(|(name, text)| (name, !text.is_empty())),
            )
        })
    }

    fn perform(self, _: &StepContext) -> Result<Outcome> {
        repositories::clone(&Cloning {
            remote: Remote { url: self.repo_url.to_string(), insecure: self.insecure },
            author: self.author.map(Into::into),
            blobless: self.blobless,
            submodules: self.recurse_submodules,
            checkouts: self.checkout.iter().map(Into::into).collect(),
        })?;
        let commit = |it: &Checkout| {
            Ok((
                given(&it.r#as).unwrap_or(&it.path).into(),
                repositories::describe(&it.path)?.commit.into(),
            ))
        };
        let commits = self.checkout.iter().map(commit).collect::<Result<Map<_, _>>>()?;
        Outcome::succeeded().with_output(&json!({"commits": commits}))
    }
}

impl Perform for Clear {
    fn perform(self, _: &StepContext) -> Result<Outcome> {
        repositories::clear(&self.path).map(|()| Outcome::succeeded())
    }
}

impl Perform for Commit {
    fn perform(self, _: &StepContext) -> Result<Outcome> {
        let is_new =
            repositories::commit(&self.path, &self.message, self.author.map(Into::into).as_ref())?;
        with_head(if is_new { Outcome::succeeded() } else { Outcome::skipped() }, &self.path)
    }
}

impl Perform for Tag {
    fn perform(self, _: &StepContext) -> Result<Outcome> {
        repositories::tag(&self.path, &self.tag, &self.message, self.force)
            .context(format_args!("error creating tag {}", self.tag))?;
        with_head(Outcome::succeeded(), &self.path)
    }
}

fn with_head(outcome: Outcome, path: &str) -> Result<Outcome> {
    outcome.with_output(&json!({"commit": repositories::describe(path)?.commit}))
}

impl From<&Checkout> for repositories::Checkout {
    fn from(checkout: &Checkout) -> Self {
        let revision =
            match (given(&checkout.branch), given(&checkout.commit).or(given(&checkout.tag))) {
                (Some(branch), _) if checkout.create => Revision::BranchOrNew(branch.into()),
                (Some(branch), _) => Revision::Branch(branch.into()),
                (None, fixed) => {
                    fixed.map_or(Revision::Default, |fixed| Revision::Fixed(fixed.into()))
                }
            };
        Self { path: checkout.path.to_string(), revision, sparse: strings(&checkout.sparse) }
    }
}

impl From<Author> for repositories::Author {
    fn from(Author { name, email, signing_key }: Author) -> Self {
        Self {
            name: name.to_string(),
            email: email.to_string(),
            signing_key: given(&signing_key).map(Into::into),
        }
    }
}
