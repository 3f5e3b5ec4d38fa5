//! Writes a time in a layout.

use std::fmt;

use crate::layout::{Field, Fraction, Offset, Padding, Unit, chunks};
use crate::text::Quoted;
use crate::{Civil, Location, MONTHS, Time, WEEKDAYS};

impl Time {
    /// Go's `Format`.
    pub fn format(&self, layout: &[u8]) -> Vec<u8> {
        let civil = self.civil();
        let mut text = Vec::with_capacity(layout.len());
        for chunk in chunks(layout) {
            text.extend(chunk.literal);
            if let Some((field, _)) = chunk.field {
                text.extend(self.field(field, civil).as_bytes());
            }
        }
        text
    }

    /// Go's `GoString`, which `%#v` prints.
    pub fn go_syntax(&self) -> String {
        let location = match self.location() {
            Location::Fixed { name, .. } => format!("Location({})", Quoted(name.as_bytes())),
            other => other.name().into(),
        };
        let civil @ Civil { year, day, .. } = self.civil();
        let month = MONTHS[civil.month as usize - 1];
        let clock = format!("{}, {}, {}", civil.hour(), civil.minute(), civil.second());
        let nanosecond = self.nanosecond();
        format!("time.Date({year}, time.{month}, {day}, {clock}, {nanosecond}, time.{location})")
    }

    fn field(&self, field: Field, civil: Civil) -> String {
        let name = |name: &str, short| if short { &name[..3] } else { name }.to_owned();
        let (zone, east) = self.location().zone();
        match field {
            Field::Year => zero_padded(civil.year, 4),
            Field::ShortYear => zero_padded(civil.year.abs() % 100, 2),
            Field::MonthName { short } => name(MONTHS[civil.month as usize - 1], short),
            Field::WeekdayName { short } => name(WEEKDAYS[civil.weekday() as usize], short),
            Field::Number(unit, Padding::None) => count(unit, civil).to_string(),
            Field::Number(unit, Padding::Space) => {
                format!("{:1$}", count(unit, civil), unit.width())
            }
            Field::Number(unit, Padding::Zero) => zero_padded(count(unit, civil), unit.width()),
            Field::Meridiem(words) => words[usize::from(civil.hour() >= 12)].into(),
            Field::ZoneName if zone.is_empty() => {
                offset(east, Offset { z_for_utc: false, parts: 2, separator: "" })
            }
            Field::ZoneName => zone.into(),
            Field::Offset(style) => offset(east, style),
            Field::Fraction(style) => fraction(self.nanosecond(), style),
        }
    }
}

/// Go's `String`.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.format(b"2006-01-02 15:04:05.999999999 -0700 MST");
        f.write_str(&String::from_utf8_lossy(&text))
    }
}

fn count(unit: Unit, civil: Civil) -> i64 {
    match unit {
        Unit::Month => civil.month,
        Unit::Day => civil.day,
        Unit::YearDay => civil.year_day(),
        Unit::Hour => civil.hour(),
        Unit::Hour12 => (civil.hour() + 11) % 12 + 1,
        Unit::Minute => civil.minute(),
        Unit::Second => civil.second(),
    }
}

/// A minus sign does not count towards the width.
fn zero_padded(number: i64, width: usize) -> String {
    format!("{number:0width$}", width = width + usize::from(number < 0))
}

fn offset(east: i64, style: Offset) -> String {
    if east == 0 && style.z_for_utc {
        return "Z".into();
    }
    // Less than a minute to the west, Go puts the minus on the seconds.
    let (sign, size) = if east <= -60 { ('-', -east) } else { ('+', east) };
    let parts = [size / 3600, size / 60 % 60, size % 60].map(|part| zero_padded(part, 2));
    format!("{sign}{}", parts[..style.parts].join(style.separator))
}

fn fraction(nanosecond: i64, style: Fraction) -> String {
    let mark = char::from(style.mark);
    let mut text = format!("{mark}{nanosecond:09}");
    text.truncate(1 + style.digits);
    if style.trimmed { text.trim_end_matches('0').trim_end_matches(mark).into() } else { text }
}
