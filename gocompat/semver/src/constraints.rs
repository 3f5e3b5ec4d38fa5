//! Constraints: alternatives, each a list of comparisons that must all hold.

use crate::syntax::Parts;
use crate::{Error, Version};

/// The longest constraint accepted, in bytes. Finding hyphen ranges is quadratic at worst.
pub const MAX_CONSTRAINT_LEN: usize = 4096;

/// A set of versions, such as `>= 1.2, < 3 || ^4.1.x || 5.0 - 5.4`.
#[derive(Clone, Debug)]
pub struct Constraints {
    alternatives: Vec<Vec<Comparison>>,
}

impl Constraints {
    /// Go's `NewConstraint`.
    pub fn parse(text: &str) -> Result<Self, Error> {
        if text.len() > MAX_CONSTRAINT_LEN {
            return Err(Error::ConstraintTooLong);
        }
        let alternatives = expand_ranges(text).split("||").map(parse_alternative).collect();
        Result::map(alternatives, |alternatives| Self { alternatives })
    }

    /// Whether `version` is in the set. Only an alternative that names a prerelease admits any.
    pub fn check(&self, version: &Version) -> bool {
        let is_release = |version: &Version| version.prerelease().is_empty();
        self.alternatives.iter().any(|comparisons| {
            (is_release(version) || comparisons.iter().any(|c| !is_release(&c.bound)))
                && comparisons.iter().all(|comparison| comparison.holds(version))
        })
    }
}

#[derive(Clone, Copy, Debug)]
enum Operator {
    Equal,
    NotEqual,
    Greater,
    GreaterOrEqual,
    Less,
    LessOrEqual,
    Tilde,
    Caret,
}

/// Longest first, so that the first prefix found is the right one.
const OPERATORS: [(&str, Operator); 11] = [
    ("!=", Operator::NotEqual),
    (">=", Operator::GreaterOrEqual),
    ("=>", Operator::GreaterOrEqual),
    ("<=", Operator::LessOrEqual),
    ("=<", Operator::LessOrEqual),
    ("~>", Operator::Tilde),
    ("=", Operator::Equal),
    (">", Operator::Greater),
    ("<", Operator::Less),
    ("~", Operator::Tilde),
    ("^", Operator::Caret),
];

/// The first number of a bound that is `x`, `*` or missing.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Wildcard {
    Major,
    Minor,
    Patch,
}

#[derive(Clone, Debug)]
struct Comparison {
    operator: Operator,
    /// Has zeros from the wildcard on.
    bound: Version,
    wildcard: Option<Wildcard>,
}

impl Comparison {
    fn new(operator: Operator, mut parts: Parts) -> Result<Self, Error> {
        let open = parts.numbers.iter().position(|n| matches!(*n, "" | "x" | "X" | "*"));
        parts.numbers[open.unwrap_or(3)..].fill("");
        let bound = Version::from_parts(parts).map_err(|_| Error::InvalidBound)?;
        let wildcard = open.map(|at| [Wildcard::Major, Wildcard::Minor, Wildcard::Patch][at]);
        Ok(Self { operator, bound, wildcard })
    }

    /// Follows Go even where it surprises: `^*` and `<=*` admit almost nothing.
    fn holds(&self, version: &Version) -> bool {
        use Operator::*;
        use Wildcard::*;

        let bound = &self.bound;
        let major = version.major().cmp(&bound.major());
        let minor = major.then(version.minor().cmp(&bound.minor()));
        let patch = minor.then(version.patch().cmp(&bound.patch()));
        let bound_is_zero = [bound.major(), bound.minor(), bound.patch()] == [0; 3];
        match (self.operator, self.wildcard) {
            (Equal, None) => version == bound,
            (NotEqual, Some(Minor)) => major.is_ne(),
            (NotEqual, Some(Patch)) => minor.is_ne() || version.prerelease() != bound.prerelease(),
            (NotEqual, _) => version != bound,
            (Greater, Some(Minor)) => major.is_gt(),
            (Greater, Some(Patch)) => minor.is_gt(),
            (Greater, _) => version > bound,
            (GreaterOrEqual, _) => version >= bound,
            (Less, _) => version < bound,
            (LessOrEqual, None) => version <= bound,
            (LessOrEqual, Some(Minor)) => major.is_le(),
            (LessOrEqual, _) => minor.is_le(),
            (Equal | Tilde | Caret, _) if version < bound => false,
            (Equal | Tilde | Caret, Some(Minor)) => major.is_eq(),
            (Equal | Tilde, None | Some(Major)) if bound_is_zero => true,
            (Equal | Tilde, _) => minor.is_eq(),
            (Caret, _) if bound.major() > 0 => major.is_eq(),
            (Caret, wildcard) if bound.minor() > 0 || wildcard == Some(Patch) => minor.is_eq(),
            (Caret, _) => patch.is_eq(),
        }
    }
}

fn parse_alternative(text: &str) -> Result<Vec<Comparison>, Error> {
    let comparisons =
        split_comparisons(text).ok_or_else(|| Error::ImproperConstraint(text.into()))?;
    comparisons.into_iter().map(|(operator, parts)| Comparison::new(operator, parts)).collect()
}

/// Reads comparisons that are separated by a comma or by space.
fn split_comparisons(mut rest: &str) -> Option<Vec<(Operator, Parts<'_>)>> {
    let mut comparisons = Vec::new();
    loop {
        rest = rest.trim_ascii_start();
        let (operator, bound) = OPERATORS
            .iter()
            .find_map(|&(symbol, operator)| Some((operator, rest.strip_prefix(symbol)?)))
            .unwrap_or((Operator::Equal, rest));
        let (parts, after) = take_bound(bound.trim_ascii_start())?;
        comparisons.push((operator, parts));
        rest = match after.trim_ascii_start() {
            "" => return Some(comparisons),
            next => next.strip_prefix(',').or_else(|| skip_space(after))?,
        };
    }
}

/// Turns each `A - B` into `>= A, <= B`. This is done on the text because errors quote the result.
fn expand_ranges(text: &str) -> String {
    let mut expanded = text.to_owned();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let Some((low, high, after)) = take_range(rest) else {
            rest = &rest[first.len_utf8()..];
            continue;
        };
        expanded = expanded.replacen(before(rest, after), &format!(">= {low}, <= {high} "), 1);
        rest = after;
    }
    expanded
}

/// Takes a hyphen range and the space around it; returns both ends and the rest.
fn take_range(text: &str) -> Option<(&str, &str, &str)> {
    let low = text.trim_ascii_start();
    let (_, after_low) = take_bound(low)?;
    let high = skip_space(skip_space(after_low)?.strip_prefix('-')?)?;
    let (_, after_high) = take_bound(high)?;
    Some((before(low, after_low), before(high, after_high), after_high.trim_ascii_start()))
}

/// Go lets `|` into a bound's numbers, which decides between its two error texts.
fn take_bound(text: &str) -> Option<(Parts<'_>, &str)> {
    Parts::take(text, |c| matches!(c, '0'..='9' | 'x' | 'X' | '*' | '|'))
}

/// Skips space, of which there must be some.
fn skip_space(text: &str) -> Option<&str> {
    Some(text.trim_ascii_start()).filter(|rest| rest.len() < text.len())
}

fn before<'a>(text: &'a str, suffix: &str) -> &'a str {
    &text[..text.len() - suffix.len()]
}
