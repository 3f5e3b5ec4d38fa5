//! Polls a Warehouse's subscriptions, and makes Freight of their newest artifacts.

mod commits;
mod freight;
mod registries;
mod tags;

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use go_kargo::Discovered;
use jiff::Timestamp;
use strew_engine::{Evaluation, Halt, Key, Next, Object, Reader, Reads, Reconciler, Turn};
use strew_sandbox::Error;

pub use self::commits::CommitFilter;
pub use self::registries::{check_chart, check_image};
use crate::conditions::{ConditionStatus, HEALTHY, READY, RECONCILING};
use crate::credentials::Keyring;
use crate::lookup::everywhere;
use crate::model::{Subscription, Warehouse, WarehouseStatus};
use crate::operator::{Operator, Pass};
use crate::scope::ProjectScope;
use crate::{Result, WAREHOUSE, keys};

const DEFAULT_INTERVAL: Duration = Duration::from_secs(300);
const MIN_INTERVAL: Duration = Duration::from_secs(1);

pub struct Warehouses(pub Arc<Operator>);

#[derive(Default)]
pub struct State {
    watching: Option<Reads>,
    last: Option<Poll>,
}

struct Poll {
    /// The UID, the generation and the request for a refresh that it answered.
    trigger: (Option<Box<str>>, Option<i64>, Option<String>),
    /// Of credentials and modules.
    reads: Reads,
    next: Instant,
    failures: u32,
}

impl Reconciler for Warehouses {
    const NAME: &str = "warehouse";
    type Key = Key;
    type State = State;

    fn reconcile(&self, turn: &Turn<Key>, State { watching, last }: &mut State) -> Next {
        Pass::run(&self.0, turn, &everywhere(WAREHOUSE), watching, |pass, object| {
            if !self.0.settings().serves(&object) {
                *last = None;
                return Ok(());
            }
            poll_if_due(pass, object, last)
        })
    }
}

fn poll_if_due(pass: &Pass, object: Arc<Object>, last: &mut Option<Poll>) -> Result<(), Halt> {
    let refresh = object.annotation(keys::REFRESH).map(str::to_owned);
    let trigger = (object.metadata.uid.clone(), object.metadata.generation, refresh.clone());
    let (not_before, failures) = match last
        .as_ref()
        .filter(|last| last.trigger == trigger && !last.reads.is_stale())
    {
        Some(last) if Instant::now() < last.next => {
            pass.revisit_in(last.next - Instant::now());
            return Ok(());
        }
        // Those that are due together differ by how late each read the clock.
        Some(last) => (last.next.checked_sub(MIN_INTERVAL / 2).unwrap_or(last.next), last.failures),
        None => (pass.turn.since, 0),
    };

    let before: WarehouseStatus = object.status()?;
    let mut status = before.clone();
    status.last_handled_refresh = refresh.unwrap_or(status.last_handled_refresh);
    let reader = pass.operator.services.engine.reader(not_before, pass.turn.wake());
    let warehouse = Warehouse::parse(object.clone());
    let interval = warehouse
        .as_ref()
        .ok()
        .and_then(|it| it.spec.interval)
        .map_or(DEFAULT_INTERVAL, |span| span.0);
    let interval = interval.max(pass.operator.settings().min_warehouse_interval).max(MIN_INTERVAL);
    let has_failed = !poll(pass, &reader, warehouse, &mut status)?;
    status.conditions.stamp(&before.conditions, &object, Timestamp::now());
    strew_engine::Write::status(&object, &before, &status)
        .iter()
        .try_for_each(|write| pass.write(write))?;

    let failures = if has_failed { failures + 1 } else { 0 };
    let wait = until_next_multiple(if has_failed {
        interval.min(MIN_INTERVAL * (1 << failures.min(12)))
    } else {
        interval
    });
    *last = Some(Poll { trigger, reads: reader.finish(), next: Instant::now() + wait, failures });
    pass.revisit_in(wait);
    Ok(())
}

/// Warehouses keep to the clock, not to their own start, so that all that share a source are due
/// at the same moment and one request serves them.
fn until_next_multiple(interval: Duration) -> Duration {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    interval - Duration::from_nanos_u128(now.as_nanos() % interval.as_nanos())
}

/// False if it is worth trying again soon. A failure leaves what was discovered before.
fn poll(
    pass: &Pass,
    reader: &Arc<Reader>,
    warehouse: Result<Warehouse>,
    status: &mut WarehouseStatus,
) -> Result<bool, Halt> {
    let services = &pass.operator.services;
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
            freight::supply(pass, &evaluation, &warehouse, status)
        }
        Err(Error { message, .. }) => {
            let message = reader.mask(&message);
            tracing::warn!("discovery failed: {message}");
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
            Ok(false)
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
        let (common, outcome) = match subscription {
            Subscription::Git(git) => (
                &git.common,
                commits::discover(keyring, evaluation, git).map(|it| found.git.push(it)),
            ),
            Subscription::Image(image) => {
                (&image.common, registries::images(keyring, image).map(|it| found.images.push(it)))
            }
            Subscription::Chart(chart) => {
                (&chart.common, registries::charts(keyring, chart).map(|it| found.charts.push(it)))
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
