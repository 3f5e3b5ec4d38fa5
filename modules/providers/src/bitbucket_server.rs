//! The REST API of Bitbucket Server and Data Center.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use strew_sdk::Result;

use crate::api::Get;
use crate::{
    Api, Branch, Links, Named, PullRequest, PullRequests, Repositories, Repository, clone_url,
};

#[derive(Deserialize)]
pub struct Project {
    project: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    values: Vec<T>,
    is_last_page: bool,
    next_page_start: Option<u64>,
}

#[derive(Deserialize)]
struct Listed {
    id: i64,
    name: String,
    project: Keyed,
    links: Links,
}

#[derive(Deserialize)]
struct Keyed {
    key: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Head {
    display_id: String,
    #[serde(default)]
    latest_commit: String,
}

impl From<Head> for Branch {
    fn from(head: Head) -> Self {
        Self { name: head.display_id, sha: head.latest_commit }
    }
}

fn repositories<'a>(api: &'a Api, project: &str) -> Get<'a> {
    api.at(["api", "1.0", "projects", project, "repos"])
}

/// By name and not by slug, as in Argo CD, which so passes over a repository where they differ.
fn within<'a>(api: &'a Api, repository: &Repository, part: &str) -> Get<'a> {
    repositories(api, &repository.organization).then([&repository.name, part])
}

fn pages<T: DeserializeOwned>(listing: &Get) -> Result<Option<Vec<T>>> {
    let first = listing.clone().with("limit", 100);
    first.pages(|reply| match reply.json()? {
        Page { values, is_last_page: true, .. } => Ok((values, None)),
        Page { values, next_page_start: Some(start), .. } => {
            Ok((values, Some(first.clone().with("start", start))))
        }
        _ => Err(reply.fault("is not the last page, and names no next one")),
    })
}

impl Repositories for Project {
    fn list(&self, api: &Api, protocol: &str) -> Result<Vec<Repository>> {
        let listing = repositories(api, &self.project);
        let listed: Vec<Listed> = listing.required(pages(&listing)?)?;
        let repositories = listed.into_iter().map(|each| {
            Ok(Repository {
                organization: each.project.key,
                name: each.name,
                id: each.id.into(),
                url: clone_url(protocol, each.links.href("ssh"), each.links.href("http"))?,
                default_branch: String::new(),
                labels: Vec::new(),
            })
        });
        repositories.collect()
    }

    fn default_branch(&self, api: &Api, repository: &Repository) -> Result<Option<Branch>> {
        let reply = within(api, repository, "branches").then(["default"]).send()?;
        match reply.response.status {
            // The repository is empty, or lacks the branch that it names.
            204 | 404 => Ok(None),
            _ => Ok(Some(reply.json::<Head>()?.into())),
        }
    }

    fn branches(&self, api: &Api, repository: &Repository) -> Result<Vec<Branch>> {
        if self.default_branch(api, repository)?.is_none() {
            return Ok(Vec::new());
        }
        let listing = within(api, repository, "branches");
        Ok(listing.required(pages::<Head>(&listing)?)?.into_iter().map(Branch::from).collect())
    }

    fn has(&self, api: &Api, repository: &Repository, branch: &Branch, path: &str) -> Result<bool> {
        let item = within(api, repository, "browse").then(path.split('/'));
        item.with("at", &branch.name).with("type", true).exists()
    }
}

#[derive(Deserialize)]
pub struct Pulls {
    project: String,
    repo: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pull {
    id: i64,
    title: String,
    author: Option<Participant>,
    from_ref: Head,
    to_ref: Head,
}

#[derive(Deserialize)]
struct Participant {
    user: Named,
}

impl PullRequests for Pulls {
    fn list(&self, api: &Api) -> Result<Option<Vec<PullRequest>>> {
        let convert = |pull: Pull| PullRequest {
            number: pull.id,
            title: pull.title,
            author: pull.author.map(|author| author.user.name).unwrap_or_default(),
            branch: pull.from_ref.display_id,
            target_branch: pull.to_ref.display_id,
            head_sha: pull.from_ref.latest_commit,
            labels: Some(Vec::new()),
        };
        let pulls = pages(&repositories(api, &self.project).then([&self.repo, "pull-requests"]))?;
        Ok(pulls.map(|pulls| pulls.into_iter().map(convert).collect()))
    }
}
