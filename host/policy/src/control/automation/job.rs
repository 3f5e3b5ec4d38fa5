//! An AnsibleJob, and what it is told about the violation.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use go_labels::Selector;
use serde::{Deserialize, Serialize};
use serde_json::json;
use strew_engine::{
    ApiError, Filter, Key, Kind, Metadata, Object, ReconcileError, Source, StringMap,
};

use super::Definition;
use crate::POLICY;
use crate::cache::any_state;
use crate::control::{Context, RootStatus};
use crate::names::replica_name;

const JOB: Kind = Kind::known("tower.ansible.com/v1alpha1", "AnsibleJob");
const DNS: Kind = Kind::known("config.openshift.io/v1", "DNS");
const NAME_LABEL: &str = "policy.open-cluster-management.io/policyautomation-name";
pub const GENERATION: &str = "policy.open-cluster-management.io/policyautomation-generation";
pub const RESOURCE_VERSION: &str =
    "policy.open-cluster-management.io/policyautomation-resource-version";
const DEFAULT_TTL_SECONDS: i64 = 24 * 60 * 60;
const DEFAULT_VIOLATIONS: usize = 1000;

pub struct Job<'a> {
    pub context: &'a Context<'a>,
    pub automation: &'a Arc<Object>,
    pub definition: &'a Definition,
    pub policy: &'a Object,
    pub status: &'a RootStatus,
}

/// A replica's status, as playbooks get it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Violation {
    compliant: String,
    violation_message: String,
    details: Option<Vec<Detail>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Detail {
    compliant: String,
    history: Option<Vec<Entry>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    last_timestamp: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DnsSpec {
    base_domain: String,
}

impl Job<'_> {
    /// Whether a job was started when the automation had the value of this stamp that it has now.
    pub fn exists_with(&self, stamp: &str) -> Result<bool, ReconcileError> {
        let own = Selector::equals(NAME_LABEL, self.automation.name());
        let source = Source::new(JOB, Some(self.automation.namespace())).labelled(own);
        let (stamps, owner) = (self.stamps(), self.automation.as_controller());
        Ok(self
            .context
            .operator
            .untracked_reader()
            .list(&source, Filter::All, any_state)?
            .iter()
            .any(|job| {
                job.metadata.annotations.get(stamp) == stamps.get(stamp)
                    && job.metadata.controller().is_none_or(|its| its.uid == owner.uid)
            }))
    }

    pub fn start(&self, mode: &str, targets: &BTreeSet<String>) -> Result<(), ReconcileError> {
        let sets: Vec<_> =
            self.status.placement.iter().filter_map(|route| route.policy_set.as_ref()).collect();
        let context = [
            ("target_clusters", json!(targets)),
            ("policy_name", json!(self.policy.name())),
            ("policy_namespace", json!(self.policy.namespace())),
            ("policy_sets", json!(sets)),
            ("hub_cluster", json!(self.hub_domain()?)),
            (
                "policy_violations",
                json!(Some(self.violations(targets)?).filter(|all| !all.is_empty())),
            ),
        ];
        let mut variables = self.definition.extra_vars.clone().unwrap_or_default();
        variables.extend(context.map(|(name, value)| (name.to_owned(), value)));

        let prefix = self.automation.name().replace(|it: char| !it.is_ascii_alphanumeric(), "-");
        let metadata = Metadata {
            generate_name: Some(format!("{prefix}-{mode}-").to_lowercase().into()),
            namespace: self.automation.namespace().to_owned(),
            labels: StringMap::from_iter([(NAME_LABEL, self.automation.name())]),
            annotations: self.stamps(),
            owner_references: vec![self.automation.as_controller()],
            ..Metadata::default()
        };
        let mut job = Object::new(JOB, metadata);
        let spec = json!({
            "job_template_name": self.definition.name,
            "tower_auth_secret": self.definition.secret,
            "job_ttl": self.definition.job_ttl.unwrap_or(DEFAULT_TTL_SECONDS),
            "extra_vars": variables,
        });
        job.set("spec", &spec);
        self.context.create(job)?;
        tracing::info!(mode, clusters = targets.len(), "started an AnsibleJob");
        Ok(())
    }

    fn stamps(&self) -> StringMap {
        let Metadata { generation, resource_version, .. } = &self.automation.metadata;
        StringMap::from_iter([
            (GENERATION, generation.unwrap_or_default().to_string().as_str()),
            (RESOURCE_VERSION, resource_version.as_deref().unwrap_or_default()),
        ])
    }

    /// The cache keeps no details, so each replica is fetched.
    fn violations<'a>(
        &self,
        targets: &'a BTreeSet<String>,
    ) -> Result<BTreeMap<&'a str, Violation>, ReconcileError> {
        let limit = match self.definition.policy_violations_limit {
            Some(0) => usize::MAX,
            limit => limit.unwrap_or(DEFAULT_VIOLATIONS),
        };
        let (name, mut violations) = (replica_name(&self.policy.key()), BTreeMap::new());
        for cluster in targets.iter().take(limit) {
            let Some(replica) = self.fetch(&POLICY, Key::new(cluster, &name))? else { continue };
            let mut violation: Violation = replica.status()?;
            let first = violation
                .details
                .iter()
                .flatten()
                .next()
                .and_then(|it| it.history.as_ref()?.first());
            violation.violation_message =
                first.map(|entry| entry.message.clone()).unwrap_or_default();
            violations.insert(cluster.as_str(), violation);
        }
        Ok(violations)
    }

    /// Empty on a hub that is not OpenShift.
    fn hub_domain(&self) -> Result<String, ReconcileError> {
        let dns = match self.fetch(&DNS, Key::new("", "cluster")) {
            Err(error) if is_missing_kind(&error) => None,
            fetched => fetched?,
        };
        Ok(dns.and_then(|dns| dns.get::<DnsSpec>("spec").ok()).unwrap_or_default().base_domain)
    }

    fn fetch(&self, kind: &Kind, key: Key) -> Result<Option<Object>, ReconcileError> {
        self.context.operator.writer.get_live(kind, &key).map_err(|error| {
            ReconcileError::request(
                "read",
                &Object::blank(kind.clone(), &key.namespace, &key.name),
                error,
            )
        })
    }
}

fn is_missing_kind(error: &ReconcileError) -> bool {
    matches!(error.failure().and_then(|failure| failure.refusal()), Some(ApiError::NoSuchKind(_)))
}
