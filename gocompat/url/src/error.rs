//! Why a text is no URL.

use go_strconv::quote;

use crate::address::Fault;

/// Why a text is no URL. It prints as Go's error does.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("parse {}: {problem}", quote(.text))]
pub struct Error {
    text: Vec<u8>,
    problem: Problem,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("net/url: invalid control character in URL")]
    ControlCharacter,
    #[error("missing protocol scheme")]
    MissingScheme,
    #[error("first path segment in URL cannot contain colon")]
    ColonInFirstSegment,
    #[error("net/url: invalid userinfo")]
    Userinfo,
    #[error("invalid URL escape {}", quote(.0))]
    Escape(Vec<u8>),
    #[error("invalid character {} in host name", quote([*.0]))]
    HostCharacter(u8),
    #[error("invalid port {} after host", quote(.0))]
    Port(Vec<u8>),
    #[error("missing ']' in host")]
    OpenBracket,
    #[error("invalid IP-literal")]
    Literal,
    #[error("invalid host: ParseAddr({}): {}", quote(.0), .1)]
    Address(Vec<u8>, Fault),
}

impl Problem {
    pub fn within(self, text: &[u8]) -> Error {
        Error { text: text.into(), problem: self }
    }
}
