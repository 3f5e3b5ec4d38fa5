//! Spans of time.

use std::fmt;

use crate::text::{Quoted, eat, number, take_digits, take_sign, take_while, with_digit};

/// Go's `time.Duration`, in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration(pub i64);

/// Why a text is no duration. It prints as Go's error does.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DurationError {
    /// A number is missing or too large.
    #[error("time: invalid duration {}", Quoted(.0))]
    Invalid(Vec<u8>),
    /// A number has no unit.
    #[error("time: missing unit in duration {}", Quoted(.0))]
    MissingUnit(Vec<u8>),
    /// This unit in this text is not one of Go's, which end at hours.
    #[error("time: unknown unit {} in duration {}", Quoted(.0), Quoted(.1))]
    UnknownUnit(Vec<u8>, Vec<u8>),
}

impl Duration {
    pub const NANOSECOND: Self = Self(1);
    pub const MICROSECOND: Self = Self(1000);
    pub const MILLISECOND: Self = Self(1_000_000);
    pub const SECOND: Self = Self(1_000_000_000);
    pub const MINUTE: Self = Self(60 * Self::SECOND.0);
    pub const HOUR: Self = Self(60 * Self::MINUTE.0);

    /// Go's `ParseDuration`: an optional sign, then terms such as `1.5h` and `20ms`.
    pub fn parse(text: &[u8]) -> Result<Self, DurationError> {
        let invalid = || DurationError::Invalid(text.into());
        let mut rest = text;
        let sign = take_sign(&mut rest).unwrap_or(1);
        if rest == b"0" {
            return Ok(Self(0));
        }
        let mut total = 0u64;
        loop {
            total = total.wrapping_add(take_term(&mut rest, text)?);
            if total > 1 << 63 {
                return Err(invalid());
            }
            if rest.is_empty() {
                let signed = i128::from(sign) * i128::from(total);
                return signed.try_into().map(Self).map_err(|_| invalid());
            }
        }
    }

    pub(crate) fn saturating(nanoseconds: i128) -> Self {
        Self(nanoseconds.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }

    /// How many `unit`s this is, as Go's `Hours`, `Minutes` and `Seconds` compute it.
    pub fn in_units(self, unit: Self) -> f64 {
        (self.0 / unit.0) as f64 + (self.0 % unit.0) as f64 / unit.0 as f64
    }

    /// Rounds towards zero; unchanged unless `unit` is positive.
    pub fn truncate(self, unit: Self) -> Self {
        Self(self.0 - self.0 % unit.0.max(1))
    }

    /// Rounds halves away from zero; unchanged unless `unit` is positive.
    pub fn round(self, unit: Self) -> Self {
        let (exact, unit) = (i128::from(self.0), i128::from(unit.0.max(1)));
        Self::saturating((exact + exact.signum() * (unit / 2)) / unit * unit)
    }
}

fn take_term(rest: &mut &[u8], text: &[u8]) -> Result<u64, DurationError> {
    let invalid = || DurationError::Invalid(text.into());
    let whole = take_digits(rest);
    let fraction = if eat(rest, b".") { take_digits(rest) } else { &[] };
    let has_digits = !(whole.is_empty() && fraction.is_empty());
    let whole = number(whole).filter(|_| has_digits).ok_or_else(invalid)?;
    let name = take_while(rest, |byte| !matches!(byte, b'.' | b'0'..=b'9'));
    let unit = match str::from_utf8(name) {
        Ok("") => return Err(DurationError::MissingUnit(text.into())),
        Ok("ns") => Duration::NANOSECOND,
        Ok("us" | "\u{B5}s" | "\u{3BC}s") => Duration::MICROSECOND,
        Ok("ms") => Duration::MILLISECOND,
        Ok("s") => Duration::SECOND,
        Ok("m") => Duration::MINUTE,
        Ok("h") => Duration::HOUR,
        _ => return Err(DurationError::UnknownUnit(name.into(), text.into())),
    };
    let term = u128::from(whole) * unit.0 as u128 + fraction_of(unit, fraction);
    if term > 1 << 63 { Err(invalid()) } else { Ok(term as u64) }
}

/// In floating point and with only the digits that fit in 63 bits, because Go rounds so.
fn fraction_of(unit: Duration, digits: &[u8]) -> u128 {
    let (mut numerator, mut denominator) = (0, 1.0);
    for &digit in digits {
        let Some(longer) = with_digit(numerator, digit) else { break };
        (numerator, denominator) = (longer, denominator * 10.0);
    }
    (numerator as f64 * (unit.0 as f64 / denominator)) as u128
}

/// Such as `72h3m0.5s`, or below a second `1.2ms`.
impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nanoseconds = self.0.unsigned_abs();
        let minutes = nanoseconds / Self::MINUTE.0 as u64;
        f.write_str(if self.0 < 0 { "-" } else { "" })?;
        match minutes {
            0 => {}
            1..60 => write!(f, "{minutes}m")?,
            _ => write!(f, "{}h{}m", minutes / 60, minutes % 60)?,
        }
        let (places, unit) = match nanoseconds {
            1..1000 => (0, "ns"),
            1000..1_000_000 => (3, "µs"),
            1_000_000..1_000_000_000 => (6, "ms"),
            _ => (9, "s"),
        };
        let (rest, scale) = (nanoseconds % Self::MINUTE.0 as u64, 10u64.pow(places as u32));
        let decimal = format!("{}.{:0places$}", rest / scale, rest % scale);
        write!(f, "{}{unit}", decimal.trim_end_matches('0').trim_end_matches('.'))
    }
}
