//! Starts AnsibleJobs when a policy is violated.

mod events;
mod job;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strew_engine::{
    Action, Key, Object, Reader, ReconcileError, Reconciler, ShardAssignment, Write,
};
use strew_sandbox::Error;

use self::events::ClusterEvents;
use self::job::{GENERATION, Job, RESOURCE_VERSION};
use super::{Context, Operator, RootStatus};
use crate::cache::{self, Compliance, everywhere, same_spec};
use crate::{AUTOMATION, POLICY};

const RERUN: &str = "policy.open-cluster-management.io/rerun";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    policy_ref: String,
    mode: Mode,
    automation_def: Definition,
    #[serde(default)]
    delay_after_run_seconds: u32,
    #[serde(default)]
    rescan_after: String,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Mode {
    Once,
    EveryEvent,
    /// Older CRDs allow it.
    Scan,
    #[serde(other)]
    Disabled,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Definition {
    name: String,
    secret: String,
    #[serde(rename = "extra_vars")]
    extra_vars: Option<Map<String, Value>>,
    job_ttl: Option<i64>,
    policy_violations_limit: Option<usize>,
}

pub struct Automations;

/// When the last scan was made, and for which generation of the spec.
type LastScan = Option<(Instant, Option<i64>)>;

impl Reconciler for Automations {
    const NAME: &str = "policy-automation";

    type Operator = Operator;
    type Key = Key;
    type State = LastScan;

    fn reconcile(
        &self,
        context: &Context,
        scanned: &mut LastScan,
    ) -> Result<Action, ReconcileError> {
        let Some(automation) = context.object(&everywhere(AUTOMATION), same_request)? else {
            return Ok(Action::Forget);
        };
        automate(context, &automation, scanned).map(|()| Action::AwaitChange)
    }

    fn shard_assignment(
        _: &Operator,
        key: &Key,
        reader: &Reader,
    ) -> Result<ShardAssignment, Error> {
        let automation = reader.get(&everywhere(AUTOMATION), key.clone(), same_spec)?;
        let Some(automation) = automation else { return Ok(ShardAssignment::Every) };
        let root = automation.spec().map(|spec: Spec| Key::new(&key.namespace, &spec.policy_ref));
        Ok(root.map_or(ShardAssignment::Default, |root| ShardAssignment::With(POLICY, root)))
    }
}

fn automate(
    context: &Context,
    automation: &Arc<Object>,
    scanned: &mut LastScan,
) -> Result<(), ReconcileError> {
    let Context { key, reader, .. } = context;
    let spec: Spec = automation.spec()?;
    let policy = reader.get(
        &cache::policies(),
        Key::new(&key.namespace, &spec.policy_ref),
        same_verdicts,
    )?;
    let Some(policy) = policy.filter(|_| !automation.metadata.is_terminating()) else {
        return Ok(());
    };
    let owner = policy.as_controller();
    if !automation.metadata.owner_references.iter().any(|own| own.uid == owner.uid) {
        // This write brings the next reconcile.
        return context.edit(automation, |it| it.metadata.owner_references = vec![owner]);
    }

    let status = policy.status::<RootStatus>()?;
    let violated =
        status.clusters.iter().filter(|it| it.compliant == Some(Compliance::NonCompliant));
    let violated: BTreeSet<_> = violated.map(|cluster| cluster.name.clone()).collect();
    let job = Job {
        context,
        automation,
        definition: &spec.automation_def,
        policy: &policy,
        status: &status,
    };
    if automation.metadata.annotations.get(RERUN) == Some("true") {
        if !job.exists_with(RESOURCE_VERSION)? {
            job.start("manual", &violated)?;
        }
        return context.edit(automation, |it| it.metadata.annotations.remove(RERUN));
    }
    match spec.mode {
        _ if cache::is_disabled(&policy) => Ok(()),
        Mode::Once if !violated.is_empty() => {
            if !job.exists_with(GENERATION)? {
                job.start("once", &violated)?;
            }
            context.edit(automation, |it| {
                let mut spec: Map<String, Value> = it.get("spec").unwrap_or_default();
                spec.insert("mode".into(), serde_json::json!(Mode::Disabled));
                it.set("spec", &spec);
            })
        }
        Mode::EveryEvent => follow_events(&job, &spec, &violated),
        Mode::Scan => scan(&job, &spec, &violated, scanned),
        Mode::Once | Mode::Disabled => Ok(()),
    }
}

fn follow_events(
    job: &Job,
    spec: &Spec,
    violated: &BTreeSet<String>,
) -> Result<(), ReconcileError> {
    let old: ClusterEvents = job.automation.status()?;
    let delay = Duration::from_secs(spec.delay_after_run_seconds.into());
    let step = old.step(violated, delay, Timestamp::now());
    if !step.targets.is_empty() {
        job.start("everyEvent", &step.targets)?;
    }
    if let Some(write) = Write::status(job.automation, &old, &step.events) {
        job.context.write(&write)?;
    }
    step.wait.into_iter().for_each(|wait| job.context.requeue_after(wait));
    Ok(())
}

fn scan(
    job: &Job,
    spec: &Spec,
    violated: &BTreeSet<String>,
    scanned: &mut LastScan,
) -> Result<(), ReconcileError> {
    let interval = humantime::parse_duration(&spec.rescan_after).map_err(|cause| {
        Error::invalid(format_args!("spec.rescanAfter is no duration: {cause}"))
    })?;
    let next = |last: Instant| last.checked_add(interval).filter(|_| !interval.is_zero());
    let generation = job.automation.metadata.generation;
    match *scanned {
        Some((last, of))
            if of == generation && next(last).is_none_or(|due| Instant::now() < due) => {}
        _ => {
            if !violated.is_empty() {
                job.start("scan", violated)?;
            }
            *scanned = Some((Instant::now(), generation));
        }
    }
    scanned
        .and_then(|(last, _)| next(last))
        .into_iter()
        .for_each(|due| job.context.requeue_at(due));
    Ok(())
}

/// Its status is this controller's own record, whose change is no news.
fn same_request(old: &Object, new: &Object) -> bool {
    old.metadata.same_content(&new.metadata) && same_spec(old, new)
}

fn same_verdicts(old: &Object, new: &Object) -> bool {
    old.metadata.uid == new.metadata.uid && cache::same_status(old, new) && same_spec(old, new)
}
