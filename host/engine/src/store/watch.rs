//! Keeps an informer equal to the API server's: list, then watch, for ever.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::task::AbortOnDropHandle;

use super::{Feed, Informer, Source};
use crate::backoff::{Backoff, Retries, jitter};
use crate::cluster::{EventType, WatchEvent};
use crate::metrics::{WatchMetrics, WatchState};
use crate::supervisor::{self, Restart};
use crate::{ApiError, ApiServer, Object};

const BACKOFF: Backoff =
    Backoff { first: Duration::from_millis(200), longest: Duration::from_secs(15) };
/// A longer `Retry-After` is cut to this, so that one bad reply cannot freeze a cache.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(300);
/// A server that ends each watch at once must not be asked in a tight loop.
const MIN_WATCH_INTERVAL: Duration = Duration::from_millis(200);
/// A watch whose connection is cut within this time has failed. A later cut is an ordinary end.
const SHORT_WATCH: Duration = Duration::from_secs(1);
/// How often to list where RBAC allows that but not watching.
const POLL_INTERVAL: Range<Duration> = Duration::from_secs(8)..Duration::from_secs(10);
/// A watch that breaks this often in a row is given up for a new list.
const FAILURES_BEFORE_RELIST: u32 = 4;

/// Keeps informers current with one watch, until all are dropped. The first one's source must
/// [cover](Source::covers) the others'.
pub(super) fn start(api: ApiServer, informers: &[Arc<Informer>]) {
    let (runtime, source) = (api.runtime().clone(), informers[0].source.clone());
    let name = format!("the watch of {source}");
    let fed: Vec<_> = informers.iter().map(|it| (it.source.clone(), Arc::downgrade(it))).collect();
    let watch = move || {
        let feeds = fed.iter().map(|(source, it)| (source.clone(), Feed::new(it.clone())));
        Reflector::new(api.clone(), source.clone(), feeds.collect()).run()
    };
    // A panic can fall between a change and its wake-ups, which a new watch would never repeat.
    let task = supervisor::spawn_task(name, Restart::Never, &runtime, watch);
    let task = Arc::new(AbortOnDropHandle::new(task));
    for informer in informers {
        informer.watch.get_or_init(|| task.clone());
    }
}

/// Lists and watches one source, as client-go's type of this name does.
struct Reflector {
    api: ApiServer,
    source: Source,
    /// Each informer that it feeds, with the part of `source` that it holds.
    feeds: Vec<(Source, Feed)>,
    /// The resourceVersion from which the next watch starts.
    version: String,
    /// None until the first list or watch has an outcome.
    state: Option<WatchState>,
    /// It spans lists, so that watches that keep failing do not become a stream of lists.
    watch_backoff: Retries,
    metrics: WatchMetrics,
}

impl Reflector {
    fn new(api: ApiServer, source: Source, feeds: Vec<(Source, Feed)>) -> Self {
        let (watch_backoff, metrics) = (Retries::new(BACKOFF), WatchMetrics::new(None));
        Self { api, source, feeds, version: String::new(), state: None, watch_backoff, metrics }
    }

    async fn run(mut self) {
        let api = self.api.clone();
        loop {
            self.list().await;
            tokio::select! {
                () = self.watch_until_relist() => {}
                refusal = api.lapse() => self.update_all(|informer| informer.revoke(refusal.clone())),
            }
        }
    }

    /// Lists until that succeeds. Meanwhile the informer's reads fail.
    async fn list(&mut self) {
        let mut backoff = Retries::new(BACKOFF);
        loop {
            let mut listed = vec![Vec::new(); self.feeds.len()];
            let take = |object| {
                self.distribute(object, |index, object| {
                    listed[index].push(self.feeds[index].0.cut(object));
                });
            };
            let listing = self.api.list_each(&self.source, take).await;
            self.label_metrics();
            self.metrics.count_list(listing.is_ok());
            match listing {
                Ok(version) => {
                    let listed_at = version.parse().unwrap_or(0);
                    self.version = version;
                    for ((_, feed), objects) in self.feeds.iter().zip(listed) {
                        feed.update(|informer| informer.replace(objects, listed_at));
                    }
                    return;
                }
                Err(error) => {
                    tracing::warn!("cannot list {}: {error}", self.source);
                    self.enter(WatchState::Failing);
                    self.update_all(|informer| informer.fail(error.clone()));
                    drop(listed);
                    sleep(retry_delay(&error, &mut backoff)).await;
                }
            }
        }
    }

    /// Makes one watch after another, and returns once only a new list can go on.
    async fn watch_until_relist(&mut self) {
        let mut failures = 0;
        loop {
            let (started, from) = (Instant::now(), self.version.clone());
            let outcome = self.watch().await;
            if outcome.is_ok() || self.version != from {
                failures = 0;
                self.watch_backoff.reset();
            }
            let Err(error) = outcome else {
                sleep_until(started + MIN_WATCH_INTERVAL).await;
                continue;
            };
            self.metrics.count_error(&error);
            match error {
                ApiError::Refused { code: 403, .. } => return self.await_poll().await,
                ApiError::Refused { code: 404 | 410, .. } => {
                    tracing::debug!("listing {} again: {error}", self.source);
                    return sleep(self.watch_backoff.next_delay()).await;
                }
                // A list is the last thing that an overloaded server needs.
                ApiError::Throttled { .. } => {}
                _ => failures += 1,
            }
            self.interrupt(&error);
            sleep(retry_delay(&error, &mut self.watch_backoff)).await;
            if failures == FAILURES_BEFORE_RELIST {
                return;
            }
        }
    }

    /// Passes the changes on until the watch ends.
    async fn watch(&mut self) -> Result<(), ApiError> {
        let api = self.api.clone();
        let mut watch = api.watch(&self.source, &self.version).await?;
        if self.enter(WatchState::Watching).is_some_and(|earlier| earlier != WatchState::Watching) {
            tracing::info!("watching {} again", self.source);
        }
        self.update_all(Informer::resume);
        let accepted = Instant::now();
        loop {
            match watch.next().await {
                Ok(Some(event)) => self.deliver(event),
                Ok(None) => return Ok(()),
                // Load balancers and `--request-timeout` cut idle watches. If there is more to it,
                // the next watch fails too.
                Err(ApiError::Unreachable(_)) if accepted.elapsed() >= SHORT_WATCH => return Ok(()),
                Err(error) => return Err(error),
            }
        }
    }

    fn deliver(&mut self, WatchEvent { r#type, object }: WatchEvent) {
        self.version = object.metadata.resource_version.as_deref().unwrap_or_default().into();
        if r#type != EventType::Bookmark {
            self.metrics.count_event();
            let exists = r#type != EventType::Deleted;
            self.distribute(object, |index, object| {
                self.feeds[index].1.update(|informer| informer.observe(object, exists));
            });
        }
    }

    /// Hands an object to each feed that it belongs in, by the feed's index. The first has them all,
    /// and so a watch that is not shared copies nothing.
    fn distribute(&self, object: Object, mut take: impl FnMut(usize, Object)) {
        for (index, (source, _)) in self.feeds.iter().enumerate().skip(1) {
            if source.namespace.iter().all(|namespace| namespace == object.namespace()) {
                take(index, object.clone());
            }
        }
        take(0, object);
    }

    fn update_all(&self, update: impl Fn(&Informer)) {
        self.feeds.iter().for_each(|(_, feed)| feed.update(&update));
    }

    fn interrupt(&mut self, error: &ApiError) {
        self.update_all(Informer::interrupt);
        if self.enter(WatchState::Failing) != Some(WatchState::Failing) {
            tracing::warn!("lost the watch of {}: {error}", self.source);
        }
    }

    async fn await_poll(&mut self) {
        if self.enter(WatchState::Polling) != Some(WatchState::Polling) {
            tracing::warn!("polling {}: allow the verb watch on them to end this", self.source);
        }
        sleep(jitter(POLL_INTERVAL)).await;
    }

    /// Gives the state that it was in.
    fn enter(&mut self, state: WatchState) -> Option<WatchState> {
        self.metrics.set_state(state);
        self.state.replace(state)
    }

    /// Names the kind in the metrics, once discovery has found it.
    fn label_metrics(&mut self) {
        let kind = &self.source.kind;
        self.metrics = WatchMetrics::new(self.api.has_discovered(kind).then_some(kind));
        self.state.into_iter().for_each(|state| self.metrics.set_state(state));
    }
}

/// The back-off, on top of any wait that the server asked for, so that the clients which it turned
/// away together do not come back together.
fn retry_delay(error: &ApiError, backoff: &mut Retries) -> Duration {
    let asked = match error {
        ApiError::Throttled { retry_after: Some(wait), .. } => MAX_RETRY_AFTER.min(*wait),
        _ => Duration::ZERO,
    };
    asked + backoff.next_delay()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_retry_never_comes_before_the_time_that_the_server_asked_for() {
        let delay = |seconds| {
            let retry_after = Some(Duration::from_secs(seconds));
            let error = ApiError::Throttled { message: String::new(), retry_after };
            retry_delay(&error, &mut Retries::new(BACKOFF)).as_secs()
        };
        assert_eq!([0, 10, u64::MAX].map(delay), [0, 10, MAX_RETRY_AFTER.as_secs()]);
    }
}
