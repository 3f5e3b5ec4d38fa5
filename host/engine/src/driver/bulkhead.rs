//! Keeps slow sources from taking all of a controller's workers.
//!
//! A reconcile takes a permit for each host that it reads, and a host has as many permits as there
//! are workers. Whenever every thread holds one, a spare thread starts. An item that finds its host
//! full and stalled is parked, holding no thread, until a permit is returned.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::reads::Waker;

/// A full host whose permits have not changed hands for this long is not waited for.
const STALLED_AFTER: Duration = Duration::from_millis(250);
/// So many hosts can hang at once, each with all of its permits taken, and a thread is still free.
const HANGING_HOSTS: usize = 4;

pub(super) struct Bulkhead {
    workers: usize,
    add_spare: Box<dyn Fn() -> io::Result<()> + Send + Sync>,
    state: Mutex<State>,
    returned: Condvar,
}

#[derive(Default)]
struct State {
    hosts: HashMap<String, Host>,
    /// The threads that hold a permit.
    holders: usize,
    spares: usize,
}

struct Host {
    taken: usize,
    changed_hands: Instant,
    parked: VecDeque<Weak<Waker>>,
}

/// The permits of one reconcile.
pub(crate) struct Permits {
    bulkhead: Arc<Bulkhead>,
    hosts: Mutex<Vec<String>>,
}

impl Bulkhead {
    pub(super) fn new(
        workers: usize,
        add_spare: impl Fn() -> io::Result<()> + Send + Sync + 'static,
    ) -> Arc<Self> {
        let (state, returned) = Default::default();
        Arc::new(Self { workers, add_spare: Box::new(add_spare), state, returned })
    }

    pub(super) fn permits(self: &Arc<Self>) -> Arc<Permits> {
        Arc::new(Permits { bulkhead: self.clone(), hosts: Mutex::default() })
    }

    /// Whether a spare thread may end, which it then must.
    pub(super) fn retire_spare(&self) -> bool {
        let mut state = self.state.lock();
        let is_needless = state.holders + 1 < self.workers + state.spares;
        state.spares -= usize::from(is_needless);
        is_needless
    }
}

impl Permits {
    /// Takes a permit for the host of a URL. If there is none, `waker` is woken when there may be.
    pub(crate) fn take(&self, url: &str, waker: &Arc<Waker>) -> bool {
        let (bulkhead, name) = (&self.bulkhead, host_of(url));
        let mut own = self.hosts.lock();
        if own.iter().any(|held| held == name) {
            return true;
        }
        let mut state = bulkhead.state.lock();
        loop {
            let now = Instant::now();
            let idle = || Host { taken: 0, changed_hands: now, parked: VecDeque::new() };
            let host = state.hosts.entry(name.to_owned()).or_insert_with(idle);
            let stalls = host.changed_hands + STALLED_AFTER;
            if host.taken < bulkhead.workers {
                (host.taken, host.changed_hands) = (host.taken + 1, now);
                break;
            } else if stalls <= now {
                host.parked.retain(|earlier| earlier.strong_count() > 0);
                host.parked.push_back(Arc::downgrade(waker));
                return false;
            }
            bulkhead.returned.wait_until(&mut state, stalls);
        }
        state.holders += usize::from(own.is_empty());
        own.push(name.to_owned());
        let threads = bulkhead.workers + state.spares;
        if state.holders >= threads && threads <= bulkhead.workers * HANGING_HOSTS {
            match (bulkhead.add_spare)() {
                Ok(()) => state.spares += 1,
                Err(error) => tracing::warn!("cannot start a spare worker: {error}"),
            }
        }
        true
    }

    pub(super) fn release(&self) {
        let own = std::mem::take(&mut *self.hosts.lock());
        if own.is_empty() {
            return;
        }
        let (mut state, mut woken) = (self.bulkhead.state.lock(), Vec::new());
        state.holders -= 1;
        for name in own {
            let Some(host) = state.hosts.get_mut(&name) else { continue };
            (host.taken, host.changed_hands) = (host.taken - 1, Instant::now());
            // One that is woken may not come back, so the last permit wakes all that are left.
            let is_idle = host.taken == 0;
            let parked =
                std::iter::from_fn(|| host.parked.pop_front()).filter_map(|it| it.upgrade());
            woken.extend(parked.take(if is_idle { usize::MAX } else { 1 }));
            if is_idle {
                state.hosts.remove(&name);
            }
        }
        drop(state);
        self.bulkhead.returned.notify_all();
        woken.iter().for_each(|waker| waker.requeue());
    }
}

/// The host and port of a URL, of git's `user@host:path`, or of an image's name.
fn host_of(url: &str) -> &str {
    let (has_scheme, rest) = url.split_once("://").map_or((false, url), |(_, rest)| (true, rest));
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    match authority.rsplit_once('@') {
        Some((_, host)) if !has_scheme => host.split(':').next().unwrap_or(host),
        Some((_, host)) => host,
        None => authority,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;

    #[test]
    fn a_host_is_the_same_whatever_the_login_and_the_path() {
        for (url, host) in [
            ("https://me:secret@git.example:8443/a/b.git", "git.example:8443"),
            ("git@git.example:a/b.git", "git.example"),
            ("registry.example:5000/a/b", "registry.example:5000"),
            ("http://api.example?page=2", "api.example"),
        ] {
            assert_eq!(host_of(url), host);
        }
    }

    #[test]
    fn a_stalled_host_parks_its_next_reader_and_leaves_a_thread_for_other_hosts() {
        let [spares, wakes] = [(); 2].map(|()| Arc::new(AtomicUsize::new(0)));
        let (started, woken) = (spares.clone(), wakes.clone());
        let bulkhead = Bulkhead::new(2, move || Ok(_ = started.fetch_add(1, Relaxed)));
        let waker = Waker::new(Arc::new(move || _ = woken.fetch_add(1, Relaxed)));
        let [first, second, third] = [(); 3].map(|()| bulkhead.permits());

        assert!(first.take("https://slow/a", &waker) && second.take("https://slow/b", &waker));
        assert_eq!((spares.load(Relaxed), bulkhead.retire_spare()), (1, false));
        assert!(!third.take("https://slow/c", &waker) && third.take("https://quick/c", &waker));
        third.release();
        assert_eq!(wakes.load(Relaxed), 0);

        first.release();
        assert_eq!(wakes.load(Relaxed), 1);
        assert!(third.take("https://slow/c", &waker));
    }
}
