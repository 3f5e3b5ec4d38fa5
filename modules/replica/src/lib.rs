//! Turns a root Policy into one cluster's replica, with its hub templates still to be filled.

mod dependencies;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use strew_sdk::{Candidate, Map, Parent, Result, ResultExt, Transform, Value, Verdict};

use crate::dependencies::Dependency;

const PREFIX: &str = "policy.open-cluster-management.io/";

/// Fields that hold their default are left out, as Go leaves them out.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Policy {
    api_version: String,
    kind: String,
    metadata: Metadata,
    spec: Spec,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Metadata {
    name: String,
    namespace: String,
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    disabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    copy_policy_metadata: Option<bool>,
    #[serde(skip_serializing_if = "String::is_empty")]
    remediation_action: String,
    #[serde(skip_serializing_if = "is_empty")]
    dependencies: Option<Vec<Dependency>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hub_template_options: Option<TemplateOptions>,
    #[serde(rename = "policy-templates")]
    templates: Vec<PolicyTemplate>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TemplateOptions {
    #[serde(skip_serializing_if = "String::is_empty")]
    service_account_name: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PolicyTemplate {
    object_definition: Box<RawValue>,
    #[serde(default, skip_serializing_if = "is_empty")]
    extra_dependencies: Option<Vec<Dependency>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    ignore_pending: bool,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Destination {
    cluster: String,
    /// A binding's override.
    remediation_action: Option<String>,
}

struct Replica;

impl Transform for Replica {
    type Config = ();

    fn new((): (), _: &Parent) -> Result<Self> {
        Ok(Self)
    }

    fn transform(&mut self, candidate: &Candidate) -> Result<Verdict> {
        let mut policy: Policy = candidate.object()?;
        let Destination { cluster, remediation_action } = candidate.parameters()?;
        let Policy { metadata, spec, .. } = &mut policy;

        let lists = spec.templates.iter_mut().map(|template| &mut template.extra_dependencies);
        for list in lists.chain([&mut spec.dependencies]).flatten() {
            *list = dependencies::resolve(list, &metadata.namespace).context("dependencies")?;
        }
        if let Some(action) = remediation_action
            && !spec.remediation_action.eq_ignore_ascii_case("enforce")
        {
            spec.remediation_action = action;
        }
        if spec.copy_policy_metadata == Some(false) {
            metadata.labels.retain(|key, _| key.starts_with(PREFIX));
            metadata.annotations.retain(|key, _| key.starts_with(PREFIX));
        }
        metadata.move_to(cluster);
        Verdict::change(&policy)
    }
}

impl Metadata {
    fn move_to(&mut self, cluster: String) {
        self.name = format!("{}.{}", self.namespace, self.name);
        let labels = [
            ("root-policy", &self.name),
            ("cluster-name", &cluster),
            ("cluster-namespace", &cluster),
        ];
        self.labels.extend(labels.map(|(key, value)| (format!("{PREFIX}{key}"), value.clone())));
        // Argo CD would otherwise take a copy of its tracking label for a stray, and prune it.
        self.annotations
            .insert("argocd.argoproj.io/compare-options".into(), "IgnoreExtraneous".into());
        self.namespace = cluster;
    }
}

fn is_empty(list: &Option<Vec<Dependency>>) -> bool {
    list.as_ref().is_none_or(Vec::is_empty)
}

/// See the build script.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

strew_sdk::transform!(Replica);
