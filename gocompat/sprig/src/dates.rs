//! Dates and durations. The local zone is UTC, as in the controllers' images.

mod duration;
mod named;
mod time;

use std::rc::Rc;

use go_strconv::{NumErrorKind, atoi};
use go_template::{CallResult, Function, Str, Value};
use go_time::{Duration, Location, Time};
pub use time::Instant;

use crate::{Host, crypto};

const HTML_LAYOUT: &[u8] = b"2006-01-02";

pub fn function(name: &str, host: &Rc<dyn Host>) -> Option<Function> {
    let host = host.clone();
    Some(match name {
        "now" => Function::new(move || Instant(now(&*host))),
        "date" => Function::new(move |layout: Str, date| format(&*host, &layout, &date, b"")),
        "htmlDate" => Function::new(move |date| format(&*host, HTML_LAYOUT, &date, b"")),
        "dateInZone" | "date_in_zone" => {
            Function::new(move |layout: Str, date, zone: Str| format(&*host, &layout, &date, &zone))
        }
        "htmlDateInZone" => {
            Function::new(move |date, zone: Str| format(&*host, HTML_LAYOUT, &date, &zone))
        }
        "dateModify" | "date_modify" => Function::new(|change: Str, Instant(time)| {
            Instant(time.plus(Duration::parse(&change).unwrap_or_default()))
        }),
        "mustDateModify" | "must_date_modify" => Function::new(|change: Str, Instant(time)| {
            Ok(Instant(time.plus(Duration::parse(&change)?)))
        }),
        "toDate" => Function::new(|layout: Str, text: Str| {
            Instant(Time::parse(&layout, &text, &Location::Local).unwrap_or_default())
        }),
        "mustToDate" => Function::new(|layout: Str, text: Str| {
            Ok(Instant(Time::parse(&layout, &text, &Location::Local)?))
        }),
        "unixEpoch" => Function::new(|Instant(time)| time.unix().to_string()),
        "ago" => Function::new(move |date| {
            let now = now(&*host);
            let age = to_time(&date).map(|time| now.since(&time)).unwrap_or_default();
            age.round(Duration::SECOND).to_string()
        }),
        "duration" => Function::new(|seconds| from_seconds(&seconds).to_string()),
        "durationRound" => Function::new(move |value| largest_unit(to_duration(&*host, &value))),
        _ => return None,
    })
}

fn now(host: &dyn Host) -> Time {
    let now = host.now();
    Time::from_unix(now.as_secs() as i64, now.subsec_nanos().into())
}

/// Sprig takes anything else for the present: a string, and a number that came from JSON too.
fn to_time(date: &Value) -> Option<Time> {
    match *date {
        Value::Int(seconds) | Value::Int64(seconds) => Some(Time::from_unix(seconds, 0)),
        _ => date.downcast().map(|Instant(time)| time.clone()),
    }
}

fn format(host: &dyn Host, layout: &[u8], date: &Value, zone: &[u8]) -> CallResult<Vec<u8>> {
    let time = to_time(date).unwrap_or_else(|| now(host));
    Ok(time.at(zone_at(host, zone, &time)?).format(layout))
}

/// An unknown zone is UTC.
fn zone_at(host: &dyn Host, zone: &[u8], time: &Time) -> CallResult<Location> {
    if matches!(zone, b"" | b"UTC" | b"Local") {
        return Ok(Location::Utc);
    }
    let found = crypto::call(host, "zoneAt", &[zone.into(), Value::Int(time.unix())])?;
    Ok(match (found.pointer("/0"), found.pointer("/1")) {
        (Some(Value::String(name)), Some(Value::Float(east))) => {
            Location::Fixed { name: name.to_string(), offset: east as i32 }
        }
        _ => Location::Utc,
    })
}

/// Only a string or an `int64` counts: `duration 90` is `0s`.
fn from_seconds(seconds: &Value) -> Duration {
    let seconds = match seconds {
        Value::Int64(seconds) => *seconds,
        Value::String(text) => atoi(text).unwrap_or_else(|error| match error.kind {
            // Go keeps the nearest number that fits; the smallest then wraps to zero.
            NumErrorKind::Range if !text.starts_with(b"-") => i64::MAX,
            _ => 0,
        }),
        _ => 0,
    };
    Duration(seconds.wrapping_mul(Duration::SECOND.0))
}

fn to_duration(host: &dyn Host, value: &Value) -> Duration {
    match value {
        Value::String(text) => Duration::parse(text).ok(),
        Value::Int64(nanoseconds) => Some(Duration(*nanoseconds)),
        _ => value.downcast().map(|Instant(time)| now(host).since(time)),
    }
    .unwrap_or_default()
}

/// Exactly one of a unit is shown in the next smaller: an hour is `60m`.
fn largest_unit(duration: Duration) -> String {
    const DAY: u64 = 24 * 3600;
    let units = [(365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (3600, "h"), (60, "m"), (1, "s")];
    let size = duration.0.unsigned_abs();
    let mut units = units.iter().map(|(seconds, name)| (seconds * Duration::SECOND.0 as u64, name));
    let unit = units.find(|&(unit, _)| size > unit);
    unit.map_or_else(|| "0s".into(), |(unit, name)| format!("{}{name}", size / unit))
}

/// A method without arguments, whose result is known once it is looked up.
pub fn constant(result: Value) -> Function {
    Function::new(move || result.clone())
}
