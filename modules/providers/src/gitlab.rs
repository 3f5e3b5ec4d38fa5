//! GitLab's REST API.

use serde::Deserialize;
use strew_sdk::Result;

use crate::api::Get;
use crate::{Api, Branch, PullRequest, PullRequests, Repositories, Repository, clone_url};

const PAGE: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    group: String,
    #[serde(default)]
    include_subgroups: bool,
    include_shared_projects: Option<bool>,
    #[serde(default)]
    include_archived_repos: bool,
    #[serde(default)]
    topic: String,
}

#[derive(Deserialize)]
struct Project {
    id: i64,
    path: String,
    namespace: Namespace,
    ssh_url_to_repo: String,
    http_url_to_repo: String,
    default_branch: Option<String>,
    topics: Option<Vec<String>>,
    /// What topics were called before GitLab 14.
    tag_list: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Namespace {
    full_path: String,
}

#[derive(Deserialize)]
pub struct Head {
    name: String,
    commit: Commit,
}

#[derive(Deserialize)]
struct Commit {
    id: String,
}

impl From<Head> for Branch {
    fn from(head: Head) -> Self {
        Self { name: head.name, sha: head.commit.id }
    }
}

fn within<'a>(api: &'a Api, repository: &Repository, part: &str) -> Get<'a> {
    api.at(["projects", &repository.id.to_string(), "repository", part])
}

impl Repositories for Group {
    fn list(&self, api: &Api, protocol: &str) -> Result<Vec<Repository>> {
        let mut listing = (api.at(["groups", &self.group, "projects"]))
            .with("include_subgroups", self.include_subgroups)
            .with("with_shared", self.include_shared_projects.unwrap_or(true))
            .with("topic", &self.topic);
        if self.include_archived_repos {
            listing = listing.with("archived", true);
        }
        let projects: Vec<Project> = listing.required(listing.numbered_pages("per_page", PAGE)?)?;
        let repositories = projects.into_iter().map(|each| {
            let topics = each.topics.filter(|topics| !topics.is_empty());
            Ok(Repository {
                organization: each.namespace.full_path,
                name: each.path,
                id: each.id.into(),
                url: clone_url(protocol, each.ssh_url_to_repo, each.http_url_to_repo)?,
                default_branch: each.default_branch.unwrap_or_default(),
                labels: topics.or(each.tag_list).unwrap_or_default(),
            })
        });
        repositories.collect()
    }

    fn default_branch(&self, api: &Api, repository: &Repository) -> Result<Option<Branch>> {
        if repository.default_branch.is_empty() {
            return Ok(None);
        }
        let head = within(api, repository, "branches").then([&*repository.default_branch]);
        Ok(head.find::<Head>()?.map(Branch::from))
    }

    /// A project may have no repository.
    fn branches(&self, api: &Api, repository: &Repository) -> Result<Vec<Branch>> {
        let heads = within(api, repository, "branches").numbered_pages::<Head>("per_page", PAGE)?;
        Ok(heads.into_iter().flatten().map(Branch::from).collect())
    }

    fn has(&self, api: &Api, repository: &Repository, branch: &Branch, path: &str) -> Result<bool> {
        let file = within(api, repository, "files").then([path]).with("ref", &branch.name);
        let folder = within(api, repository, "tree").with("path", path).with("ref", &branch.name);
        Ok(file.exists()? || folder.exists()?)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MergeRequests {
    project: String,
    #[serde(default)]
    labels: Vec<String>,
    #[serde(default)]
    pull_request_state: String,
}

#[derive(Deserialize)]
struct MergeRequest {
    iid: i64,
    title: String,
    author: Option<Author>,
    source_branch: String,
    target_branch: String,
    /// None if the source branch never had a commit.
    sha: Option<String>,
    labels: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Author {
    username: String,
}

impl PullRequests for MergeRequests {
    fn list(&self, api: &Api) -> Result<Option<Vec<PullRequest>>> {
        let mut listing = api.at(["projects", &self.project, "merge_requests"]);
        for (key, value) in
            [("labels", &self.labels.join(",")), ("state", &self.pull_request_state)]
        {
            if !value.is_empty() {
                listing = listing.with(key, value);
            }
        }
        let convert = |request: MergeRequest| PullRequest {
            number: request.iid,
            title: request.title,
            author: request.author.map(|author| author.username).unwrap_or_default(),
            branch: request.source_branch,
            target_branch: request.target_branch,
            head_sha: request.sha.unwrap_or_default(),
            labels: request.labels,
        };
        let requests = listing.numbered_pages("per_page", PAGE)?;
        Ok(requests.map(|requests| requests.into_iter().map(convert).collect()))
    }
}
