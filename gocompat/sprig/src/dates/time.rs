//! `time.Time` and its methods.

use std::rc::Rc;

use go_template::{Arg, CallResult, Function, Kind, List, Object, Str, Type, Value};
use go_time::{Duration, Location, MarshalError, Time};

use super::constant;
use super::duration::Span;
use super::named::{Bytes, Named, Zone, ZoneArgument};

/// A `time.Time` in a template.
pub struct Instant(pub Time);

impl From<Instant> for Value {
    fn from(instant: Instant) -> Self {
        Self::object(instant)
    }
}

impl Arg for Instant {
    const TYPE: Type = Type { name: "time.Time", kind: Kind::Struct };

    fn from_value(value: Value) -> Option<Self> {
        value.downcast().map(|Self(time)| Self(time.clone()))
    }
}

impl Object for Instant {
    fn type_name(&self) -> &'static str {
        Self::TYPE.name
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        let location = match self.0.location() {
            Location::Utc => Value::Int(0),
            other => Value::object(Zone(other.clone())),
        };
        let wall = Value::Uint64(self.0.nanosecond() as u64);
        vec![("wall", wall), ("ext", Value::Int64(self.0.since_year_1())), ("loc", location)]
    }

    fn method(self: Rc<Self>, name: &str) -> Option<Function> {
        (property(&self.0, name).map(constant))
            .or_else(|| operation(self.0.clone(), name))
            .or_else(|| encoder(self.0.clone(), name))
            .or_else(|| Some(Function::unusable(&[], too_many_results(name)?)))
    }

    fn string(&self) -> Option<String> {
        Some(self.0.to_string())
    }

    fn go_string(&self) -> Option<String> {
        Some(self.0.go_syntax())
    }

    fn marshal_json(&self) -> Option<CallResult> {
        Some(named("MarshalJSON", self.0.to_text()).map(Value::from))
    }
}

fn property(time: &Time, name: &str) -> Option<Value> {
    let civil = time.civil();
    Some(match name {
        "Year" => civil.year.into(),
        "Month" => Value::object(Named::Month(civil.month)),
        "Day" => civil.day.into(),
        "Weekday" => Value::object(Named::Weekday(civil.weekday())),
        "YearDay" => civil.year_day().into(),
        "Hour" => civil.hour().into(),
        "Minute" => civil.minute().into(),
        "Second" => civil.second().into(),
        "Nanosecond" => time.nanosecond().into(),
        "Unix" => Value::Int64(time.unix()),
        "UnixMilli" => Value::Int64(time.unix_in(Duration::MILLISECOND)),
        "UnixMicro" => Value::Int64(time.unix_in(Duration::MICROSECOND)),
        "UnixNano" => Value::Int64(time.unix_in(Duration::NANOSECOND)),
        "IsZero" => time.is_zero().into(),
        // A template can hold no time in a zone that has summer time.
        "IsDST" => false.into(),
        "Location" => Value::object(Zone(time.location().clone())),
        "UTC" => Instant(time.at(Location::Utc)).into(),
        "Local" => Instant(time.at(Location::Local)).into(),
        "String" => time.to_string().into(),
        "GoString" => time.go_syntax().into(),
        _ => return None,
    })
}

fn operation(time: Time, name: &str) -> Option<Function> {
    let by_duration = |time, shift: fn(&Time, Duration) -> Time| {
        Function::new(move |Span(duration)| Instant(shift(&time, duration)))
    };
    let by_time = |time, relate: fn(&Time, &Time) -> Value| {
        Function::new(move |Instant(other)| relate(&time, &other))
    };
    Some(match name {
        "Add" => by_duration(time, Time::plus),
        "Round" => by_duration(time, Time::round),
        "Truncate" => by_duration(time, Time::truncate),
        "Sub" => by_time(time, |a, b| Value::object(Span(a.since(b)))),
        "After" => by_time(time, |a, b| a.compare(b).is_gt().into()),
        "Before" => by_time(time, |a, b| a.compare(b).is_lt().into()),
        "Equal" => by_time(time, |a, b| a.compare(b).is_eq().into()),
        "Compare" => by_time(time, |a, b| Value::Int(a.compare(b) as i64)),
        "AddDate" => {
            Function::new(move |years, months, days| Instant(time.plus_date(years, months, days)))
        }
        "In" => Function::new(move |ZoneArgument(location)| {
            Ok(Instant(time.at(location.ok_or("time: missing Location in call to Time.In")?)))
        }),
        "Format" => Function::new(move |layout: Str| time.format(&layout)),
        "AppendFormat" => {
            Function::new(move |bytes: Bytes, layout: Str| bytes.and(&time.format(&layout)))
        }
        _ => return None,
    })
}

fn encoder(time: Time, name: &str) -> Option<Function> {
    let encode: fn(&Time) -> CallResult<Vec<u8>> = match name {
        "MarshalBinary" | "AppendBinary" | "GobEncode" => {
            |time| named("MarshalBinary", time.to_binary())
        }
        "MarshalText" => |time| named("MarshalText", time.to_text()),
        "AppendText" => |time| named("AppendText", time.to_text()),
        "MarshalJSON" => {
            |time| Ok([b"\"", &named("MarshalJSON", time.to_text())?[..], b"\""].concat())
        }
        _ => return None,
    };
    Some(if name.starts_with("Append") {
        Function::new(move |bytes: Bytes| Ok(bytes.and(&encode(&time)?)))
    } else {
        Function::new(move || Ok(List::bytes(&encode(&time)?)))
    })
}

fn named(method: &str, result: Result<Vec<u8>, MarshalError>) -> CallResult<Vec<u8>> {
    result.map_err(|error| format!("Time.{method}: {error}").into())
}

fn too_many_results(name: &str) -> Option<&'static str> {
    macro_rules! second_is {
        ($name:literal, $type:literal) => {
            concat!(
                "invalid function signature for ",
                $name,
                ": second return value should be error; is ",
                $type
            )
        };
    }
    Some(match name {
        "Clock" => "function Clock has 3 return values; should be 1 or 2",
        "Date" => "function Date has 3 return values; should be 1 or 2",
        "ISOWeek" => second_is!("ISOWeek", "int"),
        "Zone" => second_is!("Zone", "int"),
        "ZoneBounds" => second_is!("ZoneBounds", "time.Time"),
        _ => return None,
    })
}
