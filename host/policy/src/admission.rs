//! What the admission webhooks refuse, in upstream's words.

use serde_json::Value;
use strew_engine::Object;

use crate::names::ROOT_LABEL;
use crate::root::Spec;
use crate::set::SetSpec;

/// The replica's name, with its dot, has to fit in a label.
const NAME_LIMIT: usize = 62;

pub fn validate_new_policy(policy: &Object) -> Result<(), String> {
    let length = policy.namespace().chars().count() + policy.name().chars().count();
    if length > NAME_LIMIT && policy.metadata.labels.get(ROOT_LABEL).is_none() {
        return Err(format!(
            "the combined length of the policy namespace and name cannot exceed {NAME_LIMIT} characters"
        ));
    }
    validate_policy(policy)
}

pub fn validate_policy(policy: &Object) -> Result<(), String> {
    let spec: Spec = policy.spec().map_err(|error| error.message)?;
    let lacks_action = |definition: &Value| {
        definition["kind"] == "ConfigurationPolicy"
            && !definition["spec"]["remediationAction"].is_string()
    };
    if spec.remediation_action.is_empty()
        && spec.templates.iter().any(|template| lacks_action(&template.object_definition))
    {
        return Err(
            "RemediationAction field of the policy and policy template cannot both be unset".into(),
        );
    }
    Ok(())
}

pub fn validate_set(set: &Object) -> Result<(), String> {
    let spec: SetSpec = set.spec().map_err(|error| error.message)?;
    let (mut seen, mut repeated) = (Vec::new(), Vec::new());
    for name in spec.exclusions.iter().map(|exclusion| exclusion.policy_name.as_str()) {
        if !seen.contains(&name) {
            seen.push(name);
        } else if !repeated.contains(&name) {
            repeated.push(name);
        }
    }
    let strangers = seen.into_iter().filter(|name| !spec.has(name)).collect();
    let faults =
        [("has a duplicate entry", repeated), ("is not listed in spec.policies", strangers)];
    let faults = faults.iter().filter(|(_, names)| !names.is_empty());
    let lines: Vec<_> = faults
        .map(|(fault, names)| format!("policy in spec.exclusions {fault}: {}", names.join(", ")))
        .collect();
    if lines.is_empty() { Ok(()) } else { Err(lines.join("\n")) }
}
