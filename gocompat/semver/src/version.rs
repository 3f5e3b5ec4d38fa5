//! One version: parsing, order and the versions that follow from it.

use std::cmp::Ordering;
use std::fmt;

use crate::Error;
use crate::syntax::{Parts, has_leading_zero, is_digits, is_identifier};

/// A semantic version.
///
/// Equality and order follow precedence: they ignore metadata and the original spelling.
#[derive(Clone, Debug, Default)]
pub struct Version {
    numbers: [u64; 3],
    prerelease: String,
    metadata: String,
    original: String,
}

impl Version {
    /// Go's `NewVersion`: allows a leading `v`, leading zeros and missing numbers.
    pub fn parse(text: &str) -> Result<Self, Error> {
        match Parts::take(text, |c| c.is_ascii_digit()) {
            Some((parts, "")) => Ok(Self { original: text.into(), ..Self::from_parts(parts)? }),
            _ => Err(Error::InvalidVersion),
        }
    }

    /// Go's `StrictNewVersion`: accepts only what the SemVer 2 specification does.
    pub fn parse_strict(text: &str) -> Result<Self, Error> {
        if text.is_empty() {
            return Err(Error::Empty);
        }
        let (major, rest) = text.split_once('.').ok_or(Error::InvalidVersion)?;
        let (minor, rest) = rest.split_once('.').ok_or(Error::InvalidVersion)?;
        let (rest, metadata) = split_checked(rest, '+', check_metadata)?;
        let (patch, prerelease) = split_checked(rest, '-', check_prerelease)?;
        for digits in [major, minor, patch] {
            if !is_digits(digits) {
                return Err(Error::InvalidCharacters);
            }
            if has_leading_zero(digits) {
                return Err(Error::LeadingZero);
            }
        }
        let number = |digits: &str| match digits {
            "" => Err(Error::MissingNumber),
            _ => digits.parse().map_err(|_| Error::StrictOverflow(digits.into())),
        };
        Ok(Self {
            numbers: [number(major)?, number(minor)?, number(patch)?],
            prerelease: prerelease.into(),
            metadata: metadata.into(),
            original: text.into(),
        })
    }

    pub(crate) fn from_parts(parts: Parts) -> Result<Self, Error> {
        let [major, minor, patch] = parts.numbers.map(|digits| match digits {
            "" => Ok(0),
            _ => digits.parse().map_err(|_| Error::Overflow(digits.into())),
        });
        let numbers = [major?, minor?, patch?];
        if !parts.prerelease.is_empty() {
            check_prerelease(parts.prerelease)?;
        }
        let (prerelease, metadata) = (parts.prerelease.into(), parts.metadata.into());
        Ok(Self { numbers, prerelease, metadata, original: String::new() })
    }

    /// The text that was parsed.
    pub fn original(&self) -> &str {
        &self.original
    }

    /// The first number.
    pub fn major(&self) -> u64 {
        self.numbers[0]
    }

    /// The second number.
    pub fn minor(&self) -> u64 {
        self.numbers[1]
    }

    /// The third number.
    pub fn patch(&self) -> u64 {
        self.numbers[2]
    }

    /// The part after `-`; empty for a release.
    pub fn prerelease(&self) -> &str {
        &self.prerelease
    }

    /// The part after `+`, or nothing.
    pub fn metadata(&self) -> &str {
        &self.metadata
    }

    /// The next major release.
    pub fn next_major(&self) -> Self {
        self.derive([self.major().wrapping_add(1), 0, 0], "", "")
    }

    /// The next minor release.
    pub fn next_minor(&self) -> Self {
        self.derive([self.major(), self.minor().wrapping_add(1), 0], "", "")
    }

    /// The next patch release, which for a prerelease has the same numbers.
    pub fn next_patch(&self) -> Self {
        let patch = self.patch().wrapping_add(self.prerelease.is_empty().into());
        self.derive([self.major(), self.minor(), patch], "", "")
    }

    /// This version with another prerelease, or with none if it is empty.
    pub fn with_prerelease(&self, prerelease: &str) -> Result<Self, Error> {
        if !prerelease.is_empty() {
            check_prerelease(prerelease)?;
        }
        Ok(self.derive(self.numbers, prerelease, &self.metadata))
    }

    /// This version with other metadata, or with none if it is empty.
    pub fn with_metadata(&self, metadata: &str) -> Result<Self, Error> {
        if !metadata.is_empty() {
            check_metadata(metadata)?;
        }
        Ok(self.derive(self.numbers, &self.prerelease, metadata))
    }

    /// Builds a version whose original spelling keeps this one's leading `v`.
    fn derive(&self, numbers: [u64; 3], prerelease: &str, metadata: &str) -> Self {
        let (prerelease, metadata) = (prerelease.into(), metadata.into());
        let derived = Self { numbers, prerelease, metadata, original: String::new() };
        let prefix = if self.original.starts_with('v') { "v" } else { "" };
        Self { original: format!("{prefix}{derived}"), ..derived }
    }

    fn identifiers(&self) -> impl Iterator<Item = Identifier<'_>> {
        let classify = |text| str::parse(text).map_or(Identifier::Text(text), Identifier::Number);
        self.prerelease.split('.').map(classify)
    }
}

/// A piece of a prerelease, in order of precedence. Digits beyond 64 bits count as text.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identifier<'a> {
    Number(u64),
    Text(&'a str),
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.numbers, self.prerelease.is_empty())
            .cmp(&(other.numbers, other.prerelease.is_empty()))
            .then_with(|| self.identifiers().cmp(other.identifiers()))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

/// The canonical form: three numbers and no `v`.
impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major(), self.minor(), self.patch())?;
        for (mark, part) in [('-', &self.prerelease), ('+', &self.metadata)] {
            if !part.is_empty() {
                write!(f, "{mark}{part}")?;
            }
        }
        Ok(())
    }
}

/// Splits at the first `mark`, if there is one, and checks what follows it.
fn split_checked(
    text: &str,
    mark: char,
    check: fn(&str) -> Result<(), Error>,
) -> Result<(&str, &str), Error> {
    match text.split_once(mark) {
        Some((head, tail)) => check(tail).map(|()| (head, tail)),
        None => Ok((text, "")),
    }
}

fn check_prerelease(text: &str) -> Result<(), Error> {
    for piece in text.split('.') {
        if !is_identifier(piece) {
            return Err(Error::InvalidPrerelease);
        }
        if is_digits(piece) && has_leading_zero(piece) {
            return Err(Error::LeadingZero);
        }
    }
    Ok(())
}

fn check_metadata(text: &str) -> Result<(), Error> {
    if text.split('.').all(is_identifier) { Ok(()) } else { Err(Error::InvalidMetadata) }
}
