//! The proleptic Gregorian calendar, over all of Go's 584 billion years.
//!
//! Years are counted from March, which puts the leap day last, in eras of 400.

/// The months' names, from January.
pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
/// The days' names, from Sunday.
pub const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

const DAY: u64 = 86_400;
const DAYS_IN_ERA: u64 = 146_097;
/// Go's calendar starts on a Wednesday, 1 March, this many years before year 0.
const YEARS_BEFORE_ZERO: u64 = 292_277_022_400;
const SECONDS_BEFORE_1970: u64 = days_before(1970, 1) * DAY;

/// What a calendar and a clock on the wall show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Civil {
    /// Year 0 comes before year 1.
    pub year: i64,
    /// January is 1.
    pub month: i64,
    /// The day of the month.
    pub day: i64,
    /// Seconds since midnight.
    pub clock: i64,
}

impl Civil {
    pub(crate) fn from_unix(seconds: i64) -> Self {
        let seconds = SECONDS_BEFORE_1970.wrapping_add_signed(seconds);
        Self { clock: (seconds % DAY) as i64, ..Self::from_days(seconds / DAY) }
    }

    fn from_days(days: u64) -> Self {
        let (era, day) = (days / DAYS_IN_ERA, days % DAYS_IN_ERA);
        let year = (day - day / 1460 + day / 36_524 - day / (DAYS_IN_ERA - 1)) / 365;
        let day = (day - days_before_year(year)) as i64;
        let month = (5 * day + 2) / 153;
        Self {
            year: (era * 400 + year).wrapping_sub(YEARS_BEFORE_ZERO) as i64 + month / 10,
            month: (month + 2) % 12 + 1,
            day: day - (153 * month + 2) / 5 + 1,
            clock: 0,
        }
    }

    /// Fields out of range carry over: 32 October is 1 November.
    pub(crate) fn to_unix(self) -> i64 {
        let seconds = self.days().wrapping_mul(DAY).wrapping_add_signed(self.clock);
        seconds.wrapping_sub(SECONDS_BEFORE_1970) as i64
    }

    /// Carries over fields that are out of range.
    pub(crate) fn normalized(self) -> Self {
        Self::from_unix(self.to_unix())
    }

    fn days(self) -> u64 {
        let months = self.month.wrapping_sub(1);
        let year = self.year.wrapping_add(months.div_euclid(12));
        days_before(year, months.rem_euclid(12) + 1).wrapping_add_signed(self.day.wrapping_sub(1))
    }

    /// From 0 to 23.
    pub fn hour(self) -> i64 {
        self.clock / 3600
    }

    /// From 0 to 59.
    pub fn minute(self) -> i64 {
        self.clock / 60 % 60
    }

    /// From 0 to 59.
    pub fn second(self) -> i64 {
        self.clock % 60
    }

    /// Sunday is 0.
    pub fn weekday(self) -> i64 {
        (self.days().wrapping_add(3) % 7) as i64
    }

    /// 1 January is 1.
    pub fn year_day(self) -> i64 {
        // Only the year's place in its era matters, and the first year of all has no January.
        let date = Self { year: self.year % 400, ..self };
        date.days().wrapping_sub(days_before(date.year, 1)) as i64 + 1
    }
}

const fn days_before(year: i64, month: i64) -> u64 {
    let year = YEARS_BEFORE_ZERO.wrapping_add_signed(year).wrapping_sub((month < 3) as u64);
    let in_era = days_before_year(year % 400) + (153 * ((month as u64 + 9) % 12) + 2) / 5;
    (year / 400).wrapping_mul(DAYS_IN_ERA).wrapping_add(in_era)
}

const fn days_before_year(year_of_era: u64) -> u64 {
    year_of_era * 365 + year_of_era / 4 - year_of_era / 100
}
