//! The timestamps that go-yaml recognises.

use std::fmt;
use std::ops::RangeInclusive;

/// A date and a time of day, as written. It displays as RFC 3339.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp {
    pub year: u32,
    pub month: u32,
    pub day: u32,
    pub hour: u32,
    pub minute: u32,
    pub second: u32,
    pub nanosecond: u32,
    /// Seconds east of UTC; `None` for `Z` or no zone.
    pub offset: Option<i32>,
}

impl Timestamp {
    /// Reads a date, alone or with a time: after `T` it needs a zone, after spaces it has none.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut fields = Fields(text);
        let year = fields.number(4..=4, 0..=9999)?;
        let month = fields.after(&['-'])?.number(1..=2, 1..=12)?;
        let day = fields.after(&['-'])?.number(1..=2, 1..=days_in(month, year))?;
        let mut time = Self { year, month, day, ..Self::default() };
        if fields.after(&['T', 't']).is_some() {
            time.read_clock(&mut fields)?;
            if fields.after(&['Z']).is_none() {
                time.offset = Some(fields.offset()?);
            }
        } else if fields.0.starts_with(' ') {
            fields.0 = fields.0.trim_start_matches(' ');
            time.read_clock(&mut fields)?;
        }
        fields.0.is_empty().then_some(time)
    }

    fn read_clock(&mut self, fields: &mut Fields) -> Option<()> {
        self.hour = fields.number(1..=2, 0..=23)?;
        self.minute = fields.after(&[':'])?.number(1..=2, 0..=59)?;
        self.second = fields.after(&[':'])?.number(1..=2, 0..=59)?;
        if fields.after(&['.', ',']).is_some() {
            self.nanosecond = format!("{:0<9.9}", fields.digits(1..=usize::MAX)?).parse().ok()?;
        }
        Some(())
    }
}

fn days_in(month: u32, year: u32) -> u32 {
    let leap = year.is_multiple_of(if year.is_multiple_of(100) { 400 } else { 4 });
    match month {
        2 => 28 + u32::from(leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// The text still to read.
struct Fields<'a>(&'a str);

impl<'a> Fields<'a> {
    fn after(&mut self, separators: &[char]) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(separators)?;
        Some(self)
    }

    fn digits(&mut self, width: RangeInclusive<usize>) -> Option<&'a str> {
        let digits;
        (digits, self.0) = self.0.split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
        width.contains(&digits.len()).then_some(digits)
    }

    fn number(&mut self, width: RangeInclusive<usize>, range: RangeInclusive<u32>) -> Option<u32> {
        self.digits(width)?.parse().ok().filter(|number| range.contains(number))
    }

    fn offset(&mut self) -> Option<i32> {
        let sign = if self.0.starts_with('-') { -1 } else { 1 };
        let hours = self.after(&['+', '-'])?.number(2..=2, 0..=24)?;
        let minutes = self.after(&[':'])?.number(2..=2, 0..=60)?;
        Some(sign * (hours * 3600 + minutes * 60).cast_signed())
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { year, month, day, hour, minute, second, nanosecond, offset } = *self;
        write!(f, "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")?;
        if nanosecond > 0 {
            f.write_str(format!(".{nanosecond:09}").trim_end_matches('0'))?;
        }
        match offset.unwrap_or(0) / 60 {
            0 => f.write_str("Z"),
            minutes => {
                let sign = if minutes < 0 { '-' } else { '+' };
                write!(f, "{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
            }
        }
    }
}
