//! What Warehouses discover and Freight holds, as Kargo stores it.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// For `skip_serializing_if`, where Go has `omitempty`.
pub fn is_zero<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares structs that read and write JSON as Go's do when every field is `omitempty`.
#[macro_export]
macro_rules! go_structs {
    ($($(#[$outer:meta])* $visibility:vis struct $name:ident {
        $($(#[$inner:meta])* $field:ident: $type:ty),* $(,)?
    })*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        $(#[$outer])*
        $visibility struct $name {$(
            $(#[$inner])*
            #[serde(skip_serializing_if = "go_kargo::is_zero")]
            pub $field: $type,
        )*}
    )*};
}

use crate as go_kargo;

go_structs! {
    /// Where Freight came from.
    pub struct Origin { kind: String, name: String }

    pub struct FreightReference {
        name: String,
        origin: Origin,
        #[serde(flatten)]
        contents: Artifacts,
    }

    pub struct Artifacts {
        commits: Vec<Commit>,
        images: Vec<Image>,
        charts: Vec<Chart>,
        artifacts: Vec<Artifact>,
    }

    pub struct Commit {
        #[serde(rename = "repoURL")]
        repo_url: String,
        id: String,
        branch: String,
        tag: String,
        message: String,
        author: String,
        committer: String,
    }

    pub struct Image {
        #[serde(rename = "repoURL")]
        repo_url: String,
        tag: String,
        digest: String,
        annotations: BTreeMap<String, String>,
    }

    pub struct Chart {
        #[serde(rename = "repoURL")]
        repo_url: String,
        name: String,
        version: String,
    }

    /// Of a kind that only an extension of Kargo discovers.
    pub struct Artifact {
        artifact_type: String,
        subscription_name: String,
        version: String,
        metadata: Option<Value>,
    }

    /// Each subscription's findings, the newest first.
    pub struct Discovered {
        discovered_at: Option<String>,
        git: Vec<DiscoveredCommits>,
        images: Vec<DiscoveredImages>,
        charts: Vec<DiscoveredCharts>,
    }

    pub struct DiscoveredCommits {
        #[serde(rename = "repoURL")]
        repo_url: String,
        commits: Vec<DiscoveredCommit>,
        observed_refs: Option<ObservedRefs>,
    }

    pub struct DiscoveredCommit {
        id: String,
        branch: String,
        tag: String,
        subject: String,
        author: String,
        committer: String,
        creator_date: Option<String>,
    }

    pub struct DiscoveredImages {
        #[serde(rename = "repoURL")]
        repo_url: String,
        platform: String,
        references: Vec<DiscoveredImage>,
    }

    pub struct DiscoveredImage {
        tag: String,
        digest: String,
        annotations: BTreeMap<String, String>,
        created_at: Option<String>,
    }

    pub struct DiscoveredCharts {
        #[serde(rename = "repoURL")]
        repo_url: String,
        name: String,
        semver_constraint: String,
        versions: Vec<String>,
    }
}

/// The references that a discovery of commits rests on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObservedRefs {
    #[serde(skip_serializing_if = "is_zero")]
    pub branch_head: String,
    #[serde(skip_serializing_if = "is_zero")]
    pub tags: Vec<BTreeMap<String, String>>,
}

impl Artifacts {
    /// A few words for each, such as `nginx:1.29.0`.
    pub fn summaries(&self) -> impl Iterator<Item = String> {
        let last = |url: &str| {
            url.trim_end_matches(".git").rsplit('/').next().unwrap_or_default().to_owned()
        };
        let commits = self.commits.iter().map(move |it| match &*it.tag {
            "" => format!("{}@{:.7}", last(&it.repo_url), it.id),
            tag => format!("{}@{tag}", last(&it.repo_url)),
        });
        let images = self.images.iter().map(move |it| format!("{}:{}", last(&it.repo_url), it.tag));
        let charts = self.charts.iter().map(move |it| {
            format!(
                "{} {}",
                last(if it.name.is_empty() { &it.repo_url } else { &it.name }),
                it.version
            )
        });
        commits.chain(images).chain(charts)
    }
}

impl Origin {
    pub fn warehouse(name: &str) -> Self {
        Self { kind: "Warehouse".into(), name: name.into() }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}
