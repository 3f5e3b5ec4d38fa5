//! The budget, which catches a fault that empties many small parents.

use std::collections::VecDeque;
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// `COUNT/DURATION`: how many objects all parents together may prune in that time.
#[derive(Clone)]
pub struct Budget {
    count: usize,
    period: Duration,
    spent: Arc<Mutex<VecDeque<(Instant, usize)>>>,
}

impl Budget {
    /// Spends all of `count`, or nothing.
    pub(super) fn spend(&self, count: usize, now: Instant) -> bool {
        let mut spent = self.spent.lock();
        spent.retain(|(when, _)| now - *when < self.period);
        let fits = spent.iter().map(|(_, count)| count).sum::<usize>() + count <= self.count;
        spent.extend(fits.then_some((now, count)));
        fits
    }
}

impl FromStr for Budget {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (count, period) = text.split_once('/')?;
            let period = humantime::parse_duration(period).ok()?;
            Some(Self { count: count.parse().ok()?, period, spent: Arc::default() })
        };
        parse().ok_or("write a count and a time, such as 100/10m")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_refuses_what_does_not_fit_and_refills_with_time() {
        let (budget, start): (Budget, _) = ("10/1m".parse().unwrap(), Instant::now());
        let attempts = [(6, 0), (5, 10), (4, 20), (1, 59), (6, 60), (1, 61)];
        let spent =
            attempts.map(|(count, at)| budget.spend(count, start + Duration::from_secs(at)));
        assert_eq!(spent, [true, false, true, false, true, false]);
    }
}
