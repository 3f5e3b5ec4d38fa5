//! The APIs of git hosts, as far as they tell of repositories, branches and pull requests.

mod api;
mod azure;
mod batch;
mod bitbucket_cloud;
mod bitbucket_server;
mod codecommit;
mod gitea;
mod github;
mod gitlab;
mod pattern;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use strew_sdk::{Error, Map, Result, ResultExt, Value};

pub use self::api::Api;
pub use self::pattern::Pattern;

pub struct Repository {
    pub organization: String,
    pub name: String,
    /// A number or a string, as the provider has it.
    pub id: Value,
    pub url: String,
    pub default_branch: String,
    pub labels: Vec<String>,
}

pub struct Branch {
    pub name: String,
    pub sha: String,
}

pub struct PullRequest {
    pub number: i64,
    pub title: String,
    pub author: String,
    pub branch: String,
    pub target_branch: String,
    pub head_sha: String,
    /// None where Argo CD has a nil list, which `toJson` tells from an empty one.
    pub labels: Option<Vec<String>>,
}

/// A provider's block in an `scmProvider` generator.
pub trait Repositories {
    fn list(&self, api: &Api, clone_protocol: &str) -> Result<Vec<Repository>>;
    fn default_branch(&self, api: &Api, repository: &Repository) -> Result<Option<Branch>>;
    fn branches(&self, api: &Api, repository: &Repository) -> Result<Vec<Branch>>;
    fn has(&self, api: &Api, repository: &Repository, branch: &Branch, path: &str) -> Result<bool>;
}

/// A provider's block in a `pullRequest` generator.
pub trait PullRequests {
    /// None if there is no such repository.
    fn list(&self, api: &Api) -> Result<Option<Vec<PullRequest>>>;
}

/// The provider that a generator names.
pub struct Provider<T: ?Sized> {
    /// The key of its block.
    pub key: &'static str,
    pub api: Api,
    pub source: Box<T>,
}

/// A block's key, the host's name for its provider, and its reader.
type Choice<T> = (&'static str, &'static str, fn(&Value) -> Result<Box<T>>);

impl Provider<dyn Repositories> {
    pub fn of_repositories(blocks: &Map<String, Value>) -> Result<Self> {
        fn read<T>(block: &Value) -> Result<Box<dyn Repositories>>
        where
            T: Repositories + DeserializeOwned + 'static,
        {
            Ok(Box::new(T::deserialize(block)?))
        }
        Self::first_of(
            blocks,
            &[
                ("github", "github", read::<github::Organization>),
                ("gitlab", "gitlab", read::<gitlab::Group>),
                ("gitea", "gitea", read::<gitea::Organization>),
                ("bitbucketServer", "bitbucketServer", read::<bitbucket_server::Project>),
                ("azureDevOps", "azureDevOps", read::<azure::Project>),
                ("bitbucket", "bitbucket", read::<bitbucket_cloud::Workspace>),
                ("awsCodeCommit", "awsCodeCommit", read::<codecommit::Account>),
            ],
        )
    }
}

impl Provider<dyn PullRequests> {
    pub fn of_pull_requests(blocks: &Map<String, Value>) -> Result<Self> {
        fn read<T>(block: &Value) -> Result<Box<dyn PullRequests>>
        where
            T: PullRequests + DeserializeOwned + 'static,
        {
            Ok(Box::new(T::deserialize(block)?))
        }
        Self::first_of(
            blocks,
            &[
                ("github", "github", read::<github::Pulls>),
                ("gitlab", "gitlab", read::<gitlab::MergeRequests>),
                ("gitea", "gitea", read::<github::GiteaPulls>),
                ("bitbucketServer", "bitbucketServer", read::<bitbucket_server::Pulls>),
                ("bitbucket", "bitbucket", read::<bitbucket_cloud::Pulls>),
                ("azuredevops", "azureDevOps", read::<azure::Pulls>),
            ],
        )
    }
}

impl<T: ?Sized> Provider<T> {
    /// Of several blocks, Argo CD takes the first in this order.
    fn first_of(blocks: &Map<String, Value>, choices: &[Choice<T>]) -> Result<Self> {
        for &(key, provider, read) in choices {
            if let Some(block) = blocks.get(key).filter(|block| !block.is_null()) {
                let open =
                    || Ok(Self { key, source: read(block)?, api: Api::open(provider, block)? });
                return open().map_err(|error: Error| error).at(format_args!("/{key}"));
            }
        }
        let keys: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        Err(Error::invalid(format_args!("no provider is given: use one of {}", keys.join(", "))))
    }
}

impl PullRequest {
    fn has_labels(&self, wanted: &[String]) -> bool {
        wanted.iter().all(|label| self.labels.iter().flatten().any(|own| own == label))
    }
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

fn names(named: Option<Vec<Named>>) -> Vec<String> {
    named.into_iter().flatten().map(|each| each.name).collect()
}

fn clone_url(protocol: &str, ssh: String, https: String) -> Result<String> {
    match protocol {
        "" | "ssh" => Ok(ssh),
        "https" => Ok(https),
        _ => {
            Err(Error::invalid(format_args!("cloneProtocol {protocol:?} is neither ssh nor https")))
        }
    }
}

/// How both Bitbuckets give a repository's URLs.
#[derive(Deserialize)]
struct Links {
    clone: Vec<Link>,
}

#[derive(Deserialize)]
struct Link {
    name: String,
    href: String,
}

impl Links {
    fn href(&self, name: &str) -> String {
        let link = self.clone.iter().find(|link| link.name == name);
        link.map(|link| link.href.clone()).unwrap_or_default()
    }
}
