//! Versions and constraints as [Masterminds/semver] v3.4.0 reads them, error texts included.
//!
//! ```
//! use go_semver::{Constraints, Version};
//!
//! let version = Version::parse("v1.4")?;
//! assert_eq!(version.to_string(), "1.4.0");
//! assert!(Constraints::parse("~1.2 || 1.3 - 1.5")?.check(&version));
//! # Ok::<(), go_semver::Error>(())
//! ```
//!
//! # Differences from Go
//!
//! A constraint longer than [`MAX_CONSTRAINT_LEN`] is refused.
//!
//! [Masterminds/semver]: https://github.com/Masterminds/semver

mod constraints;
mod syntax;
mod version;

pub use constraints::{Constraints, MAX_CONSTRAINT_LEN};
pub use version::Version;

/// Why a version or constraint was refused. It prints as Go's error does.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The text does not have the shape of a version.
    #[error("invalid semantic version")]
    InvalidVersion,
    /// Strict parsing was given no text.
    #[error("version string empty")]
    Empty,
    /// Strict parsing found something other than digits in a number.
    #[error("invalid characters in version")]
    InvalidCharacters,
    /// A number has a leading zero where none is allowed.
    #[error("version segment starts with 0")]
    LeadingZero,
    /// The part after `-` is not a list of identifiers.
    #[error("invalid prerelease string")]
    InvalidPrerelease,
    /// The part after `+` is not a list of identifiers.
    #[error("invalid metadata string")]
    InvalidMetadata,
    /// Strict parsing found a number missing.
    #[error("strconv.ParseUint: parsing \"\": invalid syntax")]
    MissingNumber,
    /// Strict parsing found a number beyond 64 bits.
    #[error("strconv.ParseUint: parsing \"{0}\": value out of range")]
    StrictOverflow(String),
    /// Lenient parsing found a number beyond 64 bits.
    #[error(
        "error parsing version segment: strconv.ParseUint: parsing \"{0}\": value out of range"
    )]
    Overflow(String),
    /// This alternative of a constraint is not a list of comparisons.
    #[error("improper constraint: {0}")]
    ImproperConstraint(String),
    /// A comparison is well formed, but what it compares with is no version.
    #[error("constraint parser error")]
    InvalidBound,
    /// The constraint is longer than [`MAX_CONSTRAINT_LEN`].
    #[error("constraint is longer than the limit of {MAX_CONSTRAINT_LEN} bytes")]
    ConstraintTooLong,
}
