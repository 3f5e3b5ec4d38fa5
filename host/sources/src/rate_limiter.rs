use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A token bucket, as client-go limits its requests with.
pub struct RateLimiter {
    interval: Duration,
    /// How far ahead of the steady rate a burst may run.
    lead: Duration,
    /// When the bucket will be full again.
    full: Mutex<Instant>,
}

impl RateLimiter {
    /// None, which is no limit, unless the rate is above zero.
    pub fn new(per_second: f64, burst: u32) -> Option<Self> {
        let interval =
            Duration::try_from_secs_f64(per_second.recip()).ok()?.min(Duration::from_secs(3600));
        Some(Self {
            interval,
            lead: interval * burst.saturating_sub(1),
            full: Mutex::new(Instant::now()),
        })
    }

    /// Takes a token, and says how long to wait before using it.
    pub fn reserve(&self, now: Instant) -> Duration {
        let mut full = self.full.lock();
        let backlog = full.saturating_duration_since(now);
        *full = now + backlog + self.interval;
        backlog.saturating_sub(self.lead)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_at_once_and_the_rest_at_the_steady_rate() {
        let (rate_limiter, now) = (RateLimiter::new(10.0, 3).unwrap(), Instant::now());
        assert_eq!([(); 5].map(|()| rate_limiter.reserve(now).as_millis()), [0, 0, 0, 100, 200]);
        assert_eq!(rate_limiter.reserve(now + Duration::from_secs(1)), Duration::ZERO);
    }

    #[test]
    fn a_rate_of_zero_or_less_is_no_limit() {
        assert!(RateLimiter::new(0.0, 1).is_none() && RateLimiter::new(-1.0, 1).is_none());
    }
}
