//! What a piece of work has looked at, and whether it would see the same again.

mod memo;
mod reader;
mod secrets;

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use strew_sources::Window;

pub use self::memo::Memo;
pub use self::reader::Reader;
use crate::store::Registration;

/// Asks for a piece of work to be done again.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// The reads of one piece of work. Its watches stay open, and wake it, for as long as this lives.
pub struct Reads {
    waker: Arc<Waker>,
    notes: Notes,
    /// How long a look at the polled sources may take.
    timeout: Duration,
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
    subject: String,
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
}

/// A commit or a module that a result rests on.
#[derive(PartialEq)]
pub(crate) struct Citation(pub(crate) String);

impl Notes {
    fn citations(&self) -> impl Iterator<Item = &Citation> {
        self.kept.iter().filter_map(|kept| kept.downcast_ref())
    }

    fn log_citations(&self) {
        let citations: Vec<_> = self.citations().map(|citation| citation.0.as_str()).collect();
        if !citations.is_empty() {
            tracing::Span::current().record("using", citations.join(", "));
        }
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

    /// Has the rest of the turn's log say which change made these reads stale, if one did.
    pub fn log_cause(&self) {
        self.waker.cause.get().into_iter().for_each(|cause| crate::control::log_cause(cause));
    }

    fn log_citations(&self) {
        self.notes.log_citations();
    }

    /// When a polled source is next due for a look.
    pub fn next_poll(&self) -> Option<Instant> {
        self.notes.polls.iter().filter_map(Poll::due).min()
    }

    pub fn shortest_interval(&self) -> Option<Duration> {
        self.notes.polls.iter().map(|poll| poll.interval).filter(|each| !each.is_zero()).min()
    }

    /// Makes the reads count as stale from now on.
    pub fn invalidate(&self) {
        self.waker.mark();
    }

    /// Makes the reads count as stale after a while, whatever they would answer.
    pub fn expire_after(&mut self, interval: Duration) {
        self.notes.polls.push(Poll::timer(interval));
    }

    /// Looks at the polled sources that are due, and says whether every answer still holds.
    fn still_hold(&mut self) -> bool {
        let now = Instant::now();
        for poll in
            self.notes.polls.iter_mut().filter(|poll| poll.due().is_some_and(|due| due <= now))
        {
            // Parents that poll one source share a look, at the price of half an interval's delay.
            let not_before = now.checked_sub(poll.interval / 2).unwrap_or(now);
            poll.last = now;
            let window = Window { not_before, deadline: now + self.timeout };
            if !self.waker.is_stale() && (poll.has_changed)(window) {
                self.waker.cause.get_or_init(|| format!("a look at {}", poll.subject).into());
                self.waker.mark();
            }
        }
        !self.waker.is_stale()
    }
}

impl Poll {
    fn timer(interval: Duration) -> Self {
        let subject = "the clock".to_owned();
        Self { subject, interval, last: Instant::now(), has_changed: Box::new(|_| true) }
    }

    fn due(&self) -> Option<Instant> {
        self.last.checked_add(self.interval).filter(|_| !self.interval.is_zero())
    }
}

impl Waker {
    pub(crate) fn new(wake: Wake) -> Arc<Self> {
        Arc::new(Self { stale: AtomicBool::new(false), cause: OnceLock::new(), wake })
    }

    pub(crate) fn is_stale(&self) -> bool {
        self.stale.load(Ordering::Acquire)
    }

    pub(crate) fn mark(&self) {
        self.stale.store(true, Ordering::Release);
    }

    pub(crate) fn wake(&self, cause: &Arc<str>) {
        self.cause.get_or_init(|| cause.clone());
        self.mark();
        (self.wake)();
    }
}
