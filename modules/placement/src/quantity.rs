//! Kubernetes' quantities, such as `500m` and `16Gi`.

const NANOS: i128 = 1_000_000_000;
const BINARY_SUFFIXES: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// From a billionth upwards, each a thousand times the last.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/// A number of billionths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quantity(pub i128);

impl Quantity {
    /// What is finer than a billionth is rounded away from zero.
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let end = unsigned.find(|mark: char| !mark.is_ascii_digit() && mark != '.');
        let (number, suffix) = unsigned.split_at(end.unwrap_or(unsigned.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let mut digits: u128 = format!("{whole}{fraction}").parse().ok()?;

        let position = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
        let exponent = match (position(&BINARY_SUFFIXES), position(&DECIMAL_SUFFIXES)) {
            (Some(step), _) => {
                digits = digits.checked_mul(1 << (10 * (step + 1)))?;
                9
            }
            (_, Some(step)) => 3 * step as i64,
            _ => 9 + i64::from(suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?),
        } - fraction.len() as i64;
        let power = 10_u128.checked_pow(exponent.unsigned_abs().try_into().ok()?)?;
        let nanos =
            if exponent < 0 { digits.div_ceil(power) } else { digits.checked_mul(power)? };
        let nanos = i128::try_from(nanos).ok()?;
        Some(Self(if text.starts_with('-') { -nanos } else { nanos }))
    }

    pub fn of_integer(number: i64) -> Self {
        Self(i128::from(number) * NANOS)
    }

    pub fn as_integer(self) -> Option<i64> {
        (self.0 / NANOS).try_into().ok().filter(|_| self.0 % NANOS == 0)
    }

    /// As in Go, a count of thousandths is multiplied and not divided, which rounds differently.
    pub fn as_float(self) -> f64 {
        let units = [(NANOS, 1.0), (1_000_000, 1e-3), (1_000, 1e-6)];
        let (nanos, unit) = units.into_iter().find(|it| self.0 % it.0 == 0).unwrap_or((1, 1e-9));
        (self.0 / nanos) as f64 * unit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_amount_is_equal() {
        for [one, other] in [
            ["1.5Gi", "1610612736"],
            ["500m", ".5"],
            ["12e3", "12k"],
            ["1E", "1E18"],
            ["0.1n", "1n"],
        ] {
            assert_eq!(Quantity::parse(one).unwrap(), Quantity::parse(other).unwrap(), "{one}");
        }
        assert_eq!(Quantity::parse("-2k").unwrap().as_integer(), Some(-2000));
        for text in ["", "Gi", "1K", "1.2.3", "1 Gi", "1e999999999"] {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }
}
