//! Polls a Warehouse's subscriptions, and makes Freight of their newest artifacts.

mod assembly;
mod commits;
mod freight;
mod registries;
mod tags;

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use go_kargo::Discovered;
use jiff::Timestamp;
use strew_engine::{Action, Evaluation, Key, Object, Reader, Reads, ReconcileError, Reconciler};
use strew_sandbox::Error;

pub use self::commits::CommitFilter;
pub use self::registries::{check_chart, check_image};
use crate::conditions::{ConditionStatus, HEALTHY, READY, RECONCILING};
use crate::credentials::Keyring;
use crate::lookup::everywhere;
use crate::model::{Subscription, Warehouse, WarehouseStatus};
use crate::operator::{Context, Operator};
use crate::scope::ProjectScope;
use crate::{Result, WAREHOUSE, keys};

const DEFAULT_INTERVAL: Duration = Duration::from_secs(300);
const MIN_INTERVAL: Duration = Duration::from_secs(1);

pub struct Warehouses;

#[derive(Default)]
pub struct State {
    last: Option<Poll>,
}

/// The last poll of a Warehouse, and when the next is due.
struct Poll {
    /// The UID, the generation and the request for a refresh that it answered.
    trigger: (Option<Box<str>>, Option<i64>, Option<String>),
    /// What it read of credentials and modules. A change of those calls for a new poll.
    reads: Reads,
    next: Instant,
    /// How many polls in a row have failed.
    failures: u32,
    /// Its failure, which stands until the next poll.
    failure: Option<ReconcileError>,
}

impl Reconciler for Warehouses {
    const NAME: &str = "warehouse";

    type Operator = Operator;
    type Key = Key;
    type State = State;

    fn reconcile(
        &self,
        context: &Context,
        State { last }: &mut State,
    ) -> Result<Action, ReconcileError> {
        context.with_object(&everywhere(WAREHOUSE), |object| {
            if !context.operator.settings().serves(&object) {
                *last = None;
                return Ok(());
            }
            poll_if_due(context, object, last)
        })
    }
}

fn poll_if_due(
    context: &Context,
    object: Arc<Object>,
    last: &mut Option<Poll>,
) -> Result<(), ReconcileError> {
    let refresh = object.annotation(keys::REFRESH).map(str::to_owned);
    let trigger = (object.metadata.uid.clone(), object.metadata.generation, refresh.clone());
    let (not_before, failures) = match last
        .as_ref()
        .filter(|last| last.trigger == trigger && !last.reads.is_stale())
    {
        Some(last) if Instant::now() < last.next => {
            context.requeue_at(last.next);
            return last.failure.clone().map_or(Ok(()), Err);
        }
        // Those that are due together differ by how late each read the clock.
        Some(last) => (last.next.checked_sub(MIN_INTERVAL / 2).unwrap_or(last.next), last.failures),
        None => (context.since(), 0),
    };

    let before: WarehouseStatus = object.status()?;
    let mut status = before.clone();
    status.last_handled_refresh = refresh.unwrap_or(status.last_handled_refresh);
    let reader = context.reader_since(not_before);
    let warehouse = Warehouse::parse(object.clone());
    let interval = warehouse
        .as_ref()
        .ok()
        .and_then(|it| it.spec.interval)
        .map_or(DEFAULT_INTERVAL, |interval| interval.0);
    let interval =
        interval.max(context.operator.settings().min_warehouse_interval).max(MIN_INTERVAL);
    let failure = poll(context, &reader, warehouse, &mut status)?;
    if reader.is_waiting() {
        // Its reads are kept, since they wake it.
        *last = Some(Poll {
            trigger,
            reads: reader.finish(),
            next: Instant::now(),
            failures,
            failure: None,
        });
        return Err(ReconcileError::Waiting);
    }
    let has_failed = failure.is_some();
    status.conditions.stamp(&before.conditions, &object, Timestamp::now());
    strew_engine::Write::status(&object, &before, &status)
        .iter()
        .try_for_each(|write| context.write(write))?;

    if has_failed {
        context.operator.metrics.count_failed_poll(&object);
    }
    let failures = if has_failed { failures + 1 } else { 0 };
    let wait = until_next_multiple(if has_failed {
        interval.min(MIN_INTERVAL * (1 << failures.min(12)))
    } else {
        interval
    });
    *last = Some(Poll {
        trigger,
        reads: reader.finish(),
        next: Instant::now() + wait,
        failures,
        failure: failure.clone(),
    });
    context.requeue_after(wait);
    failure.map_or(Ok(()), Err)
}

/// Warehouses keep to the clock, not to their own start, so that all that share a source are due
/// at the same moment and one request serves them.
fn until_next_multiple(interval: Duration) -> Duration {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    interval - Duration::from_nanos_u128(now.as_nanos() % interval.as_nanos())
}

/// Discovers artifacts and makes Freight. A failure is given back, and leaves the last discovery.
fn poll(
    context: &Context,
    reader: &Arc<Reader>,
    warehouse: Result<Warehouse>,
    status: &mut WarehouseStatus,
) -> Result<Option<ReconcileError>, ReconcileError> {
    let services = &context.operator.services;
    let found = warehouse.and_then(|warehouse| {
        let evaluation = ProjectScope::evaluation(services, reader, &warehouse, None);
        let keyring = Keyring { services, reader, project: warehouse.namespace() };
        Ok((discover(keyring, &evaluation, &warehouse)?, evaluation, warehouse))
    });
    status.conditions.remove(RECONCILING);
    match found {
        Ok((mut discovered, evaluation, warehouse)) => {
            discovered.discovered_at.clone_from(&status.discovered_artifacts.discovered_at);
            let is_asked_for = status.last_handled_refresh != warehouse.status.last_handled_refresh;
            if is_asked_for || discovered != status.discovered_artifacts {
                status.discovered_artifacts =
                    Discovered { discovered_at: Some(strew_engine::now()), ..discovered };
            }
            status.observed_generation = warehouse.metadata.generation;
            freight::supply(context, &evaluation, &warehouse, status)
        }
        Err(Error { message, .. }) => {
            let message = reader.mask(&message);
            status.conditions.set(
                HEALTHY,
                ConditionStatus::False,
                "DiscoveryFailed",
                &format!("Unable to discover artifacts: {message}"),
            );
            status.conditions.set(
                READY,
                ConditionStatus::False,
                "DiscoveryFailure",
                &format!("Artifact discovery failed: {message}"),
            );
            let failure = Error::unavailable(message).context("discovery failed");
            Ok(Some(ReconcileError::from(failure).because("DiscoveryFailed")))
        }
    }
}

fn discover(
    keyring: Keyring,
    evaluation: &Evaluation,
    warehouse: &Warehouse,
) -> Result<Discovered> {
    let mut found = Discovered::default();
    for (index, subscription) in warehouse.spec.subscriptions.iter().enumerate() {
        let common = match subscription {
            Subscription::Git(git) => &git.common,
            Subscription::Image(image) => &image.common,
            Subscription::Chart(chart) => &chart.common,
        };
        keyring.reader.approach(&common.repo_url)?;
        let outcome = match subscription {
            Subscription::Git(git) => {
                commits::discover(keyring, evaluation, git).map(|it| found.git.push(it))
            }
            Subscription::Image(image) => {
                registries::images(keyring, image).map(|it| found.images.push(it))
            }
            Subscription::Chart(chart) => {
                registries::charts(keyring, chart).map(|it| found.charts.push(it))
            }
        };
        outcome.map_err(|error| {
            error.context(format_args!(
                "subscriptions[{index}] ({})",
                strew_sources::git::redact(&common.repo_url)
            ))
        })?;
    }
    Ok(found)
}
