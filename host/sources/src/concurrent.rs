//! Overlaps reads that spend their time waiting for a server.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use parking_lot::Mutex;

/// How many of one caller's reads are in flight at once.
const CONCURRENCY: usize = 8;
/// How many threads may be helping in the whole process. With each caller's own thread, that keeps
/// strew under the 100 concurrent requests that GitHub allows.
const MOST_HELPERS: usize = 48;

static HELPERS: AtomicUsize = AtomicUsize::new(0);

/// A place among the helpers, which is given up when it is dropped.
struct Helper;

/// Maps items several at a time, and keeps their order. The caller's thread works too, so the work
/// goes on even if no other is to be had.
pub fn concurrently<I: Send, T: Send>(items: Vec<I>, read: impl Fn(I) -> T + Sync) -> Vec<T> {
    let (wanted, span) = (items.len().min(CONCURRENCY), tracing::Span::current());
    let (queue, results) = (Mutex::new(items.into_iter().enumerate()), Mutex::new(Vec::new()));
    let next = || queue.lock().next();
    let work = || {
        while let Some((place, item)) = next() {
            let result = span.in_scope(|| read(item));
            results.lock().push((place, result));
        }
    };
    thread::scope(|scope| {
        for helper in (1..wanted).map_while(|_| Helper::hire()) {
            let help = move || {
                let _held = helper;
                work();
            };
            thread::Builder::new().spawn_scoped(scope, help).ok();
        }
        work();
    });
    let mut results = results.into_inner();
    results.sort_unstable_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}

impl Helper {
    fn hire() -> Option<Self> {
        let add = |busy| (busy < MOST_HELPERS).then_some(busy + 1);
        HELPERS.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).ok().map(|_| Self)
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        HELPERS.fetch_sub(1, Ordering::Relaxed);
    }
}
