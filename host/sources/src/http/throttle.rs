//! Keeps to servers' rate limits. GitHub bans a client that goes on asking after it was told to wait.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;

use super::{Error, Response};
use crate::{Fingerprint, Window};

/// A wait this short is sat out. A longer one fails the read, and frees its worker.
const SHORT: Duration = Duration::from_secs(5);
const TRIES: usize = 3;
/// What GitHub advises when a reply does not say.
const UNSTATED: Duration = Duration::from_secs(60);
const LONGEST: Duration = Duration::from_secs(60 * 60);

/// When each account may next ask.
#[derive(Default)]
pub(super) struct Throttle(Mutex<HashMap<Fingerprint, Instant>>);

impl Throttle {
    pub(super) fn within_limit(
        &self,
        account: Fingerprint,
        window: Window,
        send: impl Fn() -> Result<Response, Error>,
    ) -> Result<Response, Error> {
        for _ in 0..TRIES {
            let until = self.0.lock().get(&account).copied();
            let wait = until
                .map_or(Duration::ZERO, |until| until.saturating_duration_since(Instant::now()));
            if wait > SHORT.min(window.remaining()) {
                break;
            }
            std::thread::sleep(wait);
            let response = send()?;
            let Some(wait) = asked_to_wait(&response, Timestamp::now()) else {
                return Ok(response);
            };
            let (mut waits, now) = (self.0.lock(), Instant::now());
            waits.retain(|_, until| *until > now);
            waits.insert(account, now + wait.min(LONGEST));
        }
        Err(Error::Throttled)
    }
}

fn asked_to_wait(response: &Response, now: Timestamp) -> Option<Duration> {
    let until =
        |moment: Timestamp| Duration::try_from(moment.duration_since(now)).unwrap_or_default();
    let retry_after = response.header("retry-after").and_then(|text| {
        let date =
            || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok().map(until);
        text.parse().ok().map(Duration::from_secs).or_else(date)
    });
    let limit = |name| {
        response
            .header(&format!("x-ratelimit-{name}"))
            .or(response.header(&format!("ratelimit-{name}")))
    };
    let reset = limit("reset").filter(|_| limit("remaining") == Some("0"));
    let reset =
        reset.and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok()).map(until);
    match response.status {
        429 => Some(retry_after.or(reset).unwrap_or(UNSTATED)),
        403 | 503 => retry_after.or(reset),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(status: u16, headers: &[(&str, &str)]) -> Option<u64> {
        let headers = headers.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let now = "2015-10-21T07:28:00Z".parse().unwrap();
        asked_to_wait(&Response { status, headers, body: Vec::new() }, now)
            .map(|wait| wait.as_secs())
    }

    #[test]
    fn a_wait_is_read_as_seconds_a_date_or_the_end_of_the_limits_window() {
        assert_eq!(wait(429, &[("retry-after", "7")]), Some(7));
        assert_eq!(wait(503, &[("retry-after", "Wed, 21 Oct 2015 07:30:00 GMT")]), Some(120));
        assert_eq!(
            wait(403, &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1445412510")]),
            Some(30)
        );
        assert_eq!(wait(429, &[]), Some(60));
    }

    #[test]
    fn a_refusal_with_requests_to_spare_is_no_rate_limit() {
        assert_eq!(
            wait(403, &[("x-ratelimit-remaining", "9"), ("x-ratelimit-reset", "1445412510")]),
            None
        );
    }
}
