//! Why a template could not be parsed or executed.

use std::fmt::{self, Display};

use crate::{CallError, Limit};

/// A failure and its place in the template. Displays as Go's error does.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    phase: Phase,
    position: Position,
    heading: String,
    cause: CallError,
}

/// When an error arose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// In [`Template::parse`](crate::Template::parse).
    Parse,
    /// In [`Template::execute`](crate::Template::execute).
    Execute,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub fn of(offset: usize, source: &str) -> Self {
        let lines = source.as_bytes()[..offset].split(|&byte| byte == b'\n');
        lines.fold(Self { line: 0, column: 0 }, |before, line| Self {
            line: before.line + 1,
            column: line.len(),
        })
    }
}

impl Error {
    pub(crate) fn new(phase: Phase, position: Position, heading: String, cause: CallError) -> Self {
        Self(Box::new(Details { phase, position, heading, cause }))
    }

    /// Whether parsing or execution failed.
    pub fn phase(&self) -> Phase {
        self.0.phase
    }

    /// The line in the template, counted from 1.
    pub fn line(&self) -> usize {
        self.0.position.line
    }

    /// The bytes before the place on its line, which is the column that Go prints.
    pub fn column(&self) -> usize {
        self.0.position.column
    }

    /// What went wrong, without the place. If a function failed, this is the error it returned.
    pub fn cause(&self) -> &(dyn std::error::Error + 'static) {
        &*self.0.cause
    }

    /// The limit that was passed, if that is what went wrong.
    pub fn limit(&self) -> Option<Limit> {
        self.cause().downcast_ref().copied()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "template: {}: {}", self.0.heading, self.0.cause)
    }
}

impl std::error::Error for Error {}
