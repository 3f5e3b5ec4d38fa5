//! What `argocd-cm` says about rendering.

use std::collections::BTreeMap;

use go_glob::gobwas_match;
use serde::{Deserialize, Serialize};
use strew_sources::tools::{self, KustomizeBuild};

use crate::source::decode;
use crate::{Error, GroupKind, Result};

pub struct Settings {
    data: BTreeMap<String, String>,
    /// Whether there is an `argocd-cm` to go by.
    pub(crate) is_known: bool,
    pub(crate) build: KustomizeBuild,
    pub(crate) tracking: Tracking,
    pub(crate) filter: ResourceFilter,
}

/// How Argo CD marks what it deploys.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Tracking {
    pub annotates: bool,
    pub label: Option<String>,
    pub installation: Option<String>,
}

#[derive(Serialize)]
pub struct ResourceFilter {
    exclusions: Vec<Rule>,
    inclusions: Vec<Rule>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Rule {
    api_groups: Vec<String>,
    kinds: Vec<String>,
    clusters: Vec<String>,
}

impl Settings {
    /// Lets Kustomize run the PolicyGenerator. Only the user can, and no `argocd-cm`.
    pub fn allow_policy_generator(&mut self) {
        self.build.policy_generator = true;
    }

    /// Whether a key of `argocd-cm` is one that is read here.
    pub fn reads(key: &str) -> bool {
        const KEYS: [&str; 9] = [
            "application.instanceLabelKey",
            "application.resourceTrackingMethod",
            "globalProjects",
            "helm.enable",
            "helm.valuesFileSchemes",
            "installationID",
            "jsonnet.enable",
            "resource.exclusions",
            "resource.inclusions",
        ];
        KEYS.contains(&key) || key.starts_with("kustomize.")
    }

    /// `data` is that of `argocd-cm`, if there is one.
    pub fn new(data: Option<BTreeMap<String, String>>) -> Result<Self> {
        let (is_known, data) = (data.is_some(), data.unwrap_or_default());
        let text = |key: &str| data.get(key).map(String::as_str).filter(|it| !it.is_empty());
        let rules = |key: &str| match go_yaml::from_slice(text(key).unwrap_or("[]").as_bytes()) {
            Ok(serde_json::Value::Null) => Ok(Vec::new()),
            parsed => (parsed.map_err(Error::invalid).and_then(decode))
                .map_err(|error| error.about(format_args!("{key} in argocd-cm"))),
        };
        let method = text("application.resourceTrackingMethod");
        let label = text("application.instanceLabelKey").unwrap_or("app.kubernetes.io/instance");
        let tracking = Tracking {
            annotates: method != Some("label"),
            label: matches!(method, Some("label" | "annotation+label")).then(|| label.to_owned()),
            installation: text("installationID").map(str::to_owned),
        };
        let filter = ResourceFilter {
            exclusions: rules("resource.exclusions")?,
            inclusions: rules("resource.inclusions")?,
        };
        // A kustomization that needs these, and is deployed, shows that Argo CD has them.
        let guess = (!is_known).then_some("--enable-helm --load-restrictor=LoadRestrictionsNone");
        let build = build_options(guess.or(text("kustomize.buildOptions")).unwrap_or_default());
        Ok(Self { data, is_known, build, tracking, filter })
    }

    /// Whether projects inherit from others, and so may allow more than they say.
    pub fn has_global_projects(&self) -> bool {
        self.data.get("globalProjects").is_some_and(|it| !it.trim().is_empty())
    }

    /// `tool` is `helm`, `kustomize` or `jsonnet`.
    pub(crate) fn enables(&self, tool: &str) -> bool {
        self.data.get(&format!("{tool}.enable")).is_none_or(|it| it.is_empty() || it == "true")
    }

    pub(crate) fn allows_scheme(&self, scheme: &str) -> bool {
        let schemes = self.data.get("helm.valuesFileSchemes").map_or("https,http", String::as_str);
        schemes.split(',').any(|allowed| allowed.trim().eq_ignore_ascii_case(scheme))
    }

    pub(crate) fn has_kustomize(&self, version: &str) -> bool {
        let keys = ["path", "version"].map(|kind| format!("kustomize.{kind}.{version}"));
        keys.iter().any(|key| self.data.contains_key(key))
    }
}

/// Takes the options that cannot run a program. A pull request can edit them.
fn build_options(text: &str) -> KustomizeBuild {
    let (mut build, mut words) = (KustomizeBuild::default(), text.split_whitespace().peekable());
    while let Some(word) = words.next() {
        let (flag, value) = match word.split_once('=') {
            Some((flag, value)) => (flag, Some(value)),
            None => (word, words.next_if(|next| !next.starts_with('-'))),
        };
        let is_on = value != Some("false");
        match flag {
            "--enable-helm" => build.helm = is_on.then(tools::Capabilities::default),
            "--enable-managedby-label" => build.managed_by_label = is_on,
            "--load-restrictor" => build.unrestricted = value == Some("LoadRestrictionsNone"),
            "--reorder" => build.reorder = value.map(str::to_owned),
            _ => tracing::warn!("{flag} in kustomize.buildOptions is not passed to Kustomize"),
        }
    }
    build
}

impl ResourceFilter {
    /// Whether Argo CD leaves a kind alone on a cluster.
    pub fn excludes(&self, kind: &GroupKind, server: &str) -> bool {
        let is_core = matches!(
            (&*kind.group, &*kind.kind),
            ("events.k8s.io" | "metrics.k8s.io", _)
                | ("", "Event")
                | ("coordination.k8s.io", "Lease")
        );
        let matches = |rules: &[Rule]| rules.iter().any(|rule| rule.matches(kind, server));
        let is_restricted = self.inclusions.iter().any(|rule| any_glob(&rule.clusters, server));
        is_core || matches(&self.exclusions) || (is_restricted && !matches(&self.inclusions))
    }
}

impl Rule {
    fn matches(&self, GroupKind { group, kind }: &GroupKind, server: &str) -> bool {
        any_glob(&self.api_groups, group)
            && any_glob(&self.clusters, server)
            && (self.kinds.is_empty() || self.kinds.iter().any(|it| it == "*" || it == kind))
    }
}

/// No patterns at all match everything.
fn any_glob(patterns: &[String], text: &str) -> bool {
    patterns.is_empty() || patterns.iter().any(|pattern| gobwas_match(pattern, text, None))
}
