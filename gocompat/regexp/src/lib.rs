//! Regular expressions as Go's `regexp` package reads and runs them, error texts included.
//!
//! ```
//! let regexp = go_regexp::Regexp::new(r"(?P<name>[\w-.]+):\d+")?;
//! assert_eq!(regexp.replace_all(b"my-app:80", b"${name}")?, b"my-app");
//! # Ok::<(), go_regexp::Error>(())
//! ```
//!
//! Patterns and texts are Go strings: any bytes, each invalid one matching as U+FFFD. A search
//! takes time proportional to the pattern's size times the text's, and nothing recurses.

mod class;
mod error;
mod program;
mod replace;
mod search;
mod syntax;
mod unicode;

use std::ops::Range;

pub use error::{Error, Problem};
use program::Program;
use search::Search;

/// The most that compiling may write, counted in instructions and in ranges of classes.
pub const MAX_SIZE: usize = 1 << 21;
/// The longest result of a replacement, in bytes.
pub const MAX_REPLACED_LEN: usize = 16 << 20;

/// A compiled pattern.
#[derive(Clone, Debug)]
pub struct Regexp {
    program: Program,
    is_empty: bool,
}

impl Regexp {
    /// Go's `Compile`.
    pub fn new(pattern: impl AsRef<[u8]>) -> Result<Self, Error> {
        let pattern = pattern.as_ref();
        Ok(Self { program: syntax::compile(pattern)?, is_empty: pattern.is_empty() })
    }

    /// Whether any part of `text` matches.
    pub fn is_match(&self, text: impl AsRef<[u8]>) -> bool {
        self.find_iter(text.as_ref()).next().is_some()
    }

    /// Where the successive matches are. An empty match that touches the one before is left out.
    pub fn find_iter<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> {
        let mut search = Search::new(&self.program, text, 0);
        std::iter::from_fn(move || search.next_match()?.group(0))
    }

    /// Replaces each match by `template`, in which `$1`, `$name` and `${name}` stand for groups.
    pub fn replace_all(&self, text: &[u8], template: &[u8]) -> Result<Vec<u8>, Error> {
        replace::replace(&self.program, text, &replace::pieces(template, &self.program.names)?)
    }

    /// Replaces each match by `replacement` as it stands.
    pub fn replace_all_literal(&self, text: &[u8], replacement: &[u8]) -> Result<Vec<u8>, Error> {
        replace::replace(&self.program, text, &[replace::Piece::Text(replacement)])
    }

    /// What lies between the matches, in at most `limit` parts.
    pub fn split<'t>(&self, text: &'t [u8], limit: usize) -> Vec<&'t [u8]> {
        if limit == 0 {
            return Vec::new();
        }
        if text.is_empty() && !self.is_empty {
            return vec![text];
        }
        let mut parts = Vec::new();
        let mut previous = 0..0;
        for found in self.find_iter(text).filter(|found| found.end > 0).take(limit - 1) {
            parts.push(&text[previous.end..found.start]);
            previous = found;
        }
        if previous.start < text.len() {
            parts.push(&text[previous.end..]);
        }
        parts
    }
}

/// Go's `QuoteMeta`: a pattern that matches `text` and nothing else.
pub fn quote_meta(text: &[u8]) -> Vec<u8> {
    let escape = |byte| br"\.+*?()|[]{}^$".contains(byte).then_some(b'\\');
    text.iter().flat_map(|byte| escape(byte).into_iter().chain([*byte])).collect()
}
