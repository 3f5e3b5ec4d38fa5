use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// Why a module, or a call of the host, has failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Error {
    /// What kind of remedy it needs.
    pub kind: ErrorKind,
    /// For people.
    pub message: String,
    /// A JSON pointer to the part of the call's spec or document that is at fault.
    pub pointer: Option<String>,
    /// Where the fault is inside the string at `pointer`.
    pub position: Option<Position>,
}

/// What kind of remedy an error needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ErrorKind {
    /// The input is wrong, and will be until someone changes it.
    Invalid,
    /// A source could not be read. The host tries again soon.
    Unavailable,
    /// The module lacks a grant.
    Denied,
}

/// A place in a text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1.
    pub column: u32,
}

/// What modules and host calls return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The input is wrong, and will be until someone changes it.
    pub fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// A source could not be read. The host tries again soon.
    pub fn unavailable(message: impl Display) -> Self {
        Self::new(ErrorKind::Unavailable, message)
    }

    fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), pointer: None, position: None }
    }

    /// Places the error under a JSON pointer into the spec, so that strew can show the line.
    pub fn at(mut self, pointer: impl Display) -> Self {
        self.pointer = Some(format!("{pointer}{}", self.pointer.unwrap_or_default()));
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// So that `?` works on them. For any other error, use `map_err(Error::invalid)`.
macro_rules! invalid_input {
    ($($cause:ty),+) => {$(
        impl From<$cause> for Error {
            fn from(error: $cause) -> Self {
                Self::invalid(error)
            }
        }
    )+};
}

invalid_input!(
    serde_json::Error,
    go_labels::InvalidSelector,
    std::num::ParseIntError,
    std::num::ParseFloatError,
    std::num::TryFromIntError,
    std::net::AddrParseError,
    std::str::ParseBoolError,
    std::str::Utf8Error,
    std::string::FromUtf8Error,
    Box<dyn std::error::Error>,
    String,
    &str
);

/// Adds to the error of a result.
pub trait ResultExt<T> {
    /// Says what was being done, before the error's own message.
    fn context(self, doing: impl Display) -> Result<T>;

    /// See [`Error::at`].
    fn at(self, pointer: impl Display) -> Result<T>;
}

impl<T, E: Into<Error>> ResultExt<T> for Result<T, E> {
    fn context(self, doing: impl Display) -> Result<T> {
        self.map_err(|error| {
            let error = error.into();
            Error { message: format!("{doing}: {}", error.message), ..error }
        })
    }

    fn at(self, pointer: impl Display) -> Result<T> {
        self.map_err(|error| error.into().at(pointer))
    }
}
