use std::fmt::Display;

pub use strew::module::*;
use types::{Error, ErrorKind};

wasmtime::component::bindgen!({
    path: "../../wit/0.1.0",
    world: "provided",
    imports: { "strew:module/log": trappable, "strew:module/random": trappable },
    additional_derives: [PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize],
});

pub const WIT_VERSION: &str = "0.1.0";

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
}
