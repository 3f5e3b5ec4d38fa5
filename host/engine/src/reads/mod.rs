//! What a piece of work has looked at, and whether it would see the same again.

mod error;
mod reader;
mod secrets;
mod tracker;

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use strew_sources::{Window, concurrently};

pub use self::error::ReadError;
pub use self::reader::Reader;
pub use self::tracker::Tracker;
use crate::Key;
use crate::driver::Permits;
use crate::store::Registration;

/// Asks for a piece of work to be done again.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// The reads of one piece of work. Its watches stay open, and wake it, for as long as this lives.
pub struct Reads {
    waker: Arc<Waker>,
    notes: Notes,
    /// How long a poll of the sources may take.
    timeout: Duration,
}

/// Tells whether the reads behind a result have changed, without keeping their watches open.
#[derive(Clone)]
pub struct Evidence(Arc<Waker>);

/// What a poll of the sources has shown.
pub(crate) enum Freshness {
    Fresh,
    Stale,
    /// A source is too slow to be asked now. The work is woken when it can be.
    Unknown,
}

#[derive(Default)]
struct Notes {
    registrations: Vec<Registration>,
    polls: Vec<Poll>,
    kept: Vec<Arc<dyn Any + Send + Sync>>,
    waiting: bool,
    outage: bool,
}

/// A read of a source that does not announce its changes.
struct Poll {
    /// Its URL, without credentials. None for a timer.
    url: Option<String>,
    /// Zero is never.
    interval: Duration,
    last: Instant,
    has_changed: Box<dyn FnMut(Window) -> bool + Send>,
}

pub(crate) struct Waker {
    stale: AtomicBool,
    /// The first change that woke it.
    cause: OnceLock<Arc<str>>,
    wake: Wake,
    /// Only a [`Tracker`]'s has these.
    changes: OnceLock<Box<Mutex<BTreeSet<Key>>>>,
}

/// A commit or a module that a result rests on.
#[derive(PartialEq)]
pub(crate) struct Citation(pub(crate) String);

impl Notes {
    fn citations(&self) -> impl Iterator<Item = &Citation> {
        self.kept.iter().filter_map(|kept| kept.downcast_ref())
    }
}

impl Reads {
    /// Whether a watched answer has changed since it was read.
    pub fn is_stale(&self) -> bool {
        self.waker.is_stale()
    }

    /// Whether the work failed for want of something that is on its way, such as a module that is
    /// being compiled. That is no fault to report, and its arrival wakes the work.
    pub fn is_waiting(&self) -> bool {
        self.notes.waiting
    }

    /// Has the rest of the reconcile's log say which change made these reads stale, if one did.
    pub fn log_cause(&self) {
        self.waker.cause.get().into_iter().for_each(|cause| crate::log_cause(cause));
    }

    /// Has the rest of the reconcile's log name the commits and modules that were used.
    pub(crate) fn log_citations(&self) {
        let citations: Vec<_> = self.notes.citations().map(|it| it.0.as_str()).collect();
        if !citations.is_empty() {
            tracing::Span::current().record("using", citations.join(", "));
        }
    }

    /// When the next poll is due.
    pub(crate) fn next_poll(&self) -> Option<Instant> {
        self.notes.polls.iter().filter_map(Poll::due).min()
    }

    pub(crate) fn shortest_interval(&self) -> Option<Duration> {
        self.notes.polls.iter().map(|poll| poll.interval).filter(|each| !each.is_zero()).min()
    }

    /// Makes the reads count as stale from now on.
    pub(crate) fn invalidate(&self) {
        self.waker.mark();
    }

    /// Makes the reads count as stale at a time, whatever they would answer.
    pub(crate) fn expire_at(&mut self, due: Instant) {
        let left = due.saturating_duration_since(Instant::now());
        self.notes.polls.push(Poll::timer(left.max(Duration::from_nanos(1))));
    }

    /// Whether nothing can wake the work through them.
    pub(crate) fn is_empty(&self) -> bool {
        self.notes.registrations.is_empty() && !self.notes.waiting
    }

    /// Polls the sources that are due.
    pub(crate) fn poll(&mut self, permits: &Permits) -> Freshness {
        let now = Instant::now();
        let (waker, deadline) = (&self.waker, now + self.timeout);
        let due = self.notes.polls.iter_mut().filter(|it| it.due().is_some_and(|due| due <= now));
        let due = Vec::from_iter(due.take_while(|_| !waker.is_stale()));
        if !due.iter().filter_map(|poll| poll.url.as_ref()).all(|url| permits.take(url, waker)) {
            return Freshness::Unknown;
        }
        concurrently(due, |poll| {
            // Parents of one source share a poll, at the price of half an interval's delay.
            let not_before = now.checked_sub(poll.interval / 2).unwrap_or(now);
            poll.last = now;
            if !waker.is_stale() && (poll.has_changed)(Window { not_before, deadline }) {
                let subject = poll.url.as_deref().unwrap_or("the clock");
                waker.cause.get_or_init(|| format!("a look at {subject}").into());
                waker.mark();
            }
        });
        if self.waker.is_stale() { Freshness::Stale } else { Freshness::Fresh }
    }
}

impl Evidence {
    /// For a result that rests on no reads.
    pub fn none() -> Self {
        Self(Waker::new(Arc::new(|| {})))
    }

    pub fn is_stale(&self) -> bool {
        self.0.is_stale()
    }
}

impl Poll {
    fn timer(interval: Duration) -> Self {
        Self { url: None, interval, last: Instant::now(), has_changed: Box::new(|_| true) }
    }

    fn due(&self) -> Option<Instant> {
        self.last.checked_add(self.interval).filter(|_| !self.interval.is_zero())
    }
}

impl Waker {
    pub(crate) fn new(wake: Wake) -> Arc<Self> {
        let (stale, cause, changes) = Default::default();
        Arc::new(Self { stale, cause, wake, changes })
    }

    fn collect_changes(&self) {
        self.changes.get_or_init(Box::default);
    }

    /// Marks the reads as stale, since this object has changed.
    pub(crate) fn note_change(&self, key: &Key) {
        self.mark();
        self.changes.get().iter().for_each(|it| _ = it.lock().insert(key.clone()));
    }

    fn has_changes(&self) -> bool {
        self.changes.get().is_some_and(|changes| !changes.lock().is_empty())
    }

    fn take_changes(&self) -> BTreeSet<Key> {
        self.changes.get().map(|changes| std::mem::take(&mut *changes.lock())).unwrap_or_default()
    }

    pub(crate) fn is_stale(&self) -> bool {
        self.stale.load(Ordering::Acquire)
    }

    pub(crate) fn mark(&self) {
        self.stale.store(true, Ordering::Release);
    }

    /// Has the work done again, though nothing that it read has changed.
    pub(crate) fn requeue(&self) {
        (self.wake)();
    }

    pub(crate) fn wake(&self, cause: &Arc<str>) {
        self.cause.get_or_init(|| cause.clone());
        self.mark();
        (self.wake)();
    }
}
