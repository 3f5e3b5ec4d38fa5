//! The kinds of pattern that Argo CD takes: three in its git generator, and gobwas's elsewhere.
//!
//! Paths are relative to the repository's root, with `/` between names. No match takes longer than
//! the pattern's length times the path's, for each alternative of its braces.

mod clean;
mod doublestar;
mod gobwas;
mod path;
mod pathspec;
mod wildmatch;

pub use clean::clean;
pub use doublestar::{Doublestar, MAX_ALTERNATIVES, MAX_EXPANDED_BYTES, doublestar_match};
pub use gobwas::gobwas_match;
pub use path::path_match;
pub use pathspec::{BadPathspec, MAX_PATHSPEC_BYTES, Pathspec};

/// A pattern that Go refuses, or one that is too large.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadPattern {
    #[error("syntax error in pattern")]
    Syntax,
    #[error(
        "braces in pattern expand to more than {MAX_ALTERNATIVES} alternatives or {} KiB",
        MAX_EXPANDED_BYTES >> 10
    )]
    TooManyAlternatives,
}
