//! A root Policy, studied once for all of its replicas.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::LazyLock;

use go_regexp::Regexp;
use serde::Deserialize;
use serde_json::Value;
use strew_engine::rollout::ROLLOUT_ANNOTATION;
use strew_engine::{CONTROLS, Metadata, Object, TEMPLATE_ANNOTATION, is_paused, pointer_step};
use strew_sandbox::Error;

use crate::names::{DISABLE_TEMPLATES, KEEP_LAST_GOOD, ROTATION_TRIGGER, TRIGGER_UPDATE};

pub struct Root {
    /// Without its status.
    pub policy: Object,
    pub is_disabled: bool,
    pub is_paused: bool,
    /// Whether its revisions go by waves.
    pub is_staged: bool,
    /// The ServiceAccount that its templates read as.
    pub account: Option<String>,
    /// The object definitions that hold hub templates.
    pub templated: Vec<Definition>,
    /// Whether the user has asked for templates to be left as they are.
    pub skips_templates: bool,
    /// What it says itself about keeping replicas whose templates fail.
    pub keeps_last_good: Option<bool>,
    /// Whether it has any annotation, counting kubectl's.
    pub is_annotated: bool,
    /// Changes when its replicas may.
    pub revision: u64,
}

pub struct Definition {
    /// Its place among the `policy-templates`.
    pub index: usize,
    pub json: String,
    pub names_cluster_labels: bool,
    pub turns_on_encryption: bool,
}

/// What the host reads of a Policy's `spec`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    #[serde(default)]
    disabled: bool,
    #[serde(default)]
    pub remediation_action: String,
    #[serde(rename = "policy-templates")]
    pub templates: Vec<Template>,
    hub_template_options: Option<TemplateOptions>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Template {
    pub object_definition: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TemplateOptions {
    service_account_name: Option<String>,
}

impl Root {
    pub fn new(written: &Object) -> Result<Self, Error> {
        let spec: Spec = written.spec()?;
        let mut policy = Object::new(written.kind.clone(), written.metadata.clone());
        policy.copy_field("spec", written);
        // Else releasing a few deletions would rewrite every replica.
        let controls = CONTROLS.iter().chain([&KEEP_LAST_GOOD]);
        controls.for_each(|key| policy.metadata.annotations.remove(key));
        let keeps_last_good = written.annotation(KEEP_LAST_GOOD).map(|text| {
            go_strconv::parse_bool(text).map_err(|_| {
                Error::invalid(format_args!("{KEEP_LAST_GOOD} must be true or false, not {text:?}"))
                    .at(format_args!("/metadata/annotations{}", pointer_step(KEEP_LAST_GOOD)))
            })
        });
        let keeps_last_good = keeps_last_good.transpose()?;
        let is_annotated = !policy.metadata.annotations.is_empty();
        policy.metadata.annotations.remove(Metadata::LAST_APPLIED);
        // Only a custom template module knows its own delimiters.
        let is_custom = policy.annotation(TEMPLATE_ANNOTATION).is_some();
        let definitions = spec.templates.iter().enumerate().map(Definition::new);

        let skip = policy.metadata.annotations.get(DISABLE_TEMPLATES);
        let skips_templates = skip.is_some_and(|text| go_strconv::parse_bool(text) == Ok(true));
        let account = spec.hub_template_options.and_then(|options| options.service_account_name);
        Ok(Self {
            is_disabled: spec.disabled,
            is_paused: is_paused(written),
            is_staged: written.annotation(ROLLOUT_ANNOTATION).is_some(),
            account: account.filter(|name| !name.is_empty()),
            templated: definitions.filter(|it| is_custom || it.json.contains("{{hub")).collect(),
            skips_templates,
            is_annotated,
            keeps_last_good,
            revision: revision(&policy, skips_templates, keeps_last_good),
            policy,
        })
    }

    pub fn needs_key(&self) -> bool {
        !self.skips_templates && self.templated.iter().any(|each| each.turns_on_encryption)
    }
}

impl Definition {
    fn new((index, template): (usize, &Template)) -> Self {
        // Upstream's test is textual, and misses other uses of these functions. Encrypting those
        // too would rewrite replicas on takeover.
        static ENCRYPTING: LazyLock<Regexp> = LazyLock::new(|| {
            let pattern =
                r"\{\{hub-?(\s*(fromSecret|copySecretData)\s.*|.*\|\s*protect\s*-?)hub\}\}";
            Regexp::new(pattern).expect("the pattern is valid")
        });
        let json = template.object_definition.to_string();
        Self {
            index,
            names_cluster_labels: json.contains("ManagedClusterLabels"),
            turns_on_encryption: ENCRYPTING.is_match(&json),
            json,
        }
    }

    pub fn pointer(&self) -> String {
        format!("/spec/policy-templates/{}/objectDefinition", self.index)
    }
}

/// Each cluster's key rotation marks the root. Replicas follow their own keys, so unless the mark
/// can show in them, it must not have the whole fleet evaluated once for each cluster.
fn revision(policy: &Object, skips_templates: bool, keeps_last_good: Option<bool>) -> u64 {
    let spec = policy.raw("spec").unwrap_or_default();
    let mark_shows = skips_templates || spec.contains("PolicyMetadata");
    let Metadata { uid, labels, annotations, .. } = &policy.metadata;
    let annotations = annotations.iter().filter(|(key, value)| {
        mark_shows || *key != TRIGGER_UPDATE || !value.starts_with(ROTATION_TRIGGER)
    });
    let (labels, annotations): (Vec<_>, Vec<_>) = (labels.iter().collect(), annotations.collect());
    BuildHasherDefault::<DefaultHasher>::new().hash_one((
        uid,
        labels,
        annotations,
        spec,
        keeps_last_good,
    ))
}
