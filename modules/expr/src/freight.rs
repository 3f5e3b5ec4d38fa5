//! `commitFrom` and its like, over a Promotion's Freight or a Warehouse's discoveries.

use go_expr::{Error, Result, Value};
use go_kargo::{Artifacts, Chart, Discovered, FreightReference, Origin, urls};
use serde::Deserialize;

use crate::cluster::{self, KARGO};
use crate::record::{record, strings};

#[derive(Deserialize)]
pub struct Cargo {
    /// Those that the Stage requests.
    origins: Vec<Origin>,
    freight: Vec<FreightReference>,
}

/// What a function is asked for.
enum Wanted<'a> {
    Commit(String),
    Image(&'a str),
    Chart(&'a str, &'a str),
    Artifact(&'a str),
}

impl Cargo {
    pub fn call(
        &self,
        project: &str,
        function: &str,
        arguments: &[Value],
    ) -> Option<Result<Value>> {
        if let ("warehouse", [name @ Value::Text(_)]) = (function, arguments) {
            return Some(Ok(record([
                ("Kind", "kind", "Warehouse".into()),
                ("Name", "name", name.clone()),
            ])));
        }
        let (origin, arguments) = match arguments {
            [rest @ .., Value::Object(origin)] => {
                (Some(Origin::warehouse(origin.field("Name")?.text().ok()?)), rest)
            }
            _ => (None, arguments),
        };
        let wanted = Wanted::parse(function, arguments)?;
        let origin =
            origin.map_or_else(|| self.provider(project, &wanted), |origin| Ok(Some(origin)));
        Some(origin.map(|origin| {
            let freight =
                self.freight.iter().find(|freight| Some(&freight.origin) == origin.as_ref());
            freight.and_then(|freight| wanted.among(&freight.contents)).unwrap_or_default()
        }))
    }

    /// The one origin that subscribes to it.
    fn provider(&self, project: &str, wanted: &Wanted) -> Result<Option<Origin>> {
        let mut providers = Vec::new();
        for origin in &self.origins {
            let missing =
                || Error(format!("Warehouse {:?} not found in namespace {project:?}", origin.name));
            let warehouse: serde_json::Value =
                cluster::get(KARGO, "Warehouse", project, &origin.name)?.ok_or_else(missing)?;
            let subscriptions = warehouse["spec"]["subscriptions"].as_array().into_iter().flatten();
            providers
                .extend(subscriptions.filter(|it| wanted.comes_from(it)).map(|_| origin.clone()));
        }
        match (providers.len(), wanted) {
            (0, Wanted::Chart(url, name)) => Err(Error(format!(
                "chart {name:?} from repo {url} not found in referenced Freight"
            ))),
            (0 | 1, _) => Ok(providers.pop()),
            _ => Err(Error::new(
                "multiple requested Freight could potentially provide it: add warehouse(NAME)",
            )),
        }
    }
}

impl<'a> Wanted<'a> {
    fn parse(function: &str, arguments: &'a [Value]) -> Option<Self> {
        let texts = arguments.iter().map(Value::text).collect::<Result<Vec<_>>>().ok()?;
        Some(match (function, &texts[..]) {
            ("commitFrom", [url]) => Self::Commit(urls::git(url)),
            ("imageFrom", [url]) => Self::Image(url),
            ("chartFrom", [url]) => Self::Chart(url, ""),
            ("chartFrom", [url, name]) => Self::Chart(url, name),
            ("artifactFrom", [name]) => Self::Artifact(name),
            _ => return None,
        })
    }

    fn comes_from(&self, subscription: &serde_json::Value) -> bool {
        let field = |kind: &str, name: &str| subscription[kind][name].as_str().unwrap_or_default();
        match self {
            Self::Commit(url) => urls::git(field("git", "repoURL")) == *url,
            Self::Image(url) => field("image", "repoURL") == *url,
            Self::Chart(url, name) => {
                field("chart", "repoURL") == *url && field("chart", "name") == *name
            }
            Self::Artifact(name) => {
                let mut kinds = subscription.as_object().into_iter().flat_map(|kinds| kinds.keys());
                kinds.any(|kind| kind != "chart" && field(kind, "name") == *name)
            }
        }
    }

    fn among(&self, all: &Artifacts) -> Option<Value> {
        match self {
            Self::Commit(url) => {
                all.commits.iter().find(|it| urls::git(&it.repo_url) == *url).map(|it| {
                    record([
                        text("RepoURL", "repoURL", &it.repo_url),
                        text("ID", "id", &it.id),
                        text("Branch", "branch", &it.branch),
                        text("Tag", "tag", &it.tag),
                        text("Message", "message", &it.message),
                        text("Author", "author", &it.author),
                        text("Committer", "committer", &it.committer),
                    ])
                })
            }
            Self::Image(url) => all.images.iter().find(|it| it.repo_url == *url).map(|it| {
                record([
                    text("RepoURL", "repoURL", &it.repo_url),
                    text("Tag", "tag", &it.tag),
                    text("Digest", "digest", &it.digest),
                    ("Annotations", "annotations", strings(&it.annotations)),
                ])
            }),
            Self::Chart(url, name) => {
                all.charts.iter().find(|it| it.repo_url == *url && it.name == *name).map(chart)
            }
            Self::Artifact(name) => {
                all.artifacts.iter().find(|it| it.subscription_name == *name).map(|it| {
                    record([
                        text("ArtifactType", "ArtifactType", &it.artifact_type),
                        text("SubscriptionName", "SubscriptionName", &it.subscription_name),
                        text("Version", "Version", &it.version),
                        (
                            "Metadata",
                            "Metadata",
                            it.metadata.clone().unwrap_or(serde_json::json!({})).into(),
                        ),
                    ])
                })
            }
        }
    }
}

/// The same functions in a Warehouse's criteria, where they give its newest discovery.
pub fn newest(all: &Discovered, function: &str, arguments: &[Value]) -> Option<Result<Value>> {
    let time = |text: &Option<String>| {
        text.as_deref().and_then(|text| crate::time(text).ok()).unwrap_or_default()
    };
    let found = match Wanted::parse(function, arguments)? {
        Wanted::Commit(url) => {
            let mut repositories = all.git.iter().filter(|it| urls::git(&it.repo_url) == url);
            repositories.find_map(|it| it.commits.first()).map(|it| {
                record([
                    text("ID", "id", &it.id),
                    text("Branch", "branch", &it.branch),
                    text("Tag", "tag", &it.tag),
                    text("Subject", "subject", &it.subject),
                    text("Author", "author", &it.author),
                    text("Committer", "committer", &it.committer),
                    ("CreatorDate", "creatorDate", time(&it.creator_date)),
                ])
            })
        }
        Wanted::Image(url) => {
            let mut repositories =
                all.images.iter().filter(|it| urls::image(&it.repo_url) == urls::image(url));
            repositories.find_map(|it| it.references.first()).map(|it| {
                record([
                    text("Tag", "tag", &it.tag),
                    text("Digest", "digest", &it.digest),
                    ("Annotations", "annotations", strings(&it.annotations)),
                    ("CreatedAt", "createdAt", time(&it.created_at)),
                ])
            })
        }
        Wanted::Chart(url, name) => {
            let repo_url = urls::chart(url);
            let named = all.charts.iter().filter(|it| name.is_empty() || it.name == name);
            named.filter(|it| urls::chart(&it.repo_url) == repo_url).find_map(|it| {
                let version = it.versions.first()?.clone();
                Some(chart(&Chart { repo_url: repo_url.clone(), name: it.name.clone(), version }))
            })
        }
        Wanted::Artifact(_) => None,
    };
    Some(Ok(found.unwrap_or_default()))
}

fn chart(chart: &Chart) -> Value {
    record([
        text("RepoURL", "repoURL", &chart.repo_url),
        text("Name", "name", &chart.name),
        text("Version", "version", &chart.version),
    ])
}

fn text(
    name: &'static str,
    json: &'static str,
    value: &str,
) -> (&'static str, &'static str, Value) {
    (name, json, value.into())
}
