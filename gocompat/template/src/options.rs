//! How a template is read and run.

/// The settings that Go takes through `New`, `Delims` and `Option`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// The template's name, which errors quote.
    pub name: &'a str,
    /// What opens an action; empty means `{{`.
    pub left_delimiter: &'a str,
    /// What closes an action; empty means `}}`.
    pub right_delimiter: &'a str,
    /// What `.key` gives when the map has no such key.
    pub missing_key: MissingKey,
}

/// Go's `missingkey` option.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MissingKey {
    /// No value, which prints as `<no value>`.
    #[default]
    Invalid,
    /// The zero value of the map's elements.
    Zero,
    /// An error.
    Error,
}

/// An option that Go would panic on.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum OptionError {
    /// The option is the empty string.
    #[error("empty option string")]
    Empty,
    /// The option is none that Go knows.
    #[error("unrecognized option: {0}")]
    Unrecognized(String),
}

impl Options<'_> {
    /// Applies one of Go's option strings, such as `missingkey=error`.
    pub fn set(&mut self, option: &str) -> Result<(), OptionError> {
        self.missing_key = match option {
            "missingkey=default" | "missingkey=invalid" => MissingKey::Invalid,
            "missingkey=zero" => MissingKey::Zero,
            "missingkey=error" => MissingKey::Error,
            "" => return Err(OptionError::Empty),
            _ => return Err(OptionError::Unrecognized(option.into())),
        };
        Ok(())
    }
}
