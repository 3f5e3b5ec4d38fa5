//! An instant and the zone in which it is shown.

use std::cmp::Ordering;

use crate::{Civil, Duration};

const NANOS: i64 = 1_000_000_000;
const YEAR_1_TO_1970: i64 = 62_135_596_800;

/// A time zone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Location {
    /// Go's `time.UTC`.
    #[default]
    Utc,
    /// Go's `time.Local`, on a machine set to UTC.
    Local,
    /// Go's `time.FixedZone`.
    Fixed {
        /// The abbreviation, which may be empty.
        name: String,
        /// Seconds east of UTC.
        offset: i32,
    },
}

impl Location {
    /// The location's own name.
    pub fn name(&self) -> &str {
        if *self == Self::Local { "Local" } else { self.zone().0 }
    }

    /// The abbreviation, and the seconds east of UTC.
    pub fn zone(&self) -> (&str, i64) {
        match self {
            Self::Utc | Self::Local => ("UTC", 0),
            Self::Fixed { name, offset } => (name, (*offset).into()),
        }
    }
}

/// Go's `time.Time`, without a monotonic reading. The default is its zero value.
///
/// Like Go's `==`, equality includes the location; [`Time::compare`] does not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Time {
    since_year_1: i64,
    nanosecond: i64,
    location: Location,
}

impl Time {
    /// Go's `time.Unix`: a local time. `nanoseconds` may be of any size.
    pub fn from_unix(seconds: i64, nanoseconds: i64) -> Self {
        Self {
            since_year_1: seconds.wrapping_add(YEAR_1_TO_1970 + nanoseconds.div_euclid(NANOS)),
            nanosecond: nanoseconds.rem_euclid(NANOS),
            location: Location::Local,
        }
    }

    /// Go's `time.Date`.
    pub fn from_civil(civil: Civil, nanosecond: i64, location: Location) -> Self {
        let seconds = civil.to_unix().wrapping_sub(location.zone().1);
        Self::from_unix(seconds, nanosecond).at(location)
    }

    /// The same instant, shown in `location`.
    pub fn at(&self, location: Location) -> Self {
        Self { location, ..*self }
    }

    /// The zone in which this time is shown.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The date and clock in this time's zone.
    pub fn civil(&self) -> Civil {
        Civil::from_unix(self.unix().wrapping_add(self.location.zone().1))
    }

    /// Seconds since 1970.
    pub fn unix(&self) -> i64 {
        self.since_year_1.wrapping_sub(YEAR_1_TO_1970)
    }

    /// Time since 1970 in `unit`s, which must divide a second.
    pub fn unix_in(&self, unit: Duration) -> i64 {
        self.unix().wrapping_mul(NANOS / unit.0).wrapping_add(self.nanosecond / unit.0)
    }

    /// Seconds since the zero time, which is what Go stores.
    pub fn since_year_1(&self) -> i64 {
        self.since_year_1
    }

    /// The part of a second.
    pub fn nanosecond(&self) -> i64 {
        self.nanosecond
    }

    /// Whether this is the first instant of year 1.
    pub fn is_zero(&self) -> bool {
        self.nanoseconds() == 0
    }

    /// Which instant comes first.
    pub fn compare(&self, other: &Self) -> Ordering {
        self.nanoseconds().cmp(&other.nanoseconds())
    }

    /// Go's `Add`.
    pub fn plus(&self, duration: Duration) -> Self {
        let nanosecond = self.nanosecond + duration.0 % NANOS;
        let seconds = duration.0 / NANOS + nanosecond.div_euclid(NANOS);
        let saturated = seconds.signum() * i64::MAX;
        Self {
            since_year_1: self.since_year_1.checked_add(seconds).unwrap_or(saturated),
            nanosecond: nanosecond.rem_euclid(NANOS),
            location: self.location.clone(),
        }
    }

    /// Go's `AddDate`.
    pub fn plus_date(&self, years: i64, months: i64, days: i64) -> Self {
        let Civil { year, month, day, clock } = self.civil();
        let (year, month) = (year.wrapping_add(years), month.wrapping_add(months));
        let civil = Civil { year, month, day: day.wrapping_add(days), clock };
        Self::from_civil(civil, self.nanosecond, self.location.clone())
    }

    /// Go's `Sub`.
    pub fn since(&self, earlier: &Self) -> Duration {
        Duration::saturating(self.nanoseconds() - earlier.nanoseconds())
    }

    /// The last multiple of `unit` since the zero time; unchanged unless `unit` is positive.
    pub fn truncate(&self, unit: Duration) -> Self {
        self.plus(Duration(-self.past_multiple(unit)))
    }

    /// The nearest multiple of `unit` since the zero time, or the later of two.
    pub fn round(&self, unit: Duration) -> Self {
        match self.past_multiple(unit) {
            past if past > 0 && past >= unit.0 - past => self.plus(Duration(unit.0 - past)),
            past => self.plus(Duration(-past)),
        }
    }

    fn past_multiple(&self, unit: Duration) -> i64 {
        self.nanoseconds().rem_euclid(unit.0.max(1).into()) as i64
    }

    fn nanoseconds(&self) -> i128 {
        i128::from(self.since_year_1) * i128::from(NANOS) + i128::from(self.nanosecond)
    }
}
