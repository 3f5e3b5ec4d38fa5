//! AWS CodeCommit, and the tagging API through which its repositories are found by tag.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use strew_sdk::host::http::Request;
use strew_sdk::{Error, Result, Value, json};

use crate::{Api, Branch, Repositories, Repository, clone_url};

const CODECOMMIT: &str = "CodeCommit_20150413";
const TAGGING: &str = "ResourceGroupsTaggingAPI_20170126";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    #[serde(default)]
    tag_filters: Vec<TagFilter>,
}

#[derive(Deserialize)]
struct TagFilter {
    key: String,
    #[serde(default)]
    value: String,
}

#[derive(Deserialize)]
struct Refusal {
    #[serde(rename = "__type")]
    kind: String,
}

/// A page of any of the three listings.
#[derive(Deserialize)]
struct Page<T> {
    #[serde(alias = "repositories", alias = "branches", alias = "ResourceTagMappingList")]
    items: Vec<T>,
    #[serde(alias = "nextToken", alias = "PaginationToken")]
    next: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    repository_name: String,
}

#[derive(Deserialize)]
struct Tagged {
    #[serde(rename = "ResourceARN")]
    arn: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    repository_metadata: Metadata,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    account_id: String,
    repository_id: String,
    repository_name: String,
    default_branch: Option<String>,
    clone_url_ssh: String,
    clone_url_http: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Folder {
    files: Vec<Entry>,
    sub_folders: Vec<Entry>,
    sub_modules: Vec<Entry>,
    symbolic_links: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    relative_path: String,
}

/// AWS gives the kind of a refusal in its body. Those in `absent` are None.
fn call<T: DeserializeOwned>(
    api: &Api,
    target: &str,
    input: &Value,
    absent: &[&str],
) -> Result<Option<T>> {
    let url = format!("{}/", api.session.url);
    let request = Request::post(&url, "application/x-amz-json-1.1", input.to_string());
    let reply = api.send(request.header("x-amz-target", target))?;
    match reply.explanation() {
        Some(Refusal { kind }) if absent.iter().any(|absent| kind.contains(absent)) => Ok(None),
        Some(Refusal { kind }) => Err(reply.fault(format_args!("({target}) is {kind}"))),
        None => reply.json().map(Some),
    }
}

fn all<T: DeserializeOwned>(
    api: &Api,
    target: &str,
    mut input: Value,
    token: &str,
) -> Result<Vec<T>> {
    let mut all = Vec::new();
    while let Some(Page { items, next }) = call(api, target, &input, &[])? {
        all.extend(items);
        match next.filter(|next| !next.is_empty()) {
            Some(next) if input[token] == next => {
                return Err(Error::unavailable(format_args!("{target} repeats a page")));
            }
            Some(next) => input[token] = next.into(),
            None => break,
        }
    }
    Ok(all)
}

fn fips(url: &str) -> Result<String> {
    let rest = ["https://git-codecommit.", "https://git-codecommit-fips."]
        .into_iter()
        .find_map(|start| url.strip_prefix(start));
    let rest = rest.ok_or_else(|| Error::invalid(format_args!("{url} has no FIPS endpoint")))?;
    Ok(format!("https://git-codecommit-fips.{rest}"))
}

impl Account {
    fn names(&self, api: &Api) -> Result<Vec<String>> {
        if self.tag_filters.is_empty() {
            let listed =
                all(api, &format!("{CODECOMMIT}.ListRepositories"), json!({}), "nextToken")?;
            return Ok(listed
                .into_iter()
                .map(|Listed { repository_name }| repository_name)
                .collect());
        }
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for TagFilter { key, value } in &self.tag_filters {
            by_key.entry(key).or_default().extend((!value.is_empty()).then_some(value));
        }
        let filters = by_key.iter().map(|(key, values)| json!({"Key": key, "Values": values}));
        let input = json!({"ResourceTypeFilters": ["codecommit:repository"], "TagFilters": filters.collect::<Value>()});
        let tagged: Vec<Tagged> = all(
            &api.sibling("awsTagging")?,
            &format!("{TAGGING}.GetResources"),
            input,
            "PaginationToken",
        )?;
        Ok(tagged
            .iter()
            .filter_map(|each| each.arn.splitn(6, ':').nth(5))
            .map(str::to_owned)
            .collect())
    }
}

impl Repositories for Account {
    fn list(&self, api: &Api, protocol: &str) -> Result<Vec<Repository>> {
        let mut repositories = Vec::new();
        for name in self.names(api)? {
            let input = json!({"repositoryName": name});
            let described: Option<Described> =
                call(api, &format!("{CODECOMMIT}.GetRepository"), &input, &[])?;
            let Some(each) = described.map(|described| described.repository_metadata) else {
                continue;
            };
            let Some(default_branch) = each.default_branch.filter(|name| !name.is_empty()) else {
                continue;
            };
            repositories.push(Repository {
                organization: each.account_id,
                name: each.repository_name,
                id: each.repository_id.into(),
                url: match protocol {
                    "https-fips" => fips(&each.clone_url_http)?,
                    _ => clone_url(protocol, each.clone_url_ssh, each.clone_url_http)?,
                },
                default_branch,
                labels: Vec::new(),
            });
        }
        Ok(repositories)
    }

    /// Argo CD gives no commit here, since each would cost a request.
    fn default_branch(&self, _: &Api, repository: &Repository) -> Result<Option<Branch>> {
        Ok(Some(Branch { name: repository.default_branch.clone(), sha: String::new() }))
    }

    fn branches(&self, api: &Api, repository: &Repository) -> Result<Vec<Branch>> {
        let input = json!({"repositoryName": repository.name});
        let names = all(api, &format!("{CODECOMMIT}.ListBranches"), input, "nextToken")?;
        Ok(names.into_iter().map(|name| Branch { name, sha: String::new() }).collect())
    }

    fn has(&self, api: &Api, repository: &Repository, branch: &Branch, path: &str) -> Result<bool> {
        let steps: Vec<_> = path.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
        let Some((name, parent)) = steps.split_last() else { return Ok(true) };
        let input = json!({
            "repositoryName": repository.name,
            "commitSpecifier": branch.name,
            "folderPath": format!("/{}", parent.join("/")),
        });
        let absent = ["RepositoryDoesNotExist", "CommitDoesNotExist", "FolderDoesNotExist"];
        let Folder { files, sub_folders, sub_modules, symbolic_links } =
            call(api, &format!("{CODECOMMIT}.GetFolder"), &input, &absent)?.unwrap_or_default();
        let mut entries = [files, sub_folders, sub_modules, symbolic_links].into_iter().flatten();
        Ok(entries.any(|entry| entry.relative_path == *name))
    }
}
