//! Gitea's repositories. Its pull requests are read as GitHub's are.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use strew_sdk::Result;

use crate::api::Get;
use crate::gitlab::Head;
use crate::{Api, Branch, Repositories, Repository, clone_url, names};

/// The default of `MAX_RESPONSE_ITEMS`. A server may give fewer.
pub const PAGE: usize = 50;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Organization {
    owner: String,
    #[serde(default)]
    exclude_archived_repos: bool,
}

#[derive(Deserialize)]
struct Listed {
    id: i64,
    name: String,
    ssh_url: String,
    html_url: String,
    default_branch: String,
    #[serde(default)]
    archived: bool,
}

fn all<T: DeserializeOwned>(listing: &Get) -> Result<Vec<T>> {
    listing.required(listing.numbered_pages("limit", PAGE)?)
}

impl Organization {
    fn within<'a>(&self, api: &'a Api, repository: &str, part: &str) -> Get<'a> {
        api.at(["repos", &self.owner, repository, part])
    }
}

impl Repositories for Organization {
    fn list(&self, api: &Api, protocol: &str) -> Result<Vec<Repository>> {
        let listed = all::<Listed>(&api.at(["orgs", &self.owner, "repos"]))?.into_iter();
        let kept = listed.filter(|each| !(each.archived && self.exclude_archived_repos));
        kept.map(|each| {
            Ok(Repository {
                organization: self.owner.clone(),
                labels: names(Some(all(&self.within(api, &each.name, "labels"))?)),
                name: each.name,
                id: each.id.into(),
                url: clone_url(protocol, each.ssh_url, each.html_url)?,
                default_branch: each.default_branch,
            })
        })
        .collect()
    }

    fn default_branch(&self, api: &Api, repository: &Repository) -> Result<Option<Branch>> {
        let head =
            self.within(api, &repository.name, "branches").then([&*repository.default_branch]);
        Ok(Some(head.get::<Head>()?.into()))
    }

    fn branches(&self, api: &Api, repository: &Repository) -> Result<Vec<Branch>> {
        let heads = all::<Head>(&self.within(api, &repository.name, "branches"))?;
        Ok(heads.into_iter().map(Branch::from).collect())
    }

    fn has(&self, api: &Api, repository: &Repository, branch: &Branch, path: &str) -> Result<bool> {
        let path = path.strip_prefix('/').unwrap_or(path).split('/');
        self.within(api, &repository.name, "contents").then(path).with("ref", &branch.name).exists()
    }
}
