//! When a request is sent again, and when it is not sent at all.
//!
//! A safe request is repeated after a passing fault, and any request after a short rate limit. A
//! long one is remembered, since GitHub bans a client that goes on asking.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;

use super::{Error, Incoming, Request, Response};
use crate::{Fingerprint, Window};

const TRIES: u32 = 3;
/// The pause before the second try, give or take half. It doubles.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A wait this short is sat out. A longer one fails the read, and frees its worker.
const SHORT: Duration = Duration::from_secs(5);
/// What GitHub advises when a reply does not say.
const UNSTATED: Duration = Duration::from_secs(60);
const LONGEST: Duration = Duration::from_secs(60 * 60);
/// How much of a refusal is searched for its reason.
const REASON_BYTES: u64 = 4 << 10;

/// When each account may next ask.
#[derive(Default)]
pub(super) struct Retries(Mutex<HashMap<Fingerprint, Instant>>);

impl Retries {
    /// Gives the first reply that is not worth another try, or else the last.
    pub(super) fn send(
        &self,
        account: Fingerprint,
        request: &Request,
        window: Window,
        send: impl Fn() -> Result<Incoming, Error>,
    ) -> Result<Incoming, Error> {
        let is_safe = matches!(request.method.as_str(), "GET" | "HEAD");
        for attempt in 1..=TRIES {
            self.await_turn(account, window)?;
            let mut outcome = send();
            if let Ok(reply) = &mut outcome {
                let is_refusal = reply.head.status == 403;
                let reason = if is_refusal { reply.peek(REASON_BYTES)? } else { Vec::new() };
                if let Some(wait) = asked_to_wait(&reply.head, &reason, Timestamp::now()) {
                    self.hold(account, wait);
                    // After a 503, nobody knows whether the request took effect.
                    if is_safe || reply.head.status != 503 {
                        continue;
                    }
                }
            }
            let may_pass = match &outcome {
                Ok(reply) => matches!(reply.head.status, 408 | 500 | 502 | 503 | 504),
                Err(error) => matches!(error, Error::Transport(_)),
            };
            let pause = (FIRST_PAUSE * (1 << (attempt - 1))).mul_f64(0.5 + fastrand::f64());
            if !(is_safe && may_pass) || attempt == TRIES || pause >= window.remaining() {
                return outcome;
            }
            std::thread::sleep(pause);
        }
        Err(Error::Throttled)
    }

    fn await_turn(&self, account: Fingerprint, window: Window) -> Result<(), Error> {
        let until = self.0.lock().get(&account).copied();
        let wait = until.map(|until| until.saturating_duration_since(Instant::now()));
        match wait.unwrap_or_default() {
            wait if wait > SHORT.min(window.remaining()) => return Err(Error::Throttled),
            wait => std::thread::sleep(wait),
        }
        Ok(())
    }

    fn hold(&self, account: Fingerprint, wait: Duration) {
        let (mut waits, now) = (self.0.lock(), Instant::now());
        waits.retain(|_, until| *until > now);
        waits.insert(account, now + wait.min(LONGEST));
    }
}

fn asked_to_wait(response: &Response, reason: &[u8], now: Timestamp) -> Option<Duration> {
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
    // GitHub's secondary limit may be named by nothing but its message.
    let is_secondary = String::from_utf8_lossy(reason).contains("secondary rate limit");
    match response.status {
        403 if is_secondary => Some(retry_after.or(reset).unwrap_or(UNSTATED)),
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
        asked_to_wait(&Response { status, headers, body: Vec::new() }, &[], now)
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
