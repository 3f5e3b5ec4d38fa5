//! What a cluster's ConfigurationPolicy controller deletes when a replica changes or goes.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;
use strew_engine::Object;

use crate::POLICY;
use crate::names::TEMPLATE_ERROR;
use crate::root::Spec;

/// One ConfigurationPolicy of a replica.
struct Configuration {
    name: String,
    /// Its `pruneObjectBehavior`, if that deletes and it is enforced.
    pruning: Option<String>,
    /// A hub template has failed, so the spoke goes on with the version that it has.
    is_faulty: bool,
    spec: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ObjectTemplate {
    compliance_type: String,
    object_definition: Value,
    object_selector: Value,
}

/// Whether deleting a replica has its cluster delete what the policy manages.
pub fn takes_workloads(replica: &Object) -> bool {
    may_prune(replica) && configurations(replica).iter().any(|it| it.pruning.is_some())
}

/// A sentence for each ConfigurationPolicy that would delete objects because a Policy changes.
pub fn prunes(before: &Object, after: &Object) -> Vec<String> {
    if !may_prune(before) && !may_prune(after) {
        return Vec::new();
    }
    let later = configurations(after);
    let describe = |old: &Configuration| match later.iter().find(|new| new.name == old.name) {
        None if later.iter().any(|new| new.is_faulty) => None,
        None => {
            let objects = old
                .objects()
                .filter(|all| !all.is_empty())
                .map(|all| format!(": {}", list(&all)))
                .unwrap_or_default();
            let title = old.title(old.pruning.as_ref()?);
            Some(format!(
                "{title} is renamed or removed, so the cluster deletes its objects{objects}"
            ))
        }
        Some(new) if new.is_faulty || old.is_faulty => None,
        Some(new) => Some(format!("{} {}", new.title(new.pruning.as_ref()?), new.loss_since(old)?)),
    };
    configurations(before).iter().filter_map(describe).collect()
}

fn may_prune(policy: &Object) -> bool {
    policy.kind.is(&POLICY)
        && policy.raw("spec").is_some_and(|it| it.contains("pruneObjectBehavior"))
}

/// The Policy's own remediation action overrides those of its templates.
fn configurations(policy: &Object) -> Vec<Configuration> {
    let Ok(Spec { remediation_action, templates, .. }) = policy.spec() else { return Vec::new() };
    let definitions = templates.into_iter().map(|template| template.object_definition);
    let read = |mut definition: Value| {
        let (spec, metadata) = (definition["spec"].take(), &definition["metadata"]);
        let action = Some(&*remediation_action).filter(|it| !it.is_empty());
        let action = action.or(spec["remediationAction"].as_str()).unwrap_or_default();
        let pruning = spec["pruneObjectBehavior"].as_str().filter(|it| it.starts_with("Delete"));
        Configuration {
            name: metadata["name"].as_str().unwrap_or_default().to_owned(),
            pruning: pruning.filter(|_| action.eq_ignore_ascii_case("enforce")).map(str::to_owned),
            is_faulty: metadata["annotations"].get(TEMPLATE_ERROR).is_some(),
            spec,
        }
    };
    definitions.filter(|it| it["kind"] == "ConfigurationPolicy").map(read).collect()
}

impl Configuration {
    fn title(&self, pruning: &str) -> String {
        format!("ConfigurationPolicy {} ({pruning})", self.name)
    }

    fn loss_since(&self, old: &Self) -> Option<String> {
        let Some((before, after)) = old.objects().zip(self.objects()) else {
            let raw = |it: &Self| it.spec["object-templates-raw"].clone();
            let doubt =
                "has other object-templates-raw: the cluster deletes what they no longer give";
            return (raw(old) != raw(self)).then(|| doubt.to_owned());
        };
        let lost: BTreeSet<_> = before.difference(&after).cloned().collect();
        if !lost.is_empty() {
            return Some(format!("no longer has {}, which the cluster deletes", list(&lost)));
        }
        let selectors = |it: &Self| {
            let templates = it.templates().unwrap_or_default().into_iter();
            let own = templates.map(|it| it.object_selector).filter(|it| !it.is_null());
            (it.spec["namespaceSelector"].clone(), own.collect::<Vec<_>>())
        };
        let doubt =
            "has another selector: the cluster deletes the objects that it no longer selects";
        (selectors(old) != selectors(self)).then(|| doubt.to_owned())
    }

    /// None if only the spoke can tell, by running a template.
    fn templates(&self) -> Option<Vec<ObjectTemplate>> {
        let written = match self.spec["object-templates-raw"].as_str() {
            Some(raw) if raw.contains("{{") => return None,
            Some(raw) => go_yaml::from_slice(raw.as_bytes()).ok()?,
            None => self.spec["object-templates"].clone(),
        };
        Option::deserialize(written).ok().map(Option::unwrap_or_default)
    }

    /// The objects that it wants to exist, such as `ConfigMap web/settings`.
    fn objects(&self) -> Option<BTreeSet<String>> {
        let wanted = self.templates()?.into_iter();
        let wanted = wanted.filter(|it| !it.compliance_type.eq_ignore_ascii_case("mustnothave"));
        let name = |ObjectTemplate { object_definition: object, .. }: ObjectTemplate| {
            let parts = ["namespace", "name"].map(|field| object["metadata"][field].as_str());
            let parts: Vec<_> = parts.into_iter().flatten().collect();
            let kind = object["kind"].as_str().unwrap_or_default();
            format!("{kind} {}", parts.join("/")).trim_end().to_owned()
        };
        Some(wanted.map(name).collect())
    }
}

fn list(objects: &BTreeSet<String>) -> String {
    Vec::from_iter(objects.iter().map(String::as_str)).join(", ")
}
