//! The `window` gate: times at which changes may start, or may not, in Argo CD's words.

use std::time::Duration;

use croner::parser::{CronParser, Seconds, Year};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;
use strew_sdk::gate::Decision;
use strew_sdk::host::clock;
use strew_sdk::{Error, Result, ResultExt, Value};

use crate::{Span, read};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Several {
    windows: Vec<Window>,
}

/// It has a `schedule` and a `duration`, or else `from`, `until` or both.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Window {
    kind: Option<Kind>,
    schedule: Option<String>,
    duration: Option<Span>,
    time_zone: Option<String>,
    from: Option<String>,
    until: Option<String>,
    description: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Allow,
    Deny,
}

/// A window's occurrence that is under way, or else its next.
struct Occurrence<'a> {
    window: &'a Window,
    start: Timestamp,
    end: Timestamp,
}

pub fn check(config: Value) -> Result<Decision> {
    let windows = match config.get("windows") {
        Some(_) => read::<Several>(config)?.windows,
        None => vec![read(config)?],
    };
    decide(&windows, clock::now().try_into().map_err(Error::invalid)?)
}

fn decide(windows: &[Window], now: Timestamp) -> Result<Decision> {
    let all: Vec<_> = windows.iter().map(|it| it.occurrence(now)).collect::<Result<_>>()?;
    let of = |kind| all.iter().filter(move |it| it.window.kind.unwrap_or(Kind::Deny) == kind);
    let is_active = |it: &&Occurrence| (it.start..it.end).contains(&now);
    let decision = if let Some(Occurrence { window, end, .. }) = of(Kind::Deny).find(is_active) {
        let name = window.description.as_deref().unwrap_or("a deny window");
        let until = if *end == Timestamp::MAX { "further notice".into() } else { end.to_string() };
        Decision::wait(format_args!("{name} is in force until {until}"))
    } else if of(Kind::Allow).next().is_none() || of(Kind::Allow).any(|it| is_active(&it)) {
        Decision::open()
    } else {
        match of(Kind::Allow).map(|it| it.start).filter(|start| *start > now).min() {
            Some(start) => Decision::wait(format_args!("no allow window opens before {start}")),
            None => Decision::wait("every allow window is over"),
        }
    };
    let edge = all.iter().flat_map(|it| [it.start, it.end]).filter(|edge| *edge > now).min();
    let delay = edge.and_then(|edge| Duration::try_from(edge.duration_since(now)).ok());
    Ok(delay.into_iter().fold(decision, Decision::recheck_in))
}

impl Window {
    fn occurrence(&self, now: Timestamp) -> Result<Occurrence<'_>> {
        let zone = self.time_zone.as_deref().map_or(Ok(TimeZone::UTC), TimeZone::get);
        let zone = zone.map_err(Error::invalid).context("timeZone")?;
        let (start, end) = match (&self.schedule, self.duration, &self.from, &self.until) {
            (Some(_), Some(_), None, None) if self.kind.is_none() => {
                return Err("a schedule needs a kind: allow or deny".into());
            }
            (Some(schedule), Some(Span(duration)), None, None) => {
                let parser = CronParser::builder()
                    .seconds(Seconds::Disallowed)
                    .year(Year::Disallowed)
                    .sloppy_ranges(true);
                let cron =
                    parser.build().parse(schedule).map_err(Error::invalid).context("schedule")?;
                let earliest =
                    now.checked_sub(duration).map_err(Error::invalid)?.to_zoned_datetime(zone);
                let start = cron
                    .find_next_occurrence(&earliest, false)
                    .map_err(Error::invalid)
                    .context("schedule")?;
                let start = Timestamp::from_second(start.timestamp().as_second())
                    .map_err(Error::invalid)?;
                (start, start.checked_add(duration).map_err(Error::invalid)?)
            }
            (None, None, from, until) if from.is_some() || until.is_some() => {
                let at = |text: &Option<String>, or| {
                    text.as_ref().map_or(Ok(or), |it| moment(it, &zone))
                };
                (
                    at(from, Timestamp::MIN).context("from")?,
                    at(until, Timestamp::MAX).context("until")?,
                )
            }
            _ => {
                return Err("a window has a schedule and a duration, or else from and until".into());
            }
        };
        if end <= start {
            return Err("a window's until must be later than its from".into());
        }
        Ok(Occurrence { window: self, start, end })
    }
}

/// A time without an offset is in the window's zone, and a date alone is its midnight.
fn moment(text: &str, zone: &TimeZone) -> Result<Timestamp> {
    let local = || zone.to_timestamp(text.parse()?);
    text.parse().or_else(|_| local()).map_err(Error::invalid)
}

#[cfg(test)]
mod tests {
    use strew_sdk::gate::State;
    use strew_sdk::parse;

    use super::*;

    fn at(windows: &str, time: &str) -> Result<Decision> {
        decide(&parse::yaml::<Vec<_>>(windows)?, time.parse().unwrap())
    }

    #[test]
    fn a_deny_closes_and_any_allow_must_be_active() {
        let office =
            "{kind: allow, schedule: '0 9 * * MON-FRI', duration: 8h, timeZone: Europe/Berlin}";
        let both = format!("[{office}, {{from: 2026-12-24, until: 2027-01-04}}]");
        for (time, state, minutes) in [
            ("2026-07-06T06:59:00Z", State::Wait, 1),
            ("2026-07-06T07:00:00Z", State::Open, 480),
            ("2026-07-06T15:00:00Z", State::Wait, 960),
            // It is winter, so the office opens an hour later.
            ("2026-12-21T07:30:00Z", State::Wait, 30),
            ("2026-12-24T10:00:00Z", State::Wait, 360),
            ("2027-01-04T10:00:00Z", State::Open, 360),
        ] {
            let Decision { state: found, recheck, .. } = at(&both, time).unwrap();
            assert_eq!(
                (found, recheck),
                (state, Some(Duration::from_secs(60 * minutes))),
                "{time}"
            );
        }
    }

    #[test]
    fn a_window_that_cannot_be_read_is_an_error() {
        for (window, cause) in [
            ("{kind: deny, schedule: '0 9 * *', duration: 1h}", "schedule"),
            ("{schedule: '0 9 * * *', duration: 1h}", "needs a kind"),
            ("{kind: deny, schedule: '0 9 * * *', duration: '1'}", "no length of time"),
            ("{from: 2026-01-01, timeZone: Mars/Olympus}", "timeZone"),
            ("{from: 2026-01-02, until: 2026-01-01}", "later than"),
            ("{}", "a window has"),
        ] {
            let error = at(&format!("[{window}]"), "2026-01-01T00:00:00Z").unwrap_err();
            assert!(error.message.contains(cause), "{window}: {error}");
        }
    }
}
