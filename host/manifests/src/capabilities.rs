//! What a cluster has: its version and its kinds.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strew_sources::tools;

use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GroupKind {
    pub group: String,
    pub kind: String,
}

#[derive(Clone, Default)]
pub struct Capabilities {
    pub kube_version: Option<String>,
    /// Every `GROUP/VERSION` and `GROUP/VERSION/KIND`, sorted.
    pub api_versions: Arc<[String]>,
    pub cluster_scoped: BTreeSet<GroupKind>,
    /// Whether they are only assumed, for want of the cluster's own.
    pub is_guess: bool,
}

impl Capabilities {
    /// Kubernetes' own kinds, for a cluster of which nothing is known.
    pub fn built_in() -> Self {
        let mut built_in = Self { is_guess: true, ..Self::default() };
        built_in.add(include_str!("built-in-kinds.txt").lines());
        built_in
    }

    /// Adds lines of `GROUP/VERSION` or `GROUP/VERSION/KIND`. The word `cluster` follows a kind
    /// that has no namespace.
    pub fn add<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) {
        let mut all: BTreeSet<_> = self.api_versions.iter().cloned().collect();
        for mut words in lines.into_iter().map(str::split_whitespace) {
            let Some(name) = words.next() else { continue };
            all.insert(name.to_owned());
            let is_kind = |(_, last): &(_, &str)| last.starts_with(char::is_uppercase);
            if let Some((api_version, kind)) = name.rsplit_once('/').filter(is_kind) {
                all.insert(api_version.to_owned());
                if words.next() == Some("cluster") {
                    self.cluster_scoped.insert(GroupKind::new(api_version, kind));
                }
            }
        }
        self.api_versions = all.into_iter().collect();
    }

    /// One line, as [`Self::add`] reads it.
    pub fn line(api_version: &str, kind: &str, is_namespaced: bool) -> String {
        format!("{api_version}/{kind}{}", if is_namespaced { "" } else { " cluster" })
    }

    /// The lines for the kinds that a CRD's spec defines.
    pub fn lines_of_crd(spec: &Value) -> Vec<String> {
        let text = |pointer| spec.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let versions = spec["versions"].as_array().into_iter().flatten();
        let served =
            versions.filter(|it| it["served"] != false).filter_map(|it| it["name"].as_str());
        let line = |version| {
            let api_version = format!("{}/{version}", text("/group"));
            Self::line(&api_version, text("/names/kind"), text("/scope") != "Cluster")
        };
        served.map(line).collect()
    }

    /// What a tool is told. Whatever a source gives replaces the cluster's.
    pub(crate) fn for_source(&self, version: &str, apis: &[String]) -> Result<tools::Capabilities> {
        let version = Some(version).filter(|it| !it.is_empty()).or(self.kube_version.as_deref());
        Ok(tools::Capabilities {
            kube_version: version.map(kube_version).transpose()?,
            api_versions: if apis.is_empty() { self.api_versions.clone() } else { apis.into() },
        })
    }
}

/// The numbers of a version of Kubernetes: `v1.30.2+k3s1` gives `1.30.2`.
pub fn kube_version(version: &str) -> Result<String> {
    let text = version.trim().trim_start_matches('v');
    let end = text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(text.len());
    let numbers: Vec<_> = text[..end].split('.').take_while(|it| !it.is_empty()).collect();
    match numbers.len() {
        2.. => Ok(numbers.join(".")),
        _ => Err(Error::invalid(format_args!("{version:?} is not a version of Kubernetes"))),
    }
}

impl GroupKind {
    pub fn new(api_version: &str, kind: &str) -> Self {
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        Self { group: group.to_owned(), kind: kind.to_owned() }
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.group == group && self.kind == kind
    }

    pub fn is_crd(&self) -> bool {
        self.is("apiextensions.k8s.io", "CustomResourceDefinition")
    }
}
