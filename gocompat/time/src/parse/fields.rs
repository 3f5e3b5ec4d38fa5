//! Reads one field at a time.

use std::ops::RangeBounds;

use super::zone::Zone;
use crate::layout::{Field, Fraction, Padding, Unit};
use crate::text::{eat, number, take_digits, take_sign};
use crate::{MONTHS, WEEKDAYS};

pub enum Fault {
    Shape,
    Range(&'static str),
}

/// What the text has said so far.
#[derive(Default)]
pub struct Fields<'a> {
    pub year: i64,
    pub month: Option<i64>,
    pub day: Option<i64>,
    pub year_day: Option<i64>,
    hour: i64,
    minute: i64,
    second: i64,
    pub nanosecond: i64,
    morning: bool,
    afternoon: bool,
    pub zone: Zone<'a>,
}

impl<'a> Fields<'a> {
    pub fn clock(&self) -> i64 {
        let hour = match self.hour {
            ..12 if self.afternoon => self.hour + 12,
            12 if self.morning => 0,
            hour => hour,
        };
        hour * 3600 + self.minute * 60 + self.second
    }

    pub fn read(
        &mut self,
        field: Field,
        text: &mut &'a [u8],
        fraction_follows: bool,
    ) -> Result<(), Fault> {
        match field {
            Field::Year => self.year = take(text, 4).and_then(unsigned)?,
            Field::ShortYear => {
                let year = take(text, 2).and_then(signed)?;
                self.year = year + if year >= 69 { 1900 } else { 2000 };
            }
            Field::MonthName { short } => self.month = Some(take_name(text, &MONTHS, short)? + 1),
            Field::WeekdayName { short } => _ = take_name(text, &WEEKDAYS, short)?,
            Field::Number(unit, padding) => {
                self.set(unit, take_number(text, unit, padding)?)?;
                // Seconds may have a fraction that the layout does not mention.
                if unit == Unit::Second && !fraction_follows {
                    self.read_any_fraction(text)?;
                }
            }
            Field::Meridiem([am, _]) if eat(text, am.as_bytes()) => self.morning = true,
            Field::Meridiem([_, pm]) if eat(text, pm.as_bytes()) => self.afternoon = true,
            Field::Meridiem(_) => return Err(Fault::Shape),
            Field::ZoneName => self.zone.read_name(text)?,
            Field::Offset(style) => self.zone.read_offset(text, style)?,
            Field::Fraction(Fraction { trimmed: true, .. }) => self.read_any_fraction(text)?,
            Field::Fraction(Fraction { digits, .. }) => match take(text, 1 + digits)? {
                [b'.' | b',', digits @ ..] => self.set_fraction(digits)?,
                _ => return Err(Fault::Shape),
            },
        }
        Ok(())
    }

    fn set(&mut self, unit: Unit, value: i64) -> Result<(), Fault> {
        match unit {
            Unit::Month => self.month = Some(within(value, 1..=12, "month")?),
            Unit::Day => self.day = Some(value),
            Unit::YearDay => self.year_day = Some(value),
            Unit::Hour => self.hour = within(value, ..24, "hour")?,
            Unit::Hour12 => self.hour = within(value, ..=12, "hour")?,
            Unit::Minute => self.minute = within(value, ..60, "minute")?,
            Unit::Second => self.second = within(value, ..60, "second")?,
        }
        Ok(())
    }

    fn read_any_fraction(&mut self, text: &mut &[u8]) -> Result<(), Fault> {
        let [b'.' | b',', b'0'..=b'9', ..] = text else { return Ok(()) };
        *text = &text[1..];
        self.set_fraction(take_digits(text))
    }

    fn set_fraction(&mut self, digits: &[u8]) -> Result<(), Fault> {
        let digits = &digits[..digits.len().min(9)];
        let value = within(signed(digits)?, 0.., "fractional second")?;
        self.nanosecond = value * 10i64.pow(9 - digits.len() as u32);
        Ok(())
    }
}

pub fn take<'a>(text: &mut &'a [u8], len: usize) -> Result<&'a [u8], Fault> {
    text.split_off(..len).ok_or(Fault::Shape)
}

pub fn unsigned(digits: &[u8]) -> Result<i64, Fault> {
    number(digits).and_then(|value| value.try_into().ok()).ok_or(Fault::Shape)
}

pub fn signed(mut text: &[u8]) -> Result<i64, Fault> {
    Ok(take_sign(&mut text).unwrap_or(1) * unsigned(text)?)
}

fn within(value: i64, range: impl RangeBounds<i64>, what: &'static str) -> Result<i64, Fault> {
    if range.contains(&value) { Ok(value) } else { Err(Fault::Range(what)) }
}

fn take_number(text: &mut &[u8], unit: Unit, padding: Padding) -> Result<i64, Fault> {
    if padding == Padding::Space {
        (1..unit.width()).for_each(|_| _ = eat(text, b" "));
    }
    let len = text.iter().take(unit.width()).take_while(|byte| byte.is_ascii_digit()).count();
    let least = if padding == Padding::Zero && unit != Unit::Hour { unit.width() } else { 1 };
    if len < least { Err(Fault::Shape) } else { take(text, len).and_then(unsigned) }
}

/// Takes one of `names`, in any case, and returns its index.
fn take_name(text: &mut &[u8], names: &[&str], short: bool) -> Result<i64, Fault> {
    for (index, name) in (0..).zip(names) {
        let name = &name.as_bytes()[..if short { 3 } else { name.len() }];
        if text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)) {
            return take(text, name.len()).map(|_| index);
        }
    }
    Err(Fault::Shape)
}
