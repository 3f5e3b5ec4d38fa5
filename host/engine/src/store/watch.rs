//! Keeps an informer equal to the API server's: list, then watch, for ever.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::task::AbortOnDropHandle;

use super::{Feed, Informer, Source};
use crate::cluster::WatchEvent;
use crate::supervisor::{self, Restart};
use crate::{ApiError, ApiServer};

const FIRST_RETRY: Duration = Duration::from_millis(200);
const LAST_RETRY: Duration = Duration::from_secs(15);
/// How often to list where RBAC allows that but not watching.
const POLL: Duration = Duration::from_secs(10);
/// A watch that breaks this often in a row is given up for a new listing.
const WATCH_FAILURES: u32 = 3;

/// Watches the informer's source until the informer is dropped.
pub(super) fn start(api: ApiServer, informer: &Arc<Informer>) {
    let (runtime, source) = (api.runtime().clone(), informer.source.clone());
    let (name, fed) = (format!("the watch of {source}"), Arc::downgrade(informer));
    let watch = move || keep_current(api.clone(), source.clone(), Feed::new(fed.clone()));
    // A panic can fall between a change and its wake-ups, which a new watch would never repeat.
    let task = supervisor::spawn_task(name, Restart::Never, &runtime, watch);
    informer.watch.get_or_init(|| AbortOnDropHandle::new(task));
}

async fn keep_current(api: ApiServer, source: Source, feed: Feed) {
    let (mut retry, mut polling) = (FIRST_RETRY, false);
    loop {
        let (objects, mut version) = match api.list(&source).await {
            Ok(listing) => listing,
            Err(error) => {
                tracing::warn!("cannot list {source}: {error}");
                feed.update(|informer| informer.fail(error.clone()));
                sleep(retry).await;
                retry = LAST_RETRY.min(retry * 2);
                continue;
            }
        };
        let listed_at = version.parse().unwrap_or(0);
        feed.update(|informer| informer.replace(objects, listed_at));
        retry = FIRST_RETRY;

        let ended = tokio::select! {
            ended = follow(&api, &source, &feed, &mut version) => ended,
            refusal = api.lapse() => {
                feed.update(|informer| informer.revoke(refusal.clone()));
                continue;
            }
        };
        match ended {
            ApiError::Refused { code: 403, .. } => {
                if !std::mem::replace(&mut polling, true) {
                    tracing::warn!("polling {source}: allow the verb watch on them to end this");
                }
                sleep(POLL).await;
            }
            ended => tracing::debug!("listing {source} again: {ended}"),
        }
    }
}

/// Watches until only a new listing can go on, and returns why.
async fn follow(api: &ApiServer, source: &Source, feed: &Feed, version: &mut String) -> ApiError {
    let mut failures = 0;
    loop {
        let started = Instant::now();
        let from = version.clone();
        let outcome = api.watch(source, &from, |WatchEvent { object, exists }| {
            failures = 0;
            *version = object.metadata.resource_version.as_deref().unwrap_or_default().to_owned();
            if let Some(exists) = exists {
                feed.update(|informer| informer.observe(object, exists));
            }
        });
        let outcome = outcome.await;
        // A server that ends each watch at once must not be asked in a tight loop.
        sleep_until(started + FIRST_RETRY * 2u32.pow(failures)).await;
        match outcome {
            Ok(()) => failures = 0,
            Err(error @ ApiError::Refused { code: 403 | 404 | 410, .. }) => return error,
            Err(error) if failures == WATCH_FAILURES => return error,
            Err(_) => failures += 1,
        }
    }
}
