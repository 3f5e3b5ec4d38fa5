use go_kargo::{Discovered, go_structs};
use serde::{Deserialize, Serialize};

use super::{GoDuration, Typed};
use crate::conditions::Conditions;

pub type Warehouse = Typed<WarehouseSpec, WarehouseStatus>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WarehouseSpec {
    pub shard: String,
    pub interval: Option<GoDuration>,
    pub freight_creation_policy: Creation,
    pub freight_creation_criteria: Criteria,
    pub subscriptions: Vec<Subscription>,
}

#[derive(Default, PartialEq, Eq, Deserialize)]
pub enum Creation {
    #[default]
    Automatic,
    Manual,
}

/// A repository to poll. The CRD has no schema for it, so its defaults are applied as it is read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Subscription {
    Git(GitSubscription),
    Image(ImageSubscription),
    Chart(ChartSubscription),
}

go_structs! {
    pub struct Criteria { expression: String }

    /// What subscriptions of every kind have.
    pub struct CommonFields {
        #[serde(rename = "repoURL")]
        repo_url: String,
        #[serde(rename = "insecureSkipTLSVerify")]
        insecure: bool,
        discovery_limit: i64,
        strict_semvers: Option<bool>,
        allow_tags_regexes: Vec<String>,
        ignore_tags_regexes: Vec<String>,
        allow_tags: String,
        ignore_tags: Vec<String>,
    }
    pub struct GitSubscription {
        #[serde(flatten)]
        common: CommonFields,
        commit_selection_strategy: CommitStrategy,
        branch: String,
        since: String,
        semver_constraint: String,
        expression_filter: String,
        include_paths: Vec<String>,
        exclude_paths: Vec<String>,
        blobless: bool,
    }
    pub struct ImageSubscription {
        #[serde(flatten)]
        common: CommonFields,
        image_selection_strategy: ImageStrategy,
        constraint: String,
        /// The old name of `constraint`. It is refused, since ignoring it would admit any version.
        semver_constraint: String,
        platform: String,
        cache_by_tag: bool,
    }
    pub struct ChartSubscription {
        #[serde(flatten)]
        common: CommonFields,
        name: String,
        semver_constraint: String,
    }

    pub struct WarehouseStatus {
        conditions: Conditions,
        last_handled_refresh: String,
        observed_generation: Option<i64>,
        #[serde(rename = "lastFreightID")]
        last_freight_id: String,
        discovered_artifacts: Discovered,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum CommitStrategy {
    #[default]
    #[serde(alias = "")]
    NewestFromBranch,
    SemVer,
    Lexical,
    NewestTag,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageStrategy {
    #[default]
    #[serde(alias = "")]
    SemVer,
    Lexical,
    Digest,
    NewestBuild,
}

impl CommonFields {
    pub const DEFAULT_LIMIT: usize = 20;

    pub fn limit(&self) -> usize {
        usize::try_from(self.discovery_limit)
            .ok()
            .filter(|limit| *limit > 0)
            .unwrap_or(Self::DEFAULT_LIMIT)
    }
}
