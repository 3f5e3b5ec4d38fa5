//! GitHub's REST API, and the pull requests of Gitea, which have the same shape.

use serde::Deserialize;
use strew_sdk::Result;

use crate::api::Get;
use crate::{
    Api, Branch, Named, PullRequest, PullRequests, Repositories, Repository, clone_url, gitea,
    names,
};

const PAGE: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Organization {
    organization: String,
    #[serde(default)]
    exclude_archived_repos: bool,
}

#[derive(Deserialize)]
struct Listed {
    id: i64,
    name: String,
    owner: User,
    ssh_url: String,
    clone_url: String,
    default_branch: String,
    topics: Option<Vec<String>>,
    #[serde(default)]
    archived: bool,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
struct Head {
    name: String,
    commit: Commit,
}

#[derive(Deserialize)]
struct Commit {
    sha: String,
}

impl From<Head> for Branch {
    fn from(head: Head) -> Self {
        Self { name: head.name, sha: head.commit.sha }
    }
}

fn within<'a>(api: &'a Api, repository: &Repository, part: &str) -> Get<'a> {
    api.at(["repos", &repository.organization, &repository.name, part])
}

impl Repositories for Organization {
    fn list(&self, api: &Api, protocol: &str) -> Result<Vec<Repository>> {
        let listing = api.at(["orgs", &self.organization, "repos"]);
        let listed: Vec<Listed> = listing.required(listing.numbered_pages("per_page", PAGE)?)?;
        let kept =
            listed.into_iter().filter(|each| !(each.archived && self.exclude_archived_repos));
        kept.map(|each| {
            Ok(Repository {
                organization: each.owner.login,
                name: each.name,
                id: each.id.into(),
                url: clone_url(protocol, each.ssh_url, each.clone_url)?,
                default_branch: each.default_branch,
                labels: each.topics.unwrap_or_default(),
            })
        })
        .collect()
    }

    /// An empty repository names a default branch that it does not have.
    fn default_branch(&self, api: &Api, repository: &Repository) -> Result<Option<Branch>> {
        let head = within(api, repository, "branches").then([&*repository.default_branch]);
        Ok(head.find::<Head>()?.map(Branch::from))
    }

    fn branches(&self, api: &Api, repository: &Repository) -> Result<Vec<Branch>> {
        let listing = within(api, repository, "branches");
        let heads: Vec<Head> = listing.required(listing.numbered_pages("per_page", PAGE)?)?;
        Ok(heads.into_iter().map(Branch::from).collect())
    }

    fn has(&self, api: &Api, repository: &Repository, branch: &Branch, path: &str) -> Result<bool> {
        within(api, repository, "contents").then(path.split('/')).with("ref", &branch.name).exists()
    }
}

#[derive(Deserialize)]
pub struct Pulls {
    owner: String,
    repo: String,
    #[serde(default)]
    labels: Vec<String>,
}

#[derive(Deserialize)]
pub struct GiteaPulls(Pulls);

#[derive(Deserialize)]
struct Pull {
    number: i64,
    title: String,
    /// None once the account is deleted.
    user: Option<User>,
    head: End,
    base: End,
    labels: Option<Vec<Named>>,
}

#[derive(Deserialize)]
struct End {
    r#ref: String,
    sha: String,
}

impl Pulls {
    fn open(&self, api: &Api, size_key: &str, size: usize) -> Result<Option<Vec<PullRequest>>> {
        let listing = api.at(["repos", &self.owner, &self.repo, "pulls"]).with("state", "open");
        let Some(pulls) = listing.numbered_pages::<Pull>(size_key, size)? else { return Ok(None) };
        let pulls = pulls.into_iter().map(|pull| PullRequest {
            number: pull.number,
            title: pull.title,
            author: pull.user.map(|user| user.login).unwrap_or_default(),
            branch: pull.head.r#ref,
            target_branch: pull.base.r#ref,
            head_sha: pull.head.sha,
            labels: Some(names(pull.labels)).filter(|labels| !labels.is_empty()),
        });
        Ok(Some(pulls.filter(|pull| pull.has_labels(&self.labels)).collect()))
    }
}

impl PullRequests for Pulls {
    fn list(&self, api: &Api) -> Result<Option<Vec<PullRequest>>> {
        self.open(api, "per_page", PAGE)
    }
}

impl PullRequests for GiteaPulls {
    fn list(&self, api: &Api) -> Result<Option<Vec<PullRequest>>> {
        self.0.open(api, "limit", gitea::PAGE)
    }
}
