use std::borrow::Cow;

use super::cursor::Mark;

pub struct Token<'a> {
    pub kind: Kind,
    pub start: Mark,
    /// A scalar's content, an anchor's name, a tag's suffix or a directive's value.
    pub text: Cow<'a, str>,
    /// The `!name!` of a tag or a `%TAG` directive.
    pub handle: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    StreamEnd,
    VersionDirective,
    TagDirective,
    DocumentStart,
    DocumentEnd,
    BlockSequenceStart,
    BlockMappingStart,
    BlockEnd,
    FlowSequenceStart,
    FlowSequenceEnd,
    FlowMappingStart,
    FlowMappingEnd,
    Dash,
    Comma,
    Key,
    Colon,
    Alias,
    Anchor,
    Tag,
    Plain,
    /// A quoted or block scalar.
    Text,
}

impl<'a> Token<'a> {
    pub fn new(kind: Kind, start: Mark) -> Self {
        Self::with_text(kind, start, "")
    }

    pub fn with_text(kind: Kind, start: Mark, text: impl Into<Cow<'a, str>>) -> Self {
        Self { kind, start, text: text.into(), handle: "" }
    }
}
