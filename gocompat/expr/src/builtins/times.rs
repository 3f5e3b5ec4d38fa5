use go_time::{Duration, Location, MONTHS, Time, WEEKDAYS};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Answer;
use crate::Value::{self, Float, Int};
use crate::{Error, Result};

const LAYOUTS: [&str; 7] = [
    "2006-01-02",
    "15:04:05",
    "2006-01-02 15:04:05",
    "2006-01-02T15:04:05Z07:00",
    "02 Jan 06 15:04 MST",
    "Monday, 02-Jan-06 15:04:05 MST",
    "Mon, 02 Jan 2006 15:04:05 MST",
];

pub fn call(name: &str, arguments: &[Value]) -> Answer {
    let parse = |text: &Value, layout: &str, location: &Location| {
        Time::parse(layout.as_bytes(), text.text()?.as_bytes(), location).map_err(Error::new)
    };
    Ok(Some(match (name, arguments) {
        ("duration", [text]) => {
            Value::Duration(Duration::parse(text.text()?.as_bytes()).map_err(Error::new)?)
        }
        ("timezone", [name]) => Value::Zone(zone(name)?),
        ("date", [text]) => {
            let time = LAYOUTS.iter().find_map(|layout| parse(text, layout, &Location::Utc).ok());
            Value::Time(time.ok_or_else(|| Error(format!("invalid date {text}")))?)
        }
        ("date", [text, layout]) => Value::Time(parse(text, layout.text()?, &Location::Utc)?),
        ("date", [text, layout, name]) => {
            // The offset depends on the instant, and the instant on the offset.
            let (zone, layout) = (zone(name)?, layout.text()?);
            let refine = |time: Time, _| parse(text, layout, &location(&zone, &time)?);
            Value::Time((0..2).try_fold(parse(text, layout, &Location::Utc)?, refine)?)
        }
        _ => return Ok(None),
    }))
}

pub fn call_method(receiver: &Value, name: &str, arguments: &[Value]) -> Answer {
    match (receiver, name, arguments) {
        (_, "String", []) if !receiver.is_nil() => Ok(Some(receiver.to_string().into())),
        (Value::Time(time), ..) => of_time(time, name, arguments),
        (Value::Duration(duration), ..) => Ok(of_duration(*duration, name, arguments)),
        _ => Ok(None),
    }
}

fn of_time(time: &Time, name: &str, arguments: &[Value]) -> Answer {
    let civil = time.civil();
    Ok(Some(match (name, arguments) {
        ("Year", []) => Int(civil.year),
        ("Month", []) => Value::Named(civil.month, MONTHS[civil.month as usize - 1]),
        ("Day", []) => Int(civil.day),
        ("Hour", []) => Int(civil.hour()),
        ("Minute", []) => Int(civil.minute()),
        ("Second", []) => Int(civil.second()),
        ("Nanosecond", []) => Int(time.nanosecond()),
        ("Weekday", []) => Value::Named(civil.weekday(), WEEKDAYS[civil.weekday() as usize]),
        ("YearDay", []) => Int(civil.year_day()),
        ("Unix", []) => Int(time.unix()),
        ("UnixMilli", []) => Int(time.unix_in(Duration::MILLISECOND)),
        ("UnixMicro", []) => Int(time.unix_in(Duration::MICROSECOND)),
        ("UnixNano", []) => Int(time.unix_in(Duration::NANOSECOND)),
        ("IsZero", []) => time.is_zero().into(),
        ("UTC", []) => Value::Time(time.at(Location::Utc)),
        ("Local", []) => Value::Time(time.at(Location::Local)),
        ("In", [Value::Zone(zone)]) => Value::Time(time.at(location(zone, time)?)),
        ("Format", [layout]) => {
            (*String::from_utf8_lossy(&time.format(layout.text()?.as_bytes()))).into()
        }
        ("Add", [Value::Duration(span)]) => Value::Time(time.plus(*span)),
        ("AddDate", [years, months, days]) => {
            Value::Time(time.plus_date(years.int()?, months.int()?, days.int()?))
        }
        ("Truncate", [Value::Duration(unit)]) => Value::Time(time.truncate(*unit)),
        ("Round", [Value::Duration(unit)]) => Value::Time(time.round(*unit)),
        ("Sub", [Value::Time(other)]) => Value::Duration(time.since(other)),
        ("After", [Value::Time(other)]) => time.compare(other).is_gt().into(),
        ("Before", [Value::Time(other)]) => time.compare(other).is_lt().into(),
        ("Equal", [Value::Time(other)]) => time.compare(other).is_eq().into(),
        ("Compare", [Value::Time(other)]) => Int(time.compare(other) as i64),
        _ => return Ok(None),
    }))
}

fn of_duration(duration: Duration, name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (name, arguments) {
        ("Hours", []) => Float(duration.in_units(Duration::HOUR)),
        ("Minutes", []) => Float(duration.in_units(Duration::MINUTE)),
        ("Seconds", []) => Float(duration.in_units(Duration::SECOND)),
        ("Milliseconds", []) => Int(duration.0 / Duration::MILLISECOND.0),
        ("Microseconds", []) => Int(duration.0 / Duration::MICROSECOND.0),
        ("Nanoseconds", []) => Int(duration.0),
        ("Abs", []) => Value::Duration(Duration(duration.0.saturating_abs())),
        ("Truncate", [Value::Duration(unit)]) => Value::Duration(duration.truncate(*unit)),
        ("Round", [Value::Duration(unit)]) => Value::Duration(duration.round(*unit)),
        _ => return None,
    })
}

fn zone(name: &Value) -> Result<TimeZone> {
    match name.text()? {
        "" | "Local" => Ok(TimeZone::UTC),
        name => TimeZone::get(name).map_err(|_| Error(format!("unknown time zone {name}"))),
    }
}

/// The zone's offset at that time, which the result of any arithmetic then keeps.
fn location(zone: &TimeZone, time: &Time) -> Result<Location> {
    let rule = zone.to_offset_info(Timestamp::from_second(time.unix()).map_err(Error::new)?);
    Ok(Location::Fixed { name: rule.abbreviation().into(), offset: rule.offset().seconds() })
}
