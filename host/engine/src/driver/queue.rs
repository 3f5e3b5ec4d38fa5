use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::Hash;
use std::time::{Duration, Instant};

use crate::backoff::Backoff;

const FIRST_RETRY: Duration = Duration::from_millis(50);

/// When a work item runs again, besides whenever one of its reads wakes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Requeue {
    /// At this time, if any.
    At(Option<Instant>),
    /// Soon, though later with each failure in a row, and by `due` at the latest.
    Backoff { longest: Duration, due: Option<Instant> },
    /// The item is gone.
    Forget,
}

impl Requeue {
    pub(crate) const RETRY: Self = Self::Backoff { longest: super::LONGEST_BACKOFF, due: None };
}

/// Decides which work item runs when. An item is queued once however often it is woken, and
/// never runs beside itself.
pub(super) struct Queue<K> {
    items: HashMap<K, Item>,
    ready: VecDeque<K>,
    timers: BTreeSet<(Instant, K)>,
}

#[derive(Default)]
struct Item {
    /// The last time that it was woken, if it has not started since.
    woken: Option<Instant>,
    running: bool,
    timer: Option<Instant>,
    failures: u32,
}

impl<K: Clone + Eq + Hash + Ord> Queue<K> {
    pub(super) fn new() -> Self {
        Self { items: HashMap::new(), ready: VecDeque::new(), timers: BTreeSet::new() }
    }

    pub(super) fn wake(&mut self, key: &K, now: Instant) {
        let item = self.items.entry(key.clone()).or_default();
        if item.woken.replace(now).is_none() && !item.running {
            self.ready.push_back(key.clone());
        }
    }

    /// Has the item run at `due`, unless it runs sooner.
    pub(super) fn wake_at(&mut self, key: &K, due: Instant) {
        let item = self.items.entry(key.clone()).or_default();
        if item.timer.is_none_or(|set| due < set) {
            if let Some(later) = item.timer.replace(due) {
                self.timers.remove(&(later, key.clone()));
            }
            self.timers.insert((due, key.clone()));
        }
    }

    /// The next item to run and when it was woken, or else when to ask again.
    pub(super) fn take(&mut self, now: Instant) -> Result<(K, Instant), Option<Instant>> {
        while let Some((due, key)) = self.timers.first().filter(|(due, _)| *due <= now).cloned() {
            self.cancel_timer(&key);
            let woken = self.items.get(&key).and_then(|item| item.woken);
            self.wake(&key, woken.map_or(due, |woken| woken.max(due)));
        }
        let Some(key) = self.ready.pop_front() else {
            return Err(self.timers.first().map(|(due, _)| *due));
        };
        self.cancel_timer(&key);
        let item = self.items.entry(key.clone()).or_default();
        item.running = true;
        Ok((key, item.woken.take().unwrap_or(now)))
    }

    pub(super) fn finish(&mut self, key: &K, requeue: Requeue, now: Instant) {
        let item = self.items.entry(key.clone()).or_default();
        item.running = false;
        let earlier = std::mem::take(&mut item.failures);
        if let Requeue::Backoff { .. } = requeue {
            item.failures = earlier.saturating_add(1);
        }
        if item.woken.is_some() {
            self.ready.push_back(key.clone());
        } else if requeue == Requeue::Forget {
            self.cancel_timer(key);
            self.items.remove(key);
        }
        match requeue {
            Requeue::At(Some(due)) => self.wake_at(key, due),
            Requeue::Backoff { longest, due } => {
                let retry = now + Backoff { first: FIRST_RETRY, longest }.after(earlier);
                self.wake_at(key, due.map_or(retry, |due| due.min(retry)));
            }
            Requeue::At(None) | Requeue::Forget => {}
        }
    }

    /// How many items are ready, and when the next timer is due.
    pub(super) fn outlook(&self) -> (usize, Option<Instant>) {
        (self.ready.len(), self.timers.first().map(|(due, _)| *due))
    }

    /// The items that are waiting for a worker or have one.
    pub(super) fn busy(&self) -> usize {
        self.items.values().filter(|item| item.running || item.woken.is_some()).count()
    }

    fn cancel_timer(&mut self, key: &K) {
        if let Some(due) = self.items.get_mut(key).and_then(|item| item.timer.take()) {
            self.timers.remove(&(due, key.clone()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn many_wakes_are_one_run_that_knows_of_the_last() {
        let (mut queue, now) = (Queue::new(), Instant::now());
        queue.wake(&"a", now);
        queue.wake(&"a", now + SECOND);
        assert_eq!(queue.take(now + SECOND), Ok(("a", now + SECOND)));
        queue.finish(&"a", Requeue::At(None), now + SECOND);
        assert_eq!(queue.take(now + SECOND), Err(None));
    }

    #[test]
    fn an_item_woken_while_it_runs_goes_again_afterwards_behind_the_others() {
        let (mut queue, now) = (Queue::new(), Instant::now());
        queue.wake(&"a", now);
        queue.take(now).unwrap();
        queue.wake(&"a", now);
        assert_eq!(queue.take(now), Err(None));

        queue.wake(&"b", now);
        queue.finish(&"a", Requeue::Forget, now);
        assert_eq!([queue.take(now), queue.take(now)], [Ok(("b", now)), Ok(("a", now))]);
    }

    #[test]
    fn the_earliest_timer_wins() {
        let (mut queue, now) = (Queue::new(), Instant::now());
        for seconds in [5, 2, 9] {
            queue.wake_at(&"a", now + SECOND * seconds);
        }
        assert_eq!(queue.take(now), Err(Some(now + SECOND * 2)));
        assert!(queue.take(now + SECOND * 2).is_ok());
        queue.finish(&"a", Requeue::At(None), now + SECOND * 2);
        assert_eq!(queue.take(now + SECOND * 10), Err(None));
    }

    #[test]
    fn retries_back_off_to_three_minutes_and_start_over_after_a_success() {
        let (mut queue, now) = (Queue::new(), Instant::now());
        let mut wait_after = |requeue| {
            queue.wake(&"a", now);
            queue.take(now).unwrap();
            queue.finish(&"a", requeue, now);
            queue.take(now).unwrap_err().map(|due| due - now)
        };
        let waits: Vec<_> = (0..40).map(|_| wait_after(Requeue::RETRY).unwrap()).collect();
        assert!(waits[0] <= FIRST_RETRY && waits[1] > FIRST_RETRY, "{waits:?}");
        assert!((SECOND * 135..=SECOND * 180).contains(&waits[39]), "{waits:?}");
        assert_eq!(wait_after(Requeue::At(None)), None);
        assert!(wait_after(Requeue::RETRY).is_some_and(|wait| wait <= FIRST_RETRY));
    }
}
