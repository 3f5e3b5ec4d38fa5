//! Times and durations, as Kargo's objects hold them.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strew_engine::Object;

/// A moment, to the second. Kubernetes stores no more, so one that was written reads back equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Time(Timestamp);

/// A length of time, as Go writes it. A negative one is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct GoDuration(pub Duration);

/// How long before `now` a time was. One that is absent, or still to come, has no age.
pub fn age(time: Option<Time>, now: Timestamp) -> Duration {
    time.and_then(|Time(then)| now.duration_since(then).try_into().ok()).unwrap_or_default()
}

/// When an object was created. One that has not been stored yet has no such time.
pub fn created(object: &Object) -> Option<Time> {
    object.metadata.creation_timestamp.as_deref()?.parse::<Timestamp>().ok().map(Time::from)
}

pub fn parse_duration(text: &str) -> Result<Duration, go_time::DurationError> {
    Ok(Duration::from_nanos(go_time::Duration::parse(text.as_bytes())?.0.try_into().unwrap_or(0)))
}

impl From<Timestamp> for Time {
    fn from(precise: Timestamp) -> Self {
        Self(Timestamp::from_second(precise.as_second()).unwrap_or(precise))
    }
}

impl TryFrom<String> for Time {
    type Error = jiff::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse::<Timestamp>().map(Self::from)
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        time.to_string()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0)
    }
}

impl TryFrom<String> for GoDuration {
    type Error = go_time::DurationError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        parse_duration(&text).map(Self)
    }
}

impl From<GoDuration> for String {
    fn from(duration: GoDuration) -> Self {
        duration.to_string()
    }
}

impl fmt::Display for GoDuration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", go_time::Duration(self.0.as_nanos().try_into().unwrap_or(i64::MAX)))
    }
}

impl From<Time> for Timestamp {
    fn from(Time(time): Time) -> Self {
        time
    }
}
