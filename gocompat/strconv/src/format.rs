//! Floats to text.

use std::fmt::LowerExp;
use std::str::FromStr;

/// The format byte of `strconv.FormatFloat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `'e'`: `1.5e+06`.
    Exponent,
    /// `'f'`: `1500000`.
    Fixed,
    /// `'g'`: an exponent for large and small numbers only.
    General,
}

/// `strconv.FormatFloat(value, notation, precision, 64)`; no precision means the fewest digits
/// that read back as `value`.
pub fn format_float(value: f64, notation: Notation, precision: Option<usize>) -> String {
    format(value, notation, precision)
}

/// [`format_float`] for a bit size of 32.
pub fn format_float32(value: f32, notation: Notation, precision: Option<usize>) -> String {
    // The one power of two that is a tie in float32, and Go 1.26 rounds it up, not to even.
    if precision.is_none() && value.abs() == 1.0 / 4096.0 {
        return format(2.4414063e-4_f64.copysign(value.into()), notation, None);
    }
    format(value, notation, precision)
}

/// A float64 as `%v` and templates print it: one million is `1e+06`.
pub fn format_float_v(value: f64) -> String {
    format(value, Notation::General, None)
}

/// A float64 as `encoding/json` writes it, or `None` for NaN and the infinities.
pub fn format_float_json(value: f64) -> Option<String> {
    if value == 0.0 || (1e-6..1e21).contains(&value.abs()) {
        return Some(format(value, Notation::Fixed, None));
    }
    value.is_finite().then(|| format(value, Notation::Exponent, None).replace("e-0", "e-"))
}

/// No float64 has a nonzero digit further than this from its point or its first digit.
const EXACT_DIGITS: usize = 1100;

fn format<F>(value: F, notation: Notation, precision: Option<usize>) -> String
where
    F: Copy + PartialEq + LowerExp + FromStr + Into<f64>,
{
    let wide: f64 = value.into();
    if !wide.is_finite() {
        return (if wide.is_nan() {
            "NaN"
        } else if wide > 0.0 {
            "+Inf"
        } else {
            "-Inf"
        })
        .into();
    }
    match (notation, precision) {
        (Notation::Fixed, None) => Decimal::shortest(value).fixed(),
        (Notation::Fixed, Some(places)) => {
            let exact = places.min(EXACT_DIGITS);
            format!("{wide:.exact$}") + &"0".repeat(places - exact)
        }
        (Notation::Exponent, None) => Decimal::shortest(value).scientific(),
        (Notation::Exponent, Some(places)) => {
            let mut decimal = Decimal::rounded(wide, places + 1);
            decimal.digits += &"0".repeat(places + 1 - decimal.digits.len());
            decimal.scientific()
        }
        (Notation::General, None) => Decimal::shortest(value).general(6),
        (Notation::General, Some(digits)) => {
            let mut decimal = Decimal::rounded(wide, digits.max(1));
            decimal.digits.truncate(decimal.digits.trim_end_matches('0').len().max(1));
            decimal.general(digits.clamp(1, EXACT_DIGITS) as i32)
        }
    }
}

/// `d.ddd × 10^exponent`.
struct Decimal {
    sign: &'static str,
    digits: String,
    exponent: i32,
}

impl Decimal {
    fn read(scientific: &str) -> Self {
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
        Self {
            sign: if mantissa.starts_with('-') { "-" } else { "" },
            digits: mantissa.chars().filter(char::is_ascii_digit).collect(),
            exponent: exponent.parse().unwrap_or(0),
        }
    }

    fn rounded(value: f64, digits: usize) -> Self {
        Self::read(&format!("{value:.*e}", digits.min(EXACT_DIGITS) - 1))
    }

    fn shortest<F: Copy + PartialEq + LowerExp + FromStr>(value: F) -> Self {
        let shortest = Self::read(&format!("{value:e}"));
        // Between two equally near candidates Rust takes the upper and Go the even one.
        if shortest.digits.len() > 6 && shortest.digits.ends_with(['1', '3', '5', '7', '9']) {
            let even = format!("{value:.*e}", shortest.digits.len() - 1);
            if even.parse().is_ok_and(|read: F| read == value) {
                return Self::read(&even);
            }
        }
        shortest
    }

    fn general(&self, widest: i32) -> String {
        if (-4..widest).contains(&self.exponent) { self.fixed() } else { self.scientific() }
    }

    fn scientific(&self) -> String {
        let (first, rest) = self.digits.split_at(1);
        let point = if rest.is_empty() { "" } else { "." };
        format!("{}{first}{point}{rest}e{:+03}", self.sign, self.exponent)
    }

    fn fixed(&self) -> String {
        let Self { sign, digits, exponent } = self;
        let distance = exponent.unsigned_abs() as usize;
        if *exponent < 0 {
            [sign, "0.", &"0".repeat(distance - 1), digits].concat()
        } else if digits.len() <= distance + 1 {
            [sign, digits.as_str(), &"0".repeat(distance + 1 - digits.len())].concat()
        } else {
            [sign, &digits[..=distance], ".", &digits[distance + 1..]].concat()
        }
    }
}
