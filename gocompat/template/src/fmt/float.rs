//! Floats.

use go_strconv::{Notation, format_float};

use super::printer::{Printer, Style};

const FRACTION_BITS: u32 = 52;

impl Printer<'_> {
    pub fn float(&mut self, number: f64, verb: char) {
        let Style { sharp, zero, left, width, precision, .. } = self.style;
        let sign = self.sign(number.is_sign_negative() && !number.is_nan());
        if !number.is_finite() {
            let sign = if sign.is_empty() && number.is_infinite() { "+" } else { sign };
            let name = if number.is_nan() { "NaN" } else { "Inf" };
            return self.pad_with(b' ', [sign, name].concat().as_bytes());
        }
        let magnitude = number.abs();
        let mut digits = match verb {
            'b' => binary(magnitude),
            'x' | 'X' => hexadecimal(magnitude, precision),
            'e' | 'E' => format_float(magnitude, Notation::Exponent, precision.or(Some(6))),
            'f' | 'F' => format_float(magnitude, Notation::Fixed, precision.or(Some(6))),
            _ => format_float(magnitude, Notation::General, precision),
        };
        if sharp && verb != 'b' {
            let significant = if "vgGx".contains(verb) { precision.unwrap_or(6) } else { 0 };
            digits = with_point(&digits, significant);
        }
        if verb.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        let zeros = if zero && !left { width.saturating_sub(sign.len() + digits.len()) } else { 0 };
        self.pad([sign, &"0".repeat(zeros), &digits].concat());
    }
}

/// What the `#` flag asks for: always a point, and trailing zeros up to `significant` digits.
fn with_point(number: &str, significant: usize) -> String {
    let exponent = number.find(if number.starts_with("0x") { 'p' } else { 'e' });
    let (mantissa, exponent) = number.split_at(exponent.unwrap_or(number.len()));
    // Go counts the x of a hexadecimal float as a digit.
    let digits = mantissa.bytes().filter(|&byte| byte != b'.').skip_while(|&byte| byte == b'0');
    let present = digits.count() + usize::from(mantissa == "0");
    let point = if mantissa.contains('.') { "" } else { "." };
    [mantissa, point, &"0".repeat(significant.saturating_sub(present)), exponent].concat()
}

/// The integer and the power of two whose product is `magnitude`.
fn decompose(magnitude: f64) -> (u64, i32) {
    let bits = magnitude.to_bits();
    let fraction = bits & ((1 << FRACTION_BITS) - 1);
    match (bits >> FRACTION_BITS) as i32 {
        0 => (fraction, -1074),
        biased => (fraction | 1 << FRACTION_BITS, biased - 1075),
    }
}

fn binary(magnitude: f64) -> String {
    let (mantissa, exponent) = decompose(magnitude);
    format!("{mantissa}p{exponent:+}")
}

fn hexadecimal(magnitude: f64, precision: Option<usize>) -> String {
    let (mut mantissa, mut exponent) = decompose(magnitude);
    if let Some(top) = mantissa.checked_ilog2() {
        mantissa <<= FRACTION_BITS - top;
        exponent += top as i32;
    } else {
        exponent = 0;
    }
    if let Some(places @ ..13) = precision {
        let unit = 1 << (FRACTION_BITS - 4 * places as u32);
        let odd = u64::from(mantissa & unit != 0);
        mantissa = (mantissa + unit / 2 - 1 + odd) & !(unit - 1);
        if mantissa >> FRACTION_BITS > 1 {
            mantissa /= 2;
            exponent += 1;
        }
    }
    let digits = format!("{mantissa:014x}");
    let (whole, fraction) = (&digits[..1], digits[1..].trim_end_matches('0'));
    let zeros = "0".repeat(precision.unwrap_or(0).saturating_sub(fraction.len()));
    let point = if fraction.is_empty() && zeros.is_empty() { "" } else { "." };
    format!("0x{whole}{point}{fraction}{zeros}p{exponent:+03}")
}
