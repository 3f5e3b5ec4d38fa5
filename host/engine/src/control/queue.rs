use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::Hash;
use std::time::{Duration, Instant};

use super::Next;

const FIRST_RETRY: Duration = Duration::from_millis(50);
const LAST_RETRY: Duration = Duration::from_secs(180);

/// Decides which unit of work runs when. A unit is queued once however often it is woken, and
/// never runs beside itself.
pub(super) struct Queue<K> {
    units: HashMap<K, Unit>,
    ready: VecDeque<K>,
    timers: BTreeSet<(Instant, K)>,
}

#[derive(Default)]
struct Unit {
    /// The last time that it was woken, if it has not started since.
    woken: Option<Instant>,
    running: bool,
    timer: Option<Instant>,
    failures: u32,
}

impl<K: Clone + Eq + Hash + Ord> Queue<K> {
    pub(super) fn new() -> Self {
        Self { units: HashMap::new(), ready: VecDeque::new(), timers: BTreeSet::new() }
    }

    pub(super) fn wake(&mut self, key: &K, now: Instant) {
        let unit = self.units.entry(key.clone()).or_default();
        if unit.woken.replace(now).is_none() && !unit.running {
            self.ready.push_back(key.clone());
        }
    }

    /// Has the unit run at `due`, unless it runs sooner.
    pub(super) fn wake_at(&mut self, key: &K, due: Instant) {
        let unit = self.units.entry(key.clone()).or_default();
        if unit.timer.is_none_or(|set| due < set) {
            if let Some(later) = unit.timer.replace(due) {
                self.timers.remove(&(later, key.clone()));
            }
            self.timers.insert((due, key.clone()));
        }
    }

    /// The next unit to run and when it was woken, or else when to ask again.
    pub(super) fn take(&mut self, now: Instant) -> Result<(K, Instant), Option<Instant>> {
        while let Some((due, key)) = self.timers.first().filter(|(due, _)| *due <= now).cloned() {
            self.cancel_timer(&key);
            let woken = self.units.get(&key).and_then(|unit| unit.woken);
            self.wake(&key, woken.map_or(due, |woken| woken.max(due)));
        }
        let Some(key) = self.ready.pop_front() else {
            return Err(self.timers.first().map(|(due, _)| *due));
        };
        self.cancel_timer(&key);
        let unit = self.units.entry(key.clone()).or_default();
        unit.running = true;
        Ok((key, unit.woken.take().unwrap_or(now)))
    }

    pub(super) fn finish(&mut self, key: &K, next: Next, now: Instant) {
        let unit = self.units.entry(key.clone()).or_default();
        unit.running = false;
        let backoff = LAST_RETRY.min(FIRST_RETRY * 2u32.pow(unit.failures.min(16)));
        unit.failures = if let Next::Retry(_) = next { unit.failures + 1 } else { 0 };
        if unit.woken.is_some() {
            self.ready.push_back(key.clone());
        } else if next == Next::Forget {
            self.cancel_timer(key);
            self.units.remove(key);
        }
        match next {
            Next::Wait(Some(due)) => self.wake_at(key, due),
            Next::Retry(due) => {
                self.wake_at(key, due.map_or(now + backoff, |due| due.min(now + backoff)))
            }
            Next::Wait(None) | Next::Forget => {}
        }
    }

    /// How many units are ready, and when the next timer is due.
    pub(super) fn outlook(&self) -> (usize, Option<Instant>) {
        (self.ready.len(), self.timers.first().map(|(due, _)| *due))
    }

    /// The units that are waiting for a worker or have one.
    pub(super) fn busy(&self) -> usize {
        self.units.values().filter(|unit| unit.running || unit.woken.is_some()).count()
    }

    fn cancel_timer(&mut self, key: &K) {
        if let Some(due) = self.units.get_mut(key).and_then(|unit| unit.timer.take()) {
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
        queue.finish(&"a", Next::Wait(None), now + SECOND);
        assert_eq!(queue.take(now + SECOND), Err(None));
    }

    #[test]
    fn a_unit_woken_while_it_runs_goes_again_afterwards_behind_the_others() {
        let (mut queue, now) = (Queue::new(), Instant::now());
        queue.wake(&"a", now);
        queue.take(now).unwrap();
        queue.wake(&"a", now);
        assert_eq!(queue.take(now), Err(None));

        queue.wake(&"b", now);
        queue.finish(&"a", Next::Forget, now);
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
        queue.finish(&"a", Next::Wait(None), now + SECOND * 2);
        assert_eq!(queue.take(now + SECOND * 10), Err(None));
    }

    #[test]
    fn retries_back_off_to_three_minutes_and_start_over_after_a_success() {
        let (mut queue, now) = (Queue::new(), Instant::now());
        let mut wait_after = |next| {
            queue.wake(&"a", now);
            queue.take(now).unwrap();
            queue.finish(&"a", next, now);
            queue.take(now).unwrap_err().map(|due| due - now)
        };
        let waits: Vec<_> = (0..40).map(|_| wait_after(Next::Retry(None)).unwrap()).collect();
        assert_eq!([waits[0], waits[1], waits[39]], [FIRST_RETRY, FIRST_RETRY * 2, LAST_RETRY]);
        assert_eq!(wait_after(Next::Wait(None)), None);
        assert_eq!(wait_after(Next::Retry(None)), Some(FIRST_RETRY));
    }
}
