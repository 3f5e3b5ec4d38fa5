//! Why a pattern or a replacement was refused.

use crate::{MAX_REPLACED_LEN, MAX_SIZE};

/// Why a pattern or a replacement was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Go refuses the pattern too, in these words.
    #[error("error parsing regexp: {problem}: `{part}`")]
    Syntax {
        /// What is wrong.
        problem: Problem,
        /// The part of the pattern that Go quotes.
        part: String,
    },
    /// The pattern exceeds [`MAX_SIZE`].
    #[error("regexp is larger than the limit of {MAX_SIZE} instructions")]
    TooLarge,
    /// The result would exceed [`MAX_REPLACED_LEN`].
    #[error("replacement is longer than the limit of {MAX_REPLACED_LEN} bytes")]
    TooLong,
}

/// A fault in a pattern. Each prints as Go's error code does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("invalid character class range")]
    ClassRange,
    #[error("invalid escape sequence")]
    Escape,
    #[error("invalid named capture")]
    GroupName,
    #[error("invalid or unsupported Perl syntax")]
    Flags,
    #[error("invalid nested repetition operator")]
    NestedRepeat,
    #[error("invalid repeat count")]
    RepeatCount,
    #[error("invalid UTF-8")]
    Utf8,
    #[error("missing closing ]")]
    OpenClass,
    #[error("missing closing )")]
    OpenGroup,
    #[error("missing argument to repetition operator")]
    NothingToRepeat,
    #[error("trailing backslash at end of expression")]
    TrailingBackslash,
    #[error("unexpected )")]
    UnopenedGroup,
    #[error("expression nests too deeply")]
    TooDeep,
}

impl Problem {
    pub(crate) fn at(self, part: &[u8]) -> Error {
        Error::Syntax { problem: self, part: go_strconv::utf8::lossy(part).into() }
    }
}
