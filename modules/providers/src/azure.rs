//! Azure DevOps's REST API.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use strew_sdk::Result;

use crate::api::{Get, Reply};
use crate::{Api, Branch, Named, PullRequest, PullRequests, Repositories, Repository, names};

/// The newest that Azure DevOps Server 2019 has.
const VERSION: &str = "5.0";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Project {
    organization: String,
    team_project: String,
}

#[derive(Deserialize)]
struct List<T> {
    value: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Refusal {
    type_key: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    id: String,
    name: String,
    remote_url: Option<String>,
    default_branch: Option<String>,
}

#[derive(Deserialize)]
struct Head {
    name: String,
    commit: Commit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Commit {
    commit_id: String,
}

impl From<Head> for Branch {
    fn from(head: Head) -> Self {
        Self { name: head.name, sha: head.commit.commit_id }
    }
}

fn git<'a>(api: &'a Api, organization: &str, project: &str, part: &str) -> Get<'a> {
    api.at([organization, project, "_apis", "git", part])
}

fn short_name(reference: &str) -> String {
    reference.replacen("refs/heads/", "", 1)
}

fn is_refused(reply: &Reply, prefix: &str) -> bool {
    reply.explanation().is_some_and(|Refusal { type_key }| type_key.starts_with(prefix))
}

impl Project {
    fn repositories<'a>(&self, api: &'a Api) -> Get<'a> {
        git(api, &self.organization, &self.team_project, "repositories")
    }

    /// None for a repository that is disabled.
    fn heads<T: DeserializeOwned>(
        &self,
        api: &Api,
        repository: &Repository,
        name: Option<&str>,
    ) -> Result<Option<T>> {
        let heads = self.repositories(api).then([&repository.name, "stats", "branches"]);
        let heads = name.into_iter().fold(heads, |heads, name| heads.with("name", name));
        let reply = heads.with("api-version", VERSION).send()?;
        if is_refused(&reply, "GitRepositoryNotFoundException") {
            Ok(None)
        } else {
            reply.json().map(Some)
        }
    }
}

impl Repositories for Project {
    /// There is one URL, whatever the protocol.
    fn list(&self, api: &Api, _: &str) -> Result<Vec<Repository>> {
        let listed: List<Listed> = self.repositories(api).with("api-version", VERSION).get()?;
        let repositories = listed.value.into_iter().filter_map(|each| {
            Some(Repository {
                organization: self.organization.clone(),
                name: each.name,
                id: each.id.into(),
                url: each.remote_url?,
                default_branch: short_name(&each.default_branch?),
                labels: Vec::new(),
            })
        });
        Ok(repositories.collect())
    }

    fn default_branch(&self, api: &Api, repository: &Repository) -> Result<Option<Branch>> {
        Ok(self.heads::<Head>(api, repository, Some(&repository.default_branch))?.map(Branch::from))
    }

    fn branches(&self, api: &Api, repository: &Repository) -> Result<Vec<Branch>> {
        let heads = self.heads::<List<Head>>(api, repository, None)?;
        Ok(heads.into_iter().flat_map(|heads| heads.value).map(Branch::from).collect())
    }

    fn has(&self, api: &Api, repository: &Repository, branch: &Branch, path: &str) -> Result<bool> {
        let id = repository.id.as_str().unwrap_or_default();
        let item = self.repositories(api).then([id, "items"]).with("path", path);
        let item = item.with("versionDescriptor.version", &branch.name);
        let reply = item.with("api-version", VERSION).send()?;
        if is_refused(&reply, "GitItemNotFoundException") {
            Ok(false)
        } else {
            reply.check().map(|()| true)
        }
    }
}

#[derive(Deserialize)]
pub struct Pulls {
    organization: String,
    project: String,
    repo: String,
    #[serde(default)]
    labels: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pull {
    pull_request_id: i64,
    title: String,
    created_by: Identity,
    repository: Named,
    source_ref_name: String,
    target_ref_name: String,
    /// None until the server has tried a merge.
    last_merge_source_commit: Option<Commit>,
    labels: Option<Vec<Named>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Identity {
    #[serde(default)]
    unique_name: String,
}

impl PullRequests for Pulls {
    /// The project's pull requests are listed, so only a missing project is "not found".
    fn list(&self, api: &Api) -> Result<Option<Vec<PullRequest>>> {
        let first = git(api, &self.organization, &self.project, "pullrequests");
        let first = first.with("api-version", VERSION).with("$top", 100);
        // Its status may be 400 or 404. The host keeps the reply, so this costs no second request.
        if is_refused(&first.send()?, "ProjectDoesNotExist") {
            return Ok(None);
        }
        let mut seen = 0;
        // Nothing marks the last page, and a server may give fewer than were asked for.
        let pulls = first.pages(|reply| {
            let List::<Pull> { value } = reply.json()?;
            seen += value.len();
            let next = (!value.is_empty()).then(|| first.clone().with("$skip", seen));
            Ok((value, next))
        })?;
        let own =
            first.required(pulls)?.into_iter().filter(|pull| pull.repository.name == self.repo);
        let pulls = own.filter_map(|pull| {
            Some(PullRequest {
                number: pull.pull_request_id,
                title: pull.title,
                author: pull.created_by.unique_name.split('@').next()?.to_owned(),
                branch: short_name(&pull.source_ref_name),
                target_branch: short_name(&pull.target_ref_name),
                head_sha: pull.last_merge_source_commit?.commit_id,
                labels: Some(names(pull.labels)),
            })
        });
        Ok(Some(pulls.filter(|pull| pull.has_labels(&self.labels)).collect()))
    }
}
