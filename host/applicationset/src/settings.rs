use std::time::Duration;

use clap::{Args, ValueEnum};
use serde::Deserialize;
use strew_engine::{Object, StringMap, Threshold};
use strew_sources::git::{Globbing, Submodules};

use crate::argocd::{Providers, RepoServer};
use crate::metrics::GitHubMetrics;

const POLICY_VARIABLE: &str = "ARGOCD_APPLICATIONSET_CONTROLLER_POLICY";

/// The controller's settings that change what it makes.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "ApplicationSets")]
#[group(id = "applicationset")]
pub struct Options {
    /// What may be done to Applications [default: sync]
    #[arg(long, env = POLICY_VARIABLE)]
    policy: Option<SyncPolicy>,

    /// Let a set choose its own policy [default: true, unless the policy's variable is set]
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_POLICY_OVERRIDE")]
    enable_policy_override: Option<bool>,

    /// Read git file patterns as `**` globs, not as git pathspecs
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_NEW_GIT_FILE_GLOBBING")]
    enable_new_git_file_globbing: Option<bool>,

    /// Annotations whose live values are kept on every Application
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_GLOBAL_PRESERVED_ANNOTATIONS")]
    preserved_annotations: Option<Vec<String>>,

    /// Labels whose live values are kept on every Application
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_GLOBAL_PRESERVED_LABELS")]
    preserved_labels: Option<Vec<String>>,

    /// Read the contents of git submodules [default: true]
    #[arg(long, env = "ARGOCD_GIT_MODULES_ENABLED")]
    enable_git_submodules: Option<bool>,

    /// Let git generators match directories whose names start with a dot
    #[arg(long, env = "ARGOCD_REPO_SERVER_INCLUDE_HIDDEN_DIRECTORIES")]
    include_hidden_directories: Option<bool>,

    /// Sync the Applications of a RollingSync set step by step
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_PROGRESSIVE_SYNCS")]
    enable_progressive_syncs: Option<bool>,

    /// Hold a set's deletions if they are more than this many and this share; or off [default: 10,50%]
    #[arg(long, value_name = "COUNT,PERCENT%", env = "STREW_DELETION_BRAKE")]
    deletion_brake: Option<Threshold>,

    #[command(flatten)]
    providers: Providers,
}

#[derive(Clone, Copy, Debug, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SyncPolicy {
    Sync,
    CreateOnly,
    CreateUpdate,
    CreateDelete,
}

/// What a sync policy lets be done besides creating.
#[derive(Clone, Copy)]
pub(crate) struct Allowed {
    pub(crate) update: bool,
    pub(crate) delete: bool,
}

#[derive(Clone)]
pub struct Settings {
    /// Argo CD's namespace.
    pub namespace: String,
    /// How often git is polled for a generator that does not say.
    pub(crate) git_interval: Duration,
    pub(crate) preserved_annotations: Vec<String>,
    pub(crate) preserved_labels: Vec<String>,
    pub(crate) globbing: Globbing,
    pub(crate) submodules: Submodules,
    pub(crate) hidden_directories: bool,
    pub(crate) policy: SyncPolicy,
    pub(crate) policy_override: bool,
    pub(crate) progressive: bool,
    pub(crate) brake: Threshold,
    pub(crate) providers: Providers,
    /// Without one, git is read directly.
    pub repo_server: Option<RepoServer>,
    pub(crate) github_metrics: Option<GitHubMetrics>,
}

#[derive(Debug, thiserror::Error)]
#[error("argocd-cmd-params-cm: {key} cannot be {value:?}")]
pub struct BadParameter {
    key: &'static str,
    value: String,
}

impl Options {
    /// The ConfigMap from which Argo CD's manifests fill the variables.
    pub const CONFIG_MAP: &str = "argocd-cmd-params-cm";

    /// A flag or variable wins over `parameters`, which is [`Self::CONFIG_MAP`].
    pub fn resolve(
        self,
        namespace: &str,
        parameters: Option<&Object>,
    ) -> Result<Settings, BadParameter> {
        let parameters =
            Parameters(parameters.and_then(|map| map.get("data").ok()).unwrap_or_default());
        let switch = |given: Option<bool>, key| {
            Ok(given.or(parameters.parse(key, |text| go_strconv::parse_bool(text).ok())?))
        };
        let keys = |given: Option<Vec<String>>, key| {
            let listed = parameters.0.get(key).unwrap_or_default().split(',').map(str::to_owned);
            let keys = given.unwrap_or_else(|| listed.collect());
            keys.iter().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty()).collect()
        };
        let policy = |text: &str| SyncPolicy::from_str(text, false).ok();
        let policy = parameters.parse("applicationsetcontroller.policy", policy)?;
        // Upstream works this default out before it reads its flags, so `--policy` does not count.
        let mandated =
            policy.is_some() || std::env::var(POLICY_VARIABLE).is_ok_and(|value| !value.is_empty());
        let policy_override =
            switch(self.enable_policy_override, "applicationsetcontroller.enable.policy.override")?;
        let new_globbing = switch(
            self.enable_new_git_file_globbing,
            "applicationsetcontroller.enable.new.git.file.globbing",
        )?;
        let submodules =
            switch(self.enable_git_submodules, "applicationsetcontroller.enable.git.submodule")?;
        let hidden =
            switch(self.include_hidden_directories, "reposerver.include.hidden.directories")?;
        let progressive = switch(
            self.enable_progressive_syncs,
            "applicationsetcontroller.enable.progressive.syncs",
        )?;
        Ok(Settings {
            namespace: namespace.to_owned(),
            git_interval: Duration::from_secs(180),
            preserved_annotations: keys(
                self.preserved_annotations,
                "applicationsetcontroller.global.preserved.annotations",
            ),
            preserved_labels: keys(
                self.preserved_labels,
                "applicationsetcontroller.global.preserved.labels",
            ),
            globbing: if new_globbing == Some(true) {
                Globbing::Doublestar
            } else {
                Globbing::Pathspec
            },
            submodules: if submodules == Some(false) {
                Submodules::Skip
            } else {
                Submodules::Follow
            },
            hidden_directories: hidden.unwrap_or(false),
            policy: self.policy.or(policy).unwrap_or(SyncPolicy::Sync),
            policy_override: policy_override.unwrap_or(!mandated),
            progressive: progressive.unwrap_or(false),
            brake: self.deletion_brake.unwrap_or(Threshold::USUAL),
            providers: self.providers,
            repo_server: None,
            github_metrics: None,
        })
    }
}

struct Parameters(StringMap);

impl Parameters {
    fn parse<T>(
        &self,
        key: &'static str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, BadParameter> {
        let text = self.0.get(key).filter(|text| !text.is_empty());
        text.map(|text| parse(text).ok_or_else(|| BadParameter { key, value: text.into() }))
            .transpose()
    }
}

impl Settings {
    pub(crate) fn policy_for(&self, asked: Option<SyncPolicy>) -> Allowed {
        use SyncPolicy::{CreateDelete, CreateUpdate, Sync};
        let policy = asked.filter(|_| self.policy_override).unwrap_or(self.policy);
        Allowed {
            update: matches!(policy, Sync | CreateUpdate),
            delete: matches!(policy, Sync | CreateDelete),
        }
    }
}
