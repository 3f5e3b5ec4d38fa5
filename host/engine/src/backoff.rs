//! How long to wait before trying again.

use std::ops::Range;
use std::time::Duration;

/// Waits that double with each failure in a row, up to a limit.
#[derive(Clone, Copy)]
pub(crate) struct Backoff {
    pub(crate) first: Duration,
    pub(crate) longest: Duration,
}

impl Backoff {
    /// The wait after `earlier` failures and one more. Up to a quarter is taken off at random, so
    /// that work which failed together does not come back together.
    pub(crate) fn after(self, earlier: u32) -> Duration {
        let full = self.longest.min(self.first.saturating_mul(2u32.saturating_pow(earlier)));
        jitter(full - full / 4..full)
    }
}

/// A back-off, and the count of the failures that there have been in a row.
pub(crate) struct Retries {
    backoff: Backoff,
    pub(crate) failures: u32,
}

impl Retries {
    pub(crate) fn new(backoff: Backoff) -> Self {
        Self { backoff, failures: 0 }
    }

    /// Counts a failure, and says how long to wait after it.
    pub(crate) fn next_delay(&mut self) -> Duration {
        let delay = self.backoff.after(self.failures);
        self.failures = self.failures.saturating_add(1);
        delay
    }

    pub(crate) fn reset(&mut self) {
        self.failures = 0;
    }
}

/// A random duration within the range.
pub(crate) fn jitter(range: Range<Duration>) -> Duration {
    let fraction = f64::from(getrandom::u32().unwrap_or_default()) / f64::from(u32::MAX);
    range.start + (range.end - range.start).mul_f64(fraction)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn waits_double_up_to_the_longest_and_are_spread_out() {
        let backoff = Backoff { first: Duration::from_secs(4), longest: Duration::from_secs(60) };
        for (earlier, full) in [(0, 4), (1, 8), (3, 32), (4, 60), (u32::MAX, 60)] {
            let waits: HashSet<_> = (0..20).map(|_| backoff.after(earlier)).collect();
            let range = Duration::from_secs(full * 3 / 4)..=Duration::from_secs(full);
            assert!(waits.len() > 1 && waits.iter().all(|wait| range.contains(wait)), "{waits:?}");
        }
    }
}
