//! Random spreads of time, so that work which failed together is not retried together.

use std::ops::Range;
use std::time::Duration;

/// Exponential back-off with jitter.
pub(crate) struct Backoff {
    delays: Range<Duration>,
    failures: u32,
}

impl Backoff {
    /// The first delay is about the start of the range, and none is longer than its end.
    pub(crate) const fn new(delays: Range<Duration>) -> Self {
        Self { delays, failures: 0 }
    }

    /// Counts a failure, and says how long to wait after it.
    pub(crate) fn next_delay(&mut self) -> Duration {
        let doubled = self.delays.start.saturating_mul(2u32.saturating_pow(self.failures));
        let longest = doubled.min(self.delays.end);
        self.failures = self.failures.saturating_add(1);
        between(longest / 2..longest)
    }

    /// How many failures there have been in a row.
    pub(crate) fn failures(&self) -> u32 {
        self.failures
    }

    pub(crate) fn reset(&mut self) {
        self.failures = 0;
    }
}

/// A random duration within the range.
pub(crate) fn between(range: Range<Duration>) -> Duration {
    let fraction = f64::from(getrandom::u32().unwrap_or_default()) / f64::from(u32::MAX);
    range.start + (range.end - range.start).mul_f64(fraction)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn delays_double_up_to_the_limit_and_start_over_after_a_success() {
        let mut backoff = Backoff::new(SECOND..SECOND * 10);
        for longest in [1, 2, 4, 8].into_iter().chain([10; 100]).map(Duration::from_secs) {
            assert!((longest / 2..=longest).contains(&backoff.next_delay()));
        }
        backoff.reset();
        assert!(backoff.next_delay() <= SECOND);
    }

    #[test]
    fn work_that_fails_together_waits_for_different_times() {
        let delays = (0..20).map(|_| Backoff::new(SECOND..SECOND * 10).next_delay());
        assert!(delays.collect::<HashSet<_>>().len() > 10);
    }
}
