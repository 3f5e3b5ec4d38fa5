//! Exact decimals. One side of every operation comes from a float, so it fits in a machine word
//! and no general big-number code is needed.

use std::cmp::Ordering;

use go_strconv::{Notation, format_float, format_float_v};

const MAX_DIGITS: usize = 10_000;
/// The places that a quotient keeps.
const PRECISION: i64 = 16;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Cannot create a Decimal from {}", format_float_v(*.0))]
    NotFinite(f64),
    #[error("decimal division by 0")]
    DivisionByZero,
    #[error("decimal exceeds the limit of {MAX_DIGITS} digits")]
    TooLong,
}

/// The shortest decimal that reads back as a float: at most 17 digits.
#[derive(Clone, Copy)]
pub struct Operand {
    negative: bool,
    mantissa: u64,
    exponent: i64,
}

impl Operand {
    pub fn new(float: f64) -> Result<Self, Error> {
        let text = format_float(float.abs(), Notation::Exponent, None);
        let parts = text.split_once('e').and_then(|(mantissa, exponent)| {
            let digits = mantissa.replace('.', "");
            Some((digits.parse().ok()?, exponent.parse::<i64>().ok()? + 1 - digits.len() as i64))
        });
        let (mantissa, exponent) = parts.ok_or(Error::NotFinite(float))?;
        Ok(Self { negative: float < 0.0, mantissa, exponent })
    }
}

pub struct Decimal {
    negative: bool,
    /// Lowest first, and none for zero. The highest is never 0.
    digits: Vec<u8>,
    exponent: i64,
}

impl From<Operand> for Decimal {
    fn from(Operand { negative, mantissa, exponent }: Operand) -> Self {
        Self { negative, digits: carried([mantissa as i64]), exponent }
    }
}

impl Decimal {
    pub fn plus(self, term: Operand) -> Result<Self, Error> {
        let exponent = self.exponent.min(term.exponent);
        let (mut large, mut small) = (self.aligned(exponent)?, Self::from(term).aligned(exponent)?);
        if large.compare_size(&small).is_lt() {
            std::mem::swap(&mut large, &mut small);
        }
        let sign = if large.negative == small.negative { 1 } else { -1 };
        let other = small.digits.iter().chain(std::iter::repeat(&0));
        let sums =
            large.digits.iter().zip(other).map(|(&a, &b)| i64::from(a) + sign * i64::from(b));
        Ok(Self { digits: carried(sums), ..large })
    }

    pub fn minus(self, term: Operand) -> Result<Self, Error> {
        self.plus(Operand { negative: !term.negative, ..term })
    }

    pub fn times(self, factor: Operand) -> Result<Self, Error> {
        let digits = carried(self.digits.iter().map(|&d| i64::from(d) * factor.mantissa as i64));
        if digits.len() > MAX_DIGITS {
            return Err(Error::TooLong);
        }
        let exponent = self.exponent + factor.exponent;
        Ok(Self { negative: self.negative != factor.negative, digits, exponent })
    }

    /// Works out one place more than it keeps, and rounds halves away from zero.
    pub fn over(self, divisor: Operand) -> Result<Self, Error> {
        if divisor.mantissa == 0 {
            return Err(Error::DivisionByZero);
        }
        let mut dividend = self.aligned(divisor.exponent - PRECISION - 1)?;
        let mut remainder = 0;
        for digit in dividend.digits.iter_mut().rev() {
            remainder = remainder * 10 + u64::from(*digit);
            *digit = (remainder / divisor.mantissa) as u8;
            remainder %= divisor.mantissa;
        }
        let halves = [5].into_iter().chain(std::iter::repeat(0));
        let mut digits =
            carried(dividend.digits.iter().zip(halves).map(|(&d, half)| i64::from(d) + half));
        digits.drain(..digits.len().min(1));
        Ok(Self { negative: dividend.negative != divisor.negative, digits, exponent: -PRECISION })
    }

    pub fn to_float(&self) -> f64 {
        let digits: String =
            self.digits.iter().rev().map(|digit| char::from(b'0' + digit)).collect();
        let sign = if self.negative { "-" } else { "" };
        // Zero has no digits to parse, and no sign.
        format!("{sign}{digits}e{}", self.exponent).parse().unwrap_or(0.0)
    }

    /// With its lowest digit at `exponent`: zeros are added, or digits dropped.
    fn aligned(mut self, exponent: i64) -> Result<Self, Error> {
        let (len, shift) = (self.digits.len() as i64, self.exponent - exponent);
        if shift <= 0 || len == 0 {
            self.digits.drain(..(-shift).clamp(0, len) as usize);
        } else if len + shift <= MAX_DIGITS as i64 {
            self.digits = [vec![0; shift as usize], self.digits].concat();
        } else {
            return Err(Error::TooLong);
        }
        Ok(Self { exponent, ..self })
    }

    fn compare_size(&self, other: &Self) -> Ordering {
        let by_digits = || self.digits.iter().rev().cmp(other.digits.iter().rev());
        self.digits.len().cmp(&other.digits.len()).then_with(by_digits)
    }
}

/// The digits of a number that is not negative, from columns of any size, lowest first.
fn carried(columns: impl IntoIterator<Item = i64>) -> Vec<u8> {
    let (mut columns, mut carry, mut digits) = (columns.into_iter(), 0, Vec::new());
    while let Some(column) = columns.next().or((carry > 0).then_some(0)) {
        digits.push((carry + column).rem_euclid(10) as u8);
        carry = (carry + column).div_euclid(10);
    }
    while digits.pop_if(|highest| *highest == 0).is_some() {}
    digits
}
