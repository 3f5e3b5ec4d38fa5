//! Starts AnsibleJobs when a policy is violated.

mod events;
mod job;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strew_engine::{Key, Next, Object, Reader, Reads, Reconciler, ShardAssignment, Turn, Write};
use strew_sandbox::Error;

use self::events::ClusterEvents;
use self::job::{GENERATION, Job, RESOURCE_VERSION};
use super::status::RootStatus;
use super::{Failure, Operator};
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

pub struct Automations(pub Arc<Operator>);

#[derive(Default)]
pub struct AutomationState {
    reads: Option<Reads>,
    /// When the last scan was made, and for which generation of the spec.
    scanned: Option<(Instant, Option<i64>)>,
}

impl Reconciler for Automations {
    const NAME: &str = "policy-automation";

    type Key = Key;
    type State = AutomationState;

    fn reconcile(
        &self,
        turn: &Turn<Key>,
        AutomationState { reads, scanned }: &mut AutomationState,
    ) -> Next {
        self.0.pass(turn, reads, |reader| self.automate(&turn.key, reader, scanned))
    }

    fn shard_assignment(&self, key: &Key, reader: &Arc<Reader>) -> Result<ShardAssignment, Error> {
        let automation = reader.get(&everywhere(AUTOMATION), key.clone(), same_spec)?;
        let Some(automation) = automation else { return Ok(ShardAssignment::Every) };
        let root = automation.spec().map(|spec: Spec| Key::new(&key.namespace, &spec.policy_ref));
        Ok(root.map_or(ShardAssignment::Default, |root| ShardAssignment::With(POLICY, root)))
    }
}

impl Automations {
    fn automate(
        &self,
        key: &Key,
        reader: &Reader,
        scanned: &mut Option<(Instant, Option<i64>)>,
    ) -> Result<Next, Failure> {
        let Some(automation) = reader.get(&everywhere(AUTOMATION), key.clone(), same_request)?
        else {
            return Ok(Next::Forget);
        };
        let spec: Spec = automation.spec()?;
        let policy = reader.get(
            &cache::policies(),
            Key::new(&key.namespace, &spec.policy_ref),
            same_verdicts,
        )?;
        let Some(policy) = policy.filter(|_| !automation.metadata.is_terminating()) else {
            return Ok(Next::Wait(None));
        };
        let owner = policy.as_controller();
        if !automation.metadata.owner_references.iter().any(|own| own.uid == owner.uid) {
            // This write brings the next turn.
            return self.edit(&automation, |it| it.metadata.owner_references = vec![owner]);
        }

        let status = RootStatus::of(&policy);
        let violated =
            status.clusters.iter().filter(|it| it.compliant == Some(Compliance::NonCompliant));
        let violated: BTreeSet<_> = violated.map(|cluster| cluster.name.clone()).collect();
        let job = Job {
            operator: &self.0,
            automation: &automation,
            definition: &spec.automation_def,
            policy: &policy,
            status: &status,
        };
        if automation.metadata.annotations.get(RERUN) == Some("true") {
            if !job.exists_with(RESOURCE_VERSION)? {
                job.start("manual", &violated)?;
            }
            return self.edit(&automation, |it| it.metadata.annotations.remove(RERUN));
        }
        match spec.mode {
            _ if cache::is_disabled(&policy) => Ok(Next::Wait(None)),
            Mode::Once if !violated.is_empty() => {
                if !job.exists_with(GENERATION)? {
                    job.start("once", &violated)?;
                }
                self.edit(&automation, |it| {
                    let mut spec: Map<String, Value> = it.get("spec").unwrap_or_default();
                    spec.insert("mode".into(), serde_json::json!(Mode::Disabled));
                    it.set("spec", &spec);
                })
            }
            Mode::EveryEvent => self.follow_events(&job, &spec, &violated),
            Mode::Scan => scan(&job, &spec, &violated, scanned),
            Mode::Once | Mode::Disabled => Ok(Next::Wait(None)),
        }
    }

    fn follow_events(
        &self,
        job: &Job,
        spec: &Spec,
        violated: &BTreeSet<String>,
    ) -> Result<Next, Failure> {
        let old: ClusterEvents = job.automation.get("status").unwrap_or_default();
        let delay = Duration::from_secs(spec.delay_after_run_seconds.into());
        let step = old.step(violated, delay, Timestamp::now());
        if !step.targets.is_empty() {
            job.start("everyEvent", &step.targets)?;
        }
        if let Some(write) = Write::status(job.automation, &old, &step.events) {
            self.0.writer.write(&write)?;
        }
        Ok(Next::Wait(step.wait.map(|wait| Instant::now() + wait)))
    }

    fn edit(
        &self,
        automation: &Arc<Object>,
        edit: impl FnOnce(&mut Object),
    ) -> Result<Next, Failure> {
        Write::edit(automation, edit).map(|write| self.0.writer.write(&write)).transpose()?;
        Ok(Next::Wait(None))
    }
}

fn scan(
    job: &Job,
    spec: &Spec,
    violated: &BTreeSet<String>,
    scanned: &mut Option<(Instant, Option<i64>)>,
) -> Result<Next, Failure> {
    let interval = humantime::parse_duration(&spec.rescan_after)
        .map_err(|cause| Failure::Read(format!("spec.rescanAfter is no duration: {cause}")))?;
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
    Ok(Next::Wait(scanned.and_then(|(last, _)| next(last))))
}

/// Its status is this controller's own record, whose change is no news.
fn same_request(old: &Object, new: &Object) -> bool {
    old.metadata.same_content(&new.metadata) && same_spec(old, new)
}

fn same_verdicts(old: &Object, new: &Object) -> bool {
    old.metadata.uid == new.metadata.uid && cache::same_status(old, new) && same_spec(old, new)
}
