//! The defaults and faults of a spec that show without a look at anything else.

use std::collections::HashMap;
use std::hash::Hash;

use go_kargo::{go_structs, urls};
use serde_json::{Value, json};
use strew_engine::Object;
use strew_sandbox::Error;

use super::refuse_unless;
use crate::model::{
    CommonFields, ProjectConfigSpec, SelectionPolicy, StageSpec, Step, Subscription, TemplateSpec,
    WarehouseSpec,
};
use crate::pattern::Pattern;
use crate::receivers::ReceiversSpec;
use crate::warehouse::{CommitFilter, check_chart, check_image};
use crate::{Result, Settings, keys, names};

go_structs! {
    struct Sharded { shard: String }
}

pub fn mirror_shard(object: &mut Object) -> Result<()> {
    match &*object.spec::<Sharded>()?.shard {
        "" => object.metadata.labels.remove(keys::SHARD),
        shard => object.metadata.labels.insert(keys::SHARD, shard),
    }
    Ok(())
}

/// Writes the subscriptions' defaults out. strew needs none of them, but Kargo does if it comes back.
pub fn complete_subscriptions(warehouse: &mut Object) -> Result<()> {
    let mut spec: Value = warehouse.spec()?;
    let subscriptions =
        spec.get_mut("subscriptions").and_then(Value::as_array_mut).into_iter().flatten();
    for (kind, fields) in subscriptions.filter_map(Value::as_object_mut).flatten() {
        let Some(fields) = fields.as_object_mut() else { continue };
        let strategy = match kind.as_str() {
            "git" => Some(("commitSelectionStrategy", "NewestFromBranch")),
            "image" => Some(("imageSelectionStrategy", "SemVer")),
            _ => None,
        };
        if let Some((field, default)) = strategy {
            fields.entry(field).or_insert(json!(default));
            fields.entry("strictSemvers").or_insert(json!(true));
        }
        fields.entry("discoveryLimit").or_insert(json!(CommonFields::DEFAULT_LIMIT));
    }
    warehouse.set("spec", &spec);
    Ok(())
}

pub fn check(object: &Object, settings: &Settings) -> Result<()> {
    match &*object.kind.name {
        "Stage" => check_stage(&object.spec()?),
        "Warehouse" => check_warehouse(&object.spec()?, settings),
        "PromotionTask" | "ClusterPromotionTask" => {
            check_steps("spec.steps", &object.spec::<TemplateSpec>()?.steps)
        }
        "ProjectConfig" => {
            refuse_unless(
                object.name() == object.namespace(),
                format_args!(
                    "name {:?} must match project name {:?}",
                    object.name(),
                    object.namespace()
                ),
            )?;
            check_receivers(object)?;
            check_policies(&object.spec()?)
        }
        "ClusterConfig" => {
            check_receivers(object)?;
            refuse_unless(object.name() == "cluster", "the name must be \"cluster\"")
        }
        _ => Ok(()),
    }
}

fn check_stage(spec: &StageSpec) -> Result<()> {
    check_unique(
        "spec.requestedFreight",
        "origin",
        spec.requested_freight.iter().map(|request| Some(request.origin.to_string())),
    )?;
    for (index, sources) in
        spec.requested_freight.iter().map(|request| &request.sources).enumerate()
    {
        let follows =
            sources.auto_promotion_options.selection_policy == SelectionPolicy::MatchUpstream;
        let fault = format_args!(
            "spec.requestedFreight[{index}]: selection policy MatchUpstream requires exactly one upstream Stage, and no direct"
        );
        refuse_unless(!follows || (!sources.direct && sources.stages.len() == 1), fault)?;
    }
    check_steps("spec.promotionTemplate.spec.steps", &spec.promotion_template.spec.steps)
}

fn check_steps(path: &str, steps: &[Step]) -> Result<()> {
    check_unique(
        path,
        "alias",
        steps.iter().map(|step| Some(step.r#as.trim()).filter(|alias| !alias.is_empty())),
    )?;
    steps.iter().enumerate().try_for_each(|(index, step)| {
        let number = step
            .r#as
            .trim()
            .strip_prefix("step-")
            .or(step.r#as.trim().strip_prefix("task-"))
            .unwrap_or_default();
        refuse_unless(
            number.is_empty() || !number.bytes().all(|byte| byte.is_ascii_digit()),
            format_args!("{path}[{index}].as: step alias is reserved"),
        )?;
        let is_bare = step.r#if.is_empty() && step.config.is_none();
        refuse_unless(
            step.task.is_none() || is_bare,
            format_args!(
                "{path}[{index}]: a step that refers to a task cannot have an `if` or a `config`"
            ),
        )
    })
}

fn check_warehouse(spec: &WarehouseSpec, settings: &Settings) -> Result<()> {
    let mut sources = Vec::new();
    for (index, subscription) in spec.subscriptions.iter().enumerate() {
        let (kind, common, source, checked) = match subscription {
            Subscription::Git(it) => {
                ("git", &it.common, urls::git(&it.common.repo_url), CommitFilter::new(it).map(drop))
            }
            Subscription::Image(it) => (
                "image",
                &it.common,
                urls::image(&it.common.repo_url),
                check_image(it, settings).map(drop),
            ),
            Subscription::Chart(it) => (
                "chart",
                &it.common,
                names::chart(&it.common.repo_url, &it.name),
                check_chart(it).map(drop),
            ),
        };
        let checked = checked.and_then(|()| {
            refuse_unless(
                (0..=100).contains(&common.discovery_limit),
                "discoveryLimit must be from 1 to 100",
            )
        });
        checked
            .map_err(|error| error.context(format_args!("spec.subscriptions[{index}].{kind}")))?;
        sources.push(Some((kind, source)));
    }
    check_unique("spec.subscriptions", "repository", sources.into_iter())
}

fn check_receivers(config: &Object) -> Result<()> {
    let receivers = config.spec::<ReceiversSpec>()?.webhook_receivers;
    check_unique("spec.webhookReceivers", "name", receivers.iter().map(|it| Some(it.name.as_str())))
}

fn check_policies(config: &ProjectConfigSpec) -> Result<()> {
    config
        .promotion_policies
        .iter()
        .flat_map(|it| &it.auto_rollback)
        .try_for_each(|it| it.check())?;
    let names = config.promotion_policies.iter().map(|policy| policy.name());
    for name in names.clone().filter(|name| name.contains(':')) {
        let fault = format_args!(
            "invalid pattern identifier in {name:?}: must be \"regex\", \"regexp\" or \"glob\""
        );
        refuse_unless(!matches!(Pattern::parse(name)?, Pattern::Plain(_)), fault)?;
    }
    check_unique(
        "spec.promotionPolicies",
        "stage",
        names.map(|name| Some(name).filter(|name| !name.is_empty() && !name.contains(':'))),
    )
}

fn check_unique<T: Hash + Eq>(
    path: &str,
    what: &str,
    keys: impl Iterator<Item = Option<T>>,
) -> Result<()> {
    let mut seen = HashMap::new();
    keys.enumerate().try_for_each(|(index, key)| {
        match key.and_then(|key| seen.insert(key, index)) {
            Some(earlier) => Err(Error::invalid(format_args!(
                "{path}[{index}] has the same {what} as {path}[{earlier}]"
            ))),
            None => Ok(()),
        }
    })
}
