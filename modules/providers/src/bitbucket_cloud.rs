//! Bitbucket Cloud's REST API.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use strew_sdk::Result;

use crate::api::Get;
use crate::{
    Api, Branch, Links, Named, PullRequest, PullRequests, Repositories, Repository, clone_url,
};

#[derive(Deserialize)]
pub struct Workspace {
    owner: String,
}

#[derive(Deserialize)]
struct Page<T> {
    values: Vec<T>,
    next: Option<String>,
}

#[derive(Deserialize)]
struct Listed {
    uuid: String,
    slug: String,
    mainbranch: Option<Named>,
    links: Links,
}

#[derive(Deserialize)]
struct Head {
    name: String,
    target: Commit,
}

#[derive(Deserialize)]
struct Commit {
    hash: String,
}

impl From<Head> for Branch {
    fn from(head: Head) -> Self {
        Self { name: head.name, sha: head.target.hash }
    }
}

fn within<'a>(api: &'a Api, repository: &Repository, part: &str) -> Get<'a> {
    api.at(["repositories", &repository.organization, &repository.name, part])
}

/// 50 is the most that every listing allows.
fn pages<T: DeserializeOwned>(listing: &Get) -> Result<Option<Vec<T>>> {
    listing.clone().with("pagelen", 50).pages(|reply| {
        let Page { values, next } = reply.json()?;
        Ok((values, next.map(|url| listing.moved_to(url))))
    })
}

impl Repositories for Workspace {
    fn list(&self, api: &Api, protocol: &str) -> Result<Vec<Repository>> {
        let listing = api.at(["repositories", &self.owner]).with("role", "member");
        let listed: Vec<Listed> = listing.required(pages(&listing)?)?;
        let repositories = listed.into_iter().map(|each| {
            Ok(Repository {
                organization: self.owner.clone(),
                name: each.slug,
                id: each.uuid.into(),
                url: clone_url(protocol, each.links.href("ssh"), each.links.href("https"))?,
                default_branch: each.mainbranch.map(|branch| branch.name).unwrap_or_default(),
                labels: Vec::new(),
            })
        });
        repositories.collect()
    }

    fn default_branch(&self, api: &Api, repository: &Repository) -> Result<Option<Branch>> {
        if repository.default_branch.is_empty() {
            return Ok(None);
        }
        let head = within(api, repository, "refs").then(["branches"]);
        Ok(Some(head.then(repository.default_branch.split('/')).get::<Head>()?.into()))
    }

    fn branches(&self, api: &Api, repository: &Repository) -> Result<Vec<Branch>> {
        let listing = within(api, repository, "refs").then(["branches"]);
        Ok(listing.required(pages::<Head>(&listing)?)?.into_iter().map(Branch::from).collect())
    }

    fn has(&self, api: &Api, repository: &Repository, branch: &Branch, path: &str) -> Result<bool> {
        let item = within(api, repository, "src").then([&*branch.sha]).then(path.split('/'));
        item.with("format", "meta").exists()
    }
}

#[derive(Deserialize)]
pub struct Pulls {
    owner: String,
    repo: String,
}

#[derive(Deserialize)]
struct Pull {
    id: i64,
    title: String,
    author: Option<Author>,
    source: End,
    destination: End,
}

#[derive(Deserialize)]
struct Author {
    /// Apps have none.
    nickname: Option<String>,
}

#[derive(Deserialize)]
struct End {
    branch: Named,
    commit: Option<Commit>,
}

impl PullRequests for Pulls {
    fn list(&self, api: &Api) -> Result<Option<Vec<PullRequest>>> {
        let convert = |pull: Pull| PullRequest {
            number: pull.id,
            title: pull.title,
            author: pull.author.and_then(|author| author.nickname).unwrap_or_default(),
            branch: pull.source.branch.name,
            target_branch: pull.destination.branch.name,
            head_sha: pull.source.commit.map(|commit| commit.hash).unwrap_or_default(),
            labels: None,
        };
        let pulls = pages(&api.at(["repositories", &self.owner, &self.repo, "pullrequests"]))?;
        Ok(pulls.map(|pulls| pulls.into_iter().map(convert).collect()))
    }
}
