use std::fmt::{self, Display};

model! {
    /// What a module, or a read on its behalf, has failed with.
    pub struct Error {
        pub kind: ErrorKind,
        pub message: String,
        /// A JSON pointer to the part of the call's spec or document that is at fault.
        pub pointer: Option<String>,
        /// Where the fault is inside the string at `pointer`.
        pub position: Option<Position>,
    }

    /// What kind of remedy an error needs.
    #[derive(Copy, PartialOrd, Ord)]
    pub enum ErrorKind {
        Invalid,
        Unavailable,
        Denied,
    }

    /// A place in a text, counted from 1.
    #[derive(Copy)]
    pub struct Position {
        pub line: u32,
        pub column: u32,
    }
}

impl Error {
    pub fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn unavailable(message: impl Display) -> Self {
        Self::new(ErrorKind::Unavailable, message)
    }

    pub fn denied(message: impl Display) -> Self {
        Self::new(ErrorKind::Denied, message)
    }

    fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), pointer: None, position: None }
    }

    /// Places the error under a JSON pointer.
    pub fn at(self, pointer: impl Display) -> Self {
        Self { pointer: Some(format!("{pointer}{}", self.pointer.unwrap_or_default())), ..self }
    }

    /// Says what was being done, before the error's own message.
    pub fn context(self, doing: impl Display) -> Self {
        Self { message: format!("{doing}: {}", self.message), ..self }
    }

    /// A module's message ends up in a status, which has to fit in the API server.
    pub fn shortened(mut self) -> Self {
        const KEPT: usize = 4096;
        if self.message.len() > 2 * KEPT {
            let start = self.message.floor_char_boundary(KEPT);
            let end = self.message.ceil_char_boundary(self.message.len() - KEPT);
            self.message.replace_range(start..end, " [...] ");
        }
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
