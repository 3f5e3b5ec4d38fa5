//! How long to wait before trying again.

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
        let jitter = f64::from(getrandom::u32().unwrap_or_default()) / f64::from(u32::MAX);
        full.mul_f64(1.0 - jitter / 4.0)
    }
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
