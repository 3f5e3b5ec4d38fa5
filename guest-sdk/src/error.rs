use std::fmt::Display;

use crate::{Error, ErrorKind};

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
